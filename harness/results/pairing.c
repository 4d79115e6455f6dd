#include "results/pairing.h"

#include <stdlib.h>

enum { KEYS_OF_A_ROW = 4 };

/* The closest match first. */
static void list_keys(const result_row *row, const char *backend, uint64_t keys[KEYS_OF_A_ROW])
{
    double threads = row_number(row, COLUMN_THREADS);
    keys[3] = hash_text(row_problem_key(row), backend);
    keys[2] = hash_text(row_case_key(row), backend);
    keys[1] = hash_number(keys[3], threads);
    keys[0] = hash_number(keys[2], threads);
}

pairing pairing_create(const results *file)
{
    pairing made = {.rows = alloc_zeroed(KEYS_OF_A_ROW * file->count, sizeof(const result_row *))};
    for (const result_row *row = file->rows; row < file->rows + file->count; row++) {
        uint64_t keys[KEYS_OF_A_ROW];
        list_keys(row, row_text(row, COLUMN_BACKEND), keys);
        for (int i = 0; i < KEYS_OF_A_ROW; i++) {
            const result_row **slot = &made.rows[hash_map_add(&made.keys, keys[i])];
            if (!*slot || ((*slot)->status != STATUS_PASS && row->status == STATUS_PASS))
                *slot = row;
        }
    }
    return made;
}

const result_row *pairing_find(const pairing *self, const result_row *like, const char *backend)
{
    uint64_t keys[KEYS_OF_A_ROW];
    list_keys(like, backend, keys);
    for (int i = 0; i < KEYS_OF_A_ROW; i++) {
        size_t found = hash_map_find(&self->keys, keys[i]);
        if (found != KEY_ABSENT)
            return self->rows[found];
    }
    return NULL;
}

void pairing_free(pairing *self)
{
    hash_map_free(&self->keys);
    free(self->rows);
}
