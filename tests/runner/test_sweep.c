/* Lists in a backend's options. */
#include "unit.h"

#include "runner/sweep.h"

static void expect_labels(const char *spec, const char *wanted)
{
    string_list labels = {0};
    char joined[512] = "";
    assert_true(sweep_expand(spec, &labels, &(error){0}));
    for (size_t i = 0; i < labels.count; i++) {
        text_append(joined, sizeof joined, "%s%s", i ? " | " : "", labels.items[i]);
        char *escaped = sweep_escape(labels.items[i]);
        string_list again = {0};
        assert_true(sweep_expand(escaped, &again, &(error){0}) && again.count == 1);
        assert_string_equal(again.items[0], labels.items[i]);
        string_list_free(&again);
        free(escaped);
    }
    assert_string_equal(joined, wanted);
    string_list_free(&labels);
}

static void lists_multiply(void **state)
{
    expect_labels("m:a={4,8},b={x, y z },c",
                  "m:a=4,b=x,c | m:a=4,b=y z,c | m:a=8,b=x,c | m:a=8,b=y z,c");
    expect_labels("m:t={1,2}x{3}", "m:t=1x3 | m:t=2x3");
    expect_labels("m:{a=1,fast}", "m:a=1 | m:fast");
    expect_labels("m:a={-1..1}", "m:a=-1 | m:a=0 | m:a=1");
    expect_labels("m:t={(4,8),[8,8]}", "m:t=(4,8) | m:t=[8,8]");
    expect_labels("m:j={\"a\":1,\"b\":2},k={1,2}",
                  "m:j={\"a\":1,\"b\":2},k=1 | m:j={\"a\":1,\"b\":2},k=2");
}

static void other_braces_stay_text(void **state)
{
    const char *const specs[] = {"m",        "m:",          "m:a=1,b=2",     "m:a={4}", "m:a={4,8",
                                 "m:a=4,8}", "m:{a:1,b:2}", "m:a={1,{2,3}}", "{a,b}",   "m:a={}"};
    for (size_t i = 0; i < COUNT_OF(specs); i++) {
        expect_labels(specs[i], specs[i]);
        assert_false(sweep_has_lists(specs[i]));
    }
    expect_labels("m:a=\\{4,8},b={1,2}", "m:a={4,8},b=1 | m:a={4,8},b=2");
    expect_labels("m:a=\\\\{4,8}", "m:a=\\{4,8}");
    assert_true(sweep_looks_mistyped("m:a={4}") && sweep_looks_mistyped("m:a={1,2},b={4,8"));
    assert_false(sweep_looks_mistyped("m:a={1,2},b={4}") || sweep_looks_mistyped("m:{\"a\":1}") ||
                 sweep_looks_mistyped("m:a=\\{4,8}"));
}

static void bad_lists_are_named(void **state)
{
    const char *const cases[][2] = {
        {"m:a={4,8,}", "{4,8,} has an empty value"},
        {"m:a={8..4}", "must count upwards"},
        {"m:a={-9223372036854775807..9223372036854775807}", "256 values at most"},
        {"m:{1..200},{1..200},{1..200},{1..200}", "make 1600000000 combinations"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        string_list labels = {0};
        error err;
        assert_false(sweep_expand(cases[i][0], &labels, &err) || labels.count);
        assert_non_null(strstr(err.message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_multiply),
        cmocka_unit_test(other_braces_stay_text),
        cmocka_unit_test(bad_lists_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
