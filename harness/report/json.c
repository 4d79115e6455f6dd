#include "report/json.h"

#include "base/hash.h"

#include <stdlib.h>

void json_open(json_rows *self, const run_info *run)
{
    char *label = text_escaped(run->label ? run->label : "");
    char *processor = text_escaped(run->host->processor);
    self->reporter = json_reporter_open((const char *[]){
        "convrig_version", CONVRIG_VERSION, "run_id", run->id, "label", label, "processor",
        processor, "kernel_threads", text_short("%d", run->host->threads).text, NULL});
    free(label);
    free(processor);
}

static char *escaped_and_freed(char *text)
{
    char *escaped = text_escaped(text);
    free(text);
    return escaped;
}

/* Cases may share a name, and a reader would pool their samples. */
static char *unique_name(json_rows *self, const row *line)
{
    const convrig_problem *problem = &line->item->problem;
    for (int copy = 1;; copy++) {
        char *name = escaped_and_freed(
            alloc_format("%s/%s%s/%s%s/%s/%s", line->item->suite, line->item->name,
                         copy > 1 ? text_short("#%d", copy).text : "", problem_dtype_name(problem),
                         problem->needs & CONVRIG_F32_OUTPUT ? "-f32" : "",
                         problem_direction_name(problem), line->backend->label));
        if (hash_map_is_new(&self->names, hash_text(0, name)))
            return name;
        free(name);
    }
}

void json_add(json_rows *self, const row *line, bool timed)
{
    const outcome *result = line->outcome;
    const convrig_problem *problem = &line->item->problem;
    char *name = unique_name(self, line);
    if (timed ? !result->time.samples : status_is_refusal(result->status)) {
        free(name);
        return;
    }
    char *label = text_escaped(result->algorithm);
    char *detail = escaped_and_freed(outcome_detail(result));
    /* A resumed row has only its median. */
    json_reporter_add(
        self->reporter,
        &(json_entry){.name = name,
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

char *json_close(json_rows *self)
{
    hash_map_free(&self->names);
    return alloc_checked(json_reporter_close(self->reporter));
}
