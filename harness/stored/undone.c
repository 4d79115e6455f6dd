#include "stored/undone.h"

#include "base/hash_map.h"
#include "stored/findings.h"

#include <math.h>

static uint64_t backend_key(const result_row *row)
{
    return hash_text(0, result_text(row, FIELD_BACKEND));
}

/* NULL if the row shows nothing amiss. `takers` are the backends with a row that they took. */
static const char *cause_in(const result_row *row, const hash_map *takers)
{
    finding found = result_finding(row);
    if (found == FINDING_UNAVAILABLE)
        return "is unavailable";
    if (found == FINDING_UNSURE && isnan(result_number(row, FIELD_BASELINE_RATIO)))
        return "has a baseline that could not run";
    /* One shard cannot show what the backend takes in the others. */
    if (result_number(row, FIELD_NAMED) == 1 && !result_is_of_lone_shard(row) &&
        hash_map_find(takers, backend_key(row)) == KEY_ABSENT)
        return "took no case";
    return NULL;
}

bool results_are_undone(const results *all, string_list *causes)
{
    const result_row *end = all->rows + all->count;
    hash_map takers = {0}, said = {0};
    for (const result_row *row = all->rows; row < end; row++)
        if (row->status != STATUS_UNSUPPORTED)
            hash_map_add(&takers, backend_key(row));
    bool undone = all->undone;
    for (const result_row *row = all->rows; row < end; row++) {
        const char *cause = cause_in(row, &takers), *host = result_text(row, FIELD_HOST);
        const char *detail = result_text(row, FIELD_DETAIL);
        bool dispensable =
            row->status == STATUS_UNAVAILABLE && result_number(row, FIELD_NAMED) == 0;
        undone |= row->status == STATUS_SKIPPED || (cause && !dispensable);
        if (cause && hash_map_is_new(&said, hash_text(hash_text(backend_key(row), cause), host)))
            string_list_take(causes,
                             alloc_format("%s %s%s%s%s%s", result_text(row, FIELD_BACKEND), cause,
                                          *host ? " on " : "", host, *detail ? ": " : "", detail));
    }
    hash_map_free(&takers);
    hash_map_free(&said);
    return undone;
}
