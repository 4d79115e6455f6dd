/* The flags of one MIOpenDriver command, with the driver's defaults and its rules for padding. */
#include "import/miopen.h"

#include "base/numbers.h"

#include <ctype.h>

enum { PADS_GIVEN, PADS_SAME, PADS_VALID };

/* Stands for a flag that is not there, where that differs from its default. */
#define ABSENT INT64_MIN

static const named_value modes[] = {{"conv", false}, {"trans", true}, {NULL, 0}};
static const named_value pad_modes[] = {
    {"default", PADS_GIVEN}, {"same", PADS_SAME}, {"valid", PADS_VALID}, {NULL, 0}};
static const named_value cast_types[] = {{"fp32", CONVRIG_F32},  {"fp16", CONVRIG_F16},
                                         {"bf16", CONVRIG_BF16}, {"fp8", CONVRIG_E4M3},
                                         {"bf8", CONVRIG_E5M2},  {NULL, 0}};
typedef struct {
    char letter;
    const char *name;
    size_t offset;
    int64_t unset, least, most;
    const named_value *words;
} flag;

#define AT(member) offsetof(miopen_command, member)

static const flag flags[] = {
    {'n', "batchsize", AT(problem.n), 100, 1, INT32_MAX},
    {'c', "in_channels", AT(problem.c), 3, 1, INT32_MAX},
    {'k', "out_channels", AT(problem.k), 32, 1, INT32_MAX},
    {'H', "in_h", AT(problem.height.input), 32, 1, INT32_MAX},
    {'W', "in_w", AT(problem.width.input), 32, 1, INT32_MAX},
    {'y', "fil_h", AT(problem.height.filter), 3, 1, INT32_MAX},
    {'x', "fil_w", AT(problem.width.filter), 3, 1, INT32_MAX},
    {'p', "pad_h", AT(problem.height.pad_before), 0, INT32_MIN, INT32_MAX},
    {'q', "pad_w", AT(problem.width.pad_before), 0, INT32_MIN, INT32_MAX},
    {'u', "conv_stride_h", AT(problem.height.stride), 1, 1, INT32_MAX},
    {'v', "conv_stride_w", AT(problem.width.stride), 1, 1, INT32_MAX},
    {'l', "dilation_h", AT(problem.height.dilation), 1, 1, INT32_MAX},
    {'j', "dilation_w", AT(problem.width.dilation), 1, 1, INT32_MAX},
    {'Y', "trans_output_pad_h", AT(problem.height.output_padding), 0, INT32_MIN, INT32_MAX},
    {'X', "trans_output_pad_w", AT(problem.width.output_padding), 0, INT32_MIN, INT32_MAX},
    /* Tools write 0 for these in 2D. */
    {'!', "in_d", AT(problem.depth.input), ABSENT, INT32_MIN, INT32_MAX},
    {'@', "fil_d", AT(problem.depth.filter), ABSENT, INT32_MIN, INT32_MAX},
    {'$', "pad_d", AT(problem.depth.pad_before), 0, INT32_MIN, INT32_MAX},
    {'#', "conv_stride_d", AT(problem.depth.stride), 1, INT32_MIN, INT32_MAX},
    {'^', "dilation_d", AT(problem.depth.dilation), 1, INT32_MIN, INT32_MAX},
    {'%', "trans_output_pad_d", AT(problem.depth.output_padding), 0, INT32_MIN, INT32_MAX},
    {'g', "group_count", AT(problem.groups), 1, 0, INT32_MAX},
    {'b', "bias", AT(bias), 0, 0, 1},
    {'F', "forw", AT(directions), 0, 0, 7},
    {'_', "spatial_dim", AT(spatial_dim), ABSENT, 2, 3},
    {'m', "mode", AT(problem.transposed), .words = modes},
    {'z', "pad_mode", AT(pad_mode), .words = pad_modes},
    {'U', "in_cast_type", AT(types[0]), .words = cast_types},
    {'R', "wei_cast_type", AT(types[1]), .words = cast_types},
    {'T', "out_cast_type", AT(types[2]), .words = cast_types},
};

/* The driver's other flags each take one value, and do not change the problem. */
static const char OTHER_FLAGS[] =
    " -i --iter -V --verify -t --time -w --wall -s --search -P --printconv -o --dump_output -S "
    "--solution -C --verification_cache -I --in_layout -O --out_layout -f --fil_layout -d "
    "--in_data "
    "-e --weights -a --in_bias -D --dout_data -r --pad_val -Z --tensor_vect -L --vector_length -G "
    "--gpualloc -M --math_type --gpubuffer_check --verify_path --init_output_nan --use_hip_graph ";

/* The depth's short flags are signs, such as -! and -#, which people quote or escape for a shell.
 */
static bool take_sign_flag(span *rest, short_text *word)
{
    const char *at = rest->at;
    size_t length = 0;
    *word = (short_text){""};
    for (; at < rest->end && !isspace((unsigned char)*at) && length < 3; at++)
        if (!strchr("\"'\\", *at))
            word->text[length++] = *at;
    if (length != 2 || word->text[0] != '-' || !strchr("!@$#^%", word->text[1]))
        return false;
    rest->at = at;
    return true;
}

short_text miopen_next_word(span *rest)
{
    span_skip(rest, " \t\n\v\f\\");
    short_text word;
    if (take_sign_flag(rest, &word))
        return word;
    const char *start = rest->at;
    size_t left = (size_t)(rest->end - start);
    bool quoted = left > 1 && strchr("\"'", *start) && isalnum((unsigned char)start[1]);
    start += quoted;
    rest->at = start;
    while (rest->at < rest->end && !isspace((unsigned char)*rest->at) &&
           !strchr("\"'`,;|&<>#)\\", *rest->at))
        rest->at++;
    word = text_short("%.*s", (int)(rest->at - start), start);
    rest->at += quoted && rest->at < rest->end;
    return word;
}

static const flag *find_flag(const char *word)
{
    for (const flag *each = flags; *word == '-' && each < flags + COUNT_OF(flags); each++)
        if (word[1] == '-' ? strcmp(word + 2, each->name) == 0
                           : word[1] == each->letter && !word[2])
            return each;
    return NULL;
}

bool miopen_knows_flag(const char *word)
{
    return find_flag(word) != NULL;
}

static int64_t *value_of(const flag *which, miopen_command *given)
{
    return (int64_t *)((char *)given + which->offset);
}

static bool read_value(const flag *which, const char *word, const char *text, int64_t *value,
                       error *err)
{
    if (which->words)
        return name_parse(which->words, text_short("value of %s,", word).text, text,
                          (uint64_t *)value, err);
    return (text_to_integer(text, value) && *value >= which->least && *value <= which->most) ||
           error_fail(err, "%s must be a whole number from %d to %d, but is '%s'", word,
                      (int)which->least, (int)which->most, text);
}

static bool read_flags(span rest, miopen_command *given, error *err)
{
    short_text stray = {""}; /* no error at the end, where people add timings and notes */
    for (short_text word; *(word = miopen_next_word(&rest)).text;) {
        if (*word.text != '-') {
            stray = *stray.text ? stray : word;
            continue;
        }
        char *equals = strchr(word.text, '=');
        short_text value = equals ? text_short("%s", equals + 1) : miopen_next_word(&rest);
        if (equals)
            *equals = '\0';
        const flag *known = find_flag(word.text);
        if (known && *stray.text)
            return error_fail(err, "'%s' stands among the flags", stray.text);
        if (!known && find_flag(value.text))
            return error_fail(err, "%s has no value before %s", word.text, value.text);
        if (!known && !*given->unknown_flag.text && !*stray.text &&
            !strstr(OTHER_FLAGS, text_short(" %s ", word.text).text))
            given->unknown_flag = word;
        if (known && !read_value(known, word.text, value.text, value_of(known, given), err))
            return false;
    }
    given->stray_word = stray;
    return true;
}

/* The driver ignores the depth's flags without --spatial_dim 3, but people who write --in_d mean
 * it. */
static bool resolve_depth(miopen_command *given, error *err)
{
    enum { DEFAULT_INPUT = 32, DEFAULT_FILTER = 3 };
    conv_axis *depth = &given->problem.depth;
    if (given->spatial_dim == ABSENT && depth->input > 1) {
        given->spatial_dim = 3;
        given->note =
            "read as 3D the commands with --in_d, though the driver needs --spatial_dim 3";
    } else if (given->spatial_dim == ABSENT &&
               (depth->filter > 1 || depth->stride > 1 || depth->dilation > 1 ||
                depth->pad_before || depth->output_padding)) {
        given->note = "ignored the depth's flags, as the driver does without --spatial_dim 3";
    }
    if (given->spatial_dim != 3)
        *depth = UNIT_AXIS;
    depth->input = depth->input == ABSENT ? DEFAULT_INPUT : depth->input;
    depth->filter = depth->filter == ABSENT ? DEFAULT_FILTER : depth->filter;
    return min64(min64(depth->input, depth->filter), min64(depth->stride, depth->dilation)) > 0 ||
           error_fail(
               err, "in 3D, --in_d, --fil_d, --conv_stride_d and --dilation_d must be at least 1");
}

/* The driver pads both sides alike. It ignores the mode where dilation matters, and if transposed.
 */
static void resolve_pads(conv_problem *problem, int64_t mode)
{
    bool dilated = false, pointwise = true;
    for (const conv_axis *axis = problem->axes; axis < problem->axes + SPATIAL_AXES; axis++) {
        dilated = dilated || axis->dilation > 1;
        pointwise = pointwise && axis->filter == 1;
    }
    for (conv_axis *axis = problem->axes; axis < problem->axes + SPATIAL_AXES; axis++) {
        int64_t total = 0;
        if (mode == PADS_SAME)
            problem_same_padding(axis->input, axis->filter, axis->stride, 1, &total);
        if (mode != PADS_GIVEN && !problem->transposed && (!dilated || pointwise))
            axis->pad_before = total / 2;
        axis->pad_after = axis->pad_before;
        axis->output_padding = problem->transposed ? axis->output_padding : 0;
    }
}

bool miopen_read_flags(span rest, uint64_t type, miopen_command *given, error *err)
{
    *given = (miopen_command){0};
    for (const flag *each = flags; each < flags + COUNT_OF(flags); each++)
        *value_of(each, given) = each->words == cast_types ? (int64_t)type : each->unset;
    if (!read_flags(rest, given, err) || !resolve_depth(given, err))
        return false;
    given->problem.groups = max64(given->problem.groups, 1);
    resolve_pads(&given->problem, given->pad_mode);
    return true;
}
