/* Medians, trimmed means and their intervals, none of which a stray sample can pull far. */
#ifndef TIMING_STATISTICS_H
#define TIMING_STATISTICS_H

/* With fewer, even the least and the greatest do not make a 95% interval. */
enum { FEWEST_SAMPLES = 6 };

typedef struct {
    double median, least;
    double low, high; /* hold the true median with a probability of 95% or more */
} sample_summary;

void sort_ascending(double *values, int count);

sample_summary summarize(const double *samples, int count);

/* Of numerators[i] / denominators[i]: pairs from one round share that round's noise. */
sample_summary summarize_ratios(const double *numerators, const double *denominators, int count);

/* The mean without the least and the greatest fifth, and its error by Tukey and McLaughlin. */
typedef struct {
    double mean, standard_error;
    int freedom;
} trimmed_mean;

/* Of two values or more, which it sorts. */
trimmed_mean trimmed_mean_of(double *values, int count);

/* That a fair coin shows no more than `heads` in so many tosses. */
double chance_of_at_most(int heads, int tosses);

/* The value that Student's t exceeds with this chance. */
double student_quantile(double chance, int freedom);

#endif
