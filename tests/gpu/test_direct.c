/* usage: test-gpu-direct DEVICE-MODULE BACKEND-MODULE */
#include "exact_check.h"

static const convrig_backend *backend;

static void random_shapes_are_exact(void **state)
{
    (void)state;
    const uint64_t types[] = {CONVRIG_F32, CONVRIG_F16, CONVRIG_BF16,
                              CONVRIG_F16 | CONVRIG_F32_OUTPUT, CONVRIG_BF16 | CONVRIG_F32_OUTPUT};
    for (int i = 0; i < 160; i++) {
        int64_t groups = random_in(1, 3), c = random_in(1, 20), k = random_in(1, 20);
        uint64_t needs = types[i % 5] | nth_job(i) | nth_kind(i);
        convrig_problem problem = random_problem(needs, c * groups, k * groups, groups);
        check_exactly(backend, "", &problem);
    }
}

static void any_option_is_an_error(void **state)
{
    (void)state;
    convrig_problem problem = random_problem(CONVRIG_F32, 1, 1, 1);
    check_refusal(backend, "fast=1", &problem, CONVRIG_ERROR, "unknown option 'fast'");
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    open_device(argv[1]);
    backend = load_backend(argv[2], 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_shapes_are_exact),
        cmocka_unit_test(any_option_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
