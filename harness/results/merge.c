#include "results/merge.h"

#include "results/differences.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The rows that one run of one shard left in one file. */
typedef struct {
    const result_row **rows;
    size_t count, order;
    const column_list *columns;
    double shard, started;
} attempt;

typedef struct {
    attempt *attempts; /* by shard, once the repeats are dropped */
    size_t count;
    const result_row *first;
    string_list notes;
} merger;

static column_id start_column(const result_row *row)
{
    return *row_text(row, COLUMN_SHARD_STARTED) ? COLUMN_SHARD_STARTED : COLUMN_STARTED;
}

static const char *file_of(const attempt *which)
{
    return which->rows[0]->file;
}

static bool differs(const result_row *a, const result_row *b, column_id which)
{
    return column_at(which).kind == CELL_TEXT
               ? strcmp(row_text(a, which), row_text(b, which)) != 0
               : islessgreater(row_number(a, which), row_number(b, which));
}

static bool check_row(const result_row *row, const result_row *first, error *err)
{
    const char *name = row->file;
    double shard = row_number(row, COLUMN_SHARD), shards = row_number(row, COLUMN_SHARDS);
    if (isnan(shard + shards))
        return error_fail(err,
                          "%s:%zu: this row is not from a run with --shard; "
                          "convrig report takes separate runs",
                          name, row->line);
    if (shard >= shards)
        return error_fail(err, "%s:%zu: there is no shard %.0f/%.0f", name, row->line, shard,
                          shards);
    if (differs(row, first, COLUMN_SHARDS))
        return error_fail(err, "mismatched shards: %s is one of %.0f, but %s one of %.0f",
                          first->file, row_number(first, COLUMN_SHARDS), name, shards);
    if (differs(row, first, COLUMN_JOB) || differs(row, first, COLUMN_JOB_ROWS))
        return error_fail(
            err, "mismatched shards: %s and %s were run with different %s", first->file, name,
            differs(row, first, COLUMN_SEED) ? "seeds" : "cases, backends or cache modes");
    return true;
}

static bool add_file(merger *self, const results *file, error *err)
{
    string_list_extend(&self->notes, &file->notes);
    hash_map keys = {0};
    size_t before = self->count;
    bool ok = true;
    for (const result_row *row = file->rows; row < file->rows + file->count; row++) {
        self->first = self->first ? self->first : row;
        if (!(ok = check_row(row, self->first, err)))
            break;
        double shard = row_number(row, COLUMN_SHARD);
        uint64_t key = hash_text(hash_number(0, shard), row_text(row, COLUMN_RUN_ID));
        size_t index = before + hash_map_add(&keys, key);
        if (index == self->count || !self->attempts) {
            self->attempts = alloc_grow(self->attempts, self->count, sizeof *self->attempts);
            self->attempts[self->count++] = (attempt){.order = index,
                                                      .columns = &file->columns,
                                                      .shard = shard,
                                                      .started = row_time(row, start_column(row))};
        }
        attempt *into = &self->attempts[index];
        into->rows = alloc_grow(into->rows, into->count, sizeof(const result_row *));
        into->rows[into->count++] = row;
        if ((double)into->count > row_number(row, COLUMN_SHARD_ROWS)) {
            ok = error_fail(err,
                            "%s:%zu: shard %.0f has more than its %.0f rows; are some repeated?",
                            file->name, row->line, shard, row_number(row, COLUMN_SHARD_ROWS));
            break;
        }
    }
    hash_map_free(&keys);
    return ok;
}

static bool is_whole(const attempt *which)
{
    return !((double)which->count < row_number(which->rows[0], COLUMN_SHARD_ROWS));
}

/* The one that counts comes first: a whole one, then the later, then the one that got further. */
static int by_shard_best_first(const void *a, const void *b)
{
    const attempt *first = a, *second = b;
    double gaps[] = {first->shard - second->shard, is_whole(second) - is_whole(first),
                     second->started - first->started, (double)second->count - (double)first->count,
                     (double)second->order - (double)first->order};
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        if (gaps[i] != 0)
            return gaps[i] > 0 ? 1 : -1;
    return 0;
}

static void drop_repeats(merger *self)
{
    qsort(self->attempts, self->count, sizeof *self->attempts, by_shard_best_first);
    size_t kept = 1;
    for (size_t i = 1; i < self->count; i++) {
        attempt *best = &self->attempts[kept - 1], *other = &self->attempts[i];
        if (other->shard != best->shard) {
            self->attempts[kept++] = *other;
            continue;
        }
        const char *which = best->started < other->started ? "the earlier but complete run"
                            : best->started > other->started ||
                                    differs(best->rows[0], other->rows[0], COLUMN_RUN_ID)
                                ? "the later run"
                                : "the same run";
        string_list_take(
            &self->notes,
            alloc_format("shard %.0f is repeated: %s in %s replaces the %zu row%s in %s",
                         best->shard, which, file_of(best), other->count,
                         text_plural((int64_t)other->count), file_of(other)));
        free(other->rows);
    }
    self->count = kept;
}

/* Lists the gaps, as in "1, 4 to 7". Returns how many shards they hold. */
static double list_missing(const merger *self, char *list, size_t size)
{
    double next = 0, shards = row_number(self->first, COLUMN_SHARDS);
    for (size_t i = 0; i <= self->count; i++) {
        double present = i < self->count ? self->attempts[i].shard : shards;
        if (present > next)
            text_append(list, size, "%s%.0f", *list ? ", " : "", next);
        if (present > next + 1)
            text_append(list, size, "%s%.0f", present > next + 2 ? " to " : ", ", present - 1);
        next = present + 1;
    }
    return shards - (double)self->count;
}

static bool check_complete(merger *self)
{
    bool complete = true;
    double promised = 0, job_rows = row_number(self->first, COLUMN_JOB_ROWS);
    for (const attempt *each = self->attempts; each < self->attempts + self->count; each++) {
        double expected = row_number(each->rows[0], COLUMN_SHARD_ROWS);
        promised += fmax(expected, (double)each->count);
        if (!is_whole(each)) {
            complete = false;
            string_list_take(&self->notes,
                             alloc_format("shard %.0f is incomplete: %s has %zu of its %.0f rows",
                                          each->shard, file_of(each), each->count, expected));
        }
    }
    /* With more shards than cases, some have no rows to show themselves by. */
    if (promised == job_rows)
        return complete;
    char list[1024] = "";
    double missing = list_missing(self, list, sizeof list);
    if (missing > 0)
        string_list_take(&self->notes, alloc_format("missing: shard%s %s of %.0f, counting from 0",
                                                    missing > 1 ? "s" : "", list,
                                                    row_number(self->first, COLUMN_SHARDS)));
    else if (!isnan(job_rows))
        string_list_take(&self->notes, alloc_format("the shards add up to %.0f rows, but the run "
                                                    "has %.0f",
                                                    promised, job_rows));
    return complete && missing == 0 && isnan(job_rows);
}

/* Returns whether all shards ran the same build. */
static bool note_differences(merger *self)
{
    static const column_id conditions[] = {COLUMN_LABEL,    COLUMN_DEVICE, COLUMN_THREADS,
                                           COLUMN_VERSIONS, COLUMN_CODE,   COLUMN_BASELINE_CODE};
    differences unlike = {0};
    hash_map backends = {0};
    const result_row **firsts = NULL;
    for (const attempt *each = self->attempts; each < self->attempts + self->count; each++) {
        for (size_t i = 0; i < each->count; i++) {
            const result_row *row = each->rows[i];
            size_t known = backends.count;
            size_t index = hash_map_add(&backends, hash_text(0, row_text(row, COLUMN_BACKEND)));
            if (!firsts || index == known) {
                firsts = alloc_grow(firsts, known, sizeof(const result_row *));
                firsts[index] = row;
            }
            for (size_t j = 0; j < COUNT_OF(conditions); j++)
                differences_note(&unlike, firsts[index], row, conditions[j], &self->notes);
        }
    }
    free(firsts);
    hash_map_free(&backends);
    differences_free(&unlike);
    return !unlike.said[COLUMN_CODE] && !unlike.said[COLUMN_BASELINE_CODE];
}

/* The run is dated by the first start, a replaced one included, so a rerun keeps its place. */
static void join(const merger *self, const result_row *earliest, results *merged)
{
    for (size_t i = 0; i < self->count; i++)
        column_list_join(&merged->columns, self->attempts[i].columns);
    column_list_add(&merged->columns, COLUMN_SHARD_STARTED);
    for (const attempt *each = self->attempts; each < self->attempts + self->count; each++) {
        for (size_t i = 0; i < each->count; i++) {
            result_row row = row_copy(each->rows[i]);
            row_set_text(&row, COLUMN_RUN_ID, row_text(earliest, COLUMN_RUN_ID));
            row_set_text(&row, COLUMN_STARTED, row_text(earliest, COLUMN_STARTED));
            row_set_text(&row, COLUMN_SHARD_STARTED,
                         row_text(each->rows[0], start_column(each->rows[0])));
            results_add(merged, row);
        }
    }
}

static const result_row *earliest_row(const merger *self)
{
    const result_row *earliest = self->first;
    for (const attempt *each = self->attempts; each < self->attempts + self->count; each++)
        if (row_time(each->rows[0], COLUMN_STARTED) < row_time(earliest, COLUMN_STARTED))
            earliest = each->rows[0];
    return earliest;
}

results *results_merge(results *const *files, size_t count, bool *complete, error *err)
{
    merger self = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_file(&self, files[i], err);
    results *merged = ok ? results_create("the merged run") : NULL;
    *complete = false;
    if (ok && !self.count) {
        string_list_add(&self.notes, "the shards have no rows");
    } else if (ok) {
        const result_row *earliest = earliest_row(&self);
        drop_repeats(&self);
        *complete = check_complete(&self);
        bool one_build = note_differences(&self);
        join(&self, earliest, merged);
        merged->tally.not_done |= !*complete || !one_build;
    }
    if (merged)
        merged->notes = self.notes;
    else
        string_list_free(&self.notes);
    for (size_t i = 0; i < self.count; i++)
        free(self.attempts[i].rows);
    free(self.attempts);
    return merged;
}
