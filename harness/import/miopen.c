/* MIOpenDriver's command lines, as MIOpen logs them and as scripts hold them. */
#include "import/miopen.h"

#include "import/import.h"

#include <stdlib.h>

static const char DRIVER[] = "MIOpenDriver";

static const named_value operations[] = {{"conv", CONVRIG_F32},
                                         {"convfp16", CONVRIG_F16},
                                         {"convbfp16", CONVRIG_BF16},
                                         {"convint8", CONVRIG_S8},
                                         {"convfp8", CONVRIG_E4M3},
                                         {"convbfp8", CONVRIG_E5M2},
                                         {NULL, 0}};

static bool add_directions(const miopen_command *given, const char *place, int64_t count,
                           layer_set *layers, error *err)
{
    conv_problem problem = given->problem;
    /* The driver sums s8 into s32. It writes fp8 as fp8, which convrig does not. */
    uint64_t output = given->types[2];
    const uint64_t types[] = {given->types[0], given->types[1],
                              output & CONVRIG_8_BIT && given->types[0] & CONVRIG_8_BIT
                                  ? output_type_of(output)
                                  : output};
    /* The mask's bits run in the order of our directions. */
    for (int i = 0; direction_names[i].name; i++) {
        if (given->directions && !(given->directions >> i & 1))
            continue;
        uint64_t needs = 0;
        const char *reason = needs_of_types(direction_names[i].value, types, &needs);
        problem_set_needs(&problem,
                          needs | (given->bias && needs & CONVRIG_FORWARD ? CONVRIG_BIAS : 0));
        if (reason)
            layers_remark(layers, LEFT_OUT, reason, place, 1);
        else if (!layers_add(layers, "", problem, count, err))
            return false;
        else if (needs & FP8_TYPES)
            layers_remark(layers, NOTED,
                          "took OCP's fp8 for MIOpen's FNUZ kind, and bf16 for an fp8 output",
                          place, 1);
    }
    return true;
}

static bool holds(span text, const char *word)
{
    return memmem(text.at, (size_t)(text.end - text.at), word, strlen(word)) != NULL;
}

/* MIOpen's log misstates a transposed layer: its -k is one group's, where the driver's is the
 * total, and it leaves the output padding out. */
static void undo_logging(conv_problem *problem, bool logged, const char *place, layer_set *layers)
{
    if (problem->groups > 1) {
        bool per_group = logged || problem->k % problem->groups;
        problem->k *= per_group ? problem->groups : 1;
        layers_remark(
            layers, NOTED,
            per_group
                ? "took -k for one group's channels, as MIOpen logs -m trans"
                : "took -k for all groups' channels, though MIOpen logs one group's with -m trans",
            place, 1);
    }
    bool strided =
        problem->depth.stride > 1 || problem->height.stride > 1 || problem->width.stride > 1;
    bool padded = problem->depth.output_padding || problem->height.output_padding ||
                  problem->width.output_padding;
    if (logged && strided && !padded)
        layers_remark(layers, NOTED, "took 0 for the output padding, which MIOpen does not log",
                      place, 1);
}

/* How often the command ran: not at all in a search for algorithms, or as `uniq -c` says. */
static int64_t count_of(span prefix)
{
    enum { UNIQ_WIDTH = 7 };
    size_t length = (size_t)(prefix.end - prefix.at), blank = strspn(prefix.at, " ");
    if (holds(prefix, "LogCmdFind"))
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
    short_text operation = miopen_next_word(&rest), place = text_short("line %zu", line);
    short_text first = miopen_next_word(&(span){rest.at, rest.end});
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
    miopen_command given;
    if (!reason) {
        if (!miopen_read_flags(rest, type, &given, err))
            return false;
        reason = reason_in_padding(&given.problem);
        reason = reason || type ? reason : REASON_OTHER_TYPE;
    }
    if (reason) {
        layers_remark(layers, LEFT_OUT, reason, place.text, 1);
        return true;
    }
    if (given.note)
        layers_remark(layers, NOTED, given.note, place.text, 1);
    if (given.problem.transposed)
        undo_logging(&given.problem, holds(prefix, "LogCmd"), place.text, layers);
    return add_directions(&given, place.text, count_of(prefix), layers, err);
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
