#include "results/differences.h"

#include <string.h>

enum { MOST_NOTES_FOR_A_COLUMN = 3 };

void differences_note(differences *self, const result_row *a, const result_row *b, column_id which,
                      string_list *notes)
{
    short_text digits[2];
    const char *first = row_spell(a, which, &digits[0]), *second = row_spell(b, which, &digits[1]);
    if (strcmp(first, second) == 0 || !*first || !*second ||
        self->said[which] == MOST_NOTES_FOR_A_COLUMN ||
        !hash_map_is_new(&self->seen, hash_text(hash_text(which, first), second)))
        return;
    self->said[which]++;
    bool of_backend = which == COLUMN_CODE || which == COLUMN_BASELINE_CODE || which == COLUMN_MATH;
    string_list_take(notes, alloc_format("different %s%s%s: '%s' in %s, but '%s' in %s",
                                         column_at(which).name, of_backend ? " for " : "",
                                         of_backend ? row_text(a, COLUMN_BACKEND) : "", first,
                                         a->file, second, b->file));
}

void differences_free(differences *self)
{
    hash_map_free(&self->seen);
}
