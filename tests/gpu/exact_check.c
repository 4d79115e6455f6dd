#include "exact_check.h"

#include "reference.h"

#include <convrig/half.h>
#include <convrig/layout.h>

#include <stdio.h>
#include <stdlib.h>

/* The emulator changes the order of warps from one launch to the next. */
enum { RUNS = 2 };

typedef int64_t offset_function(const convrig_problem *problem, int64_t, int64_t, int64_t, int64_t,
                                int64_t);

typedef struct {
    int64_t sizes[5]; /* as the reference indexes it */
    offset_function *offset;
    uint64_t type;
    int64_t padded_elements;
    double *values;
} tensor;

static int64_t bias_offset(const convrig_problem *problem, int64_t k, int64_t one, int64_t two,
                           int64_t three, int64_t four)
{
    (void)problem, (void)one, (void)two, (void)three, (void)four;
    return k;
}

static int64_t weight_offset(const convrig_problem *problem, int64_t k, int64_t c, int64_t t,
                             int64_t r, int64_t s)
{
    const convrig_problem plain =
        problem->needs & CONVRIG_TRANSPOSED ? convrig_mirrored(problem) : *problem;
    return convrig_w_offset_3d(&plain, k, c, t, r, s);
}

static int64_t elements(const tensor *t)
{
    return t->sizes[0] * t->sizes[1] * t->sizes[2] * t->sizes[3] * t->sizes[4];
}

static size_t padded_bytes(const tensor *t)
{
    return (size_t)t->padded_elements * convrig_type_size(t->type);
}

static void *in_blocked_layout(const convrig_problem *problem, const tensor *t)
{
    void *packed = calloc(1, padded_bytes(t));
    assert_non_null(packed);
    const double *value = t->values;
    for (int64_t a = 0; a < t->sizes[0]; a++)
        for (int64_t b = 0; b < t->sizes[1]; b++)
            for (int64_t c = 0; c < t->sizes[2]; c++)
                for (int64_t d = 0; d < t->sizes[3]; d++)
                    for (int64_t e = 0; e < t->sizes[4]; e++)
                        convrig_store(t->type, packed, t->offset(problem, a, b, c, d, e),
                                      (float)*value++);
    return packed;
}

static void *make_tensor(const convrig_problem *problem, tensor *t)
{
    t->values = calloc((size_t)elements(t), sizeof *t->values);
    assert_non_null(t->values);
    for (int64_t i = 0; i < elements(t); i++)
        t->values[i] = (double)(random_in(1, 2) * (random_in(0, 1) * 2 - 1));
    void *packed = in_blocked_layout(problem, t), *memory;
    assert_succeeds(device->allocate(padded_bytes(t), &memory));
    assert_succeeds(device->upload(memory, packed, padded_bytes(t)));
    free(packed);
    return memory;
}

static void fill_with_nan(void *memory, size_t bytes)
{
    if (bytes == 0)
        return;
    void *ones = malloc(bytes);
    assert_non_null(ones);
    assert_succeeds(device->upload(memory, memset(ones, 0xff, bytes), bytes));
    free(ones);
}

static void run_and_compare(const convrig_backend *backend, const convrig_call *call,
                            convrig_plan *plan, const tensor *out, void *buffer)
{
    void *expected = in_blocked_layout(call->problem, out), *got = malloc(padded_bytes(out));
    assert_non_null(got);
    for (int run = 0; run < RUNS; run++) {
        fill_with_nan(buffer, padded_bytes(out));
        fill_with_nan(call->workspace, plan->workspace_bytes);
        if (backend->run(call, plan) != CONVRIG_OK)
            assert_succeeds(plan->note);
        assert_succeeds(device->finish());
        assert_succeeds(device->download(got, buffer, padded_bytes(out)));
        for (int64_t i = 0; i < out->padded_elements; i++) {
            float right = convrig_load(out->type, expected, i),
                  value = convrig_load(out->type, got, i);
            if (value != right) {
                print_error("%s\n%s\nelement %ld is %g, not %g\n", describe_problem(call->problem),
                            plan->note, i, value, right);
                assert_succeeds("a wrong output");
            }
        }
    }
    free(expected);
    free(got);
}

static int64_t padded(int64_t channels)
{
    return convrig_blocks(channels) * CONVRIG_C0;
}

static void run_plan(const convrig_backend *backend, convrig_call call, convrig_plan *plan)
{
    const convrig_problem *pb = call.problem;
    uint64_t type = convrig_input_type(pb);
    bool transposed = pb->needs & CONVRIG_TRANSPOSED;
    int64_t filters = transposed ? pb->c : pb->k, cg = (transposed ? pb->k : pb->c) / pb->groups;
    tensor x = {{pb->n, pb->c, pb->d, pb->h, pb->w},
                convrig_x_offset_3d,
                type,
                pb->n * padded(pb->c) * pb->d * pb->h * pb->w,
                NULL};
    tensor w = {{filters, cg, pb->t, pb->r, pb->s},
                weight_offset,
                type,
                padded(filters) * padded(cg) * pb->t * pb->r * pb->s,
                NULL};
    tensor bias = {{pb->k, 1, 1, 1, 1}, bias_offset, type, padded(pb->k), NULL};
    tensor y = {{pb->n, pb->k, pb->o, pb->p, pb->q},
                convrig_y_offset_3d,
                type,
                pb->n * padded(pb->k) * pb->o * pb->p * pb->q,
                NULL};

    tensor *out = pb->needs & CONVRIG_BACKWARD_DATA ? &x : pb->needs & CONVRIG_FORWARD ? &y : &w;
    out->type = convrig_output_type(pb);

    call.x = make_tensor(pb, &x);
    call.w = make_tensor(pb, &w);
    call.y = make_tensor(pb, &y);
    call.bias = pb->needs & CONVRIG_BIAS ? make_tensor(pb, &bias) : NULL;
    reference_inputs inputs = {x.values, w.values, bias.values, y.values};
    assert_true(reference_fast(pb, &inputs, out->values, 1));

    if (out != &w && backend->pack_weights && backend->pack_weights(&call, plan) != CONVRIG_OK)
        assert_succeeds(plan->note);
    if (plan->workspace_bytes)
        assert_succeeds(device->allocate(plan->workspace_bytes, &call.workspace));
    run_and_compare(backend, &call, plan, out, out == &x ? call.x : out == &y ? call.y : call.w);

    void *const buffers[] = {call.x, call.w, call.bias, call.y, call.workspace};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        assert_succeeds(device->release(buffers[i]));
    free(x.values);
    free(w.values);
    free(bias.values);
    free(y.values);
}

static convrig_call call_for(const convrig_backend *backend, const char *options,
                             const convrig_problem *problem)
{
    assert_int_equal(problem->needs & ~backend->takes, 0);
    return (convrig_call){.problem = problem,
                          .options = options,
                          .user = backend->user,
                          .threads = 1,
                          .stream = device_info.stream};
}

const char *check_exactly(const convrig_backend *backend, const char *options,
                          const convrig_problem *problem)
{
    static convrig_plan plan;
    plan = (convrig_plan){0};
    assert_int_equal(backend->layout, CONVRIG_NC1HWC0);
    convrig_call call = call_for(backend, options, problem);
    if (backend->prepare(&call, &plan) != CONVRIG_OK) {
        print_error("%s\n", describe_problem(problem));
        assert_succeeds(plan.note);
    }
    run_plan(backend, call, &plan);
    if (backend->release)
        backend->release(&plan);
    return plan.note;
}

void check_refusal(const convrig_backend *backend, const char *options,
                   const convrig_problem *problem, convrig_status status, const char *reason)
{
    convrig_plan plan = {0};
    convrig_call call = call_for(backend, options, problem);
    assert_int_equal(backend->prepare(&call, &plan), status);
    assert_mentions(plan.note, reason);
}

void skip_if_unavailable(const convrig_backend *backend)
{
    convrig_problem problem =
        complete_problem((convrig_problem){.needs = CONVRIG_F16, .c = 2, .h = 1, .w = 1, .k = 2});
    convrig_plan plan = {0};
    convrig_call call = call_for(backend, "kernel=stem", &problem);
    convrig_status status = backend->prepare(&call, &plan);
    if (status == CONVRIG_OK)
        backend->release(&plan);
    if (status == CONVRIG_UNAVAILABLE) {
        printf("skipped: %s\n", plan.note);
        exit(EXIT_SKIPPED);
    }
}
