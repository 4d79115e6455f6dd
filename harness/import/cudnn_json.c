/* A graph as cudnn-frontend writes it in JSON: in its own log, and in ONNX Runtime's errors. */
#include "import/cudnn.h"

#include "config/syntax.h"

#include <math.h>
#include <stdlib.h>

static const char FIRST_KEY[] = "\"context\"";

typedef struct {
    const char *tag;
    uint64_t direction;
    const char *ports[3]; /* of x, w and y */
} convolution_kind;

static const convolution_kind kinds[] = {
    {"CONV_FPROP", CONVRIG_FORWARD, {"X", "W", "Y"}},
    {"CONV_DGRAD", CONVRIG_BACKWARD_DATA, {"DX", "W", "DY"}},
    {"CONV_WGRAD", CONVRIG_BACKWARD_WEIGHTS, {"X", "DW", "DY"}},
    {NULL}};

/* NULL if the parent is, or lacks the key. */
static const node *member(const node *parent, const char *key)
{
    for (int i = 0; parent && parent->kind == NODE_MAPPING && i < parent->length; i++)
        if (parent->entries[i].key->has_text && strcmp(parent->entries[i].key->text, key) == 0)
            return node_item(parent, i);
    return NULL;
}

static const char *text_of(const node *value)
{
    return value && value->has_text && !node_is_none(value) ? value->text : "";
}

static number_list numbers_of(const node *list)
{
    number_list found = {0};
    for (; list && found.count < list->length && found.count < MOST_NUMBERS; found.count++) {
        int64_t *value = &found.values[found.count];
        if (!text_to_integer(text_of(node_item(list, found.count)), value) || *value > INT32_MAX ||
            *value < INT32_MIN)
            return (number_list){0};
    }
    return found;
}

/* Newer releases write a float's bits, as a string of hexadecimal digits. */
static double real_of(const node *value, double unset)
{
    if (!*text_of(value))
        return unset;
    if (value->plain)
        return strtod(value->text, NULL);
    union {
        uint32_t bits;
        float real;
    } number = {(uint32_t)strtoul(value->text, NULL, 16)};
    return number.real;
}

/* The tensors are a mapping by name, or in newer releases a list with ids. */
static graph_tensor tensor_at(const node *root, const node *operation, const char *port)
{
    const node *link = member(member(operation, "inputs"), port), *all = member(root, "tensors");
    const char *name = text_of(link ? link : member(member(operation, "outputs"), port));
    const node *tensor = member(all, name);
    for (int i = 0; !tensor && all && i < all->length; i++)
        if (strcmp(text_of(member(node_item(all, i), "uid")), name) == 0)
            tensor = node_item(all, i);
    if (!tensor || !*name)
        return (graph_tensor){0};
    const char *type = text_of(member(tensor, "data_type"));
    if (!*type || strcmp(type, "NOT_SET") == 0)
        type = text_of(member(member(root, "context"), "io_data_type"));
    return (graph_tensor){numbers_of(member(tensor, "dim")), logged_type(span_of(type)),
                          hash_text(1, name), false};
}

static void read_operation(const node *root, const node *operation, cudnn_graph *graph)
{
    const char *tag = text_of(member(operation, "tag"));
    const convolution_kind *kind = kinds;
    while (kind->tag && strcmp(kind->tag, tag) != 0)
        kind++;
    if (kind->tag) {
        graph_convolution convolution = {
            .direction = kind->direction,
            .x = tensor_at(root, operation, kind->ports[0]),
            .w = tensor_at(root, operation, kind->ports[1]),
            .y = tensor_at(root, operation, kind->ports[2]),
            .pad = numbers_of(member(operation, "pre_padding")),
            .pad_after = numbers_of(member(operation, "post_padding")),
            .stride = numbers_of(member(operation, "stride")),
            .dilation = numbers_of(member(operation, "dilation")),
            .flips = strcmp(text_of(member(operation, "math_mode")), "CONVOLUTION") == 0};
        graph_set_convolution(graph, &convolution);
    } else if (strcmp(tag, "POINTWISE") == 0) {
        graph_pointwise pointwise = {
            .mode = text_short("%s", text_of(member(operation, "mode"))),
            .x = tensor_at(root, operation, "IN_0"),
            .b = tensor_at(root, operation, "IN_1"),
            .y = tensor_at(root, operation, "OUT_0"),
            .lower_clip = real_of(member(operation, "relu_lower_clip"), 0),
            .upper_clip = real_of(member(operation, "relu_upper_clip"), INFINITY),
            .slope = real_of(member(operation, "relu_lower_clip_slope"), 0),
            .swish_beta = real_of(member(operation, "swish_beta"), 1)};
        graph_add_pointwise(graph, &pointwise);
    } else {
        graph->has_other_operations = true;
    }
}

/* The object whose keys start the text, on one line, since a terminal may wrap it anywhere. */
static char *copy_object(span text)
{
    char *copy = alloc_zeroed((size_t)(text.end - text.at) + 2, 1), *out = stpcpy(copy, "{");
    bool quoted = false;
    for (int depth = 1; depth > 0 && text.at < text.end; text.at++) {
        quoted ^= *text.at == '"' && out[-1] != '\\';
        depth += quoted ? 0 : (*text.at == '{') - (*text.at == '}');
        if (*text.at != '\n')
            *out++ = *text.at;
    }
    return copy;
}

static void read_object(span text, cudnn_reader *into)
{
    error err = {0};
    node_pool pool = {0};
    char *object = copy_object(text);
    const node *documents = syntax_parse(&(reader){"", &err}, object, &pool);
    const node *root = documents && documents->length ? node_item(documents, 0) : NULL;
    const node *operations = member(root, "nodes");
    cudnn_graph graph = {0};
    for (int i = 0; operations && i < operations->length; i++)
        read_operation(root, node_item(operations, i), &graph);
    if (operations)
        graph_add_layer(&graph, 0, text.at, into);
    else
        layers_remark(into->layers, LEFT_OUT, REASON_INCOMPLETE,
                      line_counter_place(&into->lines, text.at).text, 1);
    node_pool_free(&pool);
    free(object);
}

bool cudnn_read_json(span rest, cudnn_reader *into)
{
    bool found = false;
    while (span_skip_past(&rest, FIRST_KEY)) {
        span text = {rest.at - strlen(FIRST_KEY), span_before(rest, FIRST_KEY).end};
        if (!span_holds(text, "\"CONV_"))
            continue;
        read_object(text, into);
        found = true;
    }
    return found;
}
