#include "session/pipeline.h"

#include "base/interrupt.h"
#include "check/diagnose.h"
#include "results/winners.h"
#include "runner/baseline.h"
#include "session/reproduce.h"
#include "session/rows.h"

#include <stdlib.h>

/* Each array has an entry for each backend. */
typedef struct {
    const conv_case *item;
    candidate *candidates; /* and after those, the baselines, which go through the same trials */
    size_t all;
    candidate **baselines; /* NULL where there is none */
    bool *identical;       /* its baseline passed, and is the same code */
    measurement *measured;
    peaks *roofs;
} case_run;

/* So that a broken or slow backend leaves the others their time. One hang takes as long as many
 * other failures. */
static void skip_if_given_up(const invocation *given, failure_count failures, candidate *next)
{
    if (given->max_failures && failures.hung)
        outcome_set(&next->outcome, STATUS_SKIPPED, FAULT_NONE,
                    "given up after a timeout (--max-failures)");
    else if (given->max_failures && failures.count >= given->max_failures)
        outcome_set(&next->outcome, STATUS_SKIPPED, FAULT_NONE,
                    "given up after %" PRId64 " failure%s (--max-failures)", failures.count,
                    text_plural(failures.count));
    else if (given->max_seconds && next->runner->seconds >= given->max_seconds)
        outcome_set(&next->outcome, STATUS_SKIPPED, FAULT_NONE,
                    "given up after %g s (--max-seconds)", given->max_seconds);
}

static case_run start_case(const session *self, const conv_case *item)
{
    size_t count = self->backends.count;
    case_run run = {item,
                    alloc_zeroed(2 * count, sizeof(candidate)),
                    count,
                    alloc_zeroed(count, sizeof(candidate *)),
                    alloc_zeroed(count, sizeof(bool)),
                    alloc_zeroed(count, sizeof(measurement)),
                    alloc_zeroed(count, sizeof(peaks))};
    double timeout = self->given->backends.timeout;
    for (size_t i = 0; i < count; i++) {
        const backend *each = &self->backends.items[i];
        run.candidates[i] = candidate_start(each->runner, &item->problem, timeout);
        skip_if_given_up(self->given, self->failures[i], &run.candidates[i]);
        if (each->baseline) {
            run.baselines[i] = &run.candidates[run.all++];
            *run.baselines[i] = candidate_start(each->baseline->runner, &item->problem, timeout);
        }
    }
    for (size_t i = 0; i < run.all; i++)
        run.candidates[i].few_trials = item->few_trials;
    return run;
}

static void free_case(case_run *run)
{
    for (size_t i = 0; i < run->all; i++)
        outcome_free(&run->candidates[i].outcome);
    free(run->candidates);
    free(run->baselines);
    free(run->identical);
    free(run->measured);
    free(run->roofs);
}

/* Some libraries load only once a case needs them. */
static void update_loaded(session *self, const case_run *run, size_t index)
{
    backend *each = &self->backends.items[index];
    if (candidate_live(&run->candidates[index]))
        loaded_update(&each->loaded, each->runner, false);
    if (run->baselines[index] && candidate_live(run->baselines[index]))
        loaded_update(&each->baseline->loaded, each->baseline->runner, false);
}

/* NULL in place of those that are today's code, now that both sides have run the case. The
 * caller's to free. */
static candidate **baselines_to_time(session *self, const case_run *run)
{
    candidate **timed = alloc_zeroed(self->backends.count, sizeof(candidate *));
    for (size_t i = 0; i < self->backends.count; i++) {
        if (!run->baselines[i] || !candidate_live(run->baselines[i]))
            continue;
        update_loaded(self, run, i);
        run->identical[i] = baseline_is_identical(&self->given->backends, &self->backends.items[i]);
        timed[i] = run->identical[i] ? NULL : run->baselines[i];
    }
    return timed;
}

static void time_candidates(session *self, const case_run *run)
{
    const invocation *given = self->given;
    bool *swept = alloc_zeroed(self->backends.count, sizeof *swept);
    for (size_t i = 0; i < self->backends.count; i++)
        swept[i] = self->backends.items[i].swept;
    timing_settings settings = {(int)given->rounds,
                                given->cache,
                                self->host.cache_bytes,
                                given->backends.relative_to,
                                self->gated ? &self->baseline : NULL,
                                &self->roofs,
                                swept};
    candidate **baselines = baselines_to_time(self, run);
    time_case(&self->verifier, &settings, run->candidates, baselines, self->backends.count,
              run->measured);
    free(baselines);
    free(swept);
    for (size_t i = 0; session_needs_details(self) && i < self->backends.count; i++) {
        update_loaded(self, run, i);
        if (run->measured[i].count && (given->csv || given->rows || given->html))
            run->roofs[i] = roofs_for(&self->roofs, &run->candidates[i]);
    }
}

static result_row make_row(session *self, const case_run *run, size_t index)
{
    backend *from = &self->backends.items[index];
    const outcome *result = &run->candidates[index].outcome;
    const measurement *measured = &run->measured[index];
    result_row row = session_row(self, run->item, from->runner->label, result);
    row_set_backend(&row, from);
    if (measured->count)
        row_set_times(&row, &run->item->problem, measured, run->roofs[index]);
    if (run->identical[index] && measured->count)
        row_set_identical(&row);
    else if (self->gated && backend_is_gated(from))
        row_set_baseline(&row, &measured->versus,
                         from->baseline ? &run->baselines[index]->outcome : NULL);
    if (status_is_failure(result->status))
        reproduce_set(&row, self->given, from->runner, &run->item->problem, result);
    else if (row_verdict(&row) == VERDICT_SLOWER)
        reproduce_set_slowdown(&row, self->given, from->runner, run->item);
    if (row_finding(&row) == FINDING_FAILED) {
        self->failures[index].count++;
        self->failures[index].hung |= result->status == STATUS_TIMEOUT;
    }
    return row;
}

bool pipeline_run_case(session *self, const conv_case *item)
{
    return pipeline_run_watched_case(self, item, NULL, NULL);
}

bool pipeline_run_watched_case(session *self, const conv_case *item, case_watcher *watch,
                               void *context)
{
    size_t count = self->backends.count;
    case_run run = start_case(self, item);
    verify_case(&self->verifier, run.candidates, run.all);
    if (self->given->command == RUN && count)
        time_candidates(self, &run);
    for (size_t i = 0; i < run.all; i++)
        candidate_finish(&run.candidates[i]);
    if (watch && !watch(context, run.candidates)) {
        free_case(&run);
        return !interrupt_requested();
    }
    result_row *rows = alloc_zeroed(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        diagnose_sparingly(&self->verifier, &run.candidates[i]);
        rows[i] = make_row(self, &run, i);
    }
    tunings_mark_winners(rows, self->given->command == RUN ? count : 0);
    rows_add_run_facts(rows, &self->backends, self->gated);
    free_case(&run);

    /* A case that Ctrl-C cut into is not finished, and has no rows. */
    bool finished = !interrupt_requested();
    for (size_t i = 0; !finished && i < count; i++)
        row_free(&rows[i]);
    bool go_on = finished && report_case(&self->report, rows, count, false);
    free(rows);
    return go_on;
}

void pipeline_resume_case(session *self, const conv_case *item, const result_row *stored)
{
    size_t count = self->backends.count;
    result_row *rows = alloc_zeroed(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        rows[i] = row_copy(&stored[i]);
        if (status_is_failure(rows[i].status))
            reproduce_set(&rows[i], self->given, self->backends.items[i].runner, &item->problem,
                          &(outcome){0});
    }
    report_case(&self->report, rows, count, true);
    free(rows);
}
