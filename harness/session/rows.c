#include "session/rows.h"

#include "base/hash.h"
#include "results/times.h"

#include <stdlib.h>
#include <unistd.h>

result_row row_of_run(const machine *host, const char *label, uint64_t seed)
{
    struct timespec now;
    struct tm utc;
    char moment[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(moment, sizeof moment, "%Y%m%dT%H%M%S", gmtime_r(&now.tv_sec, &utc));
    uint32_t unique = (uint32_t)random_at((uint64_t)now.tv_nsec, (uint64_t)getpid());

    result_row run = row_empty();
    row_set_integer(&run, COLUMN_FORMAT, CSV_FORMAT);
    row_set_text(&run, COLUMN_RUN_ID, text_short("%s-%08" PRIx32, moment, unique).text);
    row_set_text(&run, COLUMN_STARTED, text_utc(now.tv_sec).text);
    row_set_text(&run, COLUMN_LABEL, label);
    row_set_text(&run, COLUMN_HOST, host->host);
    row_set_text(&run, COLUMN_VERSIONS, "convrig " CONVRIG_VERSION);
    row_set_integer(&run, COLUMN_THREADS, host->threads);
    row_set_text(&run, COLUMN_SEED, text_short("%" PRIu64, seed).text);
    row_set_integer(&run, COLUMN_NAMED, 0);
    return run;
}

static void append(result_row *row, column_id which, const char *words)
{
    const char *before = row_text(row, which);
    row_take_text(row, which, alloc_format("%s%s%s", before, *before && *words ? "; " : "", words));
}

short_text backend_code_name(const backend *side)
{
    return side && side->code ? hash_name(side->code) : (short_text){""};
}

void row_set_backend(result_row *row, backend *from)
{
    row_set_text(row, COLUMN_DEVICE, from->runner->device);
    append(row, COLUMN_VERSIONS, from->runner->versions);
    row_set_integer(row, COLUMN_NAMED, from->named);
    row_set_text(row, COLUMN_TUNING, from->swept ? TUNING_SWEPT : NULL);
    row_set_text(row, COLUMN_CODE, backend_code_name(from).text);
    row_set_text(row, COLUMN_BASELINE_CODE, backend_code_name(from->baseline).text);
    row_take_text(row, COLUMN_LOADED, loaded_describe_new(&from->loaded));
    if (!from->baseline)
        return;
    row_take_text(row, COLUMN_BASELINE_LOADED, loaded_describe_new(&from->baseline->loaded));
    row_set_text(row, COLUMN_BASELINE_LABEL, from->baseline->build_label);
}

void row_set_outcome(result_row *row, const outcome *result)
{
    row_set_text(row, COLUMN_ALGORITHM, result->algorithm);
    row_set_text(row, COLUMN_MATH, names_of_bits(math_names, result->math, ",").text);
    row_set_text(row, COLUMN_STATUS, status_names[result->status]);
    row_set_fraction(row, COLUMN_ERROR_RATIO, result->error_ratio);
    row_set_fraction(row, COLUMN_MAX_ABS_ERROR, result->max_abs_error);
    row_set_fraction(row, COLUMN_REFERENCE_US, 1e6 * result->reference_seconds);
    row_take_text(row, COLUMN_DETAIL, outcome_detail(result));
    if (result->status == STATUS_PASS && result->by_checksums)
        append(row, COLUMN_DETAIL, "judged by checksums");
    row_set_text(row, COLUMN_FAULT, fault_names[result->fault]);
    row_set_text(row, COLUMN_CAUSE, result->cause);
    row_set_text(row, COLUMN_CONTEXT, result->context);
    row_set_text(row, COLUMN_EVIDENCE, result->evidence);
}

static double or_absent(double value)
{
    return value ? value : NAN;
}

void row_set_times(result_row *row, const conv_problem *problem, const measurement *measured,
                   peaks roofs)
{
    const sample_summary *time = &measured->time, *speedup = &measured->speedup;
    double flops = (double)problem_flops(problem), bytes = problem_bytes(problem);
    double roof = fmin(roofs.flops, flops / bytes * roofs.bytes);
    row->samples = measured->samples;
    row_set_text(row, COLUMN_CACHE, measured->cold ? "cold" : "warm");
    row_set_integer(row, COLUMN_SAMPLES, measured->count);
    row_set_integer(row, COLUMN_CALLS, measured->calls);
    row_set_integer(row, COLUMN_THROTTLED, measured->throttled);
    row_set_fraction(row, COLUMN_MEDIAN_US, 1e6 * time->median);
    row_set_fraction(row, COLUMN_MIN_US, 1e6 * time->least);
    row_set_fraction(row, COLUMN_LOW_US, 1e6 * time->low);
    row_set_fraction(row, COLUMN_HIGH_US, 1e6 * time->high);
    row_set_fraction(row, COLUMN_GFLOPS, 1e-9 * flops / time->median);
    row_set_fraction(row, COLUMN_GBPS, 1e-9 * bytes / time->median);
    row_set_fraction(row, COLUMN_INTENSITY, flops / bytes);
    row_set_fraction(row, COLUMN_PEAK_GFLOPS, 1e-9 * or_absent(roofs.flops));
    row_set_fraction(row, COLUMN_PEAK_GBPS, 1e-9 * or_absent(roofs.bytes));
    row_set_fraction(row, COLUMN_ROOFLINE_SHARE, flops / time->median / or_absent(roof));
    row_set_fraction(row, COLUMN_SPEEDUP, or_absent(speedup->median));
    row_set_fraction(row, COLUMN_SPEEDUP_LOW, or_absent(speedup->low));
    row_set_fraction(row, COLUMN_SPEEDUP_HIGH, or_absent(speedup->high));
    row_set_fraction(row, COLUMN_RETIMED_US, 1e6 * or_absent(measured->again.time.median));
    row_set_fraction(row, COLUMN_RETIMED_LOW_US, 1e6 * or_absent(measured->again.time.low));
    row_set_fraction(row, COLUMN_RETIMED_HIGH_US, 1e6 * or_absent(measured->again.time.high));
    if (measured->dropped || measured->chosen)
        row_set_text(row, COLUMN_TUNING, measured->chosen ? TUNING_CHOSEN : TUNING_DROPPED);
}

/* The verdict where there are no paired times. */
static verdict_kind explain_no_comparison(result_row *row, const outcome *baseline)
{
    row_status before = baseline ? baseline->status : STATUS_UNSUPPORTED;
    if (status_is_refusal(row->status) && before == STATUS_PASS)
        return VERDICT_LOST;
    if (row->status != STATUS_PASS || before == STATUS_PASS)
        return VERDICT_NONE;
    if (baseline) {
        char *words =
            alloc_format(SAYS_BASELINE_STATUS "%s: %s", status_names[before], baseline->cause);
        append(row, COLUMN_DETAIL, words);
        free(words);
    }
    return before == STATUS_UNAVAILABLE || before == STATUS_SKIPPED ? VERDICT_UNSURE : VERDICT_NEW;
}

void row_set_baseline(result_row *row, const baseline_result *versus, const outcome *baseline)
{
    row_set_text(
        row, COLUMN_VERDICT,
        verdict_names[versus->rounds ? versus->verdict : explain_no_comparison(row, baseline)]);
    if (!versus->rounds)
        return;
    row_set_fraction(row, COLUMN_BASELINE_US, 1e6 * versus->seconds);
    row_set_integer(row, COLUMN_BASELINE_ROUNDS, versus->rounds);
    row_set_fraction(row, COLUMN_BASELINE_RATIO, versus->ratio);
    row_set_fraction(row, COLUMN_BASELINE_LOW, versus->low);
    row_set_fraction(row, COLUMN_BASELINE_HIGH, versus->high);
}

void row_set_identical(result_row *row)
{
    row_set_text(row, COLUMN_VERDICT, verdict_names[VERDICT_SAME]);
    row_set_fraction(row, COLUMN_BASELINE_RATIO, 1);
    append(row, COLUMN_DETAIL, "the baseline is the same code, and was not timed");
}

/* A failure decides the exit code by itself, so its explanation is left as it is. */
static void add_fact(result_row *row, const char *words)
{
    if (row_finding(row) != FINDING_FAILED && !row_says(row, words))
        append(row, COLUMN_DETAIL, words);
}

void rows_add_run_facts(result_row *rows, const backend_list *backends, bool gated)
{
    bool others_ran = false, paired = false;
    for (size_t i = 0; i < backends->count; i++) {
        others_ran |= status_has_run(rows[i].status) && !backends->items[i].peer_only;
        paired |= backends->items[i].baseline != NULL;
    }
    for (size_t i = 0; i < backends->count; i++) {
        if (status_has_run(rows[i].status) && !others_ran)
            add_fact(&rows[i], SAYS_ONLY_THE_PEER);
        if (gated && !paired)
            add_fact(&rows[i], SAYS_NO_BASELINE);
    }
}
