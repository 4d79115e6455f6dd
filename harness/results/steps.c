#include "results/steps.h"

#include <math.h>
#include <stdlib.h>

/* A level is the median of up to WINDOW runs, and must have held for FEWEST_RUNS. */
enum { WINDOW = 5, FEWEST_RUNS = 3 };
/* A level that holds this long needs a smaller margin over the noise. */
enum { LONG_WINDOW = 20, FEWEST_LONG_RUNS = 10 };

#define LEAST_TIME_STEP log(1.10)
#define LEAST_RATIO_STEP log(1.03)
/* Where the verdict changes with it. */
#define LEAST_JUDGED_STEP log(1.01)

/* The logarithms of the times or of the ratios, where there are any. */
typedef struct {
    double *values;
    history_point **points;
    size_t count;
} log_series;

static log_series log_series_of(const history_series *series, bool ratios)
{
    log_series made = {alloc_zeroed(series->count, sizeof(double)),
                       alloc_zeroed(series->count, sizeof(history_point *)), 0};
    for (history_point *point = series->points; point < series->points + series->count; point++) {
        made.values[made.count] = log((double)(ratios ? point->ratio : point->median_us));
        made.points[made.count] = point;
        made.count += isfinite(made.values[made.count]) != 0;
    }
    return made;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static size_t at_most(size_t value, size_t most)
{
    return value < most ? value : most;
}

/* Of 1 to LONG_WINDOW values. */
static double median(const double *values, size_t count)
{
    double sorted[LONG_WINDOW] = {0};
    for (size_t i = 0, at; i < count; i++) {
        for (at = i; at > 0 && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/* The distance that nine in ten stay within, between medians of `width` runs that lie `lag` apart.
 * The pairs that one step and its undoing would straddle are left out. */
static double noise_of(const log_series *line, size_t width, size_t lag)
{
    if (line->count < lag + width)
        return INFINITY;
    size_t count = line->count + 1 - lag - width;
    double *distances = alloc_zeroed(count, sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] =
            fabs(median(line->values + i + lag, width) - median(line->values + i, width));
    qsort(distances, count, sizeof *distances, ascending);
    size_t rank = count > 4 * lag ? at_most(count * 9 / 10, count - 1 - 2 * lag) : count / 2;
    /* A short series gives only a rough estimate. */
    double noise = distances[rank] * (1 + 4 * (double)width / (double)count);
    free(distances);
    return noise;
}

/* In a long series the runs are a few apart, so that slow drift counts. */
static double noise_between_runs(const log_series *line)
{
    return noise_of(line, 1, 1 + at_most(line->count / 16, WINDOW - 1));
}

/* The shift at `at`, if the runs on its two sides keep apart but for one stray; else 0. */
static double lasting_shift(const log_series *line, size_t from, size_t at, size_t end)
{
    size_t before = at_most(at - from, WINDOW), after = at_most(end - at, WINDOW), strays = 0;
    if (before < FEWEST_RUNS || after < FEWEST_RUNS)
        return 0;
    double old = median(line->values + at - before, before), new = median(line->values + at, after);
    for (size_t i = at - before; i < at + after; i++) {
        bool nearer_new = fabs(line->values[i] - new) < fabs(line->values[i] - old);
        if (nearer_new != (i >= at))
            strays += i == at || i + 1 == at || (i < at ? before : after) == FEWEST_RUNS ? 2 : 1;
    }
    return strays <= 1 ? new - old : 0;
}

/* Whether most of `shift` is there between the long windows too. */
static bool holds_long(const log_series *line, size_t from, size_t at, double shift)
{
    size_t before = at_most(at - from, LONG_WINDOW), after = at_most(line->count - at, LONG_WINDOW);
    return before >= FEWEST_LONG_RUNS && after >= FEWEST_LONG_RUNS &&
           (median(line->values + at, after) - median(line->values + at - before, before)) / shift >
               0.75;
}

static void mark_times(const log_series *line)
{
    double margin = 3 * noise_between_runs(line);
    double long_margin = fmin(margin / 2, 2.5 * noise_of(line, WINDOW, WINDOW));
    for (size_t at = 0, from = 0; at < line->count; at++) {
        double shift = lasting_shift(line, from, at, line->count);
        if (fabs(shift) < LEAST_TIME_STEP ||
            (fabs(shift) < margin &&
             (fabs(shift) < long_margin || !holds_long(line, from, at, shift))))
            continue;
        from = at;
        /* Earlier releases timed the night of an --accept against itself, which left only this. */
        const history_point *before = line->points[at - 1];
        bool only_evidence = line->points[at]->new_baseline && !before->accepted &&
                             before->code != line->points[at]->baseline_code &&
                             before->finding == FINDING_PASSED;
        if (isnan(line->points[at]->ratio) || only_evidence)
            line->points[at]->step = (float)exp(shift);
    }
}

static bool has_changed(const history_point *point)
{
    return point->finding == FINDING_SLOWER || point->finding == FINDING_ACCEPTED ||
           point->finding == FINDING_FASTER;
}

/* One run is enough where its own rounds rule out the old level, and it either leaves the baseline
 * with a verdict, comes all the way back to it, or jumps far beyond the noise. */
static bool is_sudden_step(const history_point *point, double value, double level, bool had_changed,
                           double noise)
{
    bool ruled_out = !(point->low <= exp(level) && exp(level) <= point->high);
    bool changed = has_changed(point);
    /* In a short series the step itself is most of the noise. */
    double clearance = fmax(log((double)point->low) - level, level - log((double)point->high));
    bool leaves = changed && (fabs(level) < LEAST_RATIO_STEP / 2 ||
                              ((!had_changed || point->accepted) && clearance >= LEAST_RATIO_STEP));
    bool returns = !changed && fabs(value) < LEAST_RATIO_STEP / 3;
    double least = leaves || (returns && had_changed) ? LEAST_JUDGED_STEP
                   : returns                          ? LEAST_RATIO_STEP
                                                      : fmax(LEAST_RATIO_STEP, 3 * noise);
    return ruled_out && point->finding != FINDING_UNSURE && fabs(value - level) >= least;
}

static bool is_unsure(const log_series *line, size_t at)
{
    return line->points[at]->finding == FINDING_UNSURE;
}

/* A large change is decided after few rounds, so its size may differ much from night to night. */
static bool repeats_last_change(const log_series *line, size_t from, size_t at)
{
    const history_point *point = line->points[at];
    while (at-- > from) {
        const history_point *last = line->points[at];
        if (!is_unsure(line, at))
            return has_changed(point) && has_changed(last) && point->low <= last->high &&
                   last->low <= point->high;
    }
    return false;
}

/* The median of the last runs before `at` that reached a verdict, or `otherwise`. */
static double settled_level(const log_series *line, size_t from, size_t at, double otherwise)
{
    double values[WINDOW];
    size_t count = 0;
    while (at-- > from && count < WINDOW)
        if (!is_unsure(line, at))
            values[count++] = line->values[at];
    return count ? median(values, count) : otherwise;
}

/* The runs against one baseline. `fresh` if the ratio was 1 before them. */
static void mark_ratios(const log_series *line, size_t from, size_t end, bool fresh, double noise)
{
    const history_point *first = line->points[from];
    bool may_be_one = is_unsure(line, from) && first->low <= 1 && first->high >= 1;
    double level = fresh || may_be_one ? 0 : line->values[from];
    bool had_changed = !fresh && has_changed(first);
    /* Two steps in a short series would pass for its noise. */
    double sudden_noise = line->count < FEWEST_LONG_RUNS ? fmin(noise, LEAST_TIME_STEP / 3) : noise;
    for (size_t at = from + !fresh; at < end; at++) {
        level = settled_level(line, from, at, level);
        double jump = line->values[at] - level, shift = lasting_shift(line, from, at, end);
        bool sudden =
            !repeats_last_change(line, from, at) &&
            is_sudden_step(line->points[at], line->values[at], level, had_changed, sudden_noise);
        had_changed |= has_changed(line->points[at]);
        bool lasting = fabs(shift) >= fmax(LEAST_RATIO_STEP, sudden ? 0 : 1.5 * noise);
        if (!sudden && !lasting)
            continue;
        /* The change may have come with earlier runs that were too noisy to tell. */
        size_t start = at;
        while (!lasting && start > from + 1 && is_unsure(line, start - 1) &&
               (line->values[start - 1] - level) / jump > 0.5)
            start--;
        line->points[start]->step = (float)exp(lasting ? shift : jump);
        level += lasting ? shift : jump;
        from = start;
        had_changed = has_changed(line->points[at]);
    }
}

/* The time of the baseline that starts at `from`, over that of the first one. */
static float carry_over(const log_series *line, size_t from)
{
    history_point *first = line->points[from], *last = line->points[from - 1];
    for (size_t at = 0; at < from; at++)
        if (line->points[at]->baseline_code == first->baseline_code)
            return line->points[at]->carried; /* the user has gone back to it */
    bool same_code = last->code && last->code == first->baseline_code;
    if (!last->accepted && !same_code && !has_changed(last))
        return last->carried * (first->step ? first->step : 1);
    /* The build that became the baseline may have run on several nights. */
    size_t count = 1;
    while (same_code && count < at_most(from, WINDOW) &&
           line->points[from - count - 1]->code == last->code &&
           line->points[from - count - 1]->baseline_code == last->baseline_code)
        count++;
    last->accepted_change = has_changed(last) ? last->ratio : 0;
    return last->carried * (float)exp(median(line->values + from - count, count));
}

void steps_mark(history_series *series)
{
    log_series times = log_series_of(series, false), ratios = log_series_of(series, true);
    for (size_t at = 0; at < ratios.count; at++) {
        history_point *point = ratios.points[at];
        point->new_baseline = at && point->baseline_code != ratios.points[at - 1]->baseline_code;
        point->accepted_change = point->accepted && has_changed(point) ? point->ratio : 0;
    }
    mark_times(&times);
    double noise = noise_between_runs(&ratios);
    for (size_t from = 0, end; from < ratios.count; from = end) {
        float carried = from ? carry_over(&ratios, from) : 1;
        for (end = from; end < ratios.count && (end == from || !ratios.points[end]->new_baseline);)
            ratios.points[end++]->carried = carried;
        mark_ratios(&ratios, from, end, ratios.points[from] > series->points, noise);
    }
    free(times.values);
    free(times.points);
    free(ratios.values);
    free(ratios.points);
}
