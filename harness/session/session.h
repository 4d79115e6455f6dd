/* What the commands that judge outputs have in common: the machine, the backends, the reference and
 * the report, set up as they were asked for. */
#ifndef SESSION_SESSION_H
#define SESSION_SESSION_H

#include "runner/cuda_reference.h"
#include "session/report.h"
#include "session/resume.h"
#include "timing/roofs.h"
#include "timing/rounds.h"

/* Of one backend, in this attempt, but for the known ones. */
typedef struct {
    int64_t count;
    bool hung;
} failure_count;

typedef struct {
    const invocation *given;
    machine host;
    result_row run; /* the cells that all its rows share */
    backend_list backends;
    failure_count *failures; /* for each of them */
    string_list notes;
    cuda_reference on_gpu;
    verifier verifier;
    known_list known;
    bool gated; /* against a baseline */
    baseline_settings baseline;
    roofs roofs;
    resumption resumed;
    report report;
} session;

/* Each step prints its own error. Call session_free whatever they return. */
exit_code session_start(session *self, const invocation *given);
exit_code session_choose_backends(session *self);
exit_code session_choose_reference(session *self);
/* `cases` sizes the table, and is what --resume looks for. */
exit_code session_open_report(session *self, const case_list *cases);

/* Hashes and roofs take a moment, and only files and baselines use them. */
bool session_needs_details(const session *self);

/* A row of this run, with the case, the outcome, and the reason if it is known to fail. */
result_row session_row(const session *self, const conv_case *item, const char *label,
                       const outcome *result);

/* Whether --fail-fast ends the run here. Its reports are still written. */
bool session_fails_fast(const session *self);

exit_code session_finish(session *self, bool complete);
void session_free(session *self);

#endif
