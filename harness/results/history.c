#include "results/history.h"

#include "results/read.h"
#include "results/steps.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A setup that has not run for so long, while others did, is no longer among the latest. */
enum { RETIRED_AFTER_SECONDS = 14 * 24 * 3600, RETIRED_AFTER_RUNS = 10 };

static uint32_t number_for(history *self, const char *text)
{
    return *text ? 1 + (uint32_t)hash_map_add(&self->texts, hash_text(0, text)) : 0;
}

static uint32_t run_of(history *self, const result_row *row)
{
    const char *id = row_text(row, COLUMN_RUN_ID);
    uint64_t key =
        *id ? hash_text(0, id) : hash_text(self->source_count, row_text(row, COLUMN_STARTED));
    size_t known = self->run_keys.count, index = hash_map_add(&self->run_keys, key);
    if (index == known) {
        self->runs = alloc_grow(self->runs, known, sizeof *self->runs);
        self->runs[index] = (history_run){.label = alloc_string(row_text(row, COLUMN_LABEL)),
                                          .started = row_time(row, COLUMN_STARTED),
                                          .order = index};
    }
    self->runs[index].timed |= row_is_timed(row);
    self->runs[index].cold |= row_is(row, COLUMN_CACHE, "cold");
    return (uint32_t)index;
}

static history_point point_of(history *self, const result_row *row, size_t index)
{
    bool timed = row_is_timed(row);
    double ratio = row_number(row, COLUMN_BASELINE_RATIO);
    bool interleaved =
        timed && ratio > 0 && isfinite(ratio) && row_number(row, COLUMN_BASELINE_ROUNDS) != 0;
    /* A shard lands on whichever node is free. */
    bool sharded = row_number(row, COLUMN_SHARDS) > 1;
    uint64_t subject = hash_text(row_case_key(row), row_text(row, COLUMN_BACKEND));
    return (history_point){
        .subject = hash_number(subject, row_number(row, COLUMN_THREADS)),
        .run = run_of(self, row),
        .source = (uint32_t)self->source_count,
        .row = (uint32_t)index,
        .host = sharded ? 0 : number_for(self, row_text(row, COLUMN_HOST)),
        .device = timed ? number_for(self, row_text(row, COLUMN_DEVICE)) : 0,
        .code = number_for(self, row_text(row, COLUMN_CODE)),
        .baseline_code = number_for(self, row_text(row, COLUMN_BASELINE_CODE)),
        .median_us = timed ? (float)row_number(row, COLUMN_MEDIAN_US) : NAN,
        .ratio = interleaved ? (float)ratio : NAN,
        .low = (float)row_number(row, COLUMN_BASELINE_LOW),
        .high = (float)row_number(row, COLUMN_BASELINE_HIGH),
        .carried = 1,
        .accepted = row_number(row, COLUMN_ACCEPTED) == 1,
        .finding = row_finding(row),
    };
}

void history_add(history *self, results *file)
{
    /* A run may list a case twice; each is then a series of its own. */
    hash_map subjects = {0};
    for (size_t i = 0; i < file->count; i++) {
        history_point point = point_of(self, &file->rows[i], i);
        uint64_t where = (uint64_t)point.run << 32 | point.host;
        size_t repeat = hash_map_count(&subjects, hash_number(point.subject, (double)where));
        point.subject = hash_number(point.subject, (double)repeat);
        self->points = alloc_grow(self->points, self->point_count, sizeof *self->points);
        self->points[self->point_count++] = point;
    }
    hash_map_free(&subjects);

    struct stat status;
    bool rereadable = stat(file->name, &status) == 0 && S_ISREG(status.st_mode);
    self->sources = alloc_grow(self->sources, self->source_count, sizeof *self->sources);
    self->sources[self->source_count++] =
        (history_source){alloc_string(file->name), rereadable ? NULL : file, file->count};
    if (rereadable)
        results_free(file);
}

static bool is_retired(const history *self, size_t run)
{
    size_t newest = self->run_keys.count - 1;
    return run + RETIRED_AFTER_RUNS <= newest &&
           self->runs[newest].started - self->runs[run].started > RETIRED_AFTER_SECONDS;
}

/* A later `verify` that passed does not hide the times of a `run` that passed. */
static const history_point *latest_point(const history *self, const history_series *series)
{
    const history_point *last = &series->points[series->count - 1], *point = last;
    while (point > series->points && point->finding == FINDING_PASSED && isnan(point->median_us))
        point--;
    return isnan(point->median_us) || is_retired(self, point->run) ? last : point;
}

/* The newest run first, each in the order of its file. */
static int by_place_in_files(const void *a, const void *b)
{
    const history_point *first = ((const history_series *)a)->latest;
    const history_point *second = ((const history_series *)b)->latest;
    if (first->run != second->run)
        return first->run > second->run ? -1 : 1;
    if (first->source != second->source)
        return first->source < second->source ? -1 : 1;
    return (first->row > second->row) - (first->row < second->row);
}

/* A run stays current until later runs have repeated most of its rows. So a rerun of one case does
 * not hide the rest, and a case that was taken out of a suite does not linger. */
static void keep_current_series(history *self)
{
    size_t run_count = self->run_keys.count, kept = 0;
    size_t *unrepeated = alloc_zeroed(run_count, sizeof *unrepeated);
    for (size_t i = 0; i < self->series_count; i++) {
        self->series[i].latest = latest_point(self, &self->series[i]);
        unrepeated[self->series[i].latest->run]++;
    }
    for (size_t i = 0; i < self->series_count; i++) {
        size_t index = self->series[i].latest->run, rows = 0;
        const history_run *run = &self->runs[index];
        for (finding each = 0; each < FINDING_COUNT; each++)
            rows += run->rows[each];
        bool repeated = 2 * unrepeated[index] <= rows && index + 1 < run_count;
        if (!is_retired(self, index) && !repeated)
            self->series[kept++] = self->series[i];
    }
    self->series_count = kept;
    free(unrepeated);
    qsort(self->series, kept, sizeof *self->series, by_place_in_files);
}

static bool read_again(history_source *source, error *err)
{
    if (!source->kept)
        source->kept = results_read_file(source->path, RESULTS_DROP_CUT_OFF, NULL, err);
    return source->kept && (source->kept->count >= source->rows ||
                            error_fail(err, "%s changed while it was read", source->path));
}

static results *gather_latest(history *self, error *err)
{
    results *latest = results_create("the latest rows");
    for (size_t i = 0; i < self->series_count; i++) {
        const history_point *point = self->series[i].latest;
        history_source *source = &self->sources[point->source];
        if (!read_again(source, err)) {
            results_free(latest);
            return NULL;
        }
        results_add(latest, row_copy(&source->kept->rows[point->row]));
    }
    for (size_t i = 0; i < self->source_count; i++)
        if (self->sources[i].kept)
            latest->tally.not_done |= results_note_gap(self->sources[i].kept, &latest->notes);
    return latest;
}

results *history_finish(history *self, error *err)
{
    if (!self->point_count) {
        error_set(err, "there are no results to draw");
        return NULL;
    }
    history_form_series(self);
    keep_current_series(self);
    for (size_t i = 0; i < self->series_count; i++)
        steps_mark(&self->series[i]);
    return gather_latest(self, err);
}

void history_free(history *self)
{
    for (size_t i = 0; i < self->source_count; i++) {
        free(self->sources[i].path);
        results_free(self->sources[i].kept);
    }
    for (size_t i = 0; i < self->run_keys.count; i++)
        free(self->runs[i].label);
    free(self->sources);
    free(self->runs);
    free(self->points);
    free(self->series);
    hash_map_free(&self->run_keys);
    hash_map_free(&self->texts);
}
