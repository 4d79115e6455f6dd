#include "stored/differences.h"

#include <string.h>

enum { MOST_NOTES_FOR_A_COLUMN = 3 };

void differences_note(differences *self, const result_row *a, const result_row *b, field which,
                      string_list *notes)
{
    const char *first = result_text(a, which), *second = result_text(b, which);
    bool same = which < FIRST_NUMBER_FIELD ? strcmp(first, second) == 0
                                           : result_number(a, which) == result_number(b, which);
    if (same || !*first || !*second || self->said[which] == MOST_NOTES_FOR_A_COLUMN ||
        !hash_map_is_new(&self->seen, hash_text(hash_text(which, first), second)))
        return;
    self->said[which]++;
    bool of_backend = which == FIELD_CODE || which == FIELD_BASELINE_CODE || which == FIELD_MATH;
    string_list_take(notes, alloc_format("different %s%s%s: '%s' in %s, but '%s' in %s",
                                         field_names[which], of_backend ? " for " : "",
                                         of_backend ? result_text(a, FIELD_BACKEND) : "", first,
                                         a->file->table.name, second, b->file->table.name));
}

void differences_free(differences *self)
{
    hash_map_free(&self->seen);
}
