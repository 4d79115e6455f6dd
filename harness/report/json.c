#include "report/json.h"

#include <stdlib.h>

json_reporter *json_open(const run_info *run)
{
    char *label = text_escaped(run->label ? run->label : "");
    char *processor = text_escaped(run->host->processor);
    json_reporter *opened = json_reporter_open((const char *[]){
        "convrig_version", CONVRIG_VERSION, "run_id", run->id, "label", label, "processor",
        processor, "kernel_threads", text_short("%d", run->host->threads).text, NULL});
    free(label);
    free(processor);
    return opened;
}

static char *escaped_and_freed(char *text)
{
    char *escaped = text_escaped(text);
    free(text);
    return escaped;
}

void json_add(json_reporter *to, const row *line, bool timed)
{
    const outcome *result = line->outcome;
    const convrig_problem *problem = &line->item->problem;
    if (timed ? !result->time.samples : status_is_refusal(result->status))
        return;
    char *name = escaped_and_freed(
        alloc_format("%s/%s/%s%s/%s/%s", line->item->suite, line->item->name,
                     problem_dtype_name(problem), problem->needs & CONVRIG_F32_OUTPUT ? "-f32" : "",
                     problem_direction_name(problem), line->backend->label));
    char *label = text_escaped(result->algorithm);
    char *detail = escaped_and_freed(outcome_detail(result));
    /* A resumed row has only its median. */
    json_reporter_add(
        to, &(json_entry){.name = name,
                          .label = label,
                          .failure = result->status == STATUS_PASS ? NULL : detail,
                          .samples = result->samples ? result->samples : &result->time.median,
                          .sample_count =
                              result->samples ? result->time.samples : result->time.samples > 0,
                          .calls = result->samples ? result->time.calls : 1,
                          .flops = (double)problem_flops(problem),
                          .bytes = problem_bytes(problem)});
    free(name);
    free(label);
    free(detail);
}
