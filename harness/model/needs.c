#include "model/needs.h"

#include "base/alloc.h"

const named_value *takes_names(void)
{
    /* Each name has a bit of its own. */
    static named_value joined[64 + 1];
    const named_value *const tables[] = {dtype_names, feature_names, activation_names};
    uint64_t listed = 0;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const named_value *each = tables[i]; each->name; each++) {
            if (each->value & ~listed)
                joined[__builtin_popcountll(listed)] = *each;
            listed |= each->value;
        }
    }
    return joined;
}

short_text names_of_needs(uint64_t bits)
{
    const named_value *table = bits & ALL_DTYPES       ? dtype_names
                               : bits & ALL_DIRECTIONS ? direction_names
                                                       : takes_names();
    return names_of_bits(table, bits, " or ");
}
