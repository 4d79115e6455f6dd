/* Plays recorded sets of rounds to the gate, many more times than could really be timed.
 *
 * Usage: gate-replay TRIALS THRESHOLD-PERCENT CHANGE-PERCENT ROWS-IN-THE-RUN <SETS
 *
 * The sets are gate_record.c's, of two builds that are equally fast. A trial draws from those of
 * one row, with replacement, swaps the sides at random, and scales today's times. So it has the
 * machine's real noise, but no bias between the sides, and no spell of noise that outlasts a set.
 */
#include "base/alloc.h"
#include "base/numbers.h"
#include "timing/gate.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_ROUNDS = 21 };

typedef struct {
    double seconds, times[2][MOST_ROUNDS];
    int rounds;
} recorded_set;

typedef struct {
    recorded_set *sets;
    size_t count;
} recorded_row;

static recorded_row *read_rows(size_t *count)
{
    recorded_row *rows = NULL;
    for (char line[4096], *at; fgets(line, sizeof line, stdin);) {
        if (strtol(line, &at, 10) == 1 || !rows) {
            rows = alloc_grow(rows, *count, sizeof *rows);
            rows[(*count)++] = (recorded_row){0};
        }
        recorded_set set = {.seconds = strtod(at, &at)};
        while (set.rounds < MOST_ROUNDS && (set.times[0][set.rounds] = strtod(at, &at)) > 0)
            set.times[1][set.rounds++] = strtod(at, &at);
        recorded_row *row = &rows[*count - 1];
        row->sets = alloc_grow(row->sets, row->count, sizeof set);
        row->sets[row->count++] = set;
    }
    return rows;
}

static verdict_kind replay(const recorded_row *row, const baseline_settings *settings, double ratio,
                           random_stream *stream, double *seconds)
{
    gate_evidence evidence = {0};
    baseline_result result;
    *seconds = 0;
    do {
        const recorded_set *set = &row->sets[random_between(stream, 0, (int64_t)row->count - 1)];
        int64_t side = random_between(stream, 0, 1);
        double today[MOST_ROUNDS];
        for (int round = 0; round < set->rounds; round++)
            today[round] = ratio * set->times[side][round];
        gate_add_set(&evidence, today, set->times[!side], set->rounds);
        *seconds += set->seconds;
    } while (!gate_decide(settings, &evidence, *seconds, &result));
    return result.verdict;
}

int main(int count, char **arguments)
{
    size_t row_count = 0;
    recorded_row *rows = count == 5 ? read_rows(&row_count) : NULL;
    if (!rows) {
        fputs("usage: gate-replay TRIALS THRESHOLD CHANGE ROWS <SETS\n", stderr);
        return 2;
    }
    size_t trials = strtoul(arguments[1], NULL, 10);
    baseline_settings settings = {
        {strtod(arguments[2], NULL) / 100, strtol(arguments[4], NULL, 10)}};
    double ratio = 1 + strtod(arguments[3], NULL) / 100, all_seconds = 0, seconds;
    random_stream stream = {.key = 2019};
    int verdicts[VERDICT_COUNT] = {0};
    for (size_t trial = 0; trial < trials; trial++) {
        verdicts[replay(&rows[trial % row_count], &settings, ratio, &stream, &seconds)]++;
        all_seconds += seconds;
    }
    printf("%zu rows: %d slower, %d same, %d unsure, %d faster; %.1f s a row\n", trials,
           verdicts[VERDICT_SLOWER], verdicts[VERDICT_SAME], verdicts[VERDICT_UNSURE],
           verdicts[VERDICT_FASTER], all_seconds / (double)trials);
    for (size_t i = 0; i < row_count; i++)
        free(rows[i].sets);
    free(rows);
    return 0;
}
