#include "session/session.h"

#include "base/interrupt.h"
#include "check/diagnose.h"
#include "render/terminal.h"
#include "runner/baseline.h"
#include "session/rows.h"
#include "session/traits/name_traits.h"

#include <stdlib.h>

static const double DEFAULT_THRESHOLD = 0.03;

exit_code session_start(session *self, const invocation *given)
{
    *self = (session){
        .given = given,
        .run = row_empty(),
        .gated = baseline_wanted(&given->backends),
        .baseline = {.gate = {.threshold = given->threshold ? given->threshold : DEFAULT_THRESHOLD},
                     .budget = given->budget}};
    error err;
    if (given->known_failures && !known_read(given->known_failures, &self->known, &err))
        return error_print(&err, EXIT_BAD_INPUT);
    if (!machine_describe((int)given->threads, &self->host, &err))
        return error_print(&err, EXIT_NOT_DONE);
    self->run = row_of_run(&self->host, given->label, (uint64_t)given->seed);
    row_set_text(&self->run, COLUMN_RELATIVE_TO, given->backends.relative_to);
    /* First too, in case the run never reaches its end. */
    if (given->seed_is_random) {
        short_text words =
            text_short("The seed is %" PRId64 "; --seed %" PRId64 " repeats this run", given->seed,
                       given->seed);
        terminal_line(PLAIN, "%s", words.text);
        string_list_add(&self->notes, words.text);
    }
    self->roofs = (roofs){&self->host,
                          worker_describe("", &self->host.cpus, (int)given->backends.device_index)};
    return EXIT_PASSED;
}

bool session_needs_details(const session *self)
{
    return self->gated || self->given->csv || self->given->rows || self->given->html;
}

/* So that a long run does not find out at its end. */
static bool check_dispatch(const session *self, error *err)
{
    const backend_list *all = &self->backends;
    bool has_choice = backend_list_is_swept(all);
    for (const backend *each = all->items; each < all->items + all->count; each++)
        has_choice |= !each->peer_only && backend_list_find(all, each->runner->label) != each;
    return has_choice || !self->given->dispatch.count ||
           error_fail(err, "--dispatch needs a backend with several combinations of options, as "
                           "in --backend 'mine:kt={4,8}'");
}

exit_code session_choose_backends(session *self)
{
    /* Workers inherit this, for kernels that leave the count to OpenMP. */
    int failed = setenv("OMP_NUM_THREADS", text_short("%d", self->host.threads).text, 1);
    /* Untimed, idle OpenMP threads need not spin for milliseconds, which holds up every reply. */
    if (self->given->command != RUN)
        failed |= setenv("GOMP_SPINCOUNT", "2000", 0) | setenv("KMP_BLOCKTIME", "0", 0);
    if (failed)
        alloc_check_errno();
    const backend_choice *choice = &self->given->backends;
    backend_list found = {0};
    error err;
    bool ok =
        backends_find(choice, &self->host, &found, &err) &&
        backends_choose(choice, &found, self->host.threads, &self->backends, &self->notes, &err) &&
        check_dispatch(self, &err) && known_read_built_in(&self->backends, &self->known, &err) &&
        (!self->gated || baseline_attach(choice, &self->host, &found, &self->backends, &err));
    backend_list_free(&found);
    self->failures = alloc_zeroed(self->backends.count, sizeof *self->failures);
    for (size_t i = 0; ok && session_needs_details(self) && i < self->backends.count; i++)
        backend_identify(&self->backends.items[i]);
    if (interrupt_requested())
        return EXIT_NOT_DONE;
    return ok ? EXIT_PASSED : error_print(&err, EXIT_BAD_INPUT);
}

static bool uses_gpu(const backend_list *backends)
{
    for (size_t i = 0; i < backends->count; i++)
        if (backends->items[i].runner->memory == CONVRIG_CUDA)
            return true;
    return false;
}

exit_code session_choose_reference(session *self)
{
    const invocation *given = self->given;
    verify_settings settings = {
        .seed = (uint64_t)given->seed,
        .threads = self->host.threads,
        .timeout = given->backends.timeout,
        .repeats = (int)given->repeats,
        .misaligned = given->misaligned,
        .timed = given->command == RUN,
        .checksum = given->reference == REFERENCE_CHECKSUM,
        .reference = given->reference == REFERENCE_NAIVE ? naive_reference : fast_reference,
    };
    settings.reference_for_large = settings.reference;
    bool named = given->reference == REFERENCE_CUDA;
    error err;
    if ((named || (given->reference == REFERENCE_AUTO && uses_gpu(&self->backends) &&
                   !given->backends.in_process)) &&
        !cuda_reference_open(&self->on_gpu, &self->host.cpus, (int)given->backends.device_index,
                             &settings.reference_for_large, &err) &&
        named)
        return error_print(&err, EXIT_NOT_DONE);
    if (named)
        settings.reference = settings.reference_for_large;
    self->verifier = verifier_create(&settings);
    return EXIT_PASSED;
}

exit_code session_open_report(session *self, const case_list *cases)
{
    const invocation *given = self->given;
    error err;
    if (given->resume && !resumption_find(&self->resumed, given->csv, &self->run, cases,
                                          &self->backends, &self->known, &err))
        return error_print(&err, EXIT_BAD_INPUT);
    table layout = table_create(cases);
    layout.timed = given->command == RUN;
    layout.relative = given->backends.relative_to;
    layout.gated = self->gated;
    for (size_t i = 0; i < self->backends.count; i++)
        terminal_widen(&layout.backend_width, self->backends.items[i].runner->label);
    const results *finished = self->resumed.finished;
    for (size_t i = 0; finished && i < finished->count; i += self->backends.count)
        rows_add_run_facts(&finished->rows[i], &self->backends, self->gated);
    exit_code code = report_open(&self->report, given, layout, finished);
    run_view_expect(&self->report.view, cases->count * self->backends.count,
                    backend_list_is_swept(&self->backends));
    if (!code && finished) {
        terminal_lines(YELLOW, "", &finished->notes, SIZE_MAX);
        terminal_line(PLAIN, "Resuming %s, which has %zu of the %zu rows", finished->name,
                      finished->count, cases->count * self->backends.count);
    }
    return code;
}

result_row session_row(const session *self, const conv_case *item, const char *label,
                       const outcome *result)
{
    result_row row = row_copy(&self->run);
    row_set_case(&row, item);
    row_set_text(&row, COLUMN_BACKEND, label);
    row_set_outcome(&row, result);
    known_mark(&self->known, item, &row);
    return row;
}

bool session_fails_fast(const session *self)
{
    for (size_t i = 0; self->given->fail_fast && i < self->backends.count; i++)
        if (self->failures[i].count)
            return true;
    return false;
}

static void note_untimed_commands(session *self)
{
    bool any_timed = false;
    for (size_t i = 0; i < self->backends.count; i++)
        any_timed |= runner_is_resident(self->backends.items[i].runner);
    for (size_t i = 0; self->given->command == RUN && i < self->backends.count; i++) {
        const runner *kernel = self->backends.items[i].runner;
        if (!runner_is_resident(kernel))
            string_list_take(
                &self->notes,
                alloc_format("%s%s was not timed, since --exec only verifies; to time "
                             "a kernel, load it with --plugin",
                             any_timed ? "" : "This run timed nothing: ", kernel->label));
    }
}

exit_code session_finish(session *self, bool complete)
{
    backend_view *views = self->report.view.backends;
    for (size_t i = 0; complete && views && i < self->backends.count; i++)
        name_traits(self->given, &self->verifier, self->backends.items[i].runner,
                    &views[i].failures);
    progress_clear();
    if (self->verifier.settings.checksum)
        string_list_add(&self->notes,
                        "--reference checksum judges large cases by checksums, which can "
                        "miss small errors in a few outputs");
    note_untimed_commands(self);
    if (session_fails_fast(self))
        string_list_add(&self->notes, "Stopped at the first case that failed (--fail-fast)");
    for (const backend *each = self->backends.items;
         each < self->backends.items + self->backends.count; each++) {
        const backend_tally *counts = tally_backend(&self->report.all->tally, each->runner->label);
        diagnose_add_note(each->runner, &self->notes);
        if (each->baseline)
            baseline_explain_libraries(&self->given->backends, each, &self->notes);
        else if (counts && counts->verdicts[VERDICT_NEW])
            string_list_take(
                &self->notes,
                alloc_format(
                    "The baseline has no backend named %s, so it was compared with nothing",
                    runner_name(counts->label).text));
    }
    return report_close(&self->report, complete, &self->run, self->host.processor, &self->notes);
}

void session_free(session *self)
{
    report_free(&self->report);
    resumption_free(&self->resumed);
    backend_list_free(&self->backends);
    cuda_reference_close(&self->on_gpu);
    verifier_free(&self->verifier);
    known_free(&self->known);
    string_list_free(&self->notes);
    row_free(&self->run);
    free(self->failures);
}
