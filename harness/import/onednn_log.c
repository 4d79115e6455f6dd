/* oneDNN's verbose log. Its shapes and post-ops are in benchdnn's notation. */
#include "import/benchdnn.h"
#include "import/import.h"
#include "import/logged.h"
#include "import/onednn_record.h"
#include "import/pasted.h"

#include <stdlib.h>

static const char MARK[] = "dnn_verbose,", OLDER_MARK[] = "dnnl_verbose,",
                  END_OF_MARK[] = "_verbose,";

/* A binary post-op's mask has a bit for each axis on which its operand is longer than 1. */
static int mask_of_output(const conv_problem *problem, const char *shape)
{
    int axes = strstr(shape, "id") ? 3 : strstr(shape, "ih") ? 2 : 1;
    int mask = (problem->n > 1) | (problem->k > 1) << 1;
    for (int i = 0; i < axes; i++)
        mask |= (problem->axes[SPATIAL_AXES - axes + i].output > 1) << (2 + i);
    return mask;
}

/* In benchdnn's notation, where a residual is `per_tensor` whatever its sizes. */
static short_text post_ops_of(const onednn_record *given, int output_mask)
{
    enum { BY_CHANNEL = 2 };
    short_text list = {""};
    span rest = span_of(given->post_ops.text);
    for (span op; span_next_word(&rest, "+;", &op);) {
        span mask = span_after(span_after(op, ":"), ":");
        bool is_residual = span_starts_with(op, "binary_add:") && output_mask & ~BY_CHANNEL &&
                           span_numbers_after(mask, "").values[0] == output_mask;
        text_append(list.text, sizeof list.text, "%s%.*s%s", *list.text ? "+" : "",
                    (int)((is_residual ? mask.at : op.end) - op.at), op.at,
                    is_residual ? "per_tensor" : "");
    }
    return list;
}

static bool read_variants(const onednn_record *given, const conv_problem *problem,
                          benchdnn_variants *variants, error *err)
{
    bool known;
    benchdnn_options options = {0};
    benchdnn_reset(&options);
    for (int i = 0; i < 3; i++)
        options.types[0][i] = benchdnn_type(given->types[i].text);
    options.biases = given->bias ? ON : OFF;
    options.epilogues[SCALES].items[0].needs = given->scaled ? CONVRIG_SCALE : 0;
    short_text list = post_ops_of(given, mask_of_output(problem, given->shape.text));
    bool sums_bias = given->bias && strcmp(given->direction, "BWD_W") == 0;
    short_text direction = text_short("%s", sums_bias ? "BWD_WB" : given->direction);
    return benchdnn_set(&options, "dir", direction.text, &known, err) &&
           benchdnn_set(&options, "attr-post-ops", list.text, &known, err) &&
           benchdnn_multiply(&options, variants, err);
}

static void add_notes(const onednn_record *given, const char *place, layer_set *layers)
{
    if (given->untyped)
        layers_remark(layers, NOTED, "took f32, since MKL-DNN logs no types", place, 1);
    if (given->zero_points)
        layers_remark(layers, NOTED, "took 0 for the zero points", place, 1);
    if (*given->other_attribute.text)
        layers_remark(layers, NOTED, "ignored the attributes that convrig lacks",
                      text_short("%s in %s", given->other_attribute.text, place).text, 1);
    if (*given->fpmath.text && strcmp(given->fpmath.text, "strict") != 0)
        layers_remark(layers, NOTED, "kept the tensors' types, though fpmath allows fewer bits",
                      place, 1);
}

static bool add_record(const onednn_record *given, int64_t calls, benchdnn_variants *variants,
                       const char *place, layer_set *layers, error *err)
{
    benchdnn_descriptor descriptor;
    conv_problem *problem = &descriptor.problem;
    if (!benchdnn_read_descriptor(given->shape.text, given->transposed, &descriptor, err) ||
        !read_variants(given, problem, variants, err))
        return false;
    const char *reason = !problem->n               ? "an empty batch"
                         : variants->reasons.count ? variants->reasons.texts[0]
                                                   : reason_in_padding(problem);
    if (reason) {
        layers_remark(layers, LEFT_OUT, reason, place, 1);
        return true;
    }
    add_notes(given, place, layers);
    for (int i = 0; i < variants->notes.count; i++)
        layers_remark(layers, NOTED, variants->notes.texts[i], place, 1);
    benchdnn_apply(&variants->items[0], problem);
    /* The log has the leading pads alone, and frameworks pad evenly. */
    if (!problem_complete(problem, &(problem_part){0}, err))
        return false;
    for (int i = 0; i < SPATIAL_AXES && !given->transposed; i++)
        logged_fit_output(&problem->axes[i], problem->axes[i].output);
    return layers_add(layers, "", *problem, calls, err);
}

typedef struct {
    layer_set *layers;
    line_counter lines;
    benchdnn_variants variants;
    hash_map built; /* the shapes that were created or run */
} log_reader;

static void read_convolution(const onednn_record *found, int64_t calls, const char *at,
                             log_reader *into)
{
    short_text place = line_counter_place(&into->lines, at);
    layer_set *layers = into->layers;
    error err;
    if (!onednn_is_whole(found))
        layers_remark(layers, LEFT_OUT, REASON_INCOMPLETE, place.text, 1);
    else if (found->untyped && found->integer_kernel)
        layers_remark(layers, LEFT_OUT, "integers, whose types MKL-DNN does not log", place.text,
                      1);
    else if (!add_record(found, calls, &into->variants, place.text, layers, &err))
        layers_remark(layers, LEFT_OUT, REASON_MISFIT,
                      text_short("%s: %s", place.text, err.message).text, 1);
}

/* The ends of records whose start was cut off, or that another process's output parted from it. */
static void leave_out_tails(span text, bool has_own_record, log_reader *into)
{
    for (text = span_before(text, END_OF_MARK); span_skip_past(&text, ",alg:");) {
        if (!span_starts_with(text, "convolution_") && !span_starts_with(text, "deconvolution_"))
            continue;
        if (!has_own_record)
            layers_remark(into->layers, LEFT_OUT, REASON_INCOMPLETE,
                          line_counter_place(&into->lines, text.at).text, 1);
        has_own_record = false;
    }
}

static void read_built(const char *text, log_reader *into)
{
    leave_out_tails(span_of(text), false, into);
    const char *last = text;
    for (span rest = span_of(text); span_skip_past(&rest, END_OF_MARK); last = rest.at) {
        onednn_record found = onednn_read_record(rest);
        span prefix = {rest.at, rest.at};
        while (prefix.at > last && prefix.at[-1] != '\n')
            prefix.at--;
        if (found.convolves && (found.ran || found.created || found.nested))
            hash_map_add(&into->built, hash_text(0, found.shape.text));
        if (found.convolves && (found.ran || found.created))
            read_convolution(&found, found.ran ? pasted_count(prefix) : 0, rest.at, into);
        leave_out_tails(rest, found.convolves, into);
    }
}

/* Dispatching also tries the convolutions that others are made of, so its records are layers only
 * in a log that has no others. */
static void read_considered(const char *text, log_reader *into)
{
    bool are_layers = !into->built.count;
    for (span rest = span_of(text); span_skip_past(&rest, END_OF_MARK);) {
        if (!span_holds(span_before(rest, END_OF_MARK), "create:"))
            continue;
        onednn_record found = onednn_read_record(rest);
        if (!found.convolves || !found.considered || !onednn_is_whole(&found))
            continue;
        if (are_layers)
            read_convolution(&found, 0, rest.at, into);
        else if (hash_map_is_new(&into->built, hash_text(0, found.shape.text)))
            layers_remark(into->layers, NOTED,
                          "ignored the shapes that were tried but never created",
                          line_counter_place(&into->lines, rest.at).text, 1);
    }
}

void import_onednn_log(const char *text, layer_set *layers)
{
    log_reader *into = alloc_zeroed(1, sizeof *into);
    into->layers = layers;
    into->lines = (line_counter){text, 1};
    read_built(text, into);
    into->lines = (line_counter){text, 1};
    read_considered(text, into);
    if (!layers->cases.count && strstr(text, ",graph,"))
        layers_remark(layers, NOTED, "ignored the records that lack strides and pads",
                      "the graph API's", 1);
    hash_map_free(&into->built);
    free(into);
}

bool looks_like_onednn_log(const char *text)
{
    return strstr(text, MARK) || strstr(text, OLDER_MARK);
}
