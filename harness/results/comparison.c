#include "results/comparison.h"

#include "results/differences.h"
#include "results/findings.h"
#include "results/pairing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* New time over old, from the middles and from the opposite ends of their intervals. */
typedef struct {
    double ratio, low, high;
} change;

typedef struct {
    const results *old, *new;
    pairing in_old, in_new;
    double threshold;
    const char *control;
    change usual_drift; /* for the problems that the control did not time in both runs */
    size_t without_control, without_interval;
    differences unlike;
    results *judged;
} comparer;

static const column_id baseline_columns[] = {
    COLUMN_BASELINE_US,     COLUMN_BASELINE_RATIO, COLUMN_BASELINE_LOW, COLUMN_BASELINE_HIGH,
    COLUMN_BASELINE_ROUNDS, COLUMN_BASELINE_CODE,  COLUMN_VERDICT};

static bool both_timed(const result_row *old, const result_row *new)
{
    return old && new &&row_is_timed(old) && row_is_timed(new);
}

static bool has_interval(const result_row *row)
{
    double low = row_number(row, COLUMN_LOW_US), median = row_number(row, COLUMN_MEDIAN_US);
    return low > 0 && low <= median && median <= row_number(row, COLUMN_HIGH_US);
}

static double interval_end(const result_row *row, column_id end)
{
    return row_number(row, has_interval(row) ? end : COLUMN_MEDIAN_US);
}

static change change_between(const result_row *old, const result_row *new)
{
    return (change){row_number(new, COLUMN_MEDIAN_US) / row_number(old, COLUMN_MEDIAN_US),
                    interval_end(new, COLUMN_LOW_US) / interval_end(old, COLUMN_HIGH_US),
                    interval_end(new, COLUMN_HIGH_US) / interval_end(old, COLUMN_LOW_US)};
}

static bool is_control(const comparer *self, const result_row *row)
{
    return self->control && strcmp(row_text(row, COLUMN_BACKEND), self->control) == 0;
}

static int by_ratio(const void *a, const void *b)
{
    double first = ((const change *)a)->ratio, second = ((const change *)b)->ratio;
    return (first > second) - (first < second);
}

static bool explain_missing_control(const comparer *self, error *err)
{
    suggestion hint = {.word = self->control};
    hash_map seen = {0};
    for (const result_row *row = self->new->rows; row < self->new->rows + self->new->count; row++) {
        const char *backend = row_text(row, COLUMN_BACKEND);
        if (both_timed(pairing_find(&self->in_old, row, backend), row) &&
            hash_map_is_new(&seen, hash_text(0, backend)))
            suggestion_consider(&hint, backend);
    }
    error_set(err, "--control: '%s' has no case that both runs timed; %s", self->control,
              seen.count ? suggestion_say(&hint).text : "nor has any other backend");
    hash_map_free(&seen);
    return false;
}

static bool measure_drift(comparer *self, error *err)
{
    change *drifts = alloc_zeroed(self->new->count, sizeof *drifts);
    size_t count = 0;
    for (const result_row *row = self->new->rows; row < self->new->rows + self->new->count; row++) {
        const result_row *old = pairing_find(&self->in_old, row, self->control);
        if (is_control(self, row) && both_timed(old, row)) {
            drifts[count++] = change_between(old, row);
            differences_note(&self->unlike, old, row, COLUMN_CODE, &self->judged->notes);
        }
    }
    qsort(drifts, count, sizeof *drifts, by_ratio);
    self->usual_drift = drifts[count / 2];
    free(drifts);
    string_list_take(&self->judged->notes,
                     alloc_format("each change is divided by that of %s, whose median is %+.1f%%",
                                  self->control, 100 * (self->usual_drift.ratio - 1)));
    return count || explain_missing_control(self, err);
}

static change change_of(comparer *self, const result_row *old, const result_row *new)
{
    change own = change_between(old, new);
    self->without_interval += !has_interval(old) || !has_interval(new);
    if (!self->control)
        return own;
    if (is_control(self, new))
        return (change){1, 1, 1};
    const result_row *old_control = pairing_find(&self->in_old, old, self->control);
    const result_row *new_control = pairing_find(&self->in_new, new, self->control);
    bool measured = both_timed(old_control, new_control);
    change drift = measured ? change_between(old_control, new_control) : self->usual_drift;
    self->without_control += !measured;
    return (change){own.ratio / drift.ratio, own.low / drift.high, own.high / drift.low};
}

static verdict_kind verdict_of(change seen, double threshold)
{
    if (seen.ratio > 1 + threshold)
        return seen.low > 1 ? VERDICT_SLOWER : VERDICT_UNSURE;
    if (seen.ratio < 1 / (1 + threshold))
        return seen.high < 1 ? VERDICT_FASTER : VERDICT_UNSURE;
    return VERDICT_SAME;
}

/* `old` may be NULL. */
static void set_baseline(result_row *row, const result_row *old, verdict_kind verdict)
{
    row_set_fraction(row, COLUMN_BASELINE_US, old ? row_number(old, COLUMN_MEDIAN_US) : NAN);
    row_set_text(row, COLUMN_BASELINE_CODE, old ? row_text(old, COLUMN_CODE) : NULL);
    /* These are about the run's own baseline. */
    row_clear(row, COLUMN_BASELINE_LOADED);
    row_clear(row, COLUMN_BASELINE_LABEL);
    row_clear(row, COLUMN_ACCEPTED);
    if (!status_is_failure(row->status))
        row_clear(row, COLUMN_REPRODUCE);
    row_set_text(row, COLUMN_VERDICT, verdict_names[verdict]);
}

static void add_new_row(comparer *self, const result_row *row)
{
    static const column_id conditions[] = {COLUMN_HOST,     COLUMN_DEVICE, COLUMN_THREADS,
                                           COLUMN_VERSIONS, COLUMN_CACHE,  COLUMN_MATH};
    const result_row *old = pairing_find(&self->in_old, row, row_text(row, COLUMN_BACKEND));
    bool passed_before = old && old->status == STATUS_PASS, timed = both_timed(old, row);
    change seen = timed ? change_of(self, old, row) : (change){NAN, NAN, NAN};
    verdict_kind verdict = timed ? verdict_of(seen, self->threshold)
                           : passed_before && status_is_refusal(row->status) ? VERDICT_LOST
                           : !passed_before && row->status == STATUS_PASS    ? VERDICT_NEW
                                                                             : VERDICT_NONE;
    for (size_t i = 0; timed && i < COUNT_OF(conditions); i++)
        differences_note(&self->unlike, old, row, conditions[i], &self->judged->notes);
    result_row judged = row_copy(row);
    set_baseline(&judged, old, verdict);
    row_set_fraction(&judged, COLUMN_BASELINE_RATIO, seen.ratio);
    row_set_fraction(&judged, COLUMN_BASELINE_LOW, seen.low);
    row_set_fraction(&judged, COLUMN_BASELINE_HIGH, seen.high);
    row_set_integer(&judged, COLUMN_BASELINE_ROUNDS, timed ? 0 : -1);
    results_add(self->judged, judged);
}

/* The old row's problem and backend, as a part of the new run. */
static void add_gone_row(comparer *self, const result_row *row)
{
    static const column_id of_the_run[] = {COLUMN_RUN_ID, COLUMN_STARTED, COLUMN_LABEL,
                                           COLUMN_HOST};
    result_row gone = row_copy(row);
    for (column_id which = COLUMN_ALGORITHM; which <= COLUMN_SHARD_ROWS; which++)
        row_clear(&gone, which);
    row_clear(&gone, COLUMN_CODE);
    for (size_t i = 0; i < COUNT_OF(of_the_run); i++)
        row_set_text(&gone, of_the_run[i], row_text(self->new->rows, of_the_run[i]));
    row_set_text(&gone, COLUMN_STATUS, status_names[STATUS_UNAVAILABLE]);
    row_set_text(&gone, COLUMN_DETAIL, "the new run has no such row");
    set_baseline(&gone, row, VERDICT_LOST);
    results_add(self->judged, gone);
}

static bool check_input(comparer *self, const results *file, error *err)
{
    string_list_extend(&self->judged->notes, &file->notes);
    results_note_gap(file, &self->judged->notes);
    for (size_t i = 1; i < file->count; i++)
        if (strcmp(row_text(&file->rows[i], COLUMN_RUN_ID), row_text(file->rows, COLUMN_RUN_ID)) !=
            0) {
            string_list_take(&self->judged->notes,
                             alloc_format("%s holds more than one run", file->name));
            break;
        }
    for (column_id which = COLUMN_PROBLEM; which < COLUMN_END; which++) {
        const problem_field *field = &problem_fields[which - COLUMN_PROBLEM];
        if (!field->inferred && !field->optional && !results_require(file, which, err))
            return false;
    }
    return file->count || error_fail(err, "%s has no rows", file->name);
}

static void note_gaps(comparer *self)
{
    if (self->without_control)
        string_list_take(&self->judged->notes,
                         alloc_format("%s has no time for %zu row%s, so its median stands in",
                                      self->control, self->without_control,
                                      text_plural((int64_t)self->without_control)));
    if (self->without_interval)
        string_list_take(
            &self->judged->notes,
            alloc_format("in %zu pair%s the medians alone decide: low_us and high_us are missing, "
                         "or do not hold the median between them, as when a spreadsheet has "
                         "misread decimal points",
                         self->without_interval, text_plural((int64_t)self->without_interval)));
}

static void judge(comparer *self)
{
    column_list *columns = &self->judged->columns;
    column_list_join(columns, &self->new->columns);
    column_list_add(columns, COLUMN_DETAIL);
    for (size_t i = 0; i < COUNT_OF(baseline_columns); i++)
        column_list_add(columns, baseline_columns[i]);
    for (size_t i = 0; i < self->new->count; i++)
        add_new_row(self, &self->new->rows[i]);
    for (const result_row *row = self->old->rows; row < self->old->rows + self->old->count; row++)
        if (row->status == STATUS_PASS &&
            !pairing_find(&self->in_new, row, row_text(row, COLUMN_BACKEND)))
            add_gone_row(self, row);
    note_gaps(self);
    if (self->judged->tally.stored_times)
        return;
    self->judged->tally.not_done = true;
    string_list_add(&self->judged->notes,
                    "no times were compared, as no row is timed in both runs");
}

results *results_compare(const results *old, const results *new, double threshold,
                         const char *control, error *err)
{
    comparer self = {.old = old,
                     .new = new,
                     .in_old = pairing_create(old),
                     .in_new = pairing_create(new),
                     .threshold = threshold,
                     .control = control,
                     .judged = results_create(new->name)};
    bool ok = check_input(&self, old, err) && check_input(&self, new, err) &&
              (!control || measure_drift(&self, err));
    if (ok && row_time(old->rows, COLUMN_STARTED) > row_time(new->rows, COLUMN_STARTED))
        string_list_take(&self.judged->notes,
                         alloc_format("the old run, %s, started after the new one", old->name));
    if (ok)
        judge(&self);
    else
        results_free(self.judged);
    differences_free(&self.unlike);
    pairing_free(&self.in_old);
    pairing_free(&self.in_new);
    return ok ? self.judged : NULL;
}
