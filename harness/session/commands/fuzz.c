#include "session/commands/commands.h"

#include "base/interrupt.h"
#include "model/abi.h"
#include "render/terminal.h"
#include "session/fuzz/coverage.h"
#include "session/fuzz/generate.h"
#include "session/fuzz/schedule.h"
#include "session/fuzz/settings.h"
#include "session/fuzz/shrink_failures.h"
#include "session/pipeline.h"

#include <inttypes.h>
#include <math.h>

enum { DEFAULT_CASES = 1000, MOST_MISFITS = 1000 };

/* Cases that no backend takes would test nothing. */
static uint64_t bits_to_draw_from(const session *work)
{
    const config_overrides *asked = &work->given->overrides;
    uint64_t taken = 0;
    for (size_t i = 0; i < work->backends.count; i++)
        taken |= work->backends.items[i].runner->takes;
    uint64_t dtypes = asked->dtypes ? asked->dtypes : taken & ALL_DTYPES;
    uint64_t directions = asked->directions ? asked->directions : taken & ALL_DIRECTIONS;
    return (taken & ~(ALL_DTYPES | ALL_DIRECTIONS)) | (dtypes ? dtypes : ALL_DTYPES & abi_bits(1)) |
           (directions ? directions : CONVRIG_FORWARD);
}

/* The generator's shape `index`, or if --set does not fit that, another that it fits. */
static bool generate(const session *work, int64_t index, conv_problem *shape, error *err)
{
    const invocation *given = work->given;
    for (int64_t misfits = 0; misfits < MOST_MISFITS; misfits++) {
        *shape =
            fuzz_problem((uint64_t)given->seed, index + (misfits << 32), bits_to_draw_from(work));
        if (settings_apply(given->overrides.settings, shape, err))
            return true;
    }
    return false;
}

static exit_code check_settings(const session *work)
{
    error err;
    if (generate(work, 0, &(conv_problem){0}, &err))
        return EXIT_PASSED;
    /* The shape was read as a --case, which the user did not give. */
    error said = err;
    if (strncmp(err.message, "--case:", strlen("--case:")) == 0)
        error_set(&said, "--set fits no shape:%s", strrchr(err.message, ':') + 1);
    return error_print(&said, EXIT_BAD_INPUT);
}

typedef struct {
    session *work;
    explorer explorer;
    schedule schedule;
    waiting_case next;
    bool any_ran;
    bool blind; /* the generator's shapes come in their order, and refused ones are cases too */
    int64_t cases, refused;
    char first_refusal[sizeof(outcome){0}.cause];
} fuzz_run;

/* A probe's failure stands even if the case passes, as it may after a race or other cases. */
static void keep_failure_of_probe(waiting_case *probed, candidate *candidates)
{
    outcome *result = &candidates[probed->backend].outcome;
    if (!probed->failed || result->status != STATUS_PASS)
        return;
    outcome_free(result);
    *result = *probed->failed;
    *probed->failed = outcome_start();
}

static bool keep_unless_refused(void *context, candidate *candidates)
{
    fuzz_run *self = context;
    keep_failure_of_probe(&self->next, candidates);
    bool ran = explorer_learn(&self->explorer, candidates), refused = false, other = false;
    for (size_t i = 0; i < self->work->backends.count; i++) {
        refused |= candidates[i].outcome.status == STATUS_UNSUPPORTED;
        other |= !status_is_refusal(candidates[i].outcome.status);
    }
    bool keep = self->blind || other || !refused;
    if (!self->blind)
        schedule_record(&self->schedule, keep);
    self->any_ran |= ran;
    self->blind = keep && !self->any_ran;
    self->cases += keep;
    if (!keep && self->refused++ == 0)
        text_set(self->first_refusal, sizeof self->first_refusal, "%s", candidates->outcome.cause);
    return keep;
}

/* A failed probe becomes a case even after the end. */
static bool choose_case(fuzz_run *self, double fraction)
{
    if (!self->blind && fraction < 1 && schedule_next(&self->schedule, &self->next))
        return true;
    const waiting_case *urgent = explorer_peek(&self->explorer);
    if (urgent && urgent->failed) {
        self->next = explorer_take(&self->explorer);
        return true;
    }
    /* If no shape is taken, the rows say why. */
    self->blind |= !self->cases;
    self->next = (waiting_case){0};
    return self->blind && (fraction < 1 || !self->cases) &&
           generate(self->work, self->cases, &self->next.shape, &(error){0});
}

/* A command has to start to refuse a shape, which is too slow for a long search. */
static bool refusals_are_cheap(const session *work)
{
    for (size_t i = 0; i < work->backends.count; i++)
        if (!runner_is_resident(work->backends.items[i].runner))
            return false;
    return true;
}

static void add_notes(fuzz_run *self, double fraction)
{
    string_list *notes = &self->work->notes;
    if (self->any_ran && self->refused)
        string_list_take(notes, alloc_format("Refused shapes were not counted as cases; the first "
                                             "was refused because: %s",
                                             self->first_refusal));
    if (self->any_ran && fraction < 1 && schedule_is_exhausted(&self->schedule))
        string_list_take(notes, alloc_format("Stopped after %" PRId64 " case%s, since no other "
                                             "shape that is taken could be found",
                                             self->cases, text_plural(self->cases)));
    coverage_add_notes(&self->explorer);
}

static exit_code fuzz_all(session *work)
{
    const invocation *given = work->given;
    double cases = given->fuzz_cases     ? (double)given->fuzz_cases
                   : given->fuzz_seconds ? INFINITY
                                         : DEFAULT_CASES;
    double seconds = given->fuzz_seconds ? given->fuzz_seconds : INFINITY, fraction = 0;
    fuzz_run self = {work, explorer_create(work, seconds), .blind = !refusals_are_cheap(work)};
    self.schedule = schedule_create(&self.explorer, bits_to_draw_from(work));
    bool go_on = true;
    while (go_on && work->backends.count && !session_fails_fast(work) &&
           choose_case(&self, fraction)) {
        short_text name = text_short("fuzz-%" PRId64, self.cases);
        conv_case item = {"fuzz", name.text, self.next.shape, 1};
        progress_show(fraction, name.text);
        go_on = pipeline_run_watched_case(work, &item, keep_unless_refused, &self);
        waiting_case_free(&self.next);
        fraction =
            fmax((double)self.cases / cases, (clock_seconds() - self.explorer.start) / seconds);
    }
    go_on &= !interrupt_requested();
    add_notes(&self, fraction);
    schedule_free(&self.schedule);
    explorer_free(&self.explorer);
    session_shrink_failures(work);
    return session_finish(work, go_on);
}

exit_code command_fuzz(const invocation *given)
{
    conv_case widest = {
        "fuzz", "fuzz-99999", {CONVRIG_BACKWARD_WEIGHTS, CONVRIG_BF16, CONVRIG_F32}, 1};
    session work;
    exit_code code = session_start(&work, given);
    code = code ? code : session_choose_backends(&work);
    code = code ? code : check_settings(&work);
    code = code ? code : session_choose_reference(&work);
    code = code ? code : session_open_report(&work, &(case_list){&widest, 1});
    code = code ? code : fuzz_all(&work);
    session_free(&work);
    return code;
}
