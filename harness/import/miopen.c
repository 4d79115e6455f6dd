/* MIOpenDriver's command lines, as MIOpen logs them and as scripts hold them. */
#include "import/import.h"

#include <ctype.h>
#include <stdlib.h>

static const char DRIVER[] = "MIOpenDriver";

/* What a command's flags set. */
typedef struct {
    conv_problem problem;
    int64_t bias, directions, spatial_dim, mode, pad_mode;
    uint64_t types[3]; /* of x, w and y */
} command;

enum { MODE_CONV, MODE_TRANSPOSED };
enum { PADS_GIVEN, PADS_SAME, PADS_VALID };

static const named_value modes[] = {{"conv", MODE_CONV}, {"trans", MODE_TRANSPOSED}, {NULL, 0}};
static const named_value pad_modes[] = {
    {"default", PADS_GIVEN}, {"same", PADS_SAME}, {"valid", PADS_VALID}, {NULL, 0}};
static const named_value cast_types[] = {{"fp32", CONVRIG_F32},
                                         {"fp16", CONVRIG_F16},
                                         {"bf16", CONVRIG_BF16},
                                         {"fp8", 0},
                                         {"bf8", 0},
                                         {NULL, 0}};
static const named_value operations[] = {
    {"conv", CONVRIG_F32}, {"convfp16", CONVRIG_F16}, {"convbfp16", CONVRIG_BF16}, {NULL, 0}};

typedef struct {
    char letter;
    const char *name;
    size_t offset;
    int64_t unset, least, most;
    const named_value *words;
} flag;

#define AT(member) offsetof(command, member)

/* The driver's other flags each take one value, and do not change the problem. */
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
    {'g', "group_count", AT(problem.groups), 1, 0, INT32_MAX},
    {'b', "bias", AT(bias), 0, 0, 1},
    {'F', "forw", AT(directions), 0, 0, 7},
    {'_', "spatial_dim", AT(spatial_dim), 2, 2, 3},
    {'m', "mode", AT(mode), .words = modes},
    {'z', "pad_mode", AT(pad_mode), .words = pad_modes},
    {'U', "in_cast_type", AT(types[0]), .words = cast_types},
    {'R', "wei_cast_type", AT(types[1]), .words = cast_types},
    {'T', "out_cast_type", AT(types[2]), .words = cast_types},
};

typedef struct {
    const char *at, *end;
} span;

/* The next word. It is empty where the command ends, as at a pipe or the quote that closes it. */
static short_text next_word(span *rest)
{
    while (rest->at < rest->end && (isspace((unsigned char)*rest->at) || *rest->at == '\\'))
        rest->at++;
    const char *start = rest->at;
    size_t left = (size_t)(rest->end - start);
    bool quoted = left > 1 && strchr("\"'", *start) && isalnum((unsigned char)start[1]);
    start += quoted;
    rest->at = start + (left > 1 && *start == '-' && start[1] == '#' ? 2 : 0); /* -# is a flag */
    while (rest->at < rest->end && !isspace((unsigned char)*rest->at) &&
           !strchr("\"'`,;|&<>#)\\\033", *rest->at))
        rest->at++;
    short_text word = text_short("%.*s", (int)(rest->at - start), start);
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

static int64_t *value_of(const flag *which, command *given)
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

static bool read_flags(span rest, command *given, error *err)
{
    short_text stray = {""}; /* harmless at the end, where people add timings and notes */
    for (short_text word; *(word = next_word(&rest)).text;) {
        if (*word.text != '-') {
            stray = *stray.text ? stray : word;
            continue;
        }
        char *equals = strchr(word.text, '=');
        short_text value = equals ? text_short("%s", equals + 1) : next_word(&rest);
        if (equals)
            *equals = '\0';
        const flag *known = find_flag(word.text);
        if (known && *stray.text)
            return error_fail(err, "'%s' stands among the flags", stray.text);
        if (!known && find_flag(value.text))
            return error_fail(err, "%s has no value before %s", word.text, value.text);
        if (known && !read_value(known, word.text, value.text, value_of(known, given), err))
            return false;
    }
    return true;
}

/* The driver pads both sides alike, and ignores the mode where dilation matters. */
static void apply_pad_mode(conv_problem *problem, int64_t mode)
{
    bool dilated = (problem->height.dilation > 1 || problem->width.dilation > 1) &&
                   (problem->height.filter > 1 || problem->width.filter > 1);
    for (conv_axis *axis = problem->axes; axis < problem->axes + SPATIAL_AXES; axis++) {
        int64_t total = 0;
        if (mode == PADS_SAME)
            problem_same_padding(axis->input, axis->filter, axis->stride, 1, &total);
        if (mode != PADS_GIVEN && !dilated)
            axis->pad_before = total / 2;
        axis->pad_after = axis->pad_before;
    }
}

static bool add_directions(const command *given, const char *place, int64_t count,
                           layer_set *layers, error *err)
{
    conv_problem problem = given->problem;
    problem.groups = max64(problem.groups, 1);
    /* The mask's bits run in the order of our directions. */
    for (int i = 0; direction_names[i].name; i++) {
        if (given->directions && !(given->directions >> i & 1))
            continue;
        uint64_t needs = 0;
        const char *reason = needs_of_types(direction_names[i].value, given->types, &needs);
        problem_set_needs(&problem,
                          needs | (given->bias && needs & CONVRIG_FORWARD ? CONVRIG_BIAS : 0));
        if (reason)
            layers_remark(layers, LEFT_OUT, reason, place, 1);
        else if (!layers_add(layers, "", problem, count, err))
            return false;
    }
    return true;
}

/* How often the command ran: not at all in a search for algorithms, or as `uniq -c` says. */
static int64_t count_of(span prefix)
{
    enum { UNIQ_WIDTH = 7 };
    size_t length = (size_t)(prefix.end - prefix.at), blank = strspn(prefix.at, " ");
    if (memmem(prefix.at, length, "LogCmdFind", strlen("LogCmdFind")))
        return 0;
    bool counted = length > UNIQ_WIDTH && blank > 0 && blank < UNIQ_WIDTH &&
                   blank + strspn(prefix.at + blank, "0123456789") == UNIQ_WIDTH &&
                   prefix.at[UNIQ_WIDTH] == ' ';
    return counted ? strtol(prefix.at, NULL, 10) : 1;
}

/* `rest` follows the driver's name. */
static bool read_command(span prefix, span rest, size_t line, layer_set *layers, error *err)
{
    rest.at += strncmp(rest.at, ".exe", 4) == 0 ? 4 : 0;
    rest.at += strncmp(rest.at, "\" ", 2) == 0;
    short_text operation = next_word(&rest), place = text_short("line %zu", line);
    short_text first = next_word(&(span){rest.at, rest.end});
    bool fused = strncmp(operation.text, "CBAInfer", 8) == 0;
    uint64_t type = 0;
    name_parse(operations, "operation", operation.text, &type, err);
    bool is_command = *first.text ? *first.text == '-' : type != 0;
    if ((!fused && strncasecmp(operation.text, "conv", 4) != 0) || !is_command ||
        strcmp(first.text, "--help") == 0 || strcmp(first.text, "-h") == 0)
        return true;

    const char *reason = prefix.at[strspn(prefix.at, " \t")] == '#' ? "commented out"
                         : fused                                    ? "a CBAInfer fusion"
                                                                    : NULL;
    command given = {.problem.depth = UNIT_AXIS};
    for (const flag *each = flags; each < flags + COUNT_OF(flags); each++)
        *value_of(each, &given) = each->words == cast_types ? (int64_t)type : each->unset;
    if (!reason) {
        if (!read_flags(rest, &given, err))
            return false;
        apply_pad_mode(&given.problem, given.pad_mode);
        bool crops = given.problem.height.pad_before < 0 || given.problem.width.pad_before < 0;
        reason = given.spatial_dim == 3          ? REASON_3D
                 : given.mode == MODE_TRANSPOSED ? REASON_TRANSPOSED
                 : crops                         ? REASON_CROP
                 : !type                         ? REASON_OTHER_TYPE
                                                 : NULL;
    }
    if (reason)
        layers_remark(layers, LEFT_OUT, reason, place.text, 1);
    return reason || add_directions(&given, place.text, count_of(prefix), layers, err);
}

static const char *find_driver(const char *from, const char *end)
{
    const char *found = memmem(from, (size_t)(end - from), DRIVER, strlen(DRIVER));
    return found ? found : end;
}

/* Several processes that share a log can leave more than one command on a line. */
static bool read_line(span text, size_t line, layer_set *layers, error *err)
{
    span prefix = {text.at, find_driver(text.at, text.end)};
    while (prefix.end < text.end) {
        span rest = {prefix.end + strlen(DRIVER), find_driver(prefix.end + 1, text.end)};
        if (!read_command(prefix, rest, line, layers, err))
            return false;
        prefix = rest;
    }
    return true;
}

/* MIOpen ends each logged command with -t. Without it, the lost flags would take their defaults. */
static bool is_cut_off(const char *text, span last)
{
    const char *timed = strstr(text, " -t 1");
    return timed && timed < last.at && strstr(last.at, "[LogCmd") && !strstr(last.at, " -t ") &&
           strstr(last.at, "MIOpenDriver conv");
}

bool import_miopen(const char *path, const char *text, layer_set *layers, error *err)
{
    size_t line = 1;
    for (const char *at = text; *at;) {
        span whole = {at, at};
        size_t first_line = line;
        for (bool continued = true; continued; line++) {
            whole.end = at + strcspn(at, "\r\n");
            continued = whole.end > at && whole.end[-1] == '\\' && *whole.end;
            at = whole.end + (*whole.end == '\r');
            at += *at == '\n';
        }
        if (!*whole.end && is_cut_off(text, whole)) {
            layers_remark(layers, LEFT_OUT, "the log ends within its command",
                          text_short("line %zu", first_line).text, 1);
        } else if (!read_line(whole, first_line, layers, err)) {
            error_locate(err, path, first_line,
                         (size_t)(find_driver(whole.at, whole.end) - whole.at) + 1);
            return false;
        }
    }
    for (size_t i = 0; i < layers->cases.count; i++)
        layers->cases.items[i].count += layers->cases.items[i].count == 0;
    return true;
}

bool looks_like_miopen(const char *text)
{
    return strstr(text, DRIVER) != NULL;
}
