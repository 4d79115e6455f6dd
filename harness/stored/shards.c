#include "stored/shards.h"

#include "stored/differences.h"
#include "stored/rewrite.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The rows that one run of one shard left in one file. */
typedef struct {
    const result_row **rows;
    size_t count, order;
    double shard, started;
} attempt;

typedef struct {
    attempt *attempts; /* by shard, once the repeats are dropped */
    size_t count;
    const result_row *first;
    string_list notes;
} merger;

static field start_field(const result_row *row)
{
    return *result_text(row, FIELD_SHARD_STARTED) ? FIELD_SHARD_STARTED : FIELD_STARTED;
}

static const char *file_of(const attempt *which)
{
    return which->rows[0]->file->table.name;
}

static bool differs(const result_row *a, const result_row *b, field which)
{
    return which < FIRST_NUMBER_FIELD
               ? strcmp(result_text(a, which), result_text(b, which)) != 0
               : islessgreater(result_number(a, which), result_number(b, which));
}

static bool check_row(const result_row *row, const result_row *first, error *err)
{
    const char *name = row->file->table.name;
    double shard = result_number(row, FIELD_SHARD), shards = result_number(row, FIELD_SHARDS);
    if (isnan(shard + shards))
        return error_fail(err,
                          "%s:%zu: this row is not from a run with --shard; "
                          "convrig report takes separate runs",
                          name, row->record->line);
    if (shard >= shards)
        return error_fail(err, "%s:%zu: there is no shard %.0f/%.0f", name, row->record->line,
                          shard, shards);
    if (differs(row, first, FIELD_SHARDS))
        return error_fail(err, "mismatched shards: %s is one of %.0f, but %s one of %.0f",
                          first->file->table.name, result_number(first, FIELD_SHARDS), name,
                          shards);
    if (differs(row, first, FIELD_JOB) || differs(row, first, FIELD_JOB_ROWS))
        return error_fail(
            err, "mismatched shards: %s and %s were run with different %s", first->file->table.name,
            name, differs(row, first, FIELD_SEED) ? "seeds" : "cases, backends or cache modes");
    return true;
}

static bool add_file(merger *self, const results *file, error *err)
{
    for (size_t i = 0; i < file->notes.count; i++)
        string_list_add(&self->notes, file->notes.items[i]);
    hash_map keys = {0};
    size_t before = self->count;
    bool ok = true;
    for (const result_row *row = file->rows; row < file->rows + file->count; row++) {
        self->first = self->first ? self->first : row;
        if (!(ok = check_row(row, self->first, err)))
            break;
        double shard = result_number(row, FIELD_SHARD);
        uint64_t key = hash_text(hash_number(0, shard), result_text(row, FIELD_RUN_ID));
        size_t index = before + hash_map_add(&keys, key);
        if (index == self->count || !self->attempts) {
            self->attempts = alloc_grow(self->attempts, self->count, sizeof *self->attempts);
            self->attempts[self->count++] = (attempt){
                .order = index, .shard = shard, .started = result_time(row, start_field(row))};
        }
        attempt *into = &self->attempts[index];
        into->rows = alloc_grow(into->rows, into->count, sizeof(const result_row *));
        into->rows[into->count++] = row;
        if ((double)into->count > result_number(row, FIELD_SHARD_ROWS)) {
            ok = error_fail(err, "%s:%zu: shard %.0f has more than its %s rows; are some repeated?",
                            file->table.name, row->record->line, shard,
                            result_text(row, FIELD_SHARD_ROWS));
            break;
        }
    }
    hash_map_free(&keys);
    return ok;
}

static bool is_whole(const attempt *which)
{
    return !((double)which->count < result_number(which->rows[0], FIELD_SHARD_ROWS));
}

/* The one that counts comes first: a whole one, then the later, then the one that got further. */
static int by_shard_and_merit(const void *a, const void *b)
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
    qsort(self->attempts, self->count, sizeof *self->attempts, by_shard_and_merit);
    size_t kept = 1;
    for (size_t i = 1; i < self->count; i++) {
        attempt *best = &self->attempts[kept - 1], *other = &self->attempts[i];
        if (other->shard != best->shard) {
            self->attempts[kept++] = *other;
            continue;
        }
        const char *which =
            best->started < other->started ? "the earlier but complete run"
            : best->started > other->started || differs(best->rows[0], other->rows[0], FIELD_RUN_ID)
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
    double next = 0, shards = result_number(self->first, FIELD_SHARDS);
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
    double promised = 0, job_rows = result_number(self->first, FIELD_JOB_ROWS);
    for (const attempt *each = self->attempts; each < self->attempts + self->count; each++) {
        double expected = result_number(each->rows[0], FIELD_SHARD_ROWS);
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
                                                    result_number(self->first, FIELD_SHARDS)));
    else if (!isnan(job_rows))
        string_list_take(&self->notes, alloc_format("the shards add up to %.0f rows, but the run "
                                                    "has %.0f",
                                                    promised, job_rows));
    return complete && missing == 0 && isnan(job_rows);
}

/* Returns whether all shards ran the same build. */
static bool note_differences(merger *self)
{
    static const field conditions[] = {FIELD_LABEL,    FIELD_DEVICE, FIELD_THREADS,
                                       FIELD_VERSIONS, FIELD_CODE,   FIELD_BASELINE_CODE};
    differences unlike = {0};
    hash_map backends = {0};
    const result_row **firsts = NULL;
    for (const attempt *each = self->attempts; each < self->attempts + self->count; each++) {
        for (size_t i = 0; i < each->count; i++) {
            const result_row *row = each->rows[i];
            size_t known = backends.count;
            size_t index = hash_map_add(&backends, hash_text(0, result_text(row, FIELD_BACKEND)));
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
    return !unlike.said[FIELD_CODE] && !unlike.said[FIELD_BASELINE_CODE];
}

/* The run is dated by the first start, a replaced one included, so a rerun keeps its place. */
static results *join(const merger *self, const result_row *earliest, error *err)
{
    row_layout layout = {0};
    for (size_t i = 0; i < self->count; i++)
        layout_add_file(&layout, self->attempts[i].rows[0]->file);
    layout_add_field(&layout, FIELD_SHARD_STARTED);
    text_buffer csv;
    csv_writer to = {.out = text_buffer_open(&csv)};
    layout_print_header(&layout, &to);
    for (const attempt *each = self->attempts; each < self->attempts + self->count; each++) {
        field_change changes[] = {
            {FIELD_RUN_ID, .text = result_text(earliest, FIELD_RUN_ID)},
            {FIELD_STARTED, .text = result_text(earliest, FIELD_STARTED)},
            {FIELD_SHARD_STARTED, .text = result_text(each->rows[0], start_field(each->rows[0]))},
        };
        for (size_t i = 0; i < each->count; i++)
            layout_print_row(&layout, &to, each->rows[i], changes, COUNT_OF(changes));
    }
    layout_free(&layout);
    return results_from_buffer(&csv, "the merged run", err);
}

static const result_row *earliest_row(const merger *self)
{
    const result_row *earliest = self->first;
    for (const attempt *each = self->attempts; each < self->attempts + self->count; each++)
        if (result_time(each->rows[0], FIELD_STARTED) < result_time(earliest, FIELD_STARTED))
            earliest = each->rows[0];
    return earliest;
}

results *results_merge(results *const *files, size_t count, bool *complete, error *err)
{
    merger self = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_file(&self, files[i], err);
    results *merged = NULL;
    if (ok && (self.count || error_fail(err, "the shards have no rows"))) {
        const result_row *earliest = earliest_row(&self);
        drop_repeats(&self);
        *complete = check_complete(&self);
        bool one_build = note_differences(&self);
        merged = join(&self, earliest, err);
        if (merged)
            merged->undone = !*complete || !one_build;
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
