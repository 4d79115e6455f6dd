/* The CPU backends on shapes that are large enough for several items, slices and panels, with every
 * instruction set and up to 64 threads. Called without the harness's many trials, to be quick. The
 * inputs are small integers times powers of two, so every sum is exact. The 8-bit types are left to
 * test_im2col.c and test_fastest.c. */
#include "unit.h"

#include "reference.h"
#include "session/fuzz/generate.h"
#include "tensor/fill.h"

#include <convrig/epilogue.h>

#include <dlfcn.h>
#include <string.h>

static const char *const shapes[] = {
    "input: [2, 3, 37, 41], filter: [70, 3, 7, 7], stride: 2, pad: 3",
    "input: [1, 1, 21, 50], filter: [40, 1, 5, 20], stride: 2, pad: 2",
    "input: [3, 3, 19, 23], filter: [64, 3, 3, 3], pad: 1",
    "input: [3, 400, 5, 7], filter: [88, 400, 1, 1]",
    "input: [1, 37, 27, 25], filter: [21, 37, 1, 1]",
    "input: [5, 16, 5, 5], filter: [40, 16, 1, 1]",
    "input: [5, 32, 5, 5], filter: [16, 32, 1, 1]",
    "input: [2, 32, 5, 8], filter: [32, 1, 2, 3], pad: [1, 0, 0, 1], groups: 32",
    "input: [2, 48, 11, 13], filter: [40, 48, 1, 1], stride: 2",
    "input: [2, 80, 7, 7], filter: [144, 80, 3, 3], pad: 1",
    "input: [2, 17, 30, 27], filter: [19, 17, 3, 3], pad: [0, 2, 3, 1]",
    "input: [1, 340, 5, 6], filter: [17, 340, 3, 3], pad: 1",
    "input: [2, 32, 15, 14], filter: [32, 32, 3, 3], pad: 1, stride: 2",
    "input: [1, 32, 17, 19], filter: [16, 32, 3, 3], pad: 12, dilation: 12",
    "input: [1, 20, 12, 13], filter: [9, 20, 9, 8], pad: [9, 3, 2, 10], stride: [3, 2]",
    "input: [2, 16, 17, 16], filter: [16, 16, 3, 2], pad: 2, stride: [4, 6], dilation: [2, 4]",
    "input: [3, 40, 23, 29], filter: [40, 1, 3, 3], pad: 1, groups: 40",
    "input: [2, 32, 30, 21], filter: [32, 1, 3, 3], pad: 1, stride: 2, groups: 32",
    "input: [2, 21, 9, 22], filter: [21, 1, 5, 4], pad: 5, dilation: [1, 2], groups: 21",
    "input: [1, 19, 9, 16], filter: [19, 1, 5, 5], pad: 2, groups: 19",
    "input: [2, 16, 7, 7], filter: [16, 1, 7, 7], pad: 3, groups: 16",
    "input: [1, 16, 5, 9], filter: [16, 1, 1, 5], pad: [0, 0, 1, 2], stride: 2, groups: 16",
    "input: [1, 32, 8, 31], filter: [32, 1, 2, 7], pad: [0, 1, 3, 3], stride: 2, groups: 32",
    "input: [1, 16, 9, 14], filter: [16, 1, 3, 3], pad: 2, dilation: 2, groups: 16",
    "input: [1, 5, 2, 2500], filter: [9, 5, 2, 2], pad: [0, 0, 4, 5], stride: [1, 2]",
    "input: [7, 2, 3, 3], filter: [33, 2, 3, 4], pad: 4, stride: [3, 4]",
    "input: [1, 1, 9, 30], filter: [8, 1, 3, 11]",
    "input: [2, 130, 3, 4], filter: [26, 130, 3, 3], pad: [1, 4, 0, 2], dilation: [2, 1]",
    "input: [1, 256, 7, 7], filter: [1000, 256, 1, 1]",
    "input: [2, 128, 9, 9], filter: [128, 4, 3, 3], pad: 1, groups: 32",
    "input: [1, 96, 9, 10], filter: [192, 48, 3, 3], pad: 1, groups: 2",
    "input: [2, 12, 17, 23], filter: [45, 4, 3, 2], groups: 3",
    "input: [2, 36, 6, 6], filter: [30, 18, 1, 1], groups: 2",
    "input: [2, 75, 8, 9], filter: [210, 25, 2, 3], pad: 1, groups: 3",
    "input: [1, 40, 7, 19], filter: [40, 8, 3, 3], pad: 1, stride: 2, groups: 5",
    "input: [1, 48, 5, 16], filter: [48, 16, 3, 3], pad: [1, 0], groups: 3",
    "input: [2, 18, 6, 5], filter: [18, 2, 2, 4], pad: 2, dilation: [2, 1], groups: 9",
    "input: [1, 24, 6, 23], filter: [24, 1, 5, 5], pad: [2, 1, 0, 4], stride: 2, groups: 24",
    "input: [2, 24, 9, 17], filter: [40, 24, 1, 7], pad: [0, 3]",
    "input: [1, 33, 17, 5], filter: [16, 33, 7, 1], pad: [3, 0]",
    "input: [1, 16, 13, 14], filter: [24, 16, 5, 5], pad: 2",
    /* 3D */
    "input: [2, 20, 4, 6, 7], filter: [40, 20, 3, 3, 3], pad: 1",
    "input: [1, 130, 3, 3, 4], filter: [17, 130, 2, 3, 3], pad: [3, 2, 1, 1, 1, 1], stride: 2",
    "input: [2, 40, 5, 4, 9], filter: [24, 40, 3, 1, 1], pad: [3, 0, 0], dilation: [2, 1, 1]",
    "input: [2, 3, 5, 21, 20], filter: [19, 3, 3, 3, 3], pad: 1, stride: [2, 1, 1]",
    "input: [1, 2, 4, 9, 37], filter: [2, 2, 3, 3, 3], pad: 1",
    "input: [2, 20, 4, 5, 17], filter: [20, 1, 3, 3, 3], pad: [3, 1, 1], groups: 20",
    "input: [1, 32, 6, 3, 9], filter: [32, 1, 3, 2, 1], stride: [2, 1, 1], dilation: 2, groups: 32",
    "input: [2, 36, 3, 4, 5], filter: [30, 18, 2, 2, 3], pad: 1, groups: 2",
    /* Transposed */
    "transposed: true, input: [2, 40, 7, 9], filter: [40, 70, 4, 4], stride: 2, pad: 1",
    "transposed: true, input: [1, 3, 9, 11], filter: [3, 20, 3, 4], pad: [4, 0, 0, 5]",
    "transposed: true, input: [2, 17, 5, 6], filter: [17, 18, 2, 1], stride: 3, output_padding: 2",
    "transposed: true, input: [1, 16, 4, 5], filter: [16, 9, 3, 2], dilation: 4, output_padding: 3",
    "transposed: true, input: [1, 9, 4, 5], filter: [9, 17, 3, 4], stride: 4, dilation: [2, 3]",
    "transposed: true, input: [2, 20, 5, 16], filter: [20, 1, 4, 6], stride: 2, pad: 1, groups: 20",
    "transposed: true, input: [1, 24, 6, 5], filter: [24, 10, 3, 3], stride: [3, 2], groups: 3",
    "transposed: true, input: [1, 33, 4, 13], filter: [33, 1, 2, 5], stride: [3, 2], pad: [0, 6]",
    "transposed: true, input: [2, 20, 3, 4, 5], filter: [20, 24, 3, 3, 3], stride: 2, pad: 1",
    "transposed: true, input: [1, 18, 2, 3, 11], filter: [18, 2, 3, 3, 3], stride: 2, pad: 1",
};

typedef struct {
    conv_problem problem;
    tensor tensors[TENSOR_COUNT];
    double *expected; /* before the activation */
} specimen;

static tensor aligned_tensor(const conv_problem *problem, tensor_id id)
{
    tensor made = tensor_describe(problem, id, CONVRIG_NC1HWC0);
    assert_int_equal(posix_memalign(&made.data, 64, tensor_bytes(&made)), 0);
    return made;
}

static void add_epilogue(const tensor *y, double *const *plain, double *sums, int64_t count)
{
    for (int64_t i = 0, pixels = tensor_plane_pixels(y); i < count; i++) {
        int64_t k = i / pixels % y->dims[1];
        sums[i] *= plain[TENSOR_SCALE] ? plain[TENSOR_SCALE][k] : 1;
        sums[i] += plain[TENSOR_BIAS] ? plain[TENSOR_BIAS][k] : 0;
        sums[i] += plain[TENSOR_RESIDUAL] ? plain[TENSOR_RESIDUAL][i] : 0;
    }
}

static specimen make_specimen(const conv_problem *problem)
{
    specimen made = {.problem = *problem};
    double *plain[TENSOR_COUNT] = {0};
    int64_t count;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        if (problem_has(problem, id))
            made.tensors[id] = aligned_tensor(problem, id);
        if (problem_reads(problem, id)) {
            fill_tensor(&(fill){.kind = FILL_EXACT}, problem, id, 1, &made.tensors[id], 1);
            plain[id] = plain_copy(&made.tensors[id], &count);
        }
    }
    box whole = tensor_whole(&made.tensors[problem_output(problem)]);
    made.expected = alloc_zeroed((size_t)box_elements(&whole), sizeof(double));
    reference_inputs in = {plain[TENSOR_X], plain[TENSOR_W], NULL, plain[TENSOR_Y]};
    convrig_problem sum_alone = *AS_ABI(problem);
    sum_alone.needs &= ~CONVRIG_EPILOGUES;
    assert_true(reference_fast(&sum_alone, &in, made.expected, 1));
    add_epilogue(&made.tensors[problem_output(problem)], plain, made.expected,
                 box_elements(&whole));
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        free(plain[id]);
    return made;
}

static void free_specimen(specimen *self)
{
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        free(self->tensors[id].data);
    free(self->expected);
}

/* A transform is not exact, but stays far closer than one product. */
static bool is_right(double got, double z, const activation *function, uint64_t type,
                     bool transform)
{
    double y = activate(function, z);
    if (!transform && function->form < MULTIPLIES)
        return got == round_to(type, (float)y);
    type_limits limits = limits_of(type);
    double allowed = transform ? 0.05 : 0x1p-21 * (function->form == BOUNDED ? 1 : fabs(z));
    return fabs(got - y) <= allowed + limits.roundoff * fabs(y) + limits.smallest;
}

/* Pad lanes included. */
static bool output_is_right(const specimen *self, bool transform)
{
    const tensor *out = &self->tensors[problem_output(&self->problem)];
    int64_t pixels = tensor_plane_pixels(out);
    const activation function = problem_activation(&self->problem);
    for (int64_t outer = 0; outer < out->padded[0]; outer++)
        for (int64_t channel = 0; channel < out->padded[1]; channel++) {
            bool pad = outer >= out->dims[0] || channel >= out->dims[1];
            for (int64_t i = 0; i < pixels; i++) {
                double got =
                    convrig_load(out->type, out->data, tensor_offset(out, outer, channel, i));
                int64_t index = (outer * out->dims[1] + channel) * pixels + i;
                if (pad ? got != 0
                        : !is_right(got, self->expected[index], &function, out->type, transform))
                    return false;
            }
        }
    return true;
}

/* False if the backend does not take it. */
static bool check(const convrig_backend *backend, const char *options, int threads,
                  const specimen *with)
{
    const conv_problem *problem = &with->problem;
    convrig_call call = {.problem = AS_ABI(problem), .options = options, .threads = threads};
    convrig_plan plan = {0};
    convrig_status status = backend->prepare(&call, &plan);

    if (status == CONVRIG_UNSUPPORTED)
        return false;
    assert_int_equal(status, CONVRIG_OK);

    call.x = with->tensors[TENSOR_X].data;
    call.w = with->tensors[TENSOR_W].data;
    call.bias = with->tensors[TENSOR_BIAS].data;
    call.scale = with->tensors[TENSOR_SCALE].data;
    call.residual = with->tensors[TENSOR_RESIDUAL].data;
    call.y = with->tensors[TENSOR_Y].data;
    assert_int_equal(posix_memalign(&call.workspace, 64, plan.workspace_bytes + 1), 0);
    const tensor *out = &with->tensors[problem_output(problem)];
    memset(call.workspace, 0xff, plan.workspace_bytes);
    memset(out->data, 0xff, tensor_bytes(out));
    if (problem_reads(problem, TENSOR_W))
        assert_int_equal(backend->pack_weights(&call, &plan), CONVRIG_OK);
    assert_int_equal(backend->run(&call, &plan), CONVRIG_OK);
    if (!output_is_right(with, plan.math & CONVRIG_MATH_TRANSFORM))
        fail_msg("%s:%s on %d threads (%s) is wrong for %s", backend->name, options, threads,
                 plan.note, problem_to_yaml(problem));
    backend->release(&plan);
    free(call.workspace);
    return true;
}

static const convrig_backend *load(const char *name)
{
    char *path = alloc_format(BUILD_DIR "/lib/convrig/backends/%s.so", name);
    void *library = dlopen(path, RTLD_NOW);
    free(path);
    assert_non_null(library);
    const convrig_backend *(*backend_at)(size_t) = dlsym(library, "convrig_backend_at");
    return backend_at(0);
}

/* `cpu` may choose any of its candidates, so each is checked. Returns how many there were. */
static int check_candidates(const convrig_backend *backend, const char *options, int threads,
                            const specimen *with)
{
    if (strcmp(backend->name, "cpu") != 0)
        return check(backend, options, threads, with);
    int count = 0;
    while (check(backend, text_short("%s,candidate=%d", options, count + 1).text, threads, with))
        count++;
    assert_true(count > 0);
    return count;
}

/* Each shape in f32 and in a 16-bit type, and the other settings by turns. */
static uint64_t needs_for(size_t shape, bool narrow, uint64_t direction)
{
    uint64_t type = !narrow ? CONVRIG_F32 : shape % 2 ? CONVRIG_F16 : CONVRIG_BF16;
    uint64_t fused = (shape % 3 ? CONVRIG_BIAS : 0) | ((shape + narrow) % 2 ? CONVRIG_RELU : 0);
    return type | direction | (direction == CONVRIG_FORWARD ? fused : 0) |
           (narrow && shape % 5 == 0 ? CONVRIG_F32_OUTPUT : 0);
}

/* Every activation by turns, and most with a scale or a residual. */
static uint64_t fused_needs_for(size_t shape, bool narrow)
{
    static const uint64_t activations[] = {
        CONVRIG_SIGMOID,   CONVRIG_RELU,      CONVRIG_RELU6, CONVRIG_LEAKY_RELU,
        CONVRIG_TANH,      CONVRIG_SILU,      CONVRIG_GELU,  0,
        CONVRIG_GELU_TANH, CONVRIG_HARDSWISH, CONVRIG_MISH};
    size_t turn = 2 * shape + narrow;
    return (needs_for(shape, narrow, CONVRIG_FORWARD) & ~CONVRIG_RELU) |
           activations[turn % COUNT_OF(activations)] | (turn % 5 ? CONVRIG_SCALE : 0) |
           (turn % 7 ? CONVRIG_RESIDUAL : 0);
}

static void skip_if_unavailable(const convrig_backend *backend, const char *options)
{
    conv_problem problem = problem_from("{input: [1, 1, 3, 3], filter: [1, 1, 3, 3]}");
    convrig_plan plan = {0};
    convrig_status status = backend->prepare(
        &(convrig_call){.problem = AS_ABI(&problem), .options = options, .threads = 1}, &plan);
    if (status == CONVRIG_OK)
        backend->release(&plan);
    if (status == CONVRIG_UNAVAILABLE)
        skip_because(plan.note);
}

/* The state is "BACKEND:OPTIONS". */
static void is_exact(void **state)
{
    const char *options = strchr(*state, ':') + 1;
    char *name = alloc_format("%.*s", (int)(options - 1 - (char *)*state), (char *)*state);
    char tiny[96];
    snprintf(tiny, sizeof tiny, "%s,caches=tiny", options);
    const convrig_backend *backend = load(name);
    free(name);
    skip_if_unavailable(backend, options);
    enum { DIRECTIONS = 3 };
    int taken = 0;
    for (size_t i = 0; i < 2 * COUNT_OF(shapes); i++)
        for (int way = 0; way <= DIRECTIONS; way++) {
            char *yaml = alloc_format("{%s}", shapes[i / 2]);
            conv_problem problem = problem_from(yaml);
            free(yaml);
            problem_set_needs(&problem, way < DIRECTIONS
                                            ? needs_for(i / 2, i % 2, CONVRIG_FORWARD << way)
                                            : fused_needs_for(i / 2, i % 2));
            if (problem_needs(&problem) & ~backend->takes)
                continue;
            specimen made = make_specimen(&problem);
            taken += check_candidates(backend, options, i % 4 == 1 || i % 4 == 2 ? 1 : 64, &made);
            check_candidates(backend, tiny, 3, &made);
            free_specimen(&made);
        }
    assert_true(taken >= 8);

    for (int64_t i = 0; i < 100; i++) {
        conv_problem problem = fuzz_problem(7, i, backend->takes & ~CONVRIG_8_BIT);
        specimen made = make_specimen(&problem);
        check_candidates(backend, i % 2 ? tiny : options, 1, &made);
        free_specimen(&made);
    }
}

#define test_of(backend)                                                                           \
    {                                                                                              \
        .name = (backend), .test_func = is_exact, .initial_state = (backend)                       \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_of("cpu-im2col:isa=portable,pack=in-run"),
        test_of("cpu-im2col:isa=avx2"),
        test_of("cpu-im2col:isa=avx512"),
        test_of("cpu-direct:isa=portable"),
        test_of("cpu-direct:isa=avx2"),
        test_of("cpu-direct:isa=avx512"),
        test_of("cpu-direct:isa=avx512-shapes"),
        test_of("cpu-winograd:isa=portable,transform=always"),
        test_of("cpu-winograd:isa=avx2"),
        test_of("cpu-winograd:isa=avx512,transform=always"),
        test_of("cpu-winograd:isa=avx512-shapes,transform=always"),
        test_of("cpu:isa=avx2,transform=always"),
        test_of("cpu:isa=avx512,dot=on,transform=always"),
        test_of("cpu:isa=avx512-shapes,dot=on"),
#ifdef __aarch64__
        test_of("cpu:isa=neon,transform=always"),
        test_of("cpu-im2col:isa=neon"),
        test_of("cpu-direct:isa=neon"),
        test_of("cpu-winograd:isa=neon,transform=always"),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
