#include "report/columns.h"

#include "base/hash.h"
#include <math.h>
#include <stdlib.h>

enum { CSV_FORMAT = 1 };

/* The header and the rows come from the same list of calls, so they cannot drift apart. */
typedef struct {
    csv_writer cells;
    bool header;
} writer;

static void text_column(writer *to, const char *name, const char *value)
{
    csv_put_text(&to->cells, to->header ? name : value);
}

static void integer_column_if(writer *to, const char *name, bool applies, int64_t value)
{
    if (to->header || !applies)
        text_column(to, name, "");
    else
        csv_put_integer(&to->cells, value);
}

static void integer_column(writer *to, const char *name, int64_t value)
{
    integer_column_if(to, name, true, value);
}

/* NaN does not apply, and is left empty. */
static void number_column(writer *to, const char *name, double value)
{
    if (to->header)
        text_column(to, name, "");
    else
        csv_put_number(&to->cells, value);
}

static void run_columns(writer *to, const run_info *run, const backend *runner)
{
    bool on_host =
        runner->facts.memory == CONVRIG_HOST && !runner->missing && !runner->command.text;
    char *versions = alloc_format("convrig %s%s%s", CONVRIG_VERSION, *runner->versions ? "; " : "",
                                  runner->versions);
    integer_column(to, "format", CSV_FORMAT);
    text_column(to, "run_id", run->id);
    text_column(to, "started", run->started);
    text_column(to, "label", run->label);
    text_column(to, "host", run->host->host);
    text_column(to, "device", on_host ? run->host->processor : runner->device);
    text_column(to, "versions", versions);
    integer_column(to, "threads", run->host->threads);
    integer_column(to, "seed", (int64_t)run->seed);
    free(versions);
}

static void problem_columns(writer *to, const conv_case *item)
{
    const convrig_problem *problem = &item->problem;
    text_column(to, "suite", item->suite);
    text_column(to, "case", item->name);
    text_column(to, "direction", problem_direction_name(problem));
    text_column(to, "dtype", problem_dtype_name(problem));
    text_column(to, "output_dtype", name_of(dtype_names, convrig_output_type(problem)));
    integer_column(to, "n", problem->n);
    integer_column(to, "c", problem->c);
    integer_column(to, "h", problem->h);
    integer_column(to, "w", problem->w);
    integer_column(to, "k", problem->k);
    integer_column(to, "r", problem->r);
    integer_column(to, "s", problem->s);
    integer_column(to, "p", problem->p);
    integer_column(to, "q", problem->q);
    integer_column(to, "stride_h", problem->stride_h);
    integer_column(to, "stride_w", problem->stride_w);
    integer_column(to, "pad_t", problem->pad_top);
    integer_column(to, "pad_b", problem->pad_bottom);
    integer_column(to, "pad_l", problem->pad_left);
    integer_column(to, "pad_r", problem->pad_right);
    integer_column(to, "dil_h", problem->dilation_h);
    integer_column(to, "dil_w", problem->dilation_w);
    integer_column(to, "groups", problem->groups);
    integer_column(to, "bias", (problem->needs & CONVRIG_BIAS) != 0);
    text_column(to, "activation", name_of(activation_names, problem->needs & CONVRIG_RELU));
    integer_column(to, "count", item->count);
}

static void check_columns(writer *to, const backend *runner, const outcome *result)
{
    char *detail = outcome_detail(result);
    text_column(to, "backend", runner->label);
    text_column(to, "algorithm", result->algorithm);
    text_column(to, "math", names_of_bits(math_names, result->math, ",").text);
    text_column(to, "status", status_names[result->status]);
    text_column(to, "known", result->known);
    number_column(to, "error_ratio", result->error_ratio);
    number_column(to, "max_abs_error", result->max_abs_error);
    number_column(to, "reference_us", 1e6 * result->reference_seconds);
    text_column(to, "detail", detail);
    free(detail);
}

static void time_columns(writer *to, const convrig_problem *problem, const timing *time)
{
    double micro = time->samples ? 1e6 : NAN, giga = time->samples ? 1e-9 / time->median : NAN;
    text_column(to, "cache", !time->samples ? "" : time->cold ? "cold" : "warm");
    integer_column_if(to, "samples", time->samples, time->samples);
    number_column(to, "median_us", micro * time->median);
    number_column(to, "min_us", micro * time->least);
    number_column(to, "low_us", micro * time->low);
    number_column(to, "high_us", micro * time->high);
    number_column(to, "gflops", time->samples ? giga * (double)problem_flops(problem) : NAN);
    number_column(to, "gbps", time->samples ? giga * problem_bytes(problem) : NAN);
    double intensity =
        time->samples ? (double)problem_flops(problem) / problem_bytes(problem) : NAN;
    double peak_gflops = time->peak_flops ? 1e-9 * time->peak_flops : NAN;
    double peak_gbps = time->peak_bytes ? 1e-9 * time->peak_bytes : NAN;
    double roof = peak_gflops < intensity * peak_gbps ? peak_gflops : intensity * peak_gbps;
    number_column(to, "intensity", intensity);
    number_column(to, "peak_gflops", peak_gflops);
    number_column(to, "peak_gbps", peak_gbps);
    number_column(to, "roofline_share",
                  time->peak_flops ? giga * (double)problem_flops(problem) / roof : NAN);
    number_column(to, "speedup", time->speedup ? time->speedup : NAN);
    number_column(to, "speedup_low", time->speedup ? time->speedup_low : NAN);
    number_column(to, "speedup_high", time->speedup ? time->speedup_high : NAN);
}

static void baseline_columns(writer *to, const baseline_result *versus)
{
    double paired = versus->rounds ? 1 : NAN;
    number_column(to, "baseline_us", paired * 1e6 * versus->seconds);
    integer_column_if(to, "baseline_rounds", versus->rounds, versus->rounds);
    number_column(to, "baseline_ratio", paired * versus->ratio);
    number_column(to, "baseline_low", paired * versus->low);
    number_column(to, "baseline_high", paired * versus->high);
    text_column(to, "verdict", verdict_names[versus->verdict]);
}

short_text columns_code(const backend *side)
{
    return side && side->code ? hash_name(side->code) : (short_text){""};
}

static void loaded_column(writer *to, const char *name, const backend *side, size_t reported)
{
    char *files = side ? loaded_describe(&side->loaded, reported) : NULL;
    text_column(to, name, files);
    free(files);
}

static void origin_columns(writer *to, const row *line)
{
    const run_part *part = &line->run->part;
    text_column(to, "job", part->job ? hash_name(part->job).text : "");
    integer_column_if(to, "job_rows", part->job, part->job_rows);
    integer_column_if(to, "shard", part->shards, part->shard);
    integer_column_if(to, "shards", part->shards, part->shards);
    integer_column_if(to, "shard_rows", part->shards, part->shard_rows);
    integer_column(to, "named", line->backend->named);
    text_column(to, "code", columns_code(line->backend).text);
    text_column(to, "baseline_code", columns_code(line->backend->baseline).text);
    loaded_column(to, "loaded", line->backend, line->files_reported[0]);
    loaded_column(to, "baseline_loaded", line->backend->baseline, line->files_reported[1]);
}

static void print_line(writer *to, csv_shape shape, const row *line)
{
    if (shape.set == COLUMNS_ALL)
        run_columns(to, line->run, line->backend);
    problem_columns(to, line->item);
    if (shape.set == COLUMNS_ALL) {
        check_columns(to, line->backend, line->outcome);
        time_columns(to, &line->item->problem, &line->outcome->time);
        baseline_columns(to, &line->outcome->versus);
        origin_columns(to, line);
    }
    for (size_t i = 0; i < shape.extra_columns; i++)
        text_column(to, "", "");
    csv_end_row(&to->cells);
}

void columns_print_header(FILE *out, csv_shape shape)
{
    writer to = {.cells = {.out = out, .style = shape.style}, .header = true};
    csv_begin_file(&to.cells);
    print_line(&to, shape,
               &(row){.run = &(run_info){.host = &(machine){0}},
                      .item = &(conv_case){0},
                      .backend = &(backend){0},
                      .outcome = &(outcome){0}});
}

void columns_print_row(FILE *out, csv_shape shape, const row *line)
{
    print_line(&(writer){.cells = {.out = out, .style = shape.style}}, shape, line);
}
