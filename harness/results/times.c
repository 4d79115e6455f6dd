#include "results/times.h"

#include <math.h>

double estimate_spread(estimate self)
{
    return fmax(self.high - self.value, self.value - self.low) / self.value;
}

short_text time_interval_text(estimate microseconds)
{
    if (isnan(microseconds.low + microseconds.high))
        return (short_text){""};
    return text_short("%s to %s", microseconds_text(microseconds.low).text,
                      microseconds_text(microseconds.high).text);
}

short_text speedup_interval_text(estimate speedup)
{
    return isnan(speedup.low + speedup.high)
               ? (short_text){""}
               : text_short("%.2fx to %.2fx", speedup.low, speedup.high);
}

estimate row_estimate(const result_row *row)
{
    return (estimate){row_number(row, COLUMN_MEDIAN_US), row_number(row, COLUMN_LOW_US),
                      row_number(row, COLUMN_HIGH_US)};
}

estimate row_final_estimate(const result_row *row)
{
    estimate again = {row_number(row, COLUMN_RETIMED_US), row_number(row, COLUMN_RETIMED_LOW_US),
                      row_number(row, COLUMN_RETIMED_HIGH_US)};
    return again.value > 0 && isfinite(again.value) ? again : row_estimate(row);
}

/* Older files do not name the peer, but only its own speedup is 1 in every round. */
bool row_is_peer(const result_row *row)
{
    const char *peer = row_text(row, COLUMN_RELATIVE_TO);
    return *peer ? strcmp(peer, row_text(row, COLUMN_BACKEND)) == 0
                 : row_number(row, COLUMN_SPEEDUP_LOW) == 1 &&
                       row_number(row, COLUMN_SPEEDUP_HIGH) == 1;
}

static bool is_clearly_less(estimate a, estimate b)
{
    return a.high < b.low && a.value * LEAST_LEAD <= b.value;
}

bool row_beats(const result_row *first, const result_row *second)
{
    bool retimed =
        row_number(first, COLUMN_RETIMED_US) > 0 && row_number(second, COLUMN_RETIMED_US) > 0;
    return is_clearly_less(row_estimate(first), row_estimate(second)) &&
           (!retimed || is_clearly_less(row_final_estimate(first), row_final_estimate(second)));
}

void time_sum_join(time_sum *sum, const time_sum *more)
{
    sum->cases += more->cases;
    sum->time.value += more->time.value;
    sum->time.low += more->time.low;
    sum->time.high += more->time.high;
    sum->peer_time += more->peer_time;
    sum->paired_low += more->paired_low;
    sum->paired_high += more->paired_high;
}

void time_sum_add(time_sum *sum, const result_row *row, estimate time, double peer_time)
{
    double count = fmax(row_number(row, COLUMN_COUNT), 1), own = count * time.value;
    time_sum_join(sum, &(time_sum){1,
                                   {own, count * time.low, count * time.high},
                                   count * peer_time,
                                   own * row_number(row, COLUMN_SPEEDUP_LOW),
                                   own * row_number(row, COLUMN_SPEEDUP_HIGH)});
}

estimate time_sum_speedup(const time_sum *sum)
{
    double own = sum->time.value;
    estimate speedup = {sum->peer_time / own, sum->paired_low / own, sum->paired_high / own};
    /* A ratio of medians may lie outside the interval of the median ratio. */
    speedup.low = speedup.low > speedup.value ? speedup.value : speedup.low;
    speedup.high = speedup.high < speedup.value ? speedup.value : speedup.high;
    return speedup;
}
