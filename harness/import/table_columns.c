#include "import/table.h"

#include "import/import.h"

#include <stdlib.h>

enum { MOST_NAMES = 7, FIRST = 1, SECOND = 2, THIRD = 4, FOURTH = 8 };

/* Besides these, any key of a config may head a column. */
static const struct {
    const char *names[MOST_NAMES];
    const char *key;
    unsigned slots;
    column_role role;
} known[] = {
    {{"n", "mb"}, .key = "batch"},
    {{"c", "ic", "cin", "c_in", "channels", "input_channels"}, .key = "in_channels"},
    {{"h", "ih", "hi", "in_h", "height", "input_height"}, "input_size", .slots = FIRST},
    {{"w", "iw", "wi", "in_w", "width", "input_width"}, "input_size", .slots = SECOND},
    {{"k", "oc", "cout", "c_out", "output_channels"}, .key = "out_channels"},
    {{"r", "kh", "fil_h", "filter_h", "kernel_h"}, "kernel_size", .slots = FIRST},
    {{"s", "kw", "fil_w", "filter_w", "kernel_w"}, "kernel_size", .slots = SECOND},
    {{"kernel"}, .key = "kernel_size"},
    {{"stride_h", "sh", "u", "conv_stride_h", "hstride"}, "stride", .slots = FIRST},
    {{"stride_w", "sw", "v", "conv_stride_w", "wstride"}, "stride", .slots = SECOND},
    {{"dil_h", "dh", "dilation_h"}, "dilation", .slots = FIRST},
    {{"dil_w", "dw", "dilation_w"}, "dilation", .slots = SECOND},
    {{"pad_h", "ph", "padding_h"}, "pad", .slots = FIRST | SECOND},
    {{"pad_w", "pw", "padding_w"}, "pad", .slots = THIRD | FOURTH},
    {{"pad_t", "pad_top"}, "pad", .slots = FIRST},
    {{"pad_b", "pad_bottom"}, "pad", .slots = SECOND},
    {{"pad_l", "pad_left"}, "pad", .slots = THIRD},
    {{"pad_r", "pad_right"}, "pad", .slots = FOURTH},
    {{"g", "group_count"}, .key = "groups"},
    {{"case", "layer"}, .key = "name"},
    {{"data_type", "precision"}, .key = "dtype"},
    {{"p", "oh", "ho", "out_h"}, .role = COLUMN_OUTPUT_H},
    {{"q", "ow", "wo", "out_w"}, .role = COLUMN_OUTPUT_W},
    {{"d", "in_d", "depth", "kd", "fil_d", "kernel_d"}, .role = COLUMN_DEPTH},
    {{"transposed"}, .role = COLUMN_TRANSPOSED},
    {{"op", "op_type", "operator", "type", "mode"}, .role = COLUMN_OPERATOR},
    {{"backend", "run_id"}, .role = COLUMN_RUNNER},
};

static table_column identify(const char *heading)
{
    for (const spelling *each = spec_spellings; each->name; each++)
        if (each->key != KEY_SWEEP && csv_names_match(heading, each->name))
            return (table_column){COLUMN_KEY, each, 0};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        for (int j = 0; j < MOST_NAMES && known[i].names[j]; j++)
            if (csv_names_match(heading, known[i].names[j]))
                return known[i].key ? (table_column){COLUMN_KEY, spec_find_spelling(known[i].key),
                                                     known[i].slots}
                                    : (table_column){.role = known[i].role};
    return (table_column){COLUMN_IGNORED, NULL, 0};
}

static bool read_cells(csv_table *table, const char *path, const char *text, error *err)
{
    const char *names[COUNT_OF(known) * MOST_NAMES + 4 * KEY_TOTAL] = {NULL};
    const char *numbers[COUNT_OF(known) * MOST_NAMES] = {NULL};
    size_t count = 0, number_count = 0;
    /* The first names come first, because an error lists only a few. */
    for (int j = 0; j < MOST_NAMES; j++) {
        for (size_t i = 0; i < COUNT_OF(known); i++) {
            if (known[i].names[j])
                names[count++] = known[i].names[j];
            if (known[i].names[j] && known[i].slots)
                numbers[number_count++] = known[i].names[j];
        }
    }
    for (const spelling *each = spec_spellings; each->name; each++)
        names[count++] = each->name;
    csv_expectation expected = {.names = names, .least = 2, .fractions = numbers};
    return csv_table_read(table, path, text, strlen(text), &expected, err);
}

/* A list's parts must fill each of its items once. */
static bool check_parts(const csv_table *table, const table_column *columns, error *err)
{
    unsigned filled[KEY_TOTAL] = {0};
    const char *heading[KEY_TOTAL] = {NULL};
    for (size_t i = 0; i < table->column_count; i++) {
        if (columns[i].role != COLUMN_KEY || !columns[i].slots)
            continue;
        case_key key = columns[i].spelled->key;
        if (filled[key] & columns[i].slots)
            return error_fail(err, "%s:%zu: the column '%s' gives what an earlier one has given",
                              table->name, table->header.line, table->header.cells[i]);
        filled[key] |= columns[i].slots;
        heading[key] = table->header.cells[i];
    }
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        case_key key = known[i].slots ? spec_find_spelling(known[i].key)->key : KEY_NAME;
        if (filled[key] && !(filled[key] & known[i].slots))
            return error_fail(err, "%s:%zu: there is a column '%s', but no '%s'", table->name,
                              table->header.line, heading[key], known[i].names[0]);
    }
    return true;
}

table_column *table_read(csv_table *table, const char *path, const char *text, error *err)
{
    if (!read_cells(table, path, text, err))
        return NULL;
    table_column *columns = alloc_zeroed(table->column_count, sizeof *columns);
    for (size_t i = 0; i < table->column_count; i++)
        columns[i] = identify(table->header.cells[i]);
    if (check_parts(table, columns, err))
        return columns;
    free(columns);
    csv_table_free(table);
    return NULL;
}

bool looks_like_table(const char *text)
{
    csv_table table;
    bool read = read_cells(&table, "", text, &(error){0}), has_header = table.header.line != 0;
    if (read)
        csv_table_free(&table);
    return has_header;
}
