/* The checks on a runner that is only a few functions, with no process and no file. */
#include "unit.h"

#include "check/verify.h"

static bool prepare(runner *self, const runner_task *task, int threads, size_t *workspace_bytes)
{
    return true;
}

static bool release(runner *self, const runner_task *task)
{
    return true;
}

static void restart(runner *self)
{
}

/* For a 1x1 filter on one channel of one pixel. It is wrong at a batch of 3. */
static bool multiply(runner *self, const runner_task *task, const runner_call *call)
{
    const float *x = call->inputs->tensors[TENSOR_X].data,
                *w = call->inputs->tensors[TENSOR_W].data;
    for (int64_t n = 0; n < task->problem->n; n++)
        ((float *)call->output.data)[n] = task->problem->n == 3 ? 0 : x[n] * *w;
    return true;
}

static const runner_kind kind = {prepare, multiply, .release = release, .restart = restart};

static runner *new_runner(void)
{
    return alloc_copy(&(runner){&kind, .takes = abi_bits(1), .layout = CONVRIG_NCHW}, 1,
                      sizeof(runner));
}

static row_status status_at_batch(int64_t batch)
{
    conv_problem problem = problem_from("{input: [1, 1, 1, 1], filter: [1, 1, 1, 1]}");
    problem.n = batch;
    verifier checker =
        verifier_create(&(verify_settings){.threads = 1, .reference = fast_reference});
    runner *kernel = new_runner();
    candidate done = verify_alone(&checker, kernel, &problem, NULL, 0);
    row_status status = done.outcome.status;
    outcome_free(&done.outcome);
    runner_free(kernel);
    verifier_free(&checker);
    return status;
}

static void a_kind_of_runner_is_a_table_of_functions(void **state)
{
    assert_int_equal(status_at_batch(2), STATUS_PASS);
    assert_int_equal(status_at_batch(3), STATUS_FAIL);
}

static void the_history_keeps_only_the_latest_cases(void **state)
{
    enum { CASES = 10 * LONGEST_SEQUENCE + 7 };
    conv_problem problem = problem_from("{input: [1, 1, 1, 1], filter: [1, 1, 1, 1]}");
    runner *kernel = new_runner();
    for (problem.n = 1; problem.n <= CASES; problem.n++) {
        candidate next = candidate_start(kernel, &problem, 0);
        assert_true(candidate_prepare(&next, 1, ""));
        assert_in_range(kernel->history_count, 1, 2 * LONGEST_SEQUENCE);
        if (problem.n == CASES)
            outcome_set(&next.outcome, STATUS_FAIL, FAULT_LOGIC, "wrong");
        candidate_finish(&next);
        for (size_t back = 1; problem.n == CASES && back <= LONGEST_SEQUENCE; back++)
            assert_int_equal(next.outcome.earlier[next.outcome.earlier_count - back].n,
                             CASES - back);
        outcome_free(&next.outcome);
    }
    runner_free(kernel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kind_of_runner_is_a_table_of_functions),
        cmocka_unit_test(the_history_keeps_only_the_latest_cases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
