/* What the commands that judge outputs have in common: the machine, the backends, the reference and
 * the report, set up from the options. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "cli/options.h"
#include "report/report.h"
#include "runner/cuda_reference.h"
#include "timing/roofs.h"
#include "timing/rounds.h"

typedef struct {
    const options *given;
    machine host;
    backend_list backends;
    string_list notes;
    cuda_reference on_gpu;
    verifier verifier;
    known_list known;
    bool gated; /* against a baseline */
    baseline_settings baseline;
    roofs roofs;
    run_part part;
    report report;
} job;

/* Each step prints its own error. Call job_free whatever they return. */
exit_code job_start(job *self, const options *given);
exit_code job_choose_backends(job *self);
exit_code job_choose_reference(job *self);
exit_code job_open_report(job *self, const case_list *cases);
/* All four in turn. */
exit_code job_open(job *self, const options *given, const case_list *cases);

/* Verifies, times if the command is `run`, and reports. False if the run must stop. */
bool job_run_case(job *self, const conv_case *item);

exit_code job_finish(job *self, bool complete);
void job_free(job *self);

/* shrinking.c */
void job_shrink_failures(job *self);

/* reproduce.c: a command_maker whose context is the job. */
char *reproduce_command(const void *context, const backend *runner, const failure_group *group);

#endif
