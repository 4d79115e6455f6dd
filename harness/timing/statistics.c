#include "timing/statistics.h"

#include "base/alloc.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_ascending(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
}

static double chance_of_exactly(int heads, int tosses)
{
    return exp(lgamma(tosses + 1) - lgamma(heads + 1) - lgamma(tosses - heads + 1) -
               tosses * M_LN2);
}

double chance_of_at_most(int heads, int tosses)
{
    double chance = 0;
    for (int fewer = 0; fewer <= heads; fewer++)
        chance += chance_of_exactly(fewer, tosses);
    return chance;
}

/* The number of samples below the median is binomial. This is the most that can be left out at each
 * end while the chance of missing the median there stays within 2.5%. */
static int samples_left_out(int count)
{
    double tail = 0;
    for (int below = 0;; below++) {
        tail += chance_of_exactly(below, count);
        if (tail > 0.025)
            return below > 0 ? below - 1 : 0;
    }
}

sample_summary summarize_ratios(const double *numerators, const double *denominators, int count)
{
    double *sorted = alloc_zeroed((size_t)count, sizeof *sorted);
    for (int i = 0; i < count; i++)
        sorted[i] = denominators ? numerators[i] / denominators[i] : numerators[i];
    sort_ascending(sorted, count);
    int left_out = samples_left_out(count);
    sample_summary summary = {(sorted[(count - 1) / 2] + sorted[count / 2]) / 2, sorted[0],
                              sorted[left_out], sorted[count - 1 - left_out]};
    free(sorted);
    return summary;
}

sample_summary summarize(const double *samples, int count)
{
    return summarize_ratios(samples, NULL, count);
}

trimmed_mean trimmed_mean_of(double *values, int count)
{
    sort_ascending(values, count);
    int cut = count / 5, kept = count - 2 * cut;
    double least = values[cut], greatest = values[count - 1 - cut], sum = 0, squares = 0;
    for (int i = cut; i < count - cut; i++)
        sum += values[i];
    /* The spread is that of all the values, with those that were cut moved in to the ends. */
    double centre = (sum + cut * (least + greatest)) / count;
    for (int i = 0; i < count; i++)
        squares += pow(fmin(fmax(values[i], least), greatest) - centre, 2);
    return (trimmed_mean){sum / kept, sqrt(squares / kept / (kept - 1)), kept - 1};
}

/* The chance that t exceeds sqrt(freedom) * tan(angle), which is a finite series in the angle. */
static double student_tail(double angle, int freedom)
{
    bool odd = freedom % 2;
    double term = odd ? cos(angle) : 1, series = 0, shrink = pow(cos(angle), 2);
    for (int power = odd; power <= freedom - 2; power += 2) {
        series += term;
        term *= shrink * (power + 1) / (power + 2);
    }
    double within = odd ? (angle + sin(angle) * series) / M_PI_2 : sin(angle) * series;
    return (1 - within) / 2;
}

double student_quantile(double chance, int freedom)
{
    double low = 0, high = M_PI_2;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2;
        if (student_tail(middle, freedom) > chance)
            low = middle;
        else
            high = middle;
    }
    return sqrt(freedom) * tan(low);
}
