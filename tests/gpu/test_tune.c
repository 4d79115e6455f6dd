/* The tuner, on candidates that are memsets of different lengths.
 *
 * usage: test-emu-tune DEVICE-MODULE */
#include "support.h"

#include "common/failure.h"
#include "common/tune.h"

#include <emulator.h>

enum { SHORT = 1, LONG = 16 << 20, RIGHT_BYTE = 7 };
static const size_t too_large = (size_t)1 << 50;

typedef enum { RIGHT, WRITES_WRONG_BYTE, WRITES_NOTHING, REFUSES } behaviour;

typedef struct {
    const char *name;
    size_t workspace_bytes; /* which it overwrites */
    behaviour does;
    int runs;
} specimen;

static const char *name_of(const void *specimens, size_t candidate)
{
    return ((const specimen *)specimens)[candidate].name;
}

static size_t workspace_bytes(const void *specimens, size_t candidate)
{
    return ((const specimen *)specimens)[candidate].workspace_bytes;
}

static const char *run(void *specimens, size_t candidate, const convrig_call *call)
{
    specimen *self = (specimen *)specimens + candidate;
    self->runs++;
    if (self->does == REFUSES)
        return "this one refuses";
    if (self->does != WRITES_NOTHING)
        TRY_CUDA(cudaMemsetAsync(call->y, RIGHT_BYTE + self->does, 1, call->stream));
    return CUDA_FAILURE(cudaMemsetAsync(call->workspace, 0, self->workspace_bytes, call->stream));
}

static const char *expect(const convrig_call *call, void *expected)
{
    return CUDA_FAILURE(cudaMemsetAsync(expected, RIGHT_BYTE, 1, call->stream));
}

static const char *compare(const convrig_call *call, const void *expected, bool *equal)
{
    char got, right;
    TRY(device->download(&got, call->y, 1));
    TRY(device->download(&right, expected, 1));
    *equal = got == right;
    return NULL;
}

static tune_result result;

static const char *tune_on(const convrig_problem *problem, specimen *specimens, size_t count)
{
    static const tune_check check = {.expect = expect, .compare = compare};
    convrig_call call = {.problem = problem, .stream = device_info.stream};
    tune_job job = {count, specimens, name_of, workspace_bytes, NULL, run, &check};
    const char *failure = tune(&job, &call, &result);
    assert_int_equal(emu_allocated_bytes(), 0);
    return failure;
}

static const char *tune_among(specimen *specimens, size_t count)
{
    convrig_problem problem = random_problem(CONVRIG_F16 | CONVRIG_BIAS, 3, 5, 1);
    return tune_on(&problem, specimens, count);
}

static void the_fastest_wins_wherever_it_stands(void **state)
{
    (void)state;
    for (size_t place = 0; place < 3; place++) {
        specimen three[] = {{"a", LONG, RIGHT, 0}, {"b", LONG, RIGHT, 0}, {"c", LONG, RIGHT, 0}};
        three[place].workspace_bytes = SHORT;
        assert_succeeds(tune_among(three, 3));
        assert_int_equal(result.winner, place);
        assert_string_equal(result.remarks, "");
    }
}

/* "idle" follows a right candidate, whose output it must not pass on. */
static void wrong_kernels_are_thrown_out_and_named(void **state)
{
    (void)state;
    specimen five[] = {{"mixed", SHORT, RIGHT, 0},
                       {"slow", LONG, RIGHT, 0},
                       {"idle", SHORT, WRITES_NOTHING, 0},
                       {"mixed", SHORT, WRITES_WRONG_BYTE, 0},
                       {"refuser", SHORT, REFUSES, 0}};
    assert_succeeds(tune_among(five, 5));
    assert_int_equal(result.winner, 1);
    assert_string_equal(result.remarks,
                        "; threw out mixed, idle as wrong; threw out refuser as unable to run");
}

static void with_no_usable_candidate_the_failure_says_why(void **state)
{
    (void)state;
    specimen two[] = {{"a", SHORT, WRITES_WRONG_BYTE, 0}, {"b", too_large, RIGHT, 0}};
    const char *failure = tune_among(two, 2);
    assert_mentions(failure, "a as wrong");
    assert_mentions(failure, "out of memory");
    assert_true(result.none_usable);
}

static void a_lone_candidate_runs_once(void **state)
{
    (void)state;
    specimen lone = {"a", SHORT, RIGHT, 0};
    assert_succeeds(tune_among(&lone, 1));
    assert_int_equal(lone.runs, 1);
    lone.does = REFUSES;
    assert_mentions(tune_among(&lone, 1), "this one refuses");
}

static void a_problem_too_large_for_the_device_is_left_to_the_harness(void **state)
{
    (void)state;
    specimen two[] = {{"a", SHORT, RIGHT, 0}, {"b", SHORT, RIGHT, 0}};
    convrig_problem vast = complete_problem(
        (convrig_problem){.needs = CONVRIG_F16, .n = 1 << 20, .c = 1, .h = 999, .w = 999, .k = 1});
    assert_succeeds(tune_on(&vast, two, 2));
    assert_int_equal(result.winner, 0);
    assert_mentions(result.remarks, "untried");
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    open_device(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fastest_wins_wherever_it_stands),
        cmocka_unit_test(wrong_kernels_are_thrown_out_and_named),
        cmocka_unit_test(with_no_usable_candidate_the_failure_says_why),
        cmocka_unit_test(a_lone_candidate_runs_once),
        cmocka_unit_test(a_problem_too_large_for_the_device_is_left_to_the_harness),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
