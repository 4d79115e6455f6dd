/* What cuDNN is told of a transposed problem, for every small row. It needs no cuDNN. */
#include "support.h"

#include "cudnn/window.h"

enum { COLUMNS = MAX_AXES - 1 };

static void check_columns(const convrig_problem *problem)
{
    conv_window window = window_of(problem);
    int64_t span = (problem->s - 1) * problem->dilation_w + 1;
    int64_t reached = (problem->w - 1) * problem->stride_w + span - problem->pad_left;
    int64_t shown = window.y_extent[COLUMNS], after = window.after[COLUMNS];
    assert_true(shown <= problem->q && (shown == problem->q || shown >= reached));
    assert_int_equal(window.crops_y, shown < problem->q);
    assert_int_equal(window.is_empty, shown < 1);
    assert_int_equal(window.before[COLUMNS], problem->pad_left);
    assert_true(after >= 0);
    /* cuDNN checks that the plain convolution of y has the size of x. */
    assert_int_equal((shown + problem->pad_left + after - span) / problem->stride_w + 1,
                     problem->w);
    if (problem->output_padding_w >= problem->stride_w)
        return;
    assert_false(window.crops_y);
    if (problem->pad_left == problem->pad_right)
        assert_int_equal(after, problem->pad_left);
}

static void the_window_mirrors_the_problem(void **state)
{
    (void)state;
    int checked = 0;
    for (int code = 0; code < 1 << 14; code++) {
        convrig_problem problem = {.needs = CONVRIG_TRANSPOSED,
                                   .w = 1 + (code & 3),
                                   .s = 1 + (code >> 2 & 3),
                                   .stride_w = 1 + (code >> 4 & 3),
                                   .dilation_w = 1 + (code >> 6 & 3),
                                   .pad_left = code >> 8 & 3,
                                   .pad_right = code >> 10 & 3,
                                   .output_padding_w = code >> 12};
        problem = complete_problem(problem);
        if (problem.q < 1 || (problem.output_padding_w >= problem.stride_w &&
                              problem.output_padding_w >= problem.dilation_w))
            continue;
        check_columns(&problem);
        checked++;
    }
    assert_true(checked > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_window_mirrors_the_problem)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
