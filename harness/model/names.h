/* The words for the bits and enums of backend.h. Each table ends with a NULL name. */
#ifndef MODEL_NAMES_H
#define MODEL_NAMES_H

#include "base/error.h"
#include "base/text.h"

#include <convrig/backend.h>

typedef struct {
    const char *name;
    uint64_t value;
} named_value;

#define ALL_DTYPES (CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16)
#define ALL_DIRECTIONS (CONVRIG_FORWARD | CONVRIG_BACKWARD_DATA | CONVRIG_BACKWARD_WEIGHTS)

extern const named_value dtype_names[], direction_names[], feature_names[], activation_names[],
    math_names[], layout_names[];

/* The name with exactly this value, or NULL. */
const char *name_of(const named_value *table, uint64_t value);

/* The names of the table's bits that are set in `bits`. */
short_text names_of_bits(const named_value *table, uint64_t bits, const char *separator);

/* The same for a problem's `needs`: the types among `bits`, else its directions, else the rest. */
short_text names_of_needs(uint64_t bits);

/* Takes any letter case, and other tools' words such as float16. The error calls the word a `what`.
 */
bool name_parse(const named_value *table, const char *what, const char *word, uint64_t *value,
                error *err);

/* Adds the bits of "a,b,c" to `bits`. */
bool names_parse_list(const named_value *table, const char *what, const char *words, uint64_t *bits,
                      error *err);

#endif
