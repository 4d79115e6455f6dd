/* Shape tables. Each row becomes a case's mapping, and the config reader does the rest. */
#include "import/table.h"

#include "import/import.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    csv_table csv;
    const table_column *columns;
    int reason_column;   /* -1, but for the ONNX script's table */
    bool our_own;        /* so it has no notes and no misspelt headings */
    string_list runners; /* for each layer, the run and backend whose rows count */
    layer_set *layers;
    reader in;
} table_job;

typedef struct {
    size_t index, line;
    const char *const *cells;
    node_pool pool;
    node *mapping;
    const node *parts[KEY_TOTAL][4];
    const char *name, *reason;
    int64_t output[2];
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
static const node *cell_node(const table_job *job, table_row *row, int column)
{
    const char *cell = row->cells[column];
    if (!isdigit((unsigned char)cell[*cell == '-']))
        return text_node(row, cell, column);
    if (takes_list(&job->columns[column]) &&
        strpbrk(cell, job->csv.decimal_mark == ',' ? "xX*\xc3" : "xX*\xc3,"))
        return list_node(row, cell, column);
    int64_t number;
    if (!csv_table_integer(&job->csv, row->index, column, &number, job->in.err))
        return NULL;
    return text_node(row, text_short("%" PRId64, number).text, column);
}

static bool is_word_of(const named_value *table, const node *value)
{
    return node_is_none(value) || value->kind != NODE_TEXT ||
           name_parse(table, "", value->text, &(uint64_t){0}, &(error){0});
}

/* For a value that describes a real layer, but not one of ours. */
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

static bool read_key(const table_job *job, table_row *row, int index)
{
    const table_column *column = &job->columns[index];
    case_key key = column->spelled->key;
    if (key == KEY_NAME) {
        row->name = *row->name ? row->name : row->cells[index];
        return true;
    }
    const node *value = cell_node(job, row, index);
    if (!value)
        return false;
    row->reason = row->reason ? row->reason : reason_in(key, value);
    row->sizes_given += key >= KEY_INPUT && key <= KEY_KERNEL_SIZE;
    for (int slot = 0; slot < 4; slot++)
        if (column->slots >> slot & 1)
            row->parts[key][slot] = value;
    if (!column->slots)
        node_add(row->mapping,
                 (node_entry){text_node(row, column->spelled->name, index), value, 0});
    return true;
}

static bool read_cell(const table_job *job, table_row *row, int index)
{
    const char *cell = row->cells[index];
    column_role role = job->columns[index].role;
    int64_t depth = 1;
    bool transposed = false;
    if (role == COLUMN_RUNNER)
        text_append(row->runner, sizeof row->runner, "%s\n", cell);
    if (role == COLUMN_OPERATOR)
        transposed = strcasestr(cell, "trans") || strcasestr(cell, "deconv");
    if ((role == COLUMN_KEY && !read_key(job, row, index)) ||
        (role == COLUMN_DEPTH &&
         !csv_table_integer(&job->csv, row->index, index, &depth, job->in.err)) ||
        (role == COLUMN_TRANSPOSED &&
         !node_boolean(&job->in, text_node(row, cell, index), "transposed", &transposed)) ||
        ((role == COLUMN_OUTPUT_H || role == COLUMN_OUTPUT_W) &&
         !csv_table_integer(&job->csv, row->index, index, &row->output[role == COLUMN_OUTPUT_W],
                            job->in.err)))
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
    for (int slot = 0; slot < table_list_length(key); slot++) {
        const node *item = row->parts[key][slot];
        list->column = item && !any ? item->column : list->column;
        any = any || item;
        node_add(list, (node_entry){.value = item ? item : text_node(row, unset, 0)});
    }
    if (any)
        node_add(row->mapping, (node_entry){text_node(row, name, (int)list->column - 1), list, 0});
}

static bool add_layer(table_job *job, const table_row *row, const conv_case *item)
{
    const conv_problem *problem = &item->problem;
    error *err = job->in.err;
    if ((row->output[0] >= 0 && row->output[0] != problem->height.output) ||
        (row->output[1] >= 0 && row->output[1] != problem->width.output))
        return error_fail(
            err,
            "the row's sizes give an output of %" PRId64 "x%" PRId64
            ", but its column for the output's %s says %" PRId64,
            problem->height.output, problem->width.output,
            row->output[0] >= 0 && row->output[0] != problem->height.output ? "height" : "width",
            row->output[row->output[0] < 0 || row->output[0] == problem->height.output]);
    int64_t known = layers_find(job->layers, problem);
    if (known < 0)
        string_list_add(&job->runners, row->runner);
    else if (strcmp(job->runners.items[known], row->runner) != 0)
        return true;
    return layers_add(job->layers, row->name, *problem, item->count, err);
}

static bool add_row(table_job *job, table_row *row)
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
    bool ok = spec_read(&job->in, row->mapping, "this row", &spec) &&
              spec_expand(&job->in, row->mapping, &spec,
                          &(expansion){.suite = "", &(config_overrides){0}, &cases, 0, 0});
    for (size_t i = 0; ok && i < cases.count; i++)
        if (!(ok = add_layer(job, row, &cases.items[i])))
            node_locate_error(&job->in, row->mapping);
    case_list_free(&cases);
    return ok;
}

static int64_t count_of(const table_row *row)
{
    int64_t count = 1;
    for (int i = 0; i < row->mapping->length; i++)
        if (strcmp(row->mapping->entries[i].key->text, "count") == 0 &&
            !(text_to_integer(node_item(row->mapping, i)->text, &count) && count > 0))
            count = 1;
    return count;
}

static bool read_row(table_job *job, size_t index)
{
    const csv_record *record = &job->csv.rows[index];
    table_row row = {index, record->line, record->cells, .name = "", .output = {-1, -1}};
    short_text place = text_short("line %zu", row.line);
    bool is_note =
        !job->our_own && (*row.cells[0] == '#' || strcasecmp(row.cells[0], "total") == 0);
    bool ok = true;
    row.mapping = node_new(&row.pool, NODE_MAPPING, row.line, 1);
    for (int i = 0; ok && !is_note && i < (int)job->csv.column_count; i++)
        ok = !*row.cells[i] || read_cell(job, &row, i);
    if (job->reason_column >= 0 && *row.cells[job->reason_column])
        row.reason = row.cells[job->reason_column];

    if (ok && row.reason)
        layers_remark(job->layers, LEFT_OUT, row.reason, *row.name ? row.name : place.text,
                      count_of(&row));
    else if (ok && !row.sizes_given)
        layers_remark(job->layers, NOTED, "ignored the rows that describe no layer", place.text, 1);
    else
        ok = ok && add_row(job, &row);
    node_pool_free(&row.pool);
    return ok;
}

/* A misspelt heading would otherwise change the problem unseen. */
static void note_ignored_columns(const table_job *job)
{
    const csv_table *csv = &job->csv;
    for (size_t i = 0; i < csv->column_count; i++)
        if ((job->columns[i].role == COLUMN_IGNORED || job->columns[i].role == COLUMN_OPERATOR) &&
            *csv->header.cells[i])
            layers_remark(job->layers, NOTED, "ignored the columns", csv->header.cells[i], 1);
}

bool import_table_with_reasons(const char *path, const char *text, const char *reason_heading,
                               layer_set *layers, error *err)
{
    table_job job = {.layers = layers, .in = {path, err}};
    table_column *columns = table_read(&job.csv, path, text, err);
    if (!columns)
        return false;
    job.columns = columns;
    job.reason_column = reason_heading ? csv_table_find(&job.csv, reason_heading) : -1;
    job.our_own = reason_heading || (csv_table_find(&job.csv, "suite") >= 0 &&
                                     csv_table_find(&job.csv, "dil_w") >= 0 &&
                                     csv_table_find(&job.csv, "output_dtype") >= 0);
    if (!job.our_own)
        note_ignored_columns(&job);
    bool ok = true;
    for (size_t i = 0; ok && i < job.csv.row_count; i++)
        ok = read_row(&job, i);
    string_list_free(&job.runners);
    free(columns);
    csv_table_free(&job.csv);
    return ok;
}

bool import_table(const char *path, const char *text, layer_set *layers, error *err)
{
    return import_table_with_reasons(path, text, NULL, layers, err);
}
