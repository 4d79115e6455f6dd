#include "results/results.h"

#include "base/file_write.h"
#include "results/times.h"

#include <math.h>
#include <stdlib.h>

static const char weaker_evidence[] =
    "stored times are the weaker evidence: a machine's speed drifts between runs, so "
    "confirm a change with run --baseline";

results *results_create(const char *name)
{
    return alloc_copy(&(results){alloc_string(name)}, 1, sizeof(results));
}

void results_add(results *self, result_row row)
{
    tally_add(&self->tally, &row);
    self->rows = alloc_grow(self->rows, self->count, sizeof *self->rows);
    self->rows[self->count++] = row;
}

void results_free(results *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->count; i++)
        row_free(&self->rows[i]);
    column_list_free(&self->columns);
    tally_free(&self->tally);
    string_list_free(&self->notes);
    free(self->rows);
    free(self->name);
    free(self);
}

bool results_require(const results *self, column_id which, error *err)
{
    return column_list_has(&self->columns, which) ||
           error_fail(err, "%s has no column '%s'", self->name, column_at(which).name);
}

bool results_note_gap(const results *self, string_list *notes)
{
    if (!self->count)
        return false;
    const result_row *row = self->rows;
    double expected =
        row_number(row, row_is_of_lone_shard(row) ? COLUMN_SHARD_ROWS : COLUMN_JOB_ROWS);
    if ((double)self->count < expected)
        string_list_take(notes, alloc_format("%s is incomplete: it has %zu of its %.0f rows",
                                             self->name, self->count, expected));
    return (double)self->count < expected;
}

/* NULL if the row shows nothing that keeps its backend from its job. */
static const char *trouble_in(const results *self, const result_row *row)
{
    const backend_tally *own = tally_backend(&self->tally, row_text(row, COLUMN_BACKEND));
    if (row_finding(row) == FINDING_UNAVAILABLE)
        return "is unavailable";
    if (row_lacks_its_baseline(row) ||
        (status_is_failure(row_baseline_status(row)) && backend_has_broken_baseline(own)))
        return "has a baseline that could not run";
    bool explains = !own->own_refusals || !cause_is_undeclared_kind(row_cause(row));
    return tally_is_idle(&self->tally, own) && explains ? "took no case" : NULL;
}

char *results_noise_warning(const results *self)
{
    enum { NOISY_PERCENT = 10 };
    const result_row *worst = NULL;
    double widest = 0;
    size_t timed = 0, noisy = 0;
    for (const result_row *row = self->rows; row < self->rows + self->count; row++) {
        /* Its few rounds leave a wide interval, and were enough. */
        if (!row_is_timed(row) || row_is(row, COLUMN_TUNING, TUNING_DROPPED))
            continue;
        double percent = 100 * fmax(estimate_spread(row_estimate(row)),
                                    estimate_spread(row_final_estimate(row)));
        timed++;
        noisy += percent > NOISY_PERCENT;
        worst = percent > widest ? row : worst;
        widest = fmax(widest, percent);
    }
    if (!noisy || !worst)
        return NULL;
    return alloc_format("Noisy times: %zu of %zu %s uncertain by more than %d%%, and the worst by "
                        "%.0f%% (%s on %s); use a quieter machine, or more --rounds",
                        noisy, timed, noisy == 1 ? "is" : "are", NOISY_PERCENT, ceil(widest),
                        row_text(worst, COLUMN_BACKEND), row_text(worst, COLUMN_CASE));
}

string_list results_warnings(const results *self)
{
    string_list sentences = {0};
    if (self->tally.stored_times)
        string_list_add(&sentences, weaker_evidence);
    if (tally_lacks_baselines(&self->tally))
        string_list_add(&sentences, SAYS_NO_BASELINE ", so nothing was compared");
    char *noise = results_noise_warning(self);
    if (noise)
        string_list_take(&sentences, noise);
    hash_map said = {0};
    for (const result_row *row = self->rows; row < self->rows + self->count; row++) {
        const char *trouble = trouble_in(self, row), *backend = row_text(row, COLUMN_BACKEND);
        const char *host = row_text(row, COLUMN_HOST), *detail = row_text(row, COLUMN_DETAIL);
        if (trouble &&
            hash_map_is_new(&said, hash_text(hash_text(hash_text(0, backend), trouble), host)))
            string_list_take(&sentences,
                             alloc_format("%s %s%s%s%s%s", backend, trouble, *host ? " on " : "",
                                          host, *detail ? ": " : "", detail));
    }
    hash_map_free(&said);
    string_list_extend(&sentences, &self->notes);
    return sentences;
}

bool results_write_csv(const results *self, const char *path, csv_style style, error *err)
{
    text_buffer csv;
    csv_writer to = {.out = text_buffer_open(&csv), .style = style};
    row_print_header(&to, &self->columns);
    for (size_t i = 0; i < self->count; i++)
        row_print(&to, &self->columns, &self->rows[i]);
    return file_write_buffer(path, &csv, err);
}
