#include "stored/steps.h"

#include <math.h>
#include <stdlib.h>

/* A level is the median of up to WINDOW runs, and must have held for FEWEST_RUNS. */
enum { WINDOW = 5, FEWEST_RUNS = 3 };

#define LEAST_TIME_STEP log(1.10)
#define LEAST_RATIO_STEP log(1.03)

/* The logarithms of the times or of the ratios, where there are any. */
typedef struct {
    double *values;
    history_point **points;
    size_t count;
} track;

static track track_of(const history_series *series, bool ratios)
{
    track made = {alloc_zeroed(series->count, sizeof(double)),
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

/* Of 1 to WINDOW values. */
static double median(const double *values, size_t count)
{
    double sorted[WINDOW] = {0};
    for (size_t i = 0, at; i < count; i++) {
        for (at = i; at > 0 && sorted[at - 1] > values[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = values[i];
    }
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/* The distance between nearby runs that nine in ten stay within. The runs are a few apart, so that
 * slow drift counts, and the pairs that one step and its undoing would straddle are left out. */
static double noise_of(const track *line)
{
    size_t lag = 1 + at_most(line->count / 16, WINDOW - 1);
    if (line->count <= lag)
        return INFINITY;
    size_t count = line->count - lag;
    double *distances = alloc_zeroed(count, sizeof *distances);
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(line->values[i + lag] - line->values[i]);
    qsort(distances, count, sizeof *distances, ascending);
    size_t rank = count > 4 * lag ? at_most(count * 9 / 10, count - 1 - 2 * lag) : count / 2;
    /* A short series gives only a rough estimate. */
    double noise = distances[rank] * (1 + 4 / (double)count);
    free(distances);
    return noise;
}

/* The shift at `at`, if the runs on its two sides keep apart but for one stray; else 0. */
static double lasting_shift(const track *line, size_t from, size_t at, size_t end)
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

static void mark_times(const track *line)
{
    double least = fmax(LEAST_TIME_STEP, 2.5 * noise_of(line));
    for (size_t at = 0, from = 0; at < line->count; at++) {
        double shift = lasting_shift(line, from, at, line->count);
        if (fabs(shift) < least)
            continue;
        from = at;
        if (isnan(line->points[at]->ratio))
            line->points[at]->step = (float)exp(shift);
    }
}

/* The runs against one baseline. `fresh` if the ratio was 1 before them. */
static void mark_ratios(const track *line, size_t from, size_t end, bool fresh, double noise)
{
    for (size_t at = from + !fresh; at < end; at++) {
        history_point *point = line->points[at];
        size_t before = at_most(at - from, WINDOW);
        double level = before ? median(line->values + at - before, before) : 0;
        double jump = line->values[at] - level, shift = lasting_shift(line, from, at, end);

        /* One run is enough where its own rounds rule out the old level, and either it changed
         * the verdict or the jump is far beyond the noise. */
        finding was = before ? line->points[at - 1]->finding : FINDING_PASSED, is = point->finding;
        finding towards = jump > 0 ? FINDING_SLOWER : FINDING_FASTER;
        finding away = jump > 0 ? FINDING_FASTER : FINDING_SLOWER;
        bool excluded = !(point->low <= exp(level) && exp(level) <= point->high);
        bool flipped = was != is && (is == towards || (was == away && is == FINDING_PASSED));
        bool sudden = excluded && is != FINDING_UNSURE &&
                      fabs(jump) >= fmax(LEAST_RATIO_STEP, flipped ? 0 : 3 * noise);
        bool lasting = fabs(shift) >= fmax(LEAST_RATIO_STEP, (sudden ? 0 : 1.5) * noise);
        if (sudden || lasting) {
            point->step = (float)exp(lasting ? shift : jump);
            from = at;
        }
    }
}

void steps_mark(history_series *series)
{
    track times = track_of(series, false), ratios = track_of(series, true);
    mark_times(&times);
    double noise = noise_of(&ratios);
    for (size_t from = 0, end; from < ratios.count; from = end) {
        history_point *first = ratios.points[from];
        for (end = from; end < ratios.count;) {
            if (ratios.points[end]->baseline_code != first->baseline_code)
                break;
            end++;
        }
        first->new_baseline = from > 0;
        mark_ratios(&ratios, from, end, first > series->points, noise);
    }
    free(times.values);
    free(times.points);
    free(ratios.values);
    free(ratios.points);
}
