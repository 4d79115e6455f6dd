#include "tensor_core/planner.cuh"

#include "tensor_core/output_check.cuh"
#include "tensor_core/request.cuh"
#include "tensor_core/split.cuh"

#include <cstdio>

namespace
{

struct NamedCandidate : Candidate {
    std::string kernel;
    bool is_of_family; /* and so runs on the family's instruction */
};

struct State {
    Geometry geometry;
    std::vector<NamedCandidate> candidates;
    void *packed = nullptr; /* large enough for any candidate's weights */
    tune_result tuned;
};

const char *check_gpu(const KernelFamily &family, gpu_limits &gpu)
{
    TRY(gpu_describe(&gpu));
    int needed = family.only_capability;
    if (needed != any_capability && gpu.capability != needed)
        return fail("%s needs compute capability %d.%d, and the GPU has %d.%d", family.instruction,
                    needed / 10, needed % 10, gpu.capability / 10, gpu.capability % 10);
    return nullptr;
}

const char *name_of(const void *state, size_t index)
{
    return static_cast<const State *>(state)->candidates[index].kernel.c_str();
}

size_t workspace_bytes(const void *opaque, size_t index)
{
    const auto &state = *static_cast<const State *>(opaque);
    int splits = state.candidates[index].splits;
    return splits == 1 ? 0 : splits * y_elements(state.geometry) * sizeof(float);
}

const char *set_up_candidate(void *opaque, size_t index, const convrig_call *call)
{
    const auto &state = *static_cast<State *>(opaque);
    return state.candidates[index].set_up(state.geometry, call->w, state.packed, call->stream);
}

const char *run_candidate(void *opaque, size_t index, const convrig_call *call)
{
    const auto &state = *static_cast<State *>(opaque);
    const Candidate &candidate = state.candidates[index];
    Output output = output_of(*call);
    const void *w = candidate.packed_bytes ? state.packed : call->w;
    if (candidate.splits == 1)
        return candidate.run(state.geometry, {call->x, w, output, call->w}, call->stream);
    Output parts = {call->workspace}; /* f32, with no epilogue */
    TRY(candidate.run(state.geometry, {call->x, w, parts, call->w}, call->stream));
    return add_splits(state.geometry, call->workspace, candidate.splits, output, call->stream);
}

const char *choose(State &state, const convrig_call *call)
{
    size_t packed_bytes = 0;
    for (const Candidate &candidate : state.candidates)
        packed_bytes = std::max(packed_bytes, candidate.packed_bytes);
    if (packed_bytes)
        TRY(cuda_failure(cudaMalloc(&state.packed, packed_bytes), "allocating packed weights"));
    tune_job job = {state.candidates.size(), &state,           name_of,
                    workspace_bytes,         set_up_candidate, run_candidate,
                    &exact_output_check};
    return tune(&job, call, &state.tuned);
}

void describe_choice(const State &state, const KernelFamily &family, convrig_plan *plan)
{
    const NamedCandidate &winner = state.candidates[state.tuned.winner];
    std::string note =
        winner.is_of_family ? family.instruction + (" " + winner.kernel) : winner.kernel;
    note += winner.remark;
    if (winner.splits > 1)
        note += ", split " + std::to_string(winner.splits);
    if (state.candidates.size() > 1)
        note += ", fastest of " + std::to_string(state.candidates.size());
    snprintf(plan->note, sizeof plan->note, "%s%s", note.c_str(), state.tuned.remarks);
    plan->workspace_bytes = workspace_bytes(&state, state.tuned.winner);
}

const char *why_no_candidate(const Geometry &geometry)
{
    if (geometry.is_integer && !gemm_takes(geometry))
        return "groups of integers must have multiples of 32 channels in, and of 16 out";
    return gemm_takes(geometry) || is_depthwise(geometry)
               ? "no kernel that the options allow takes this problem on this GPU"
               : "groups must be depthwise, or have multiples of 16 channels in and out";
}

convrig_status make_plan(State &state, const convrig_call *call, convrig_plan *plan)
{
    const auto &family = *static_cast<const KernelFamily *>(call->user);
    std::vector<Kernel> kernels = family.kernels();
    size_t of_family = kernels.size();
    kernels.insert(kernels.end(), {stem_kernel(), depthwise_kernel()});
    std::vector<std::string> names;
    for (const Kernel &kernel : kernels)
        names.push_back(kernel.name);

    Request request;
    gpu_limits gpu;
    if (const char *failure = parse_request(call->options, names, request))
        return failure_status(plan, CONVRIG_ERROR, failure);
    if (const char *failure = check_gpu(family, gpu))
        return failure_status(plan, CONVRIG_UNAVAILABLE, failure);
    if (const char *failure = make_geometry(*call->problem, state.geometry))
        return failure_status(plan, CONVRIG_UNSUPPORTED, failure);
    for (size_t i = 0; i < kernels.size(); i++)
        if (request.kernels.count(names[i]))
            for (const Candidate &each : kernels[i].candidates(state.geometry, gpu, request.splits))
                state.candidates.push_back({each, names[i], i < of_family});
    if (state.candidates.empty())
        return failure_status(plan, CONVRIG_UNSUPPORTED, why_no_candidate(state.geometry));
    if (const char *failure = choose(state, call))
        return failure_status(plan, CONVRIG_ERROR, failure);
    describe_choice(state, family, plan);
    return CONVRIG_OK;
}

void release(convrig_plan *plan)
{
    auto *state = static_cast<State *>(plan->state);
    if (state->packed)
        warn_of(CUDA_FAILURE(cudaFree(state->packed)));
    delete state;
    plan->state = nullptr;
}

convrig_status prepare(const convrig_call *call, convrig_plan *plan)
{
    auto *state = new State;
    plan->state = state;
    convrig_status status = make_plan(*state, call, plan);
    if (status != CONVRIG_OK)
        release(plan);
    return status;
}

convrig_status pack_weights(const convrig_call *call, convrig_plan *plan)
{
    size_t winner = static_cast<State *>(plan->state)->tuned.winner;
    return failure_status(plan, CONVRIG_ERROR, set_up_candidate(plan->state, winner, call));
}

convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    size_t winner = static_cast<State *>(plan->state)->tuned.winner;
    return failure_status(plan, CONVRIG_ERROR, run_candidate(plan->state, winner, call));
}

} // namespace

convrig_backend tensor_core_backend(const char *name, const KernelFamily *family)
{
    uint64_t takes = CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD | CONVRIG_EPILOGUES |
                     CONVRIG_GROUPS | CONVRIG_F32_OUTPUT;
    if (family->takes_integers)
        takes |= CONVRIG_S8 | CONVRIG_U8 | CONVRIG_8_BIT_OUTPUT | CONVRIG_ZERO_POINTS;
    return {CONVRIG_ABI_VERSION, name, takes,   CONVRIG_NC1HWC0, CONVRIG_CUDA, prepare,
            pack_weights,        run,  release, family};
}
