/* A misbehaving backend costs one row, and a library that will not load gets a reason. */
#include "shell.h"

#include "runner/worker/protocol.h"

#include <math.h>
#include <stdio.h>

#define THREE_CASES                                                                                \
    "--case '{input: [-1, 2, 4, 4], filter: [2, 2, 3, 3], sweep: {batch: [2, 3, 4]}}' "
#define UNRULY "--plugin $PLUGINS/unruly.so "

static void each_misdeed_costs_one_row(void **state)
{
    static const struct {
        const char *options;
        int code;
        const char *statuses, *detail;
    } table[] = {
        {"abort", 1, "pass crash pass", "killed by signal 6 (Aborted) (in run, in the exact fill)"},
        {"abort-in-prepare", 1, "pass crash pass", "(in prepare)"},
        {"exit", 1, "pass crash pass", "the worker exited with code 0"},
        {"hang --timeout 2", 1, "pass timeout pass", "run did not return within 2 s"},
        {"error", 1, "pass error pass", "run returned an error: error"},
        {"refuse-late", 1, "pass error pass", "run returned a refusal, which only prepare may"},
        {"unknown-math", 1, "pass error pass", "math bits that do not exist"},
        {"idle-when-timed", 1, "pass fail pass", "wrong in the timed calls"},
        {"unsupported", 0, "pass unsupported pass", "unsupported"},
        {"unavailable", 4, "pass unavailable pass", "unavailable"},
        {"two-threads-only --threads 2", 0, "pass pass pass", ""},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        expect_exit(table[i].code,
                    "convrig run " THREE_CASES UNRULY "--rounds 6 --csv r.csv --backend unruly:%s",
                    table[i].options);
        assert_string_equal(csv_column("r.csv", "status"), table[i].statuses);
        if (*table[i].detail) {
            expect_text(csv_cell("r.csv", 1, "detail"), table[i].detail);
            assert_string_equal(csv_cell("r.csv", 1, "median_us"), "");
        }
        assert_true(csv_number("r.csv", 2, "median_us") > 0);
    }
}

static void libraries_that_will_not_load_say_why(void **state)
{
    static const char *const table[][2] = {
        {"crash", "it crashed while loading"},
        {"newer-abi", ", which is newer"},
        {"taken-name", "the name 'cpu-im2col' is already taken by a built-in backend"},
        {"bad-name", "the backend name 'a b' must be"},
        {"no-run", "has no run function"},
        {"empty", "convrig_backend_at(0) returned NULL"},
        {"endless", "must return NULL after the last"},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        expect_text(expect_exit(2, "UNRULY_LOAD=%s convrig verify smoke " UNRULY, table[i][0]),
                    table[i][1]);
    expect_text(expect_exit(2, "convrig verify smoke --plugin libm.so.6"),
                "libm.so.6: No such file");
    expect_text(expect_exit(2, "echo 'int x;' >a.c && convrig verify smoke --plugin a.c"),
                "it is source code");
    expect_text(expect_exit(2, "cc -shared a.c -o a.so && convrig verify smoke --plugin a.so"),
                "does not export the symbol convrig_backend_at");
    expect_text(
        expect_exit(
            2,
            "echo 'extern int gone; int f(void) { return gone; }' | cc -shared -fPIC -xc - -o b.so "
            "&& convrig verify smoke --plugin b.so"),
        "undefined symbol: gone");
    expect_text(
        expect_exit(2, "cp $PLUGINS/unruly.so c.so && convrig verify smoke --plugin c.so " UNRULY),
        "already taken by c.so");
}

static void every_accepted_plan_is_released(void **state)
{
    expect_exit(1, "UNRULY_LOG=log convrig verify " THREE_CASES UNRULY "--backend unruly:error");
    const char *log = expect_exit(0, "cat log");
    assert_int_equal(count_text(log, "prepare"), count_text(log, "release"));
    expect_text(log, "prepare 3\n");
}

static void a_kernels_prints_stay_out_of_the_table(void **state)
{
    expect_no_text(
        expect_exit(0, "convrig verify " THREE_CASES UNRULY "--backend unruly:chatter 2>err"),
        "from the kernel");
    expect_text(expect_exit(0, "cat err"), "chatter from the kernel");
}

static void a_kernel_that_prints_into_a_closed_pipe_passes(void **state)
{
    expect_exit(0,
                "{ until [ -e closed ]; do sleep 0.02; done; convrig verify " THREE_CASES UNRULY
                "--backend unruly:chatter --csv r.csv 2>&1; } | { exec <&-; touch closed; }; true");
    assert_string_equal(csv_column("r.csv", "status"), "pass pass pass");
}

static void expect_forgery_to_cost_one_row(const void *bytes, size_t length)
{
    FILE *file = fopen("forged", "w");
    assert_true(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    expect_exit(1, "convrig verify " THREE_CASES UNRULY "--backend unruly:forge --csv r.csv");
    assert_string_equal(csv_column("r.csv", "status"), "pass crash pass");
    expect_text(csv_cell("r.csv", 1, "detail"), "sent a damaged reply");
}

static void a_damaged_reply_costs_one_row(void **state)
{
    enum { FAR = 1 << 28 };
    reply forged[] = {
        {.status = (reply_status)FAR},
        {.status = REPLY_INTERRUPTED},
        {REPLY_VIOLATION, .violation = {(violation_kind)FAR}},
        {REPLY_VIOLATION, .violation = {VIOLATION_OUTSIDE, (access_kind)FAR}},
        {REPLY_VIOLATION, .violation = {VIOLATION_OUTSIDE, .buffer = -FAR}},
        {.facts = {.layout = (convrig_layout)FAR}},
        {.sample = {.seconds = NAN}},
        {REPLY_ERROR},
        {REPLY_OK},
    };
    memset(forged[7].note, 'x', sizeof forged[7].note);
    memset(forged[8].device, 'x', sizeof forged[8].device);
    for (size_t i = 0; i < COUNT_OF(forged); i++)
        expect_forgery_to_cost_one_row(&forged[i], sizeof(reply));
    expect_forgery_to_cost_one_row("oops\n", 5);
    expect_forgery_to_cost_one_row((reply[2]){0}, 2 * sizeof(reply));
}

/* It splits its work by the number of threads that it is told, as oneDNN does. */
static const char threaded_kernel[] =
    "#define convrig_backend_at example_at\n"
    "#include \"examples/plain_nchw.c\"\n"
    "#undef convrig_backend_at\n"
    "#include <omp.h>\n"
    "static convrig_status run_on_last(const convrig_call *call, convrig_plan *plan)\n"
    "{\n"
    "#pragma omp parallel num_threads(call->threads)\n"
    "    if (omp_get_thread_num() == call->threads - 1) run(call, plan);\n"
    "    return CONVRIG_OK;\n"
    "}\n"
    "const convrig_backend *convrig_backend_at(size_t index)\n"
    "{\n"
    "    static convrig_backend own;\n"
    "    own = *example_at(0);\n"
    "    own.run = run_on_last;\n"
    "    return index ? NULL : &own;\n"
    "}\n";

static void a_kernel_gets_the_threads_that_it_is_told(void **state)
{
    write_file("k.c", threaded_kernel);
    expect_exit(0, "cc -shared -fPIC -fopenmp -I$SOURCE -I$SOURCE/include k.c -o k.so");
    static const char *const limits[] = {"OMP_DYNAMIC=true", "OMP_THREAD_LIMIT=1",
                                         "OMP_MAX_ACTIVE_LEVELS=0"};
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        expect_exit(0, "%s convrig verify " THREE_CASES "--plugin k.so", limits[i]);
}

static void workers_get_one_core_for_each_thread(void **state)
{
    expect_exit(0, "convrig verify " THREE_CASES UNRULY
                   "--backend unruly:count-cpus --threads 1 --csv r.csv");
    assert_string_equal(csv_cell("r.csv", 1, "algorithm"), "1 cpus");
    expect_exit(0,
                "convrig verify " THREE_CASES UNRULY "--backend unruly:count-cpus --csv all.csv && "
                "OMP_PROC_BIND=true convrig verify " THREE_CASES UNRULY
                "--backend unruly:count-cpus --csv r.csv");
    char wanted[32];
    snprintf(wanted, sizeof wanted, "%.0f cpus", csv_number("all.csv", 1, "threads"));
    assert_string_equal(csv_cell("r.csv", 1, "algorithm"), wanted);
}

static void no_worker_outlives_a_killed_program(void **state)
{
    expect_exit(0, "UNRULY_LOG=log convrig verify " THREE_CASES UNRULY
                   "--backend unruly:hang >/dev/null 2>&1 &\n"
                   "until grep -qs hanging log; do sleep 0.05; done; kill -KILL $!\n"
                   "worker=$(sed -n 's/hanging //p' log)\n"
                   "for i in {1..200}; do grep -qs '^State:.[RST]' /proc/$worker/status || exit 0; "
                   "sleep 0.05; done; exit 1");
}

static void no_command_or_folder_outlives_a_killed_program(void **state)
{
    write_file("slow.sh", "sleep 600 & echo $$ $! >ids; mv ids started; wait");
    static const char *const signals[] = {"KILL", "QUIT", "TERM"};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        expect_exit(0,
                    "set -m; ulimit -c 0; rm -f started; mkdir -p tmp\n"
                    "TMPDIR=tmp convrig verify " THREE_CASES
                    "--exec 'sh slow.sh {dir}' >/dev/null 2>&1 &\n"
                    "until [ -e started ]; do sleep 0.02; done; ls tmp/*/case/x.npy && kill -%s $! "
                    "|| exit 1\n"
                    "alive() { for id in $(cat started); do grep -qs '^State:.[RST]' "
                    "/proc/$id/status && return; done; }\n"
                    "for i in {1..200}; do alive || [ -n \"$(ls tmp)\" ] || exit 0; sleep 0.05; "
                    "done; exit 1",
                    signals[i]);
}

static void in_process_a_crash_is_the_programs_own(void **state)
{
    expect_text(expect_exit(0, "convrig verify " THREE_CASES UNRULY "--in-process"), "3 passed");
    expect_exit(134, "ulimit -c 0; convrig verify " THREE_CASES UNRULY
                     "--backend unruly:abort --in-process; exit $?");
    expect_exit(4, "convrig verify " THREE_CASES UNRULY "--backend unruly:exit --in-process");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        shell_test(each_misdeed_costs_one_row),
        shell_test(libraries_that_will_not_load_say_why),
        shell_test(every_accepted_plan_is_released),
        shell_test(a_kernels_prints_stay_out_of_the_table),
        shell_test(a_kernel_that_prints_into_a_closed_pipe_passes),
        shell_test(a_damaged_reply_costs_one_row),
        shell_test(a_kernel_gets_the_threads_that_it_is_told),
        shell_test(no_command_or_folder_outlives_a_killed_program),
        shell_test(workers_get_one_core_for_each_thread),
        shell_test(no_worker_outlives_a_killed_program),
        shell_test(in_process_a_crash_is_the_programs_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
