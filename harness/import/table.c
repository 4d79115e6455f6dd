/* Shape tables. Each row becomes a case's mapping, and the config reader does the rest. */
#include "import/table.h"

#include "base/numbers.h"
#include "import/import.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    table_reader table;
    int reason_column, notes_column; /* -1, except in a script's table */
    string_list runners;             /* for each layer, the run and backend whose rows count */
} importer;

/* Tables seldom list the output padding, but the output's size shows it. */
static void infer_output_padding(const table_row *row, conv_problem *problem)
{
    for (int i = 0; i < SPATIAL_AXES; i++) {
        conv_axis *axis = &problem->axes[i];
        if (row->wholes[KEY_OUTPUT_PADDING] || row->parts[KEY_OUTPUT_PADDING][i] ||
            row->output[i] <= axis->output)
            continue;
        int64_t missing = row->output[i] - axis->output;
        if (missing < max64(axis->stride, axis->dilation) - axis->output_padding) {
            axis->output_padding += missing;
            axis->output += missing;
        }
    }
}

static bool check_output(const table_row *row, const conv_problem *problem, error *err)
{
    static const char *const axis_names[SPATIAL_AXES] = {"depth", "height", "width"};
    int64_t sizes[] = {problem->depth.output, problem->height.output, problem->width.output};
    int first = problem_first_axis(problem);
    for (int i = 0; i < SPATIAL_AXES; i++)
        if (row->output[i] >= 0 && row->output[i] != sizes[i])
            return error_fail(err,
                              "the row's sizes give an output of %s, but its column for the "
                              "output's %s says %" PRId64,
                              text_join(sizes + first, SPATIAL_AXES - first, "x").text,
                              axis_names[i], row->output[i]);
    return true;
}

static bool add_layer(importer *self, const table_row *row, const conv_case *item)
{
    conv_problem problem = item->problem;
    if (problem.transposed)
        infer_output_padding(row, &problem);
    if (!check_output(row, &problem, self->table.in.err))
        return false;
    int64_t known = layers_find(self->table.layers, &problem);
    if (known >= 0 && strcmp(self->runners.items[known], row->runner) != 0)
        return true;
    if (!layers_add(self->table.layers, row->name, problem, item->count, self->table.in.err))
        return false;
    if (known < 0)
        string_list_add(&self->runners, row->runner);
    return true;
}

static bool add_layers(importer *self, const table_row *row)
{
    const reader *in = &self->table.in;
    case_spec spec = spec_defaults();
    case_list cases = {0};
    expansion into = {*in, "", &(config_overrides){0}, &cases};
    bool ok = spec_read(in, row->mapping, "this row", &spec) && spec_expand(&into, spec);
    for (size_t i = 0; ok && i < cases.count; i++)
        if (!(ok = add_layer(self, row, &cases.items[i])))
            node_locate_error(in, row->mapping);
    case_list_free(&cases);
    return ok;
}

static void pass_on_notes(const importer *self, const table_row *row)
{
    const char *at = self->notes_column >= 0 ? row->cells[self->notes_column] : "";
    for (size_t length; *at; at += length + (at[length] == '|')) {
        length = strcspn(at, "|");
        table_row_remark(&self->table, row, NOTED, text_short("%.*s", (int)length, at).text);
    }
}

static bool add_row(importer *self, table_row *row)
{
    const table_reader *table = &self->table;
    if (!row->reason && !table_row_read(table, row, true))
        return false;
    table_row_finish(row);
    if (row->reason)
        table_row_remark(table, row, LEFT_OUT, row->reason);
    else if (!row->sizes_given)
        layers_remark(table->layers, NOTED, "ignored the rows that describe no layer",
                      text_short("line %zu", row->line).text, 1);
    else
        return add_layers(self, row);
    return true;
}

/* A position in a script's table would mean nothing to the user. */
static void drop_position(error *err)
{
    error cause = *err;
    error_set(err, "%s", cause.message + strspn(cause.message, ":0123456789 "));
}

/* 3D, transposed, fused and 8-bit layers are stated in too many ways to refuse a whole file for one
 * that makes no sense, unless it is a file of results or a plan. */
static bool leave_out_misfit(const importer *self, const table_row *row)
{
    bool from_script = self->reason_column >= 0, shaped = row->kind & (ROWS_3D | ROWS_TRANSPOSED);
    if ((!shaped && !row->has_variant) || (self->table.our_own && !from_script))
        return false;
    error *err = self->table.in.err;
    if (from_script)
        drop_position(err);
    layers_remark(self->table.layers, LEFT_OUT,
                  row->has_variant ? "fused or 8-bit, with values that do not fit"
                                   : "3D or transposed, with sizes that do not fit",
                  err->message, row->count);
    *err = (error){0};
    return true;
}

/* People write a dash where a column does not apply. A name may be any text. */
static void empty_missing_cells(const table_reader *table, const char **cells)
{
    for (size_t i = 0; i < table->csv.column_count; i++) {
        const spelling *spelled = table->columns[i].spelled;
        if (!(spelled && spelled->key == KEY_NAME) &&
            (csv_says_missing(cells[i]) || strcmp(cells[i], "-") == 0))
            cells[i] = "";
    }
}

static bool read_row(importer *self, size_t index)
{
    const table_reader *table = &self->table;
    const csv_record *record = &table->csv.rows[index];
    empty_missing_cells(table, record->cells);
    table_row row = {index,      record->line, record->cells,
                     .name = "", .count = 1,   .output = {-1, -1, -1}};
    bool is_note =
        !table->our_own && (*row.cells[0] == '#' || strcasecmp(row.cells[0], "total") == 0);
    row.mapping = node_new(&row.pool, NODE_MAPPING, row.line, 1);
    bool ok = is_note || (table_row_read(table, &row, false) && table_row_find_kind(table, &row));
    if (self->reason_column >= 0 && *row.cells[self->reason_column])
        row.reason = row.cells[self->reason_column];
    if (ok && !add_row(self, &row))
        ok = leave_out_misfit(self, &row);
    else if (ok && !row.reason)
        pass_on_notes(self, &row);
    node_pool_free(&row.pool);
    return ok;
}

/* A misspelt heading would otherwise change the problem unseen. */
static void note_ignored_columns(const table_reader *table)
{
    const csv_table *csv = &table->csv;
    for (size_t i = 0; i < csv->column_count; i++) {
        const table_column *column = &table->columns[i];
        if (column->rows == ROWS_NONE)
            layers_remark(table->layers, NOTED,
                          "ignored the columns that count only if there are all of scale, "
                          "residual, alpha, zero_point_input and zero_point_output",
                          csv->header.cells[i], 1);
        else if (!table->our_own && *csv->header.cells[i] &&
                 (column->role == COLUMN_IGNORED || (column->rows && !column->used)))
            layers_remark(table->layers, NOTED, "ignored the columns", csv->header.cells[i], 1);
    }
}

static bool read_table(const char *path, const char *text, bool from_script, layer_set *layers,
                       error *err)
{
    importer self = {.table = {.layers = layers, .in = {path, err}}};
    csv_table *csv = &self.table.csv;
    self.table.columns = table_read(csv, path, text, from_script, err);
    if (!self.table.columns)
        return false;
    self.reason_column = from_script ? csv_table_find(csv, "left_out") : -1;
    self.notes_column = from_script ? csv_table_find(csv, "notes") : -1;
    self.table.our_own =
        from_script || (csv_table_find(csv, "suite") >= 0 && csv_table_find(csv, "dil_w") >= 0 &&
                        csv_table_find(csv, "output_dtype") >= 0);
    bool ok = true;
    for (size_t i = 0; ok && i < csv->row_count; i++)
        ok = read_row(&self, i);
    note_ignored_columns(&self.table);
    string_list_free(&self.runners);
    free(self.table.columns);
    csv_table_free(csv);
    return ok;
}

bool import_table(const char *path, const char *text, layer_set *layers, error *err)
{
    return read_table(path, text, false, layers, err);
}

bool import_script_table(const char *text, layer_set *layers, error *err)
{
    bool ok = read_table("", text, true, layers, err);
    if (!ok)
        drop_position(err);
    return ok;
}
