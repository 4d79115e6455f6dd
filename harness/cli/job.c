#include "cli/job.h"

#include "base/interrupt.h"
#include "check/diagnose.h"
#include "report/terminal.h"
#include "runner/baseline.h"

#include <stdlib.h>

static const double DEFAULT_THRESHOLD = 0.03;

exit_code job_start(job *self, const options *given)
{
    *self = (job){
        .given = given,
        .gated = baseline_wanted(&given->backends),
        .baseline = {.gate = {.threshold = given->threshold ? given->threshold : DEFAULT_THRESHOLD},
                     .budget = given->budget}};
    error err;
    if (given->known_failures && !known_read(given->known_failures, &self->known, &err))
        return error_print(&err, EXIT_BAD_INPUT);
    if (!machine_describe((int)given->threads, &self->host, &err))
        return error_print(&err, EXIT_NOT_DONE);
    return EXIT_PASSED;
}

/* Hashes and roofs take a moment, and only files and baselines use them. */
static bool needs_details(const job *self)
{
    return self->gated || self->given->csv || self->given->html;
}

exit_code job_choose_backends(job *self)
{
    /* Workers inherit this, for kernels that leave the count to OpenMP. */
    setenv("OMP_NUM_THREADS", text_short("%d", self->host.threads).text, 1);
    /* Untimed, idle OpenMP threads need not spin for milliseconds, which holds up every reply. */
    if (self->given->command != RUN)
        setenv("GOMP_SPINCOUNT", "2000", 0);
    const backend_choice *choice = &self->given->backends;
    backend_list found = {0};
    error err;
    bool ok =
        backends_find(choice, &self->host, &found, &err) &&
        backends_choose(choice, &found, self->host.threads, &self->backends, &self->notes, &err) &&
        (!self->gated || baseline_attach(choice, &self->host, &found, &self->backends, &err));
    backend_list_free(&found);
    for (size_t i = 0; ok && needs_details(self) && i < self->backends.count; i++)
        backend_identify(&self->backends.items[i]);
    if (interrupt_requested())
        return EXIT_NOT_DONE;
    return ok ? EXIT_PASSED : error_print(&err, EXIT_BAD_INPUT);
}

static bool uses_gpu(const backend_list *backends)
{
    for (size_t i = 0; i < backends->count; i++)
        if (backends->items[i].facts.memory == CONVRIG_CUDA)
            return true;
    return false;
}

exit_code job_choose_reference(job *self)
{
    const options *given = self->given;
    verify_settings settings = {
        .seed = (uint64_t)given->seed,
        .threads = self->host.threads,
        .timeout = given->backends.timeout,
        .repeats = (int)given->repeats,
        .timed = given->command == RUN,
        .reference = given->reference == REFERENCE_NAIVE ? naive_reference : fast_reference,
    };
    settings.reference_for_large = settings.reference;
    bool named = given->reference == REFERENCE_CUDA;
    error err;
    if ((named || (given->reference == REFERENCE_AUTO && uses_gpu(&self->backends) &&
                   !given->backends.in_process)) &&
        !cuda_reference_open(&self->on_gpu, &self->host.cpus, given->backends.device_index,
                             &settings.reference_for_large, &err) &&
        named)
        return error_print(&err, EXIT_NOT_DONE);
    if (named)
        settings.reference = settings.reference_for_large;
    self->verifier = verifier_create(&settings);
    return EXIT_PASSED;
}

exit_code job_open_report(job *self, const case_list *cases)
{
    const options *given = self->given;
    report_settings settings = {.paths = {given->csv,
                                          given->json,
                                          {given->html, given->junit, given->markdown},
                                          (csv_style)given->csv_style},
                                .known = &self->known,
                                .part = self->part,
                                .gated = self->gated,
                                .resume = given->resume,
                                .label = given->label,
                                .seed = (uint64_t)given->seed,
                                .timed = given->command == RUN,
                                .relative = given->backends.relative_to,
                                .verbose = given->verbose,
                                .failures_only = given->command == FUZZ};
    return report_open(&self->report, &settings, &self->host, cases, &self->backends);
}

exit_code job_open(job *self, const options *given, const case_list *cases)
{
    exit_code code = job_start(self, given);
    code = code ? code : job_choose_backends(self);
    code = code ? code : job_choose_reference(self);
    return code ? code : job_open_report(self, cases);
}

static void time_candidates(job *self, candidate *candidates, candidate *const *baselines,
                            size_t all)
{
    const options *given = self->given;
    time_case(&self->verifier,
              &(timing_settings){(int)given->rounds, given->cache, self->host.cache_bytes,
                                 given->backends.relative_to, self->gated ? &self->baseline : NULL},
              candidates, baselines, self->backends.count);
    for (candidate *each = candidates; needs_details(self) && each < candidates + all; each++) {
        /* Some libraries load only once a case needs them. */
        if (candidate_live(each) && worker_running(&each->backend->worker))
            loaded_update(&each->backend->loaded, &each->backend->worker);
        if (each->outcome.time.samples && (given->csv || given->html))
            roofs_fill(&self->roofs, &self->host, each);
    }
}

static void skip_if_over_budget(const job *self, candidate *next)
{
    short_text refusal = budget_refusal(&self->given->each_backend, &next->backend->spent);
    if (*refusal.text)
        outcome_set(&next->outcome, STATUS_SKIPPED, FAULT_NONE, "%s", refusal.text);
}

static void count_failure(const job *self, const conv_case *item, const candidate *done)
{
    backend *runner = done->backend;
    row_status status = done->outcome.status;
    if (!status_is_failure(status) || known_reason(&self->known, item, runner->label, status))
        return;
    runner->spent.failures++;
    runner->spent.hung |= status == STATUS_TIMEOUT;
}

bool job_run_case(job *self, const conv_case *item)
{
    /* The baselines follow the others, and go through the same trials. */
    size_t count = self->backends.count, all = count;
    candidate *candidates = alloc_zeroed(2 * count, sizeof *candidates);
    candidate **baselines = alloc_zeroed(count, sizeof(candidate *));
    const outcome **outcomes = alloc_zeroed(count, sizeof(outcome *));
    double timeout = self->given->backends.timeout;
    for (size_t i = 0; i < count; i++) {
        backend *runner = &self->backends.items[i];
        candidates[i] = candidate_start(runner, &item->problem, timeout);
        outcomes[i] = &candidates[i].outcome;
        skip_if_over_budget(self, &candidates[i]);
        if (runner->baseline) {
            baselines[i] = &candidates[all++];
            *baselines[i] = candidate_start(runner->baseline, &item->problem, timeout);
        }
    }
    verify_case(&self->verifier, candidates, all);
    if (self->given->command == RUN && count)
        time_candidates(self, candidates, baselines, all);
    for (size_t i = 0; i < all; i++)
        candidate_finish(&candidates[i]);
    for (size_t i = 0; i < count; i++) {
        diagnose_sparingly(&self->verifier, &candidates[i]);
        count_failure(self, item, &candidates[i]);
    }

    /* A case that Ctrl-C cut into is not finished, and has no rows. */
    bool go_on = !interrupt_requested() && report_case(&self->report, item, outcomes);
    for (size_t i = 0; i < all; i++)
        outcome_free(&candidates[i].outcome);
    free(outcomes);
    free(baselines);
    free(candidates);
    return go_on;
}

exit_code job_finish(job *self, bool complete)
{
    progress_clear();
    for (size_t i = 0; i < self->backends.count; i++)
        diagnose_add_note(&self->backends.items[i], &self->notes);
    return report_close(&self->report, complete, &self->notes,
                        (command_maker){reproduce_command, self});
}

void job_free(job *self)
{
    backend_list_free(&self->backends);
    cuda_reference_close(&self->on_gpu);
    verifier_free(&self->verifier);
    known_free(&self->known);
    string_list_free(&self->notes);
}
