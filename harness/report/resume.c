#include "report/resume.h"

#include "base/hash.h"
#include "base/hash_map.h"
#include "base/text_buffer.h"
#include "stored/rewrite.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_PARTIAL_FILES = 1000 };

/* NULL if none exists, or all are empty. */
static char *newest_attempt(const char *path)
{
    char *real = realpath(path, NULL), *newest = NULL;
    double newest_time = 0;
    for (int attempt = 0; attempt <= MOST_PARTIAL_FILES; attempt++) {
        char *name = attempt ? csv_partial_name(real ? real : path, attempt) : alloc_string(path);
        struct stat status;
        bool usable = stat(name, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
        double changed =
            usable ? (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec : -1;
        if (changed >= newest_time) {
            free(newest);
            newest = alloc_string(name);
            newest_time = changed;
        }
        free(name);
    }
    free(real);
    return newest;
}

static bool check_row(const result_row *stored, const run_info *run, const backend_list *backends,
                      error *err)
{
    double shard = result_number(stored, FIELD_SHARD), shards = result_number(stored, FIELD_SHARDS);
    if (!result_is(stored, FIELD_JOB, hash_name(run->part.job).text))
        return error_fail(err, "its cases, backends, seed or settings are not this run's");
    if (run->part.shards ? shard != (double)run->part.shard || shards != (double)run->part.shards
                         : !isnan(shards))
        return error_fail(err, "its --shard is not this run's");
    if (result_number(stored, FIELD_THREADS) != run->host->threads)
        return error_fail(err, "its thread count is %s, and this run's is %d",
                          result_text(stored, FIELD_THREADS), run->host->threads);
    for (const backend *each = backends->items; each < backends->items + backends->count; each++) {
        if (strcmp(result_text(stored, FIELD_BACKEND), each->label) != 0)
            continue;
        if (!result_is(stored, FIELD_CODE, columns_code(each).text))
            return error_fail(err, "%s has been rebuilt since", each->label);
        if (!result_is(stored, FIELD_BASELINE_CODE, columns_code(each->baseline).text))
            return error_fail(err, "the baseline of %s has changed since", each->label);
    }
    return true;
}

/* A config may hold one case twice, so the key counts how often its like has come before. */
static uint64_t key_of(const char *suite, const char *name, const convrig_problem *problem,
                       const char *backend_label, hash_map *seen)
{
    uint64_t key = hash_text(hash_text(hash_text(0, suite), name), backend_label);
    key = hash_bytes(key, problem, sizeof *problem);
    while (!hash_map_is_new(seen, key))
        key = random_at(key, 0);
    return key;
}

static void match_rows(resumption *self, const case_list *cases, const backend_list *backends)
{
    hash_map stored = {0}, wanted = {0};
    for (const result_row *each = self->earlier->rows;
         each < self->earlier->rows + self->earlier->count; each++) {
        convrig_problem problem = {0};
        result_problem(each, &problem);
        key_of(result_text(each, FIELD_SUITE), result_text(each, FIELD_CASE), &problem,
               result_text(each, FIELD_BACKEND), &stored);
    }
    for (size_t i = 0; i < cases->count; i++) {
        const conv_case *item = &cases->items[i];
        const result_row **rows = self->rows + i * backends->count;
        bool finished = true;
        for (size_t which = 0; which < backends->count; which++) {
            size_t index = hash_map_find(&stored, key_of(item->suite, item->name, &item->problem,
                                                         backends->items[which].label, &wanted));
            rows[which] = index == KEY_ABSENT ? NULL : &self->earlier->rows[index];
            /* A skipped row was not judged, so it gets another chance. */
            finished = finished && rows[which] && rows[which]->status < STATUS_SKIPPED;
        }
        for (size_t which = 0; !finished && which < backends->count; which++)
            rows[which] = NULL;
    }
    hash_map_free(&stored);
    hash_map_free(&wanted);
}

/* This version's columns, then any that the file has gained elsewhere. */
static void write_start(resumption *self, const case_list *cases, const backend_list *backends,
                        const known_list *known, csv_style style)
{
    text_buffer header, start;
    columns_print_header(text_buffer_open(&header), (csv_shape){.set = COLUMNS_ALL});
    char *names = text_buffer_close(&header);
    results *own =
        alloc_checked(results_read_text("", names, strlen(names), RESULTS_WHOLE, &(error){0}));
    row_layout layout = {0};
    layout_add_file(&layout, own);
    size_t own_columns = layout.names.count;
    layout_add_file(&layout, self->earlier);

    csv_writer to = {.out = text_buffer_open(&start), .style = style};
    layout_print_header(&layout, &to);
    for (size_t i = 0; i < cases->count * backends->count; i++) {
        const result_row *kept = self->rows[i];
        if (!kept)
            continue;
        const char *reason = known_reason(known, &cases->items[i / backends->count],
                                          backends->items[i % backends->count].label, kept->status);
        layout_print_row(&layout, &to, kept,
                         &(field_change){FIELD_KNOWN, .text = reason ? reason : ""}, 1);
        self->start.rows++;
    }
    self->start.text = text_buffer_close(&start);
    self->start.shape = (csv_shape){COLUMNS_ALL, style, layout.names.count - own_columns};
    layout_free(&layout);
    results_free(own);
    free(names);
}

bool resumption_find(resumption *self, const char *path, csv_style style, run_info *run,
                     const case_list *cases, const backend_list *backends, const known_list *known,
                     error *err)
{
    *self = (resumption){.start = {.source = newest_attempt(path)}};
    if (!self->start.source)
        return true;
    self->earlier = results_read_file(self->start.source, RESULTS_DROP_UNENDED, NULL, err);
    if (!self->earlier)
        return false;
    for (size_t i = 0; i < self->earlier->count; i++) {
        if (!check_row(&self->earlier->rows[i], run, backends, err)) {
            error_prefix(err, "cannot resume %s: ", self->start.source);
            text_append(err->message, sizeof err->message, "; leave out --resume to start afresh");
            return false;
        }
    }
    self->rows = alloc_zeroed(cases->count * backends->count, sizeof(result_row *));
    match_rows(self, cases, backends);
    write_start(self, cases, backends, known, style);
    if (self->earlier->count) {
        const result_row *first = self->earlier->rows;
        text_set(run->id, sizeof run->id, "%s", result_text(first, FIELD_RUN_ID));
        text_set(run->started, sizeof run->started, "%s", result_text(first, FIELD_STARTED));
    }
    return true;
}

static double number_or_zero(const result_row *stored, field which)
{
    double number = result_number(stored, which);
    return isnan(number) ? 0 : number;
}

static double seconds_in(const result_row *stored, field which)
{
    return 1e-6 * number_or_zero(stored, which);
}

outcome resumption_outcome(const result_row *stored)
{
    outcome result = outcome_start();
    outcome_set(&result, stored->status, FAULT_NONE, "%s", result_text(stored, FIELD_DETAIL));
    result.error_ratio = result_number(stored, FIELD_ERROR_RATIO);
    text_set(result.algorithm, sizeof result.algorithm, "%s", result_text(stored, FIELD_ALGORITHM));
    if (seconds_in(stored, FIELD_MEDIAN_US) > 0)
        result.time = (timing){.samples = (int)fmin(number_or_zero(stored, FIELD_SAMPLES), INT_MAX),
                               .median = seconds_in(stored, FIELD_MEDIAN_US),
                               .speedup = number_or_zero(stored, FIELD_SPEEDUP)};
    result.versus = (baseline_result){.rounds = number_or_zero(stored, FIELD_BASELINE_RATIO) > 0,
                                      .seconds = seconds_in(stored, FIELD_BASELINE_US),
                                      .ratio = number_or_zero(stored, FIELD_BASELINE_RATIO),
                                      .low = number_or_zero(stored, FIELD_BASELINE_LOW),
                                      .high = number_or_zero(stored, FIELD_BASELINE_HIGH)};
    for (verdict_kind verdict = VERDICT_SAME; verdict < VERDICT_COUNT; verdict++)
        if (result_is(stored, FIELD_VERDICT, verdict_names[verdict]))
            result.versus.verdict = verdict;
    result.versus.baseline_absent =
        result.versus.verdict == VERDICT_UNSURE && !result.versus.rounds;
    return result;
}

void resumption_free(resumption *self)
{
    if (self->earlier)
        results_free(self->earlier);
    free(self->rows);
    free(self->start.source);
    free(self->start.text);
}
