/* Whether a row of a shape table is 3D, transposed, depthwise or no convolution. Tables say so in
 * many ways, or mix kinds. */
#include "import/table.h"

#include "base/numbers.h"

typedef struct {
    bool says_2d, says_3d, says_transposed; /* in a column such as `type` */
    bool says_depthwise;
    const char *other_operator; /* the reason to leave it out */
    bool deep, maybe_deep;      /* by a size over 1, under a plain or an ambiguous heading */
    bool pads_depth, pads_output;
} evidence;

/* ConvTranspose2d, Deconv, TransConv and MIOpen's trans, but not DenseNet's Transition. */
static bool names_transposed(const char *type)
{
    const char *trans = strcasestr(type, "trans");
    return strcasestr(type, "deconv") || strcasestr(type, "transpos") ||
           strcasestr(type, "transconv") || (trans && strchr("_- .123", trans[strlen("trans")]));
}

static bool names_plain_convolution(const char *type)
{
    static const char *const names[] = {"conv", "conv1d", "conv2d", "conv3d", "convolution"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(type, names[i]) == 0)
            return true;
    return false;
}

static bool names_other_operator(const char *type)
{
    static const char *const words[] = {"pool",    "norm",    "linear",  "gemm",     "matmul",
                                        "relu",    "softmax", "sample",  "concat",   "dropout",
                                        "flatten", "resize",  "shuffle", "attention"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(type, words[i]) && !strcasestr(type, "conv"))
            return true;
    return false;
}

static bool names_depthwise(const char *type)
{
    size_t length = strlen(type);
    return strcasestr(type, "depthwise") || strncasecmp(type, "dw", 2) == 0 ||
           (length > 2 && strcasecmp(type + length - 2, "dw") == 0);
}

static void read_type(const table_reader *table, const char *type, evidence *found)
{
    found->says_2d |= strcasestr(type, "2d") || strcasestr(type, "1d");
    found->says_3d |= strcasestr(type, "3d") != NULL;
    found->says_transposed |= names_transposed(type);
    if (strcasestr(type, "separable"))
        found->other_operator = "separable, which is two convolutions";
    else if (names_depthwise(type))
        found->says_depthwise = true;
    else if (names_other_operator(type))
        found->other_operator = "not a convolution";
    else if (!names_transposed(type) && !names_plain_convolution(type))
        layers_remark(table->layers, NOTED, "took these types for plain convolutions", type, 1);
}

static evidence gather(const table_reader *table, const table_row *row)
{
    evidence found = {0};
    for (int i = 0; i < (int)table->csv.column_count; i++) {
        const table_column *column = &table->columns[i];
        const char *cell = row->cells[i];
        if (*cell && column->role == COLUMN_OPERATOR)
            read_type(table, cell, &found);
        if (!column->rows || column->role != COLUMN_KEY || !strpbrk(cell, "123456789"))
            continue;
        case_key key = column->spelled->key;
        int64_t size;
        if ((key == KEY_INPUT_SIZE || key == KEY_KERNEL_SIZE) &&
            (!csv_table_integer(&table->csv, row->index, i, &size, &(error){0}) || size > 1))
            *(column->ambiguous ? &found.maybe_deep : &found.deep) = true;
        found.deep |= table->our_own && key == KEY_INPUT_SIZE;
        found.pads_depth |= key == KEY_PAD;
        found.pads_output |= key == KEY_OUTPUT_PADDING;
    }
    return found;
}

static bool has_3d_list(const table_row *row)
{
    static const int lengths[KEY_TOTAL] = {
        [KEY_INPUT] = TENSOR_AXES,       [KEY_FILTER] = TENSOR_AXES,
        [KEY_INPUT_SIZE] = SPATIAL_AXES, [KEY_KERNEL_SIZE] = SPATIAL_AXES,
        [KEY_STRIDE] = SPATIAL_AXES,     [KEY_DILATION] = SPATIAL_AXES,
        [KEY_PAD] = SPATIAL_AXES};
    for (int key = 0; key < KEY_TOTAL; key++)
        if (lengths[key] && row->wholes[key] && row->wholes[key]->length == lengths[key])
            return true;
    return false;
}

/* `d` may be a dilation or a depth in the network. */
static bool has_ambiguous_input_depth(const table_reader *table)
{
    for (size_t i = 0; i < table->csv.column_count; i++)
        if (table->columns[i].ambiguous && table->columns[i].spelled->key == KEY_INPUT_SIZE)
            return true;
    return false;
}

/* Why the row's kind is in doubt, or NULL. */
static const char *doubt_in(const table_reader *table, const table_row *row, const evidence *found)
{
    bool is_3d = row->kind & ROWS_3D;
    if (is_3d && found->says_2d && !found->says_3d)
        return "a depth, but a type that says 1D or 2D";
    if (!is_3d && found->says_3d && row->kind & ROWS_TRANSPOSED)
        return "a type that says 3D, but no depth";
    if (!is_3d && found->maybe_deep && has_ambiguous_input_depth(table))
        return "a column `d` or `depth` that may be the input's depth; if it is, call it in_d";
    return NULL;
}

static void note_what_is_not_read(const table_reader *table, const table_row *row,
                                  const evidence *found)
{
    if (!(row->kind & ROWS_3D) && found->says_3d)
        table_row_remark(table, row, NOTED,
                         "read as 2D the rows that say 3D but have no depth over 1");
    else if (!(row->kind & ROWS_3D) && (found->maybe_deep || found->pads_depth))
        table_row_remark(table, row, NOTED, "read as 2D the rows whose input has no depth over 1");
    if (!(row->kind & ROWS_TRANSPOSED) && found->pads_output)
        table_row_remark(
            table, row, NOTED,
            "ignored the output padding of rows that do not say that they are transposed");
}

/* Returns why that cannot be done, or NULL. */
static const char *make_depthwise(table_row *row)
{
    const node *channels = row->wholes[KEY_IN_CHANNELS], *groups = row->wholes[KEY_GROUPS];
    if (groups)
        return channels && strcmp(channels->text, groups->text) != 0
                   ? "a depthwise type, but fewer groups than channels"
                   : NULL;
    if (!channels)
        return "a depthwise type, but no column for its channels or groups";
    table_row_add(row, "groups", channels);
    if (!row->wholes[KEY_OUT_CHANNELS] && !row->wholes[KEY_FILTER])
        table_row_add(row, "out_channels", channels);
    return NULL;
}

bool table_row_find_kind(const table_reader *table, table_row *row)
{
    const node *flag = row->wholes[KEY_TRANSPOSED];
    uint64_t flagged = false;
    if (flag && !node_boolean(&table->in, flag, "transposed", &flagged))
        return false;
    evidence found = gather(table, row);
    bool transposed = flagged || found.says_transposed;
    bool is_3d =
        found.deep || has_3d_list(row) || (found.maybe_deep && (found.says_3d || found.pads_depth));
    row->kind |= (is_3d ? ROWS_3D : 0) | (transposed ? ROWS_TRANSPOSED : 0);
    if (!row->reason && row->sizes_given)
        row->reason = found.other_operator;
    if (!row->reason && row->sizes_given && found.says_depthwise)
        row->reason = make_depthwise(row);
    if (!row->reason && flag && !flagged && transposed)
        row->reason = "a transposed type, but `transposed` is false";
    if (!row->reason)
        row->reason = doubt_in(table, row, &found);
    if (!row->reason)
        note_what_is_not_read(table, row, &found);
    return true;
}
