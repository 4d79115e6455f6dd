/* The cells of one row of a shape table, as a case's mapping. */
#include "import/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static node *text_node(table_row *row, const char *text, int column)
{
    return node_new_text(&row->pool, text, strlen(text), row->line, (size_t)column + 1);
}

void table_row_add(table_row *row, const char *key, const node *value)
{
    node_add(row->mapping, (node_entry){text_node(row, key, (int)value->column - 1), value, 0});
}

static bool takes_list(const table_column *column)
{
    case_key key = column->spelled->key;
    return !column->slots &&
           (key == KEY_INPUT || key == KEY_INPUT_SIZE || key == KEY_FILTER ||
            key == KEY_KERNEL_SIZE || key == KEY_STRIDE || key == KEY_PAD || key == KEY_DILATION ||
            key == KEY_OUTPUT_PADDING || key == KEY_OUTPUT_SIZE);
}

/* "3x3", "3×3", "3*3" or "3, 3". */
static node *list_node(table_row *row, const char *cell, int column)
{
    char *tuple = alloc_format("(%s)", cell);
    for (char *at = tuple; *at; at++) {
        if (strncmp(at, "\xc3\x97", 2) == 0)
            *at++ = ' ', *at = ',';
        else if (strchr("xX*", *at))
            *at = ',';
    }
    node *list = text_node(row, tuple, column);
    free(tuple);
    return list;
}

/* NULL on failure. */
static const node *cell_node(const table_reader *table, table_row *row, int column)
{
    const char *cell = row->cells[column];
    if (!isdigit((unsigned char)cell[*cell == '-']))
        return text_node(row, cell, column);
    if (takes_list(&table->columns[column]) &&
        strpbrk(cell, table->csv.decimal_mark == ',' ? "xX*\xc3" : "xX*\xc3,"))
        return list_node(row, cell, column);
    if (table->columns[column].spelled->key == KEY_ALPHA) {
        double slope;
        return csv_table_number(&table->csv, row->index, column, &slope, table->in.err)
                   ? text_node(row, text_short("%.17g", slope).text, column)
                   : NULL;
    }
    int64_t number;
    if (!csv_table_integer(&table->csv, row->index, column, &number, table->in.err))
        return NULL;
    return text_node(row, text_short("%" PRId64, number).text, column);
}

static bool is_word_of(const named_value *table, const node *value)
{
    return node_is_none(value) || value->kind != NODE_TEXT ||
           name_parse(table, "", value->text, &(uint64_t){0}, &(error){0});
}

/* Why convrig cannot express a layer with this value, or NULL. */
static const char *reason_in(case_key key, const node *value)
{
    bool crops = *value->text == '-';
    for (int i = 0; i < value->length; i++)
        crops = crops || *node_item(value, i)->text == '-';
    if (key == KEY_PAD && crops)
        return REASON_CROP;
    if ((key == KEY_DTYPE || key == KEY_OUTPUT_DTYPE) &&
        !is_word_of(key == KEY_DTYPE ? dtype_names : type_names, value) &&
        (strpbrk(value->text, "0123456789") || strcasestr(value->text, "int") ||
         strcasestr(value->text, "double")))
        return REASON_OTHER_TYPE;
    if (key == KEY_ACTIVATION && !is_word_of(activation_names, value))
        return REASON_OTHER_ACTIVATION;
    if (key == KEY_PAD_VALUES && strcasecmp(value->text, "zeros") != 0)
        return "padding other than zeros";
    return NULL;
}

static void note_variant(table_row *row, case_key key, const node *value)
{
    if (key != KEY_ACTIVATION && key != KEY_DTYPE && key != KEY_OUTPUT_DTYPE)
        return;
    uint64_t bit = 0;
    name_parse(key == KEY_ACTIVATION ? activation_names : type_names, "", value->text, &bit,
               &(error){0});
    row->has_variant |= (bit & ~(CONVRIG_F32 | CONVRIG_F16 | CONVRIG_BF16 | CONVRIG_RELU)) != 0;
    row->kind |= bit == CONVRIG_LEAKY_RELU ? ROWS_LEAKY : 0;
}

static bool read_key(const table_reader *table, table_row *row, int index)
{
    const table_column *column = &table->columns[index];
    case_key key = column->spelled->key;
    if (key == KEY_NAME) {
        row->name = *row->name ? row->name : row->cells[index];
        return true;
    }
    const node *value = cell_node(table, row, index);
    if (!value)
        return false;
    if (key == KEY_OUTPUT_SIZE && value->kind == NODE_TEXT) {
        for (int axis = !(row->kind & ROWS_3D); axis < SPATIAL_AXES; axis++)
            if (!node_integer(&table->in, value, column->spelled->name, 1, INT64_MAX,
                              &row->output[axis]))
                return false;
        return true;
    }
    row->reason = row->reason ? row->reason : reason_in(key, value);
    note_variant(row, key, value);
    if (key == KEY_COUNT && !(text_to_integer(value->text, &row->count) && row->count > 0))
        row->count = 1;
    row->sizes_given += key >= KEY_INPUT && key <= KEY_KERNEL_SIZE;
    for (int slot = 0; slot < MOST_SLOTS; slot++)
        if (column->slots >> slot & 1)
            row->parts[key][slot] = value;
    if (!column->slots) {
        row->wholes[key] = value;
        table_row_add(row, column->spelled->name, value);
    }
    return true;
}

static bool read_cell(const table_reader *table, table_row *row, int index)
{
    table_column *column = &table->columns[index];
    column->used = true;
    if (column->role == COLUMN_RUNNER)
        text_append(row->runner, sizeof row->runner, "%s\n", row->cells[index]);
    if (column->role == COLUMN_OUTPUT)
        return csv_table_integer(&table->csv, row->index, index,
                                 &row->output[__builtin_ctz(column->slots)], table->in.err);
    return column->role != COLUMN_KEY || read_key(table, row, index);
}

bool table_row_read(const table_reader *table, table_row *row, bool for_its_kind)
{
    for (int i = 0; i < (int)table->csv.column_count; i++) {
        unsigned rows = table->columns[i].rows;
        bool wanted = for_its_kind ? rows && !(rows & ~row->kind) : !rows;
        if (wanted && *row->cells[i] && !read_cell(table, row, i))
            return false;
    }
    return true;
}

/* Beside a column for the depth, one such as `stride` or `kernel` is for the other two axes. */
static void split_whole(table_row *row, case_key key, int each)
{
    const node *whole = row->wholes[key], **parts = row->parts[key];
    if (!whole || !(parts[0] || parts[each - 1]) || parts[each])
        return;
    bool list = whole->kind == NODE_LIST;
    if (list && whole->length != 2 && whole->length != 2 * each)
        return;
    for (int i = 0; i < 2 * each; i++)
        parts[each + i] = list ? node_item(whole, i * whole->length / (2 * each)) : whole;
    int kept = 0;
    for (int i = 0; i < row->mapping->length; i++)
        if (node_item(row->mapping, i) != whole)
            row->mapping->entries[kept++] = row->mapping->entries[i];
    row->mapping->length = kept;
}

/* An empty cell among a list's parts is the default, where there is one. */
static void add_parts(table_row *row, const char *name, const char *unset)
{
    case_key key = spec_find_spelling(name)->key;
    int each = key == KEY_PAD ? 2 : 1;
    split_whole(row, key, each);
    node *list = node_new(&row->pool, NODE_LIST, row->line, 1);
    bool any = false;
    for (int slot = row->kind & ROWS_3D ? 0 : each; slot < each * SPATIAL_AXES; slot++) {
        const node *item = row->parts[key][slot];
        list->column = item && !any ? item->column : list->column;
        any = any || item;
        node_add(list, (node_entry){.value = item ? item : text_node(row, unset, 0)});
    }
    if (any && !*unset && row->kind & ROWS_3D && !row->parts[key][0] && !row->reason)
        row->reason = key == KEY_INPUT_SIZE ? "3D, with no depth for the input"
                                            : "3D, with no depth for the filter";
    if (any)
        table_row_add(row, name, list);
}

static void add_zero_points(table_row *row)
{
    static const char *const sides[] = {"input", "output"};
    node *points = node_new(&row->pool, NODE_MAPPING, row->line, 1);
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        if (row->parts[KEY_ZERO_POINT][i])
            node_add(points,
                     (node_entry){text_node(row, sides[i], 0), row->parts[KEY_ZERO_POINT][i], 0});
    if (points->length)
        table_row_add(row, "zero_point", points);
}

void table_row_finish(table_row *row)
{
    if (*row->name) /* for errors */
        table_row_add(row, "name", text_node(row, row->name, 0));
    if (row->kind & ROWS_TRANSPOSED && !row->wholes[KEY_TRANSPOSED])
        table_row_add(row, "transposed", text_node(row, "true", 0));
    add_parts(row, "input_size", "");
    add_parts(row, "kernel_size", "");
    add_parts(row, "stride", "1");
    add_parts(row, "dilation", "1");
    add_parts(row, "pad", "0");
    add_parts(row, "output_padding", "0");
    add_zero_points(row);
}

void table_row_remark(const table_reader *table, const table_row *row, remark_kind kind,
                      const char *text)
{
    layers_remark(table->layers, kind, text,
                  *row->name ? row->name : text_short("line %zu", row->line).text, row->count);
}
