#include "session/resume.h"

#include "base/files.h"
#include "results/csv_file.h"
#include "results/read.h"
#include "session/rows.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_PARTIAL_FILES = 1000 };

/* 0 for one that is missing or empty. */
static double time_changed(const char *path)
{
    struct stat status;
    bool usable = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size;
    return usable ? 1 + (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec : 0;
}

static int newest_first(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    double later = time_changed(b) - time_changed(a);
    return later != 0 ? (later > 0 ? 1 : -1) : strverscmp(b, a);
}

static string_list list_attempts(const char *path)
{
    string_list attempts = {0};
    char *real = path_resolve(path);
    for (int attempt = 0; attempt <= MOST_PARTIAL_FILES; attempt++) {
        char *name = attempt ? csv_partial_name(real, attempt) : alloc_string(path);
        if (time_changed(name))
            string_list_add(&attempts, name);
        free(name);
    }
    free(real);
    if (attempts.count)
        qsort(attempts.items, attempts.count, sizeof *attempts.items, newest_first);
    return attempts;
}

static bool differs(const result_row *a, const result_row *b, column_id which)
{
    return a->cells[which].integer != b->cells[which].integer;
}

static bool check_row(const result_row *stored, const result_row *run, const backend_list *backends,
                      error *err)
{
    if (row_number(stored, COLUMN_BASELINE_ROUNDS) == 0)
        return error_fail(err, "it was written by `convrig compare`");
    if (!row_is(stored, COLUMN_JOB, row_text(run, COLUMN_JOB)))
        return error_fail(err, "its cases, backends, seed or settings are not this run's");
    if (differs(stored, run, COLUMN_SHARD) || differs(stored, run, COLUMN_SHARDS))
        return error_fail(err, "its --shard is not this run's");
    if (differs(stored, run, COLUMN_THREADS))
        return error_fail(err, "its thread count is %.0f, and this run's is %.0f",
                          row_number(stored, COLUMN_THREADS), row_number(run, COLUMN_THREADS));
    for (const backend *each = backends->items; each < backends->items + backends->count; each++) {
        const char *label = each->runner->label;
        if (strcmp(row_text(stored, COLUMN_BACKEND), label) != 0)
            continue;
        if (!row_is(stored, COLUMN_CODE, backend_code_name(each).text))
            return error_fail(err, "%s has been rebuilt since", label);
        if (!row_is(stored, COLUMN_BASELINE_CODE, backend_code_name(each->baseline).text))
            return error_fail(err, "the baseline of %s has changed since", label);
    }
    return true;
}

static results *read_attempt(const char *path, const result_row *run, const backend_list *backends,
                             error *err)
{
    results *attempt = results_read_file(path, RESULTS_DROP_UNENDED, NULL, err);
    for (size_t i = 0; attempt && i < attempt->count; i++) {
        if (!check_row(&attempt->rows[i], run, backends, err)) {
            error_prefix(err, "cannot resume %s: ", path);
            text_append(err->message, sizeof err->message, "; leave out --resume to start afresh");
            results_free(attempt);
            return NULL;
        }
    }
    return attempt;
}

/* A config may hold one case twice, so each repeat gets a key of its own. */
static uint64_t key_of(const char *suite, const char *name, const conv_problem *problem,
                       const char *backend_label, hash_map *seen)
{
    uint64_t key = hash_bytes(hash_text(hash_text(hash_text(0, suite), name), backend_label),
                              problem, sizeof *problem);
    return random_at(key, hash_map_count(seen, key));
}

static hash_map index_rows(const results *earlier)
{
    hash_map seen = {0}, index = {0};
    for (const result_row *row = earlier->rows; row < earlier->rows + earlier->count; row++) {
        conv_problem problem;
        row_problem(row, &problem);
        hash_map_add(&index, key_of(row_text(row, COLUMN_SUITE), row_text(row, COLUMN_CASE),
                                    &problem, row_text(row, COLUMN_BACKEND), &seen));
    }
    hash_map_free(&seen);
    return index;
}

static void keep_finished(resumption *self, const results *earlier, const case_list *cases,
                          const backend_list *backends, const known_list *known)
{
    hash_map index = index_rows(earlier), seen = {0};
    size_t *found = alloc_zeroed(backends->count, sizeof *found);
    for (size_t i = 0; i < cases->count; i++) {
        const conv_case *item = &cases->items[i];
        self->is_finished[i] = true;
        for (size_t j = 0; j < backends->count; j++) {
            found[j] = hash_map_find(&index, key_of(item->suite, item->name, &item->problem,
                                                    backends->items[j].runner->label, &seen));
            /* A skipped row was not judged, so it gets another chance. */
            self->is_finished[i] &=
                found[j] != KEY_ABSENT && earlier->rows[found[j]].status < STATUS_SKIPPED;
        }
        for (size_t j = 0; self->is_finished[i] && j < backends->count; j++) {
            result_row row = row_copy(&earlier->rows[found[j]]);
            known_mark(known, item, &row);
            results_add(self->finished, row);
        }
    }
    free(found);
    hash_map_free(&index);
    hash_map_free(&seen);
}

bool resumption_find(resumption *self, const char *path, result_row *run, const case_list *cases,
                     const backend_list *backends, const known_list *known, error *err)
{
    string_list attempts = list_attempts(path);
    results *earlier = NULL;
    /* If none fits, the error is the newest's. */
    for (size_t i = 0; !earlier && i < attempts.count; i++)
        earlier = read_attempt(attempts.items[i], run, backends, i ? &(error){0} : err);
    bool none = attempts.count == 0;
    string_list_free(&attempts);
    if (!earlier)
        return none;

    *self = (resumption){results_create(earlier->name), alloc_zeroed(cases->count, sizeof(bool))};
    /* This version's columns, then any that the file has gained elsewhere. */
    self->finished->columns = columns_of_a_run();
    column_list_join(&self->finished->columns, &earlier->columns);
    string_list_extend(&self->finished->notes, &earlier->notes);
    keep_finished(self, earlier, cases, backends, known);
    if (earlier->count) {
        row_set_text(run, COLUMN_RUN_ID, row_text(earlier->rows, COLUMN_RUN_ID));
        row_set_text(run, COLUMN_STARTED, row_text(earlier->rows, COLUMN_STARTED));
    }
    results_free(earlier);
    return true;
}

void resumption_free(resumption *self)
{
    results_free(self->finished);
    free(self->is_finished);
}
