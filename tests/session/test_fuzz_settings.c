/* `fuzz --set`. */
#include "shell.h"

#define FUZZ "convrig fuzz --threads 1 --csv r.csv "

static void every_case_has_the_keys(void **state)
{
    expect_exit(0, FUZZ "--cases 12 --backend cpu-direct --set 'scale: true, activation: silu'");
    assert_int_equal(csv_rows("r.csv"), 12);
    assert_int_equal(count_text(csv_column("r.csv", "activation"), "silu"), 12);
    assert_int_equal(count_text(csv_column("r.csv", "scale"), "1"), 12);
}

static void a_traced_kernel_gets_them_too(void **state)
{
    expect_exit(0, "gcc -O2 -shared -fPIC -fsanitize-coverage=trace-pc,trace-cmp -o traced.so "
                   "-I$SOURCE/include $SOURCE/examples/plain_nchw.c");
    expect_exit(0, FUZZ "--seconds 1.5 --plugin traced.so --set 'bias: true'");
    assert_int_equal(count_text(csv_column("r.csv", "bias"), "1"), csv_rows("r.csv"));
}

static void keys_that_fit_no_shape_are_bad_input(void **state)
{
    expect_text(expect_exit(2, FUZZ "--backend cpu-direct --set 'sclae: true'"), "'scale'");
    expect_text(expect_exit(2, FUZZ "--backend cpu-direct --direction backward_data "
                                    "--set 'dtype: u8'"),
                "--set fits no shape");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(every_case_has_the_keys),
        shell_test(a_traced_kernel_gets_them_too),
        shell_test(keys_that_fit_no_shape_are_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
