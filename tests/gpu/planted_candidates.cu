/* A tensor-core backend whose own kernels are the stem kernel with one fault each. */
#include "tensor_core/planner.cuh"

namespace
{

using Run = decltype(Candidate::run);
using FaultyRun = const char *(const Run &right, const Geometry &, Operands, void *stream);

const char *spoils_the_last_element(const Run &right, const Geometry &geometry, Operands operands,
                                    void *stream)
{
    TRY(right(geometry, operands, stream));
    f16 *last = static_cast<f16 *>(operands.output.y) + y_elements(geometry) - 1;
    return CUDA_FAILURE(cudaMemsetAsync(last, 0x01, 1, static_cast<cudaStream_t>(stream)));
}

const char *drops_the_bias(const Run &right, const Geometry &geometry, Operands operands,
                           void *stream)
{
    operands.output.bias = nullptr;
    return right(geometry, operands, stream);
}

const char *skips_an_image(const Run &right, const Geometry &geometry, Operands operands,
                           void *stream)
{
    Geometry fewer = geometry;
    fewer.n--;
    return right(fewer, operands, stream);
}

const char *refuses(const Run &, const Geometry &, Operands, void *)
{
    return "it will not launch";
}

const char *reads_wildly(const Run &right, const Geometry &geometry, Operands operands,
                         void *stream)
{
    operands.x = static_cast<const char *>(operands.x) + (1 << 20);
    return right(geometry, operands, stream);
}

Kernel planted(const char *name, FaultyRun *faulty)
{
    return {name, [=](const Geometry &problem, const gpu_limits &gpu, int splits) {
                std::vector<Candidate> candidates = stem_kernel().candidates(problem, gpu, splits);
                for (Candidate &each : candidates)
                    each.run = [=, right = each.run](const Geometry &geometry,
                                                     const Operands &operands, void *stream) {
                        return faulty(right, geometry, operands, stream);
                    };
                return candidates;
            }};
}

std::vector<Kernel> list_kernels()
{
    return {planted("last-byte", spoils_the_last_element), planted("no-bias", drops_the_bias),
            planted("short", skips_an_image), planted("refuser", refuses),
            planted("wild", reads_wildly)};
}

const KernelFamily family = {"planted", list_kernels, any_capability};
const convrig_backend backend = tensor_core_backend("planted", &family);

} // namespace

const convrig_backend *convrig_backend_at(size_t index)
{
    return index == 0 ? &backend : nullptr;
}
