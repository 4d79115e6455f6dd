#include "tensor_core/planner.cuh"

#include "common/gpu.h"
#include "common/options.h"
#include "common/tune.h"
#include "tensor_core/kernels.cuh"

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

namespace
{

const SpecialKernel *const special_kernels[] = {&stem_kernel, &depthwise_kernel};

/* Split-K is tried while the blocks number fewer than this for each multiprocessor. */
constexpr int enough_blocks = 2;
constexpr int most_tried_splits = 16, fewest_split_slices = 8;

/* What the options fix. The rest is tuned. */
struct Request {
    std::string kernel; /* empty for any */
    int splits = 0;     /* 0 for any */
};

/* Without a GEMM kernel it stands for the state's special kernel. */
using Candidate = GemmChoice;

struct State {
    Geometry geometry;
    const SpecialKernel *special = nullptr;
    void *packed = nullptr;
    std::vector<Candidate> candidates;
    size_t chosen = 0;
};

std::string name_of(const GemmKernel &kernel)
{
    return std::to_string(kernel.rows) + "x" + std::to_string(kernel.columns);
}

const char *parse_request(const char *text, const GemmFamily &family, Request &request)
{
    backend_option options[] = {{"kernel", "auto"}, {"split", "auto"}};
    TRY(options_parse(text, options, sizeof options / sizeof *options));
    if (strcmp(options[1].value, "auto") != 0)
        TRY(option_count(&options[1], &request.splits));
    if (strcmp(options[0].value, "auto") == 0)
        return nullptr;

    request.kernel = options[0].value;
    std::vector<std::string> names;
    for (size_t i = 0; i < family.count; i++)
        names.push_back(name_of(family.kernels[i]));
    for (const SpecialKernel *special : special_kernels)
        names.emplace_back(special->name);
    std::string known = "auto";
    for (const std::string &name : names) {
        if (name == request.kernel)
            return nullptr;
        known += ", " + name;
    }
    return fail("kernel is one of %s; not '%s'", known.c_str(), options[0].value);
}

const char *check_gpu(const GemmFamily &family, gpu_limits &gpu)
{
    TRY(gpu_describe(&gpu));
    int needed = family.only_capability;
    if (needed != any_capability && gpu.capability != needed)
        return fail("%s needs compute capability %d.%d, and the GPU has %d.%d", family.instruction,
                    needed / 10, needed % 10, gpu.capability / 10, gpu.capability % 10);
    return nullptr;
}

void add_gemm_candidates(State &state, const GemmKernel &kernel, const Request &request,
                         const gpu_limits &gpu)
{
    const Geometry &geometry = state.geometry;
    state.candidates.push_back(gemm_choose(geometry, kernel, std::max(request.splits, 1)));
    if (request.splits)
        return;
    int64_t tiles = gemm_tiles(geometry, kernel);
    for (int splits = 2; splits <= most_tried_splits; splits *= 2) {
        if (tiles * (splits / 2) >= enough_blocks * gpu.multiprocessors ||
            gemm_slices(geometry) / splits < fewest_split_slices)
            return;
        state.candidates.push_back(gemm_choose(geometry, kernel, splits));
    }
}

const char *list_candidates(State &state, const GemmFamily &family, const Request &request,
                            const gpu_limits &gpu)
{
    auto is_allowed = [&](const std::string &name) {
        return request.kernel.empty() || request.kernel == name;
    };
    for (const SpecialKernel *special : special_kernels) {
        if (is_allowed(special->name) && request.splits <= 1 && special->takes(state.geometry)) {
            state.special = special;
            state.candidates.push_back({nullptr, 0, 1});
        }
    }
    for (size_t i = 0; i < family.count && gemm_takes(state.geometry); i++) {
        const GemmKernel &kernel = family.kernels[i];
        if (is_allowed(name_of(kernel)) && gemm_most_shared_bytes(kernel) <= gpu.shared_bytes)
            add_gemm_candidates(state, kernel, request, gpu);
    }
    if (!state.candidates.empty())
        return nullptr;
    if (!gemm_takes(state.geometry) && !depthwise_kernel.takes(state.geometry))
        return "groups must be depthwise, or have multiples of 16 channels in and out";
    return "no kernel that the options allow takes this problem on this GPU";
}

size_t workspace_bytes(const void *opaque, size_t candidate)
{
    const auto &state = *static_cast<const State *>(opaque);
    return gemm_workspace_bytes(state.geometry, state.candidates[candidate]);
}

const char *pack_for_special(void *opaque, const convrig_call *call)
{
    const auto &state = *static_cast<State *>(opaque);
    return state.special ? state.special->pack(state.geometry, call->w, state.packed, call->stream)
                         : nullptr;
}

const char *run_candidate(void *opaque, size_t index, const convrig_call *call)
{
    const auto &state = *static_cast<State *>(opaque);
    const Candidate &candidate = state.candidates[index];
    uint64_t needs = call->problem->needs;
    Output output = {call->y, call->bias, (needs & CONVRIG_F32_OUTPUT) != 0,
                     (needs & CONVRIG_RELU) != 0};
    if (candidate.kernel)
        return gemm_run(state.geometry, candidate, *call, output);
    return state.special->run(state.geometry, call->x, state.packed, output, call->stream);
}

const char *choose(State &state, const convrig_call *call)
{
    if (state.special)
        TRY(cuda_failure(cudaMalloc(&state.packed, state.special->packed_bytes(state.geometry)),
                         "allocating packed weights"));
    for (const Candidate &candidate : state.candidates)
        if (candidate.kernel)
            TRY(gemm_allow_shared_memory(state.geometry, *candidate.kernel));
    tune_job job = {state.candidates.size(), &state,        workspace_bytes,
                    pack_for_special,        run_candidate, /* skip_refusals */ false};
    return tune(&job, call, &state.chosen);
}

void describe_choice(const State &state, const GemmFamily &family, convrig_plan *plan)
{
    const Candidate &chosen = state.candidates[state.chosen];
    std::string note =
        chosen.kernel ? family.instruction + (" " + name_of(*chosen.kernel)) : state.special->name;
    if (chosen.splits > 1)
        note += ", split " + std::to_string(chosen.splits);
    if (state.candidates.size() > 1)
        note += ", fastest of " + std::to_string(state.candidates.size());
    snprintf(plan->note, sizeof plan->note, "%s", note.c_str());
    plan->workspace_bytes = workspace_bytes(&state, state.chosen);
}

convrig_status set_up(State &state, const convrig_call *call, convrig_plan *plan)
{
    const auto &family = *static_cast<const GemmFamily *>(call->user);
    Request request;
    gpu_limits gpu;
    if (const char *failure = parse_request(call->options, family, request))
        return failure_status(plan, CONVRIG_ERROR, failure);
    if (const char *failure = check_gpu(family, gpu))
        return failure_status(plan, CONVRIG_UNAVAILABLE, failure);
    if (const char *failure = make_geometry(*call->problem, state.geometry))
        return failure_status(plan, CONVRIG_UNSUPPORTED, failure);
    if (const char *failure = list_candidates(state, family, request, gpu))
        return failure_status(plan, CONVRIG_UNSUPPORTED, failure);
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
    convrig_status status = set_up(*state, call, plan);
    if (status != CONVRIG_OK)
        release(plan);
    return status;
}

convrig_status pack_weights(const convrig_call *call, convrig_plan *plan)
{
    return failure_status(plan, CONVRIG_ERROR, pack_for_special(plan->state, call));
}

convrig_status run(const convrig_call *call, convrig_plan *plan)
{
    size_t chosen = static_cast<State *>(plan->state)->chosen;
    return failure_status(plan, CONVRIG_ERROR, run_candidate(plan->state, chosen, call));
}

} // namespace

convrig_backend tensor_core_backend(const char *name, const GemmFamily *family)
{
    uint64_t takes = CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_FORWARD | CONVRIG_BIAS | CONVRIG_RELU |
                     CONVRIG_GROUPS | CONVRIG_F32_OUTPUT;
    return {CONVRIG_ABI_VERSION, name, takes,   CONVRIG_NC1HWC0, CONVRIG_CUDA, prepare,
            pack_weights,        run,  release, family};
}
