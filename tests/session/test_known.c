/* Known failures that describe a kind of fault, and the lists of built-in backends. */
#include "shell.h"

#define CASES "--case '{input: [-1, 2, 4, 4], filter: [2, 2, 3, 3], sweep: {batch: [1, 2, 3]}}' "
#define VERIFY "convrig verify " CASES "--plugin lib.so --known-failures k.yaml --csv r.csv "

/* Its options are its algorithm. It is right at batch 1, and has a different fault at 2 and 3. */
static const char library[] =
    "#define convrig_backend_at example_at\n"
    "#include \"examples/plain_nchw.c\"\n"
    "#undef convrig_backend_at\n"
    "#include <stdio.h>\n"
    "static convrig_status name(const convrig_call *call, convrig_plan *plan)\n"
    "{\n"
    "    sprintf(plan->note, \"tiled; version %s\", *call->options ? call->options : \"1.0\");\n"
    "    return CONVRIG_OK;\n"
    "}\n"
    "static convrig_status faulty(const convrig_call *call, convrig_plan *plan)\n"
    "{\n"
    "    if (call->problem->n == 2) ((float *)call->y)[16] = 0;\n"
    "    return call->problem->n == 3 ? CONVRIG_ERROR : run(call, plan);\n"
    "}\n"
    "const convrig_backend *convrig_backend_at(size_t index)\n"
    "{\n"
    "    static convrig_backend backend;\n"
    "    backend = *example_at(0);\n"
    "    backend.name = \"lib\";\n"
    "    backend.prepare = name;\n"
    "    backend.run = faulty;\n"
    "    return index ? NULL : &backend;\n"
    "}\n";

static const char both_faults[] = "- {backend: lib, algorithm: 'tiled*version 1.', reason: old,\n"
                                  "   detail: [past the end of y, returned an error]}\n";

static void build_library(void)
{
    write_file("lib.c", library);
    expect_exit(0, "cc -shared -fPIC -I$SOURCE -I$SOURCE/include lib.c -o lib.so");
}

static void an_entry_holds_for_its_fault_and_version_only(void **state)
{
    build_library();
    write_file("k.yaml", both_faults);
    const char *output = expect_exit(0, VERIFY);
    expect_text(output, "1 passed, 0 failed, 2 known failures");
    expect_no_text(output, "passes 1 case");
    assert_string_equal(csv_column("r.csv", "known"), " old old");
    expect_exit(1, VERIFY "--backend lib:2.0");
    assert_string_equal(csv_column("r.csv", "known"), "  ");

    write_file("k.yaml", "- {detail: 'wrote past * of y', reason: overrun}");
    expect_exit(1, VERIFY);
    assert_string_equal(csv_column("r.csv", "known"), " overrun ");
    write_file("k.yaml", "- {detail: 'past the end*in the exact pass)', reason: earlier words}");
    expect_exit(1, VERIFY);
    assert_string_equal(csv_column("r.csv", "known"), " earlier words ");
    write_file("k.yaml", "- {algorithm: tiled, sizes: {n: [1, 2], r: 3}, reason: low}\n"
                         "- {algorithm: tiled, sizes: {n: [4, 9]}, reason: high}");
    expect_exit(1, VERIFY);
    assert_string_equal(csv_column("r.csv", "known"), " low ");
    write_file("k.yaml", "- {algorithm: tiled, sizes: {n: odd}, reason: odd}");
    expect_exit(1, VERIFY);
    assert_string_equal(csv_column("r.csv", "known"), "  odd");
    write_file("k.yaml", "- {case: other, algorithm: tiled, reason: r}");
    expect_exit(1, VERIFY);
}

static void resumed_and_merged_rows_agree(void **state)
{
    build_library();
    write_file("k.yaml", "# none\n");
    expect_exit(1, VERIFY);
    write_file("k.yaml", both_faults);
    expect_text(expect_exit(0, VERIFY "--resume"), "which has 3 of the 3 rows");
    assert_string_equal(csv_column("r.csv", "known"), " old old");
    expect_exit(0, "for i in 0 1; do " VERIFY "--shard $i/2 && mv r.csv $i.csv || exit; done");
    expect_text(expect_exit(0, "convrig merge 0.csv 1.csv --csv r.csv"), "2 known failures");
}

static void only_a_built_in_backend_brings_its_own_list(void **state)
{
    build_library();
    expect_exit(0, "mkdir -p bin lib/convrig/backends && cp $BUILD/bin/convrig bin && "
                   "cp $BUILD/lib/convrig/convrig-worker lib/convrig");
    write_file("lib/convrig/backends/lib.known.yaml", both_faults);
    write_file("lib.known.yaml", both_faults);
    expect_exit(1, "bin/convrig verify " CASES "--plugin lib.so");

    expect_exit(0, "mv lib.so lib/convrig/backends");
    write_file("k.yaml", "- {detail: returned an error, reason: mine}");
    expect_exit(0, "bin/convrig verify " CASES "--known-failures k.yaml --csv r.csv");
    assert_string_equal(csv_column("r.csv", "known"), " old mine");
    expect_exit(1, "bin/convrig verify " CASES "--backend lib:2.0");
}

static void mistakes_are_refused(void **state)
{
    static const char *const entries[][2] = {
        {"- {backend: lib, reason: r}", "needs a `case`"},
        {"- {detail: [], reason: r}", "`detail` is an empty list"},
        {"- {algorithm: '', reason: r}", "algorithm must be text"},
        {"- {detail: a, sizes: {group: 2}, reason: r}", "did you mean 'groups'"},
        {"- {detail: a, sizes: {c: [1, 2, 3]}, reason: r}", "a number, [least, most] or odd"},
        {"- {detail: a, sizes: {c: [4, 2]}, reason: r}", "c must be"},
        {"- {detail: [a, [b]], reason: r}", "detail must be text"}};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        write_file("k.yaml", entries[i][0]);
        expect_text(expect_exit(2, "convrig verify smoke --known-failures k.yaml"), entries[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(an_entry_holds_for_its_fault_and_version_only),
        shell_test(resumed_and_merged_rows_agree),
        shell_test(only_a_built_in_backend_brings_its_own_list),
        shell_test(mistakes_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
