/* oneDNN's verbose log, from MKL-DNN's on. Its fields have moved between versions, so each is known
 * by its form. Shapes and post-ops are in benchdnn's notation. */
#include "import/benchdnn.h"
#include "import/import.h"
#include "import/logged.h"

#include <ctype.h>
#include <stdlib.h>

static const char MARK[] = "dnn_verbose,", OLDER_MARK[] = "dnnl_verbose,";
static const char SEPARATORS[] = ", \t\r\n\\";

typedef struct {
    bool ran, created, convolves, transposed, bias, scaled, zero_points, untyped, integer_kernel;
    const char *direction; /* as benchdnn names it */
    short_text types[3], fpmath;
    span post_ops, shape;
} record;

static bool skip_prefix(span *word, const char *prefix)
{
    size_t length = strlen(prefix);
    bool has = (size_t)(word->end - word->at) >= length && memcmp(word->at, prefix, length) == 0;
    word->at += has ? length : 0;
    return has;
}

static bool is(span word, const char *text)
{
    return skip_prefix(&word, text) && word.at == word.end;
}

/* "src_f32::blocked", "src:f32:a:blocked", or with no type "fsrc:nchw". */
static void read_tensor(span word, record *into)
{
    static const char *const names[] = {"src", "wei", "dst", "bia"};
    skip_prefix(&word, "diff_");
    bool untyped = skip_prefix(&word, "f");
    for (int i = 0; i < 4; i++) {
        if (!skip_prefix(&word, names[i]) || !(skip_prefix(&word, ":") || skip_prefix(&word, "_")))
            continue;
        span type = span_take_word(&word, ":");
        into->untyped |= untyped;
        if (i == 3)
            into->bias = !is(type, "undef");
        else
            into->types[i] = untyped ? (short_text){"f32"} : span_text(type);
    }
}

static void read_word(span word, record *into)
{
    if (is(word, "exec"))
        into->ran = true;
    else if (is(word, "create") || skip_prefix(&word, "create:cache_"))
        into->created = true;
    else if (is(word, "convolution") || is(word, "deconvolution"))
        into->convolves = true, into->transposed = *word.at == 'd';
    else if (skip_prefix(&word, "forward"))
        into->direction = "FWD_D";
    else if (is(word, "backward_data") || is(word, "backward_weights"))
        into->direction = is(word, "backward_data") ? "BWD_D" : "BWD_W";
    else if (skip_prefix(&word, "attr-fpmath:"))
        into->fpmath = span_text(word);
    else if (span_holds(word, "ic") && span_holds(word, "oc") && span_holds(word, "mb") &&
             !span_holds(word, ":"))
        into->shape = word;
    else
        read_tensor(word, into);
    /* Before version 2.3 all attributes were one word. */
    if (skip_prefix(&word, "attr-post-ops:"))
        into->post_ops = word;
    else if (span_holds(word, "post_ops:'"))
        into->post_ops = span_before(span_after(word, "post_ops:'"), ";'");
    into->scaled |= span_holds(word, "scale:") || span_holds(word, "scales:");
    into->zero_points |= span_holds(word, "zero-points:") || span_holds(word, "zero_points:");
    into->integer_kernel |= span_holds(word, "int8") || span_holds(word, "s8s32");
}

/* A record may be wrapped, but other output must not lend it a shape. */
static record read_record(span text)
{
    enum { MOST_LINES = 4 };
    span beyond = text;
    for (int i = 0; i < MOST_LINES; i++)
        beyond = span_after(beyond, "\n");
    text = span_before((span){text.at, beyond.at}, "_verbose,");
    record found = {0};
    for (span word; !found.shape.at && span_next_word(&text, SEPARATORS, &word);)
        read_word(word, &found);
    return found;
}

/* Every version ends the shape with the width's pad. */
static bool is_whole(const record *given)
{
    return given->direction && given->shape.at && *given->types[0].text && *given->types[1].text &&
           *given->types[2].text && isdigit((unsigned char)given->shape.end[-1]) &&
           span_holds(given->shape, "pw");
}

static bool set_options(const record *given, benchdnn_options *options, error *err)
{
    bool known;
    benchdnn_reset(options);
    for (int i = 0; i < 3; i++)
        options->types[0][i] = benchdnn_type(given->types[i].text);
    options->biases = given->bias ? ON : OFF;
    options->epilogues[SCALES].items[0].needs = given->scaled ? CONVRIG_SCALE : 0;
    span ops = given->post_ops.at ? given->post_ops : span_of("");
    char *list = alloc_format("%.*s", (int)(ops.end - ops.at), ops.at);
    for (char *at = list; (at = strchr(at, ';'));)
        *at = '+';
    short_text direction = text_short("%s", given->direction);
    bool ok = benchdnn_set(options, "dir", direction.text, &known, err) &&
              benchdnn_set(options, "attr-post-ops", list, &known, err);
    free(list);
    return ok;
}

static void add_notes(const record *given, const char *place, layer_set *layers)
{
    if (given->untyped)
        layers_remark(layers, NOTED, "took f32, since MKL-DNN logs no types", place, 1);
    if (given->zero_points)
        layers_remark(layers, NOTED, "took 0 for the zero points", place, 1);
    if (*given->fpmath.text && strcmp(given->fpmath.text, "strict") != 0)
        layers_remark(layers, NOTED, "kept the tensors' types, though fpmath allows fewer bits",
                      place, 1);
}

static bool add_record(const record *given, benchdnn_variants *variants, const char *place,
                       layer_set *layers, error *err)
{
    benchdnn_options options = {0};
    benchdnn_descriptor descriptor;
    if (!set_options(given, &options, err) || !benchdnn_multiply(&options, variants, err) ||
        !benchdnn_read_descriptor(span_text(given->shape).text, given->transposed, &descriptor,
                                  err))
        return false;
    conv_problem *problem = &descriptor.problem;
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
    return layers_add(layers, "", *problem, given->ran, err);
}

bool import_onednn_log(const char *path, const char *text, layer_set *layers, error *err)
{
    benchdnn_variants *variants = alloc_zeroed(1, sizeof *variants);
    line_counter lines = {text, 1};
    bool ok = true;
    for (span rest = span_of(text); ok && span_skip_past(&rest, "_verbose,");) {
        record found = read_record(rest);
        if (!found.convolves || !(found.ran || found.created))
            continue;
        short_text place = line_counter_place(&lines, rest.at);
        if (!is_whole(&found))
            layers_remark(layers, LEFT_OUT, REASON_INCOMPLETE, place.text, 1);
        else if (found.untyped && found.integer_kernel)
            layers_remark(layers, LEFT_OUT, "integers, whose types MKL-DNN does not log",
                          place.text, 1);
        else if (!(ok = add_record(&found, variants, place.text, layers, err)))
            error_locate(err, path, lines.line, 1);
    }
    free(variants);
    return ok;
}

bool looks_like_onednn_log(const char *text)
{
    return strstr(text, MARK) || strstr(text, OLDER_MARK);
}
