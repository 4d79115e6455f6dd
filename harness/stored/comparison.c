#include "stored/comparison.h"

#include "stored/differences.h"
#include "stored/findings.h"
#include "stored/pairing.h"
#include "stored/rewrite.h"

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
    string_list notes;
    row_layout layout;
    csv_writer to;
} comparer;

static const field baseline_fields[] = {
    FIELD_BASELINE_US,     FIELD_BASELINE_RATIO, FIELD_BASELINE_LOW, FIELD_BASELINE_HIGH,
    FIELD_BASELINE_ROUNDS, FIELD_BASELINE_CODE,  FIELD_VERDICT};

static bool both_timed(const result_row *old, const result_row *new)
{
    return old && new &&result_is_timed(old) && result_is_timed(new);
}

static bool has_interval(const result_row *row)
{
    double low = result_number(row, FIELD_LOW_US), median = result_number(row, FIELD_MEDIAN_US);
    return low > 0 && low <= median && median <= result_number(row, FIELD_HIGH_US);
}

static double interval_end(const result_row *row, field end)
{
    return result_number(row, has_interval(row) ? end : FIELD_MEDIAN_US);
}

static change change_between(const result_row *old, const result_row *new)
{
    return (change){result_number(new, FIELD_MEDIAN_US) / result_number(old, FIELD_MEDIAN_US),
                    interval_end(new, FIELD_LOW_US) / interval_end(old, FIELD_HIGH_US),
                    interval_end(new, FIELD_HIGH_US) / interval_end(old, FIELD_LOW_US)};
}

static bool is_control(const comparer *self, const result_row *row)
{
    return self->control && strcmp(result_text(row, FIELD_BACKEND), self->control) == 0;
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
        const char *backend = result_text(row, FIELD_BACKEND);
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
            differences_note(&self->unlike, old, row, FIELD_CODE, &self->notes);
        }
    }
    qsort(drifts, count, sizeof *drifts, by_ratio);
    self->usual_drift = drifts[count / 2];
    free(drifts);
    string_list_take(&self->notes,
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

static const char *verdict_of(change seen, double threshold)
{
    if (seen.ratio > 1 + threshold)
        return seen.low > 1 ? "slower" : "unsure";
    if (seen.ratio < 1 / (1 + threshold))
        return seen.high < 1 ? "faster" : "unsure";
    return "same";
}

static void print_new_row(comparer *self, const result_row *row)
{
    static const field conditions[] = {FIELD_HOST,     FIELD_DEVICE, FIELD_THREADS,
                                       FIELD_VERSIONS, FIELD_CACHE,  FIELD_MATH};
    const result_row *old = pairing_find(&self->in_old, row, result_text(row, FIELD_BACKEND));
    bool passed_before = old && old->status == STATUS_PASS, timed = both_timed(old, row);
    bool refused = row->status == STATUS_UNSUPPORTED || row->status == STATUS_UNAVAILABLE;
    change seen = timed ? change_of(self, old, row) : (change){NAN, NAN, NAN};
    const char *verdict = timed                      ? verdict_of(seen, self->threshold)
                          : passed_before && refused ? "lost"
                          : !passed_before && row->status == STATUS_PASS ? "new"
                                                                         : "";
    for (size_t i = 0; timed && i < COUNT_OF(conditions); i++)
        differences_note(&self->unlike, old, row, conditions[i], &self->notes);
    field_change changes[] = {
        {FIELD_BASELINE_US, .number = old ? result_number(old, FIELD_MEDIAN_US) : NAN},
        {FIELD_BASELINE_RATIO, .number = seen.ratio},
        {FIELD_BASELINE_LOW, .number = seen.low},
        {FIELD_BASELINE_HIGH, .number = seen.high},
        {FIELD_BASELINE_ROUNDS, .number = timed ? 0 : NAN},
        {FIELD_BASELINE_CODE, .text = old ? result_text(old, FIELD_CODE) : ""},
        {FIELD_BASELINE_LOADED, .text = ""},
        {FIELD_VERDICT, .text = verdict},
    };
    layout_print_row(&self->layout, &self->to, row, changes, COUNT_OF(changes));
}

/* The old row's problem and backend, as a part of the new run. */
static void print_gone_row(comparer *self, const result_row *row)
{
    static const field of_the_run[] = {FIELD_RUN_ID, FIELD_STARTED, FIELD_LABEL, FIELD_HOST};
    static const field of_the_check[] = {FIELD_CODE,           FIELD_ALGORITHM, FIELD_MATH,
                                         FIELD_KNOWN,          FIELD_CACHE,     FIELD_JOB,
                                         FIELD_BASELINE_LOADED};
    field_change changes[FIELD_END] = {
        {FIELD_STATUS, .text = "unavailable"},
        {FIELD_VERDICT, .text = "lost"},
        {FIELD_DETAIL, .text = "the new run has no such row"},
        {FIELD_BASELINE_CODE, .text = result_text(row, FIELD_CODE)},
        {FIELD_BASELINE_US, .number = result_number(row, FIELD_MEDIAN_US)},
    };
    size_t count = 5;
    for (size_t i = 0; i < COUNT_OF(of_the_run); i++)
        changes[count++] =
            (field_change){of_the_run[i], .text = result_text(self->new->rows, of_the_run[i])};
    for (size_t i = 0; i < COUNT_OF(of_the_check); i++)
        changes[count++] = (field_change){of_the_check[i], .text = ""};
    for (field which = FIELD_SHARD; which < FIELD_END; which++)
        changes[count++] = (field_change){which, .number = NAN};
    layout_print_row(&self->layout, &self->to, row, changes, count);
}

static bool check_input(comparer *self, const results *file, error *err)
{
    for (size_t i = 0; i < file->notes.count; i++)
        string_list_add(&self->notes, file->notes.items[i]);
    results_note_gap(file, &self->notes);
    for (size_t i = 1; i < file->count; i++)
        if (strcmp(result_text(&file->rows[i], FIELD_RUN_ID),
                   result_text(file->rows, FIELD_RUN_ID)) != 0) {
            string_list_take(&self->notes,
                             alloc_format("%s holds more than one run", file->table.name));
            break;
        }
    return results_require(file, FIRST_PROBLEM_FIELD, LAST_PROBLEM_FIELD, err) &&
           (file->count || error_fail(err, "%s has no rows", file->table.name));
}

static void note_gaps(comparer *self)
{
    if (self->without_control)
        string_list_take(&self->notes,
                         alloc_format("%s has no time for %zu row%s, so its median stands in",
                                      self->control, self->without_control,
                                      text_plural((int64_t)self->without_control)));
    if (self->without_interval)
        string_list_take(
            &self->notes,
            alloc_format("in %zu pair%s the medians alone decide: low_us and high_us are missing, "
                         "or do not hold the median between them, as when a spreadsheet has "
                         "misread decimal points",
                         self->without_interval, text_plural((int64_t)self->without_interval)));
}

static results *judge(comparer *self, error *err)
{
    text_buffer csv;
    self->to = (csv_writer){.out = text_buffer_open(&csv)};
    layout_add_file(&self->layout, self->new);
    layout_add_field(&self->layout, FIELD_DETAIL);
    for (size_t i = 0; i < COUNT_OF(baseline_fields); i++)
        layout_add_field(&self->layout, baseline_fields[i]);
    layout_print_header(&self->layout, &self->to);
    for (size_t i = 0; i < self->new->count; i++)
        print_new_row(self, &self->new->rows[i]);
    for (const result_row *row = self->old->rows; row < self->old->rows + self->old->count; row++)
        if (row->status == STATUS_PASS &&
            !pairing_find(&self->in_new, row, result_text(row, FIELD_BACKEND)))
            print_gone_row(self, row);
    note_gaps(self);
    return results_from_buffer(&csv, self->new->table.name, err);
}

results *results_compare(const results *old, const results *new, double threshold,
                         const char *control, error *err)
{
    comparer self = {.old = old,
                     .new = new,
                     .in_old = pairing_create(old),
                     .in_new = pairing_create(new),
                     .threshold = threshold,
                     .control = control};
    bool ok = check_input(&self, old, err) && check_input(&self, new, err) &&
              (!control || measure_drift(&self, err));
    if (ok && result_time(old->rows, FIELD_STARTED) > result_time(new->rows, FIELD_STARTED))
        string_list_take(&self.notes, alloc_format("the old run, %s, started after the new one",
                                                   old->table.name));
    results *judged = ok ? judge(&self, err) : NULL;
    if (judged)
        judged->notes = self.notes;
    else
        string_list_free(&self.notes);
    layout_free(&self.layout);
    differences_free(&self.unlike);
    pairing_free(&self.in_old);
    pairing_free(&self.in_new);
    return judged;
}
