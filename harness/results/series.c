#include "results/series.h"

#include <math.h>
#include <stdlib.h>

enum { SECONDS_IN_A_DAY = 24 * 3600, FEWEST_DAYS_OF_A_POOL = 3 };

static int by_start(const void *a, const void *b)
{
    const history_run *first = a, *second = b;
    if (first->started != second->started)
        return first->started < second->started ? -1 : 1;
    return first->order < second->order ? -1 : 1;
}

static void sort_runs(history *self)
{
    size_t count = self->run_keys.count;
    qsort(self->runs, count, sizeof *self->runs, by_start);
    uint32_t *moved_to = alloc_zeroed(count, sizeof *moved_to);
    for (size_t i = 0; i < count; i++)
        moved_to[self->runs[i].order] = (uint32_t)i;
    for (size_t i = 0; i < self->point_count; i++)
        self->points[i].run = moved_to[self->points[i].run];
    free(moved_to);
}

/* A counting sort: it takes linear time, and keeps the order among equals. */
static void sort_points(history *self, bool by_series, size_t key_count)
{
    size_t *starts = alloc_zeroed(key_count + 1, sizeof *starts);
    history_point *sorted = alloc_zeroed(self->point_count, sizeof *sorted);
    const history_point *end = self->points + self->point_count;
    for (const history_point *point = self->points; point < end; point++)
        starts[1 + (by_series ? point->series : point->run)]++;
    for (size_t i = 1; i < key_count; i++)
        starts[i] += starts[i - 1];
    for (const history_point *point = self->points; point < end; point++)
        sorted[starts[by_series ? point->series : point->run]++] = *point;
    free(starts);
    free(self->points);
    self->points = sorted;
}

/* Where hosts seldom come twice, as on a CI service, a series for each would have no past. */
static bool hosts_are_a_pool(const history *self)
{
    hash_map hosts = {0}, days = {0};
    for (size_t i = 0; i < self->point_count; i++)
        hash_map_add(&hosts, self->points[i].host);
    for (size_t i = 0; i < self->run_keys.count; i++)
        hash_map_add(&days, (uint64_t)(self->runs[i].started / SECONDS_IN_A_DAY));
    bool pool = days.count >= FEWEST_DAYS_OF_A_POOL && hosts.count >= FEWEST_DAYS_OF_A_POOL &&
                2 * hosts.count > self->run_keys.count;
    hash_map_free(&hosts);
    hash_map_free(&days);
    return pool;
}

/* A row without a time may not tell its device or cache mode. It joins the series that last timed
 * its subject on its host, or else the first that will. Returns the number of series. */
static size_t number_series(history *self)
{
    bool pool = hosts_are_a_pool(self);
    hash_map places = {0}, series = {0};
    uint32_t *recent = alloc_zeroed(self->point_count, sizeof *recent); /* by place, from 1 */
    for (size_t i = self->point_count; i-- > 0;) {
        history_point *point = &self->points[i];
        uint64_t key = point->subject = hash_number(point->subject, pool ? 0 : point->host);
        if (isnan(point->median_us))
            continue;
        key = hash_number(hash_number(key, point->device), self->runs[point->run].cold);
        point->series = (uint32_t)hash_map_add(&series, key);
        recent[hash_map_add(&places, point->subject)] = 1 + point->series;
    }
    for (history_point *point = self->points; point < self->points + self->point_count; point++) {
        uint32_t *last = &recent[hash_map_add(&places, point->subject)];
        if (isnan(point->median_us))
            point->series = *last ? *last - 1 : (uint32_t)hash_map_add(&series, point->subject);
        *last = 1 + point->series;
    }
    size_t count = series.count;
    free(recent);
    hash_map_free(&places);
    hash_map_free(&series);
    return count;
}

void history_form_series(history *self)
{
    sort_runs(self);
    sort_points(self, false, self->run_keys.count);
    self->series_count = number_series(self);
    sort_points(self, true, self->series_count);
    self->series = alloc_zeroed(self->series_count, sizeof *self->series);
    for (history_point *point = self->points; point < self->points + self->point_count; point++) {
        history_series *series = &self->series[point->series];
        series->points = series->points ? series->points : point;
        /* A run that was read twice, as from a copy of its file, counts once. */
        if (series->count && series->points[series->count - 1].run == point->run)
            continue;
        series->points[series->count++] = *point;
        self->runs[point->run].rows[point->finding]++;
    }
}
