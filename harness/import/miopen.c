/* MIOpenDriver's command lines, as MIOpen logs them and as scripts hold them. */
#include "import/import.h"

#include <ctype.h>
#include <stdlib.h>

static const char DRIVER[] = "MIOpenDriver";

typedef enum {
    BATCH,
    IN_CHANNELS,
    OUT_CHANNELS,
    IN_H,
    IN_W,
    FILTER_H,
    FILTER_W,
    PAD_H,
    PAD_W,
    STRIDE_H,
    STRIDE_W,
    DILATION_H,
    DILATION_W,
    GROUPS,
    BIAS,
    DIRECTIONS,
    SPATIAL_DIM,
    MODE,
    PAD_MODE,
    X_TYPE,
    W_TYPE,
    Y_TYPE,
    FLAG_COUNT
} flag_id;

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

/* The driver's other flags each take one value, and do not change the problem. */
static const struct {
    char letter;
    const char *name;
    int64_t unset, least, most;
    const named_value *words;
} flags[FLAG_COUNT] = {
    [BATCH] = {'n', "batchsize", 100, 1, INT32_MAX, NULL},
    [IN_CHANNELS] = {'c', "in_channels", 3, 1, INT32_MAX, NULL},
    [OUT_CHANNELS] = {'k', "out_channels", 32, 1, INT32_MAX, NULL},
    [IN_H] = {'H', "in_h", 32, 1, INT32_MAX, NULL},
    [IN_W] = {'W', "in_w", 32, 1, INT32_MAX, NULL},
    [FILTER_H] = {'y', "fil_h", 3, 1, INT32_MAX, NULL},
    [FILTER_W] = {'x', "fil_w", 3, 1, INT32_MAX, NULL},
    [PAD_H] = {'p', "pad_h", 0, INT32_MIN, INT32_MAX, NULL},
    [PAD_W] = {'q', "pad_w", 0, INT32_MIN, INT32_MAX, NULL},
    [STRIDE_H] = {'u', "conv_stride_h", 1, 1, INT32_MAX, NULL},
    [STRIDE_W] = {'v', "conv_stride_w", 1, 1, INT32_MAX, NULL},
    [DILATION_H] = {'l', "dilation_h", 1, 1, INT32_MAX, NULL},
    [DILATION_W] = {'j', "dilation_w", 1, 1, INT32_MAX, NULL},
    [GROUPS] = {'g', "group_count", 1, 0, INT32_MAX, NULL},
    [BIAS] = {'b', "bias", 0, 0, 1, NULL},
    [DIRECTIONS] = {'F', "forw", 0, 0, 7, NULL},
    [SPATIAL_DIM] = {'_', "spatial_dim", 2, 2, 3, NULL},
    [MODE] = {'m', "mode", .words = modes},
    [PAD_MODE] = {'z', "pad_mode", .words = pad_modes},
    [X_TYPE] = {'U', "in_cast_type", .words = cast_types},
    [W_TYPE] = {'R', "wei_cast_type", .words = cast_types},
    [Y_TYPE] = {'T', "out_cast_type", .words = cast_types},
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
    rest->at = start + (left > 1 && *start == '-' && start[1] == '#' ? 2 : 0); /* a flag, too */
    while (rest->at < rest->end && !isspace((unsigned char)*rest->at) &&
           !strchr("\"'`,;|&<>#)\\\033", *rest->at))
        rest->at++;
    short_text word = text_short("%.*s", (int)(rest->at - start), start);
    rest->at += quoted && rest->at < rest->end;
    return word;
}

static flag_id find_flag(const char *word)
{
    flag_id id = 0;
    while (id < FLAG_COUNT &&
           !(word[0] == '-' && (word[1] == '-' ? strcmp(word + 2, flags[id].name) == 0
                                               : word[1] == flags[id].letter && !word[2])))
        id++;
    return id;
}

static bool read_value(flag_id id, const char *flag, const char *text, int64_t *value, error *err)
{
    if (flags[id].words)
        return name_parse(flags[id].words, text_short("value of %s,", flag).text, text,
                          (uint64_t *)value, err);
    return (text_to_integer(text, value) && *value >= flags[id].least &&
            *value <= flags[id].most) ||
           error_fail(err, "%s must be a whole number from %d to %d, but is '%s'", flag,
                      (int)flags[id].least, (int)flags[id].most, text);
}

static bool read_flags(span rest, int64_t values[FLAG_COUNT], error *err)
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
        flag_id id = find_flag(word.text);
        if (id != FLAG_COUNT && *stray.text)
            return error_fail(err, "'%s' stands among the flags", stray.text);
        if (id == FLAG_COUNT && find_flag(value.text) != FLAG_COUNT)
            return error_fail(err, "%s has no value before %s", word.text, value.text);
        if (id != FLAG_COUNT && !read_value(id, word.text, value.text, &values[id], err))
            return false;
    }
    return true;
}

/* The driver pads both sides alike, and ignores the mode where dilation matters. */
static void apply_pad_mode(int64_t values[FLAG_COUNT])
{
    bool dilated = (values[DILATION_H] > 1 || values[DILATION_W] > 1) &&
                   (values[FILTER_H] > 1 || values[FILTER_W] > 1);
    for (int axis = 0; axis < 2 && values[PAD_MODE] != PADS_GIVEN && !dilated; axis++) {
        int64_t total = 0;
        if (values[PAD_MODE] == PADS_SAME)
            problem_same_padding(values[IN_H + axis], values[FILTER_H + axis],
                                 values[STRIDE_H + axis], 1, &total);
        values[PAD_H + axis] = total / 2;
    }
}

static bool add_directions(const int64_t values[FLAG_COUNT], const char *place, int64_t count,
                           layer_set *layers, error *err)
{
    conv_problem problem = {
        .n = values[BATCH],
        .c = values[IN_CHANNELS],
        .k = values[OUT_CHANNELS],
        .groups = values[GROUPS] ? values[GROUPS] : 1,
    };
    for (int i = 0; i < SPATIAL_AXES; i++)
        problem.axes[i] =
            (conv_axis){values[IN_H + i],     values[FILTER_H + i],   0,
                        values[STRIDE_H + i], values[DILATION_H + i], values[PAD_H + i],
                        values[PAD_H + i]};
    /* The mask's bits run in the order of our directions. */
    for (int i = 0; direction_names[i].name; i++) {
        if (values[DIRECTIONS] && !(values[DIRECTIONS] >> i & 1))
            continue;
        uint64_t needs = 0;
        const char *reason =
            needs_of_types(direction_names[i].value, (const uint64_t *)&values[X_TYPE], &needs);
        problem_set_needs(&problem,
                          needs | (values[BIAS] && needs & CONVRIG_FORWARD ? CONVRIG_BIAS : 0));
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
    int64_t values[FLAG_COUNT];
    for (flag_id id = 0; id < FLAG_COUNT; id++)
        values[id] = id >= X_TYPE ? (int64_t)type : flags[id].unset;
    if (!reason) {
        if (!read_flags(rest, values, err))
            return false;
        apply_pad_mode(values);
        reason = values[SPATIAL_DIM] == 3                 ? REASON_3D
                 : values[MODE] == MODE_TRANSPOSED        ? REASON_TRANSPOSED
                 : values[PAD_H] < 0 || values[PAD_W] < 0 ? REASON_CROP
                 : !type                                  ? REASON_OTHER_TYPE
                                                          : NULL;
    }
    if (reason)
        layers_remark(layers, LEFT_OUT, reason, place.text, 1);
    return reason || add_directions(values, place.text, count_of(prefix), layers, err);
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
