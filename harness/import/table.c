/* Shape tables. Each row becomes a case's mapping, and the config reader does the rest. */
#include "import/table.h"

#include "import/import.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    csv_table csv;
    table_column *columns;
    int reason_column;   /* -1, except in the ONNX script's table */
    bool our_own;        /* convrig wrote it, so it has no notes or misspelt headings */
    string_list runners; /* for each layer, the run and backend whose rows count */
    layer_set *layers;
    reader in;
} table_reader;

typedef struct {
    size_t index, line;
    const char *const *cells;
    node_pool pool;
    node *mapping;
    const node *parts[KEY_TOTAL][4];
    const char *name, *reason;
    int64_t count, output[2];
    int sizes_given;
    char runner[256];
} table_row;

static node *text_node(table_row *row, const char *text, int column)
{
    return node_new_text(&row->pool, text, strlen(text), row->line, (size_t)column + 1);
}

static bool takes_list(const table_column *column)
{
    case_key key = column->spelled->key;
    return !column->slots &&
           (key == KEY_INPUT || key == KEY_INPUT_SIZE || key == KEY_FILTER ||
            key == KEY_KERNEL_SIZE || key == KEY_STRIDE || key == KEY_PAD || key == KEY_DILATION);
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
static const node *cell_node(const table_reader *self, table_row *row, int column)
{
    const char *cell = row->cells[column];
    if (!isdigit((unsigned char)cell[*cell == '-']))
        return text_node(row, cell, column);
    if (takes_list(&self->columns[column]) &&
        strpbrk(cell, self->csv.decimal_mark == ',' ? "xX*\xc3" : "xX*\xc3,"))
        return list_node(row, cell, column);
    int64_t number;
    if (!csv_table_integer(&self->csv, row->index, column, &number, self->in.err))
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
    if ((key == KEY_INPUT && value->length == 5) || (key == KEY_KERNEL_SIZE && value->length == 3))
        return REASON_3D;
    if ((key == KEY_DTYPE || key == KEY_OUTPUT_DTYPE) && !is_word_of(dtype_names, value) &&
        (strpbrk(value->text, "0123456789") || strcasestr(value->text, "int") ||
         strcasestr(value->text, "double")))
        return REASON_OTHER_TYPE;
    if (key == KEY_ACTIVATION && !is_word_of(activation_names, value))
        return "an activation other than ReLU";
    if (key == KEY_PAD_VALUES && strcasecmp(value->text, "zeros") != 0)
        return "padding other than zeros";
    return NULL;
}

static bool read_key(const table_reader *self, table_row *row, int index)
{
    const table_column *column = &self->columns[index];
    case_key key = column->spelled->key;
    if (key == KEY_NAME) {
        row->name = *row->name ? row->name : row->cells[index];
        return true;
    }
    const node *value = cell_node(self, row, index);
    if (!value)
        return false;
    row->reason = row->reason ? row->reason : reason_in(key, value);
    if (key == KEY_COUNT && !(text_to_integer(value->text, &row->count) && row->count > 0))
        row->count = 1;
    row->sizes_given += key >= KEY_INPUT && key <= KEY_KERNEL_SIZE;
    for (int slot = 0; slot < 4; slot++)
        if (column->slots >> slot & 1)
            row->parts[key][slot] = value;
    if (!column->slots)
        node_add(row->mapping,
                 (node_entry){text_node(row, column->spelled->name, index), value, 0});
    return true;
}

static bool read_cell(const table_reader *self, table_row *row, int index)
{
    const char *cell = row->cells[index];
    column_role role = self->columns[index].role;
    int64_t depth = 1;
    uint64_t transposed = false;
    if (role == COLUMN_RUNNER)
        text_append(row->runner, sizeof row->runner, "%s\n", cell);
    if (role == COLUMN_OPERATOR)
        transposed = strcasestr(cell, "trans") || strcasestr(cell, "deconv");
    if ((role == COLUMN_KEY && !read_key(self, row, index)) ||
        (role == COLUMN_DEPTH &&
         !csv_table_integer(&self->csv, row->index, index, &depth, self->in.err)) ||
        (role == COLUMN_TRANSPOSED &&
         !node_boolean(&self->in, text_node(row, cell, index), "transposed", &transposed)) ||
        ((role == COLUMN_OUTPUT_H || role == COLUMN_OUTPUT_W) &&
         !csv_table_integer(&self->csv, row->index, index, &row->output[role == COLUMN_OUTPUT_W],
                            self->in.err)))
        return false;
    if (depth > 1 || transposed)
        row->reason = transposed ? REASON_TRANSPOSED : REASON_3D;
    return true;
}

/* An empty cell among a list's parts is the default, where there is one. */
static void add_parts(table_row *row, const char *name, const char *unset)
{
    case_key key = spec_find_spelling(name)->key;
    node *list = node_new(&row->pool, NODE_LIST, row->line, 1);
    bool any = false;
    for (int slot = 0; slot < (key == KEY_PAD ? 4 : 2); slot++) {
        const node *item = row->parts[key][slot];
        list->column = item && !any ? item->column : list->column;
        any = any || item;
        node_add(list, (node_entry){.value = item ? item : text_node(row, unset, 0)});
    }
    if (any)
        node_add(row->mapping, (node_entry){text_node(row, name, (int)list->column - 1), list, 0});
}

static bool add_layer(table_reader *self, const table_row *row, const conv_case *item)
{
    const conv_problem *problem = &item->problem;
    error *err = self->in.err;
    for (int i = 0; i < 2; i++)
        if (row->output[i] >= 0 && row->output[i] != problem->axes[1 + i].output)
            return error_fail(err,
                              "the row's sizes give an output of %" PRId64 "x%" PRId64
                              ", but its column for the output's %s says %" PRId64,
                              problem->height.output, problem->width.output, i ? "width" : "height",
                              row->output[i]);
    int64_t known = layers_find(self->layers, problem);
    if (known < 0)
        string_list_add(&self->runners, row->runner);
    else if (strcmp(self->runners.items[known], row->runner) != 0)
        return true;
    return layers_add(self->layers, row->name, *problem, item->count, err);
}

static bool add_row(table_reader *self, table_row *row)
{
    if (*row->name) /* for errors */
        node_add(row->mapping,
                 (node_entry){text_node(row, "name", 0), text_node(row, row->name, 0), 0});
    add_parts(row, "input_size", "");
    add_parts(row, "kernel_size", "");
    add_parts(row, "stride", "1");
    add_parts(row, "dilation", "1");
    add_parts(row, "pad", "0");
    case_spec spec = spec_defaults();
    case_list cases = {0};
    expansion into = {self->in, "", &(config_overrides){0}, &cases};
    bool ok = spec_read(&self->in, row->mapping, "this row", &spec) && spec_expand(&into, spec);
    for (size_t i = 0; ok && i < cases.count; i++)
        if (!(ok = add_layer(self, row, &cases.items[i])))
            node_locate_error(&self->in, row->mapping);
    case_list_free(&cases);
    return ok;
}

static bool read_row(table_reader *self, size_t index)
{
    const csv_record *record = &self->csv.rows[index];
    table_row row = {index,      record->line, record->cells,
                     .name = "", .count = 1,   .output = {-1, -1}};
    short_text place = text_short("line %zu", row.line);
    bool is_note =
        !self->our_own && (*row.cells[0] == '#' || strcasecmp(row.cells[0], "total") == 0);
    bool ok = true;
    row.mapping = node_new(&row.pool, NODE_MAPPING, row.line, 1);
    for (int i = 0; ok && !is_note && i < (int)self->csv.column_count; i++)
        ok = !*row.cells[i] || read_cell(self, &row, i);
    if (self->reason_column >= 0 && *row.cells[self->reason_column])
        row.reason = row.cells[self->reason_column];

    if (ok && row.reason)
        layers_remark(self->layers, LEFT_OUT, row.reason, *row.name ? row.name : place.text,
                      row.count);
    else if (ok && !row.sizes_given)
        layers_remark(self->layers, NOTED, "ignored the rows that describe no layer", place.text,
                      1);
    else
        ok = ok && add_row(self, &row);
    node_pool_free(&row.pool);
    return ok;
}

/* A misspelt heading would otherwise change the problem unseen. */
static void note_ignored_columns(const table_reader *self)
{
    const csv_table *csv = &self->csv;
    for (size_t i = 0; i < csv->column_count; i++)
        if ((self->columns[i].role == COLUMN_IGNORED || self->columns[i].role == COLUMN_OPERATOR) &&
            *csv->header.cells[i])
            layers_remark(self->layers, NOTED, "ignored the columns", csv->header.cells[i], 1);
}

bool import_table(const char *path, const char *text, const char *reason_heading, layer_set *layers,
                  error *err)
{
    table_reader self = {.layers = layers, .in = {path, err}};
    self.columns = table_read(&self.csv, path, text, err);
    if (!self.columns)
        return false;
    self.reason_column = reason_heading ? csv_table_find(&self.csv, reason_heading) : -1;
    self.our_own = reason_heading || (csv_table_find(&self.csv, "suite") >= 0 &&
                                      csv_table_find(&self.csv, "dil_w") >= 0 &&
                                      csv_table_find(&self.csv, "output_dtype") >= 0);
    if (!self.our_own)
        note_ignored_columns(&self);
    bool ok = true;
    for (size_t i = 0; ok && i < self.csv.row_count; i++)
        ok = read_row(&self, i);
    string_list_free(&self.runners);
    free(self.columns);
    csv_table_free(&self.csv);
    return ok;
}
