/* The words for the bits and enums of backend.h. Each table ends with a NULL name. */
#ifndef MODEL_NAMES_H
#define MODEL_NAMES_H

#include "base/error.h"
#include "base/text.h"

#include <convrig/backend.h>

typedef struct {
    const char *name;
    uint64_t value;
    const void *facts; /* in the tables of types, activations and directions */
} named_value;

extern const named_value feature_names[], math_names[], layout_names[];

/* The row with exactly this value, or the one that ends the table. */
const named_value *named_row(const named_value *table, uint64_t value);
uint64_t all_bits(const named_value *table);

/* The name with exactly this value, or NULL. */
const char *name_of(const named_value *table, uint64_t value);

/* In any letter case. 0 if the table lacks the word. */
uint64_t name_value(const named_value *table, const char *word);

/* The names of the table's bits that are set in `bits`. */
short_text names_of_bits(const named_value *table, uint64_t bits, const char *separator);

/* Takes any letter case, and other tools' words such as float16. The error calls the word a `what`.
 */
bool name_parse(const named_value *table, const char *what, const char *word, uint64_t *value,
                error *err);

/* Adds the bits of "a,b,c" to `bits`. */
bool names_parse_list(const named_value *table, const char *what, const char *words, uint64_t *bits,
                      error *err);

#endif
