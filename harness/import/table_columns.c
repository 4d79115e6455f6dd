/* The header of a shape table: the headings that are known, and what each column holds. */
#include "import/table.h"

#include "import/import.h"

#include <stdlib.h>

enum { MOST_NAMES = 7 };

typedef struct {
    const char *names[MOST_NAMES];
    const char *key;
    unsigned slots, rows;
    column_role role;
} heading;

/* Besides these, any key of a config may head a column. */
static const heading known[] = {
    {{"n", "mb"}, .key = "batch"},
    {{"c", "ic", "cin", "c_in", "channels", "input_channels"}, .key = "in_channels"},
    {{"h", "ih", "hi", "in_h", "height", "input_height"}, "input_size", .slots = SLOT_H},
    {{"w", "iw", "wi", "in_w", "width", "input_width"}, "input_size", .slots = SLOT_W},
    {{"k", "oc", "cout", "c_out", "output_channels"}, .key = "out_channels"},
    {{"r", "kh", "fil_h", "filter_h", "kernel_h"}, "kernel_size", .slots = SLOT_H},
    {{"s", "kw", "fil_w", "filter_w", "kernel_w"}, "kernel_size", .slots = SLOT_W},
    {{"kernel"}, .key = "kernel_size"},
    {{"stride_h", "sh", "u", "conv_stride_h", "hstride"}, "stride", .slots = SLOT_H},
    {{"stride_w", "sw", "v", "conv_stride_w", "wstride"}, "stride", .slots = SLOT_W},
    {{"dil_h", "dh", "dilation_h"}, "dilation", .slots = SLOT_H},
    {{"dil_w", "dw", "dilation_w"}, "dilation", .slots = SLOT_W},
    {{"pad_h", "ph", "padding_h"}, "pad", .slots = SLOT_TOP | SLOT_BOTTOM},
    {{"pad_w", "pw", "padding_w"}, "pad", .slots = SLOT_LEFT | SLOT_RIGHT},
    {{"pad_t", "pad_top"}, "pad", .slots = SLOT_TOP},
    {{"pad_b", "pad_bottom"}, "pad", .slots = SLOT_BOTTOM},
    {{"pad_l", "pad_left"}, "pad", .slots = SLOT_LEFT},
    {{"pad_r", "pad_right"}, "pad", .slots = SLOT_RIGHT},
    {{"g", "group_count"}, .key = "groups"},
    {{"case", "layer"}, .key = "name"},
    {{"data_type", "precision"}, .key = "dtype"},
    {{"p", "oh", "ho", "out_h"}, .slots = SLOT_H, .role = COLUMN_OUTPUT},
    {{"q", "ow", "wo", "out_w"}, .slots = SLOT_W, .role = COLUMN_OUTPUT},
    {{"op", "op_type", "operator", "type", "mode"}, .role = COLUMN_OPERATOR},
    {{"backend", "run_id"}, .role = COLUMN_RUNNER},
};

/* These do not help to find the header, and may stand in it twice, since a table of plain 2D layers
 * may use them for anything. Of two that give the same, the earlier here is read. */
static const heading for_some_rows[] = {
    {{"in_d", "input_depth", "d", "depth", "di", "id"}, "input_size", SLOT_D, ROWS_3D},
    {{"kd", "fil_d", "filter_d", "kernel_d", "t"}, "kernel_size", SLOT_D, ROWS_3D},
    {{"stride_d", "conv_stride_d", "dstride", "sd"}, "stride", SLOT_D, ROWS_3D},
    {{"dil_d", "dilation_d", "dd"}, "dilation", SLOT_D, ROWS_3D},
    {{"pad_front"}, "pad", SLOT_FRONT, ROWS_3D},
    {{"pad_back"}, "pad", SLOT_BACK, ROWS_3D},
    {{"pad_d", "padding_d", "pd"}, "pad", SLOT_FRONT | SLOT_BACK, ROWS_3D},
    {{"out_d", "od", "do", "o"}, "output_size", SLOT_D, ROWS_3D, COLUMN_OUTPUT},
    {{"output_padding", "out_pad"}, "output_padding", 0, ROWS_TRANSPOSED},
    {{"out_pad_d", "output_padding_d", "trans_output_pad_d"},
     "output_padding",
     SLOT_D,
     ROWS_3D | ROWS_TRANSPOSED},
    {{"out_pad_h", "output_padding_h", "trans_output_pad_h"},
     "output_padding",
     SLOT_H,
     ROWS_TRANSPOSED},
    {{"out_pad_w", "output_padding_w", "trans_output_pad_w"},
     "output_padding",
     SLOT_W,
     ROWS_TRANSPOSED},
    {{"output_shape"}, "output_shape", 0, ROWS_TRANSPOSED},
    {{"output_size"}, "output_size", 0, ROWS_TRANSPOSED},
};

/* Others use these words for other things. So they count only in a table that has them all, as ours
 * do, but for the slope of a row that says leaky_relu. */
static const heading of_epilogue[] = {
    {{"scale"}, "scale", 0, ROWS_NONE},
    {{"residual"}, "residual", 0, ROWS_NONE},
    {{"alpha", "negative_slope"}, "alpha", 0, ROWS_LEAKY},
    {{"zero_point_input"}, "zero_point", SLOT_INPUT, ROWS_NONE},
    {{"zero_point_output"}, "zero_point", SLOT_OUTPUT, ROWS_NONE},
};

/* Headings that are a depth only in a table that has one of these others. */
static const struct {
    const char *name, *others[MOST_NAMES];
} companions[] = {
    {"id", {"kd"}}, {"di", {"hi"}}, {"t", {"d", "in_d", "depth", "input_depth", "di"}},
    {"sd", {"sh"}}, {"dd", {"dh"}}, {"pd", {"ph"}},
    {"od", {"oh"}}, {"do", {"ho"}}, {"o", {"p"}},
};

static bool is_for_all_rows(const spelling *spelled)
{
    case_key key = spelled->key;
    return key != KEY_OUTPUT_PADDING && key != KEY_OUTPUT_SIZE && key != KEY_SCALE &&
           key != KEY_RESIDUAL && key != KEY_ALPHA && key != KEY_ZERO_POINT;
}

static table_column column_of(const heading *each)
{
    return (table_column){each->role ? each->role : COLUMN_KEY,
                          each->key ? spec_find_spelling(each->key) : NULL, each->slots,
                          .rows = each->rows};
}

static table_column identify(const char *cell)
{
    for (const spelling *each = spec_spellings; each->name; each++)
        if (each->key != KEY_SWEEP && is_for_all_rows(each) && csv_names_match(cell, each->name))
            return (table_column){COLUMN_KEY, .spelled = each};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        for (int j = 0; j < MOST_NAMES && known[i].names[j]; j++)
            if (csv_names_match(cell, known[i].names[j]))
                return column_of(&known[i]);
    return (table_column){.role = COLUMN_IGNORED};
}

static bool has_companion(const csv_table *table, const char *name)
{
    /* benchdnn's `id` stands beside the other sizes. Elsewhere it numbers the rows. */
    int index = csv_table_find(table, name), ih = csv_table_find(table, "ih");
    if (strcmp(name, "id") == 0 &&
        (ih < 0 || (index != ih - 1 && index != csv_table_find(table, "iw") + 1)))
        return false;
    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        if (strcmp(name, companions[i].name) != 0)
            continue;
        for (const char *const *other = companions[i].others; *other; other++)
            if (csv_table_find(table, *other) >= 0)
                return true;
        return false;
    }
    return true;
}

static bool fills(const table_column *column, case_key key)
{
    return column->spelled && column->spelled->key == key;
}

/* Outside a run of the input's sizes, and with no column for the filter's depth, `d` may be a
 * dilation and `depth` a place in the network. `t` may be a time. */
static void mark_ambiguous(const csv_table *table, table_column *columns)
{
    bool has_filter_depth = false;
    for (size_t i = 0; i < table->column_count; i++)
        has_filter_depth |= columns[i].rows && fills(&columns[i], KEY_KERNEL_SIZE);
    for (size_t i = 0; i < table->column_count; i++) {
        const char *cell = table->header.cells[i];
        bool among_sizes = (i > 0 && fills(&columns[i - 1], KEY_INPUT_SIZE)) ||
                           (i + 1 < table->column_count && fills(&columns[i + 1], KEY_INPUT_SIZE));
        columns[i].ambiguous =
            columns[i].rows && (csv_names_match(cell, "t") ||
                                (!has_filter_depth && !among_sizes &&
                                 (csv_names_match(cell, "d") || csv_names_match(cell, "depth"))));
    }
}

static void identify_for_some_rows(const csv_table *table, table_column *columns)
{
    unsigned filled[KEY_TOTAL] = {0};
    for (const heading *each = for_some_rows; each < for_some_rows + COUNT_OF(for_some_rows);
         each++) {
        case_key key = spec_find_spelling(each->key)->key;
        for (const char *const *name = each->names; *name; name++) {
            int index = csv_table_find(table, *name);
            if (index < 0 || filled[key] & each->slots || !has_companion(table, *name))
                continue;
            filled[key] |= each->slots;
            columns[index] = column_of(each);
        }
    }
    mark_ambiguous(table, columns);
}

static void identify_epilogue(const csv_table *table, bool from_script, table_column *columns)
{
    bool has_all = true;
    for (size_t i = 0; i < COUNT_OF(of_epilogue); i++)
        has_all = has_all && csv_table_find(table, of_epilogue[i].names[0]) >= 0;
    for (const heading *each = of_epilogue; each < of_epilogue + COUNT_OF(of_epilogue); each++) {
        int index = -1;
        for (const char *const *name = each->names; *name && index < 0; name++)
            index = csv_table_find(table, *name);
        if (index < 0)
            continue;
        columns[index] = column_of(each);
        if (has_all || from_script)
            columns[index].rows = ROWS_ALL;
    }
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
            if (known[i].names[j] && known[i].slots && known[i].key)
                numbers[number_count++] = known[i].names[j];
        }
    }
    for (const spelling *each = spec_spellings; each->name; each++)
        if (is_for_all_rows(each))
            names[count++] = each->name;
    csv_expectation expected = {.names = names, .least = 2, .fractions = numbers};
    return csv_table_read(table, path, text, strlen(text), &expected, err);
}

/* A list's parts must fill each of its items once. */
static bool check_parts(const csv_table *table, const table_column *columns, error *err)
{
    unsigned filled[KEY_TOTAL] = {0};
    const char *headings[KEY_TOTAL] = {NULL};
    for (size_t i = 0; i < table->column_count; i++) {
        if (!columns[i].spelled || !columns[i].slots)
            continue;
        case_key key = columns[i].spelled->key;
        if (filled[key] & columns[i].slots)
            return error_fail(err, "%s:%zu: the column '%s' gives what an earlier one has given",
                              table->name, table->header.line, table->header.cells[i]);
        filled[key] |= columns[i].slots;
        headings[key] = table->header.cells[i];
    }
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        case_key key =
            known[i].slots && known[i].key ? spec_find_spelling(known[i].key)->key : KEY_NAME;
        if (filled[key] && !(filled[key] & known[i].slots))
            return error_fail(err, "%s:%zu: there is a column '%s', but no '%s'", table->name,
                              table->header.line, headings[key], known[i].names[0]);
    }
    return true;
}

table_column *table_read(csv_table *table, const char *path, const char *text, bool from_script,
                         error *err)
{
    if (!read_cells(table, path, text, err))
        return NULL;
    table_column *columns = alloc_zeroed(table->column_count, sizeof *columns);
    for (size_t i = 0; i < table->column_count; i++)
        columns[i] = identify(table->header.cells[i]);
    if (check_parts(table, columns, err)) {
        identify_for_some_rows(table, columns);
        identify_epilogue(table, from_script, columns);
        return columns;
    }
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
