/* MIOpenDriver's command lines, as MIOpen logs them and as scripts hold them. */
#include "import/miopen.h"

#include "import/import.h"
#include "import/pasted.h"

#include <stdlib.h>

static const named_value operations[] = {{"conv", CONVRIG_F32},
                                         {"convfp16", CONVRIG_F16},
                                         {"convbfp16", CONVRIG_BF16},
                                         {"convint8", CONVRIG_S8},
                                         {"convfp8", CONVRIG_E4M3},
                                         {"convbfp8", CONVRIG_E5M2},
                                         {NULL, 0}};

uint64_t miopen_type_of(const char *operation)
{
    return name_value(operations, operation);
}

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
    return span_holds(prefix, "LogCmdFind") ? 0 : pasted_count(prefix);
}

/* What follows the sign that ends a command, such as a pipe. */
static span after_command(span rest)
{
    while (*miopen_next_word(&rest).text)
        ;
    return rest;
}

static bool starts_with_hash(span line)
{
    return line.at[strspn(line.at, " \t")] == '#';
}

/* MIOpen ends a logged command with -F and -t. The flags that a cut loses would take their
 * defaults. */
static bool is_cut_off(span prefix, span rest, const miopen_line *line)
{
    bool is_last = rest.end == line->text.end;
    const span flags = {rest.at, after_command(rest).at};
    rest.at = flags.end;
    if (span_holds(flags, " -t ") || span_holds(flags, " -F "))
        return false;
    bool runs_into_another = !is_last && rest.at == rest.end;
    return span_holds(prefix, "[LogCmd") || runs_into_another || miopen_has_loose_flags(rest) ||
           (is_last && line->before_loose_flags);
}

static void note_loose_flags(span text, const char *place, layer_set *layers)
{
    if (miopen_has_loose_flags(text))
        layers_remark(layers, NOTED, "ignored the flags that belong to no command", place, 1);
}

static void note_unread_words(const miopen_command *given, const char *place, layer_set *layers)
{
    if (*given->unknown_flag.text)
        layers_remark(layers, NOTED, "ignored the flags that MIOpenDriver does not have",
                      text_short("%s in %s", given->unknown_flag.text, place).text, 1);
    if (*given->stray_word.text)
        layers_remark(layers, NOTED, "ignored the end of a command, from a word that is no flag",
                      text_short("%s in %s", given->stray_word.text, place).text, 1);
}

/* `rest` follows the driver's name. */
static bool read_command(span prefix, span rest, const miopen_line *line, layer_set *layers,
                         error *err)
{
    rest.at += strncmp(rest.at, ".exe", 4) == 0 ? 4 : 0;
    rest.at += strncmp(rest.at, "\" ", 2) == 0 || strncmp(rest.at, ": ", 2) == 0;
    short_text operation = miopen_next_word(&rest), place = text_short("line %zu", line->number);
    short_text first = miopen_next_word(&(span){rest.at, rest.end});
    bool fused = strncmp(operation.text, "CBAInfer", 8) == 0;
    uint64_t type = miopen_type_of(operation.text);
    bool is_command = *first.text ? *first.text == '-' || miopen_has_loose_flags(rest) : type != 0;
    if (!is_command || strcmp(first.text, "--help") == 0 || strcmp(first.text, "-h") == 0)
        return true;
    if (!fused && strncasecmp(operation.text, "conv", 4) != 0) {
        layers_remark(layers, NOTED, "ignored the driver's other operations", operation.text, 1);
        return true;
    }

    const char *reason = starts_with_hash(prefix) && !line->hash_is_prompt ? "commented out"
                         : fused                                           ? "a CBAInfer fusion"
                         : is_cut_off(prefix, rest, line)
                             ? "the log ends within its command, or other output cuts it"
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
    note_unread_words(&given, place.text, layers);
    rest = after_command(rest);
    span_skip(&rest, ",)\"'`");
    note_loose_flags(rest, place.text, layers);
    if (given.problem.transposed)
        undo_logging(&given.problem, span_holds(prefix, "LogCmd"), place.text, layers);
    return add_directions(&given, place.text, count_of(prefix), layers, err);
}

/* Several processes that share a log can leave more than one command on a line. */
static bool read_line(const miopen_line *line, layer_set *layers, error *err)
{
    span text = line->text, driver = miopen_find_first_command(text), prefix = {text.at, driver.at};
    if (driver.at == text.end)
        note_loose_flags(text, text_short("line %zu", line->number).text, layers);
    while (driver.at < text.end) {
        span next = miopen_find_driver((span){driver.end, text.end}), rest = {driver.end, next.at};
        if (!read_command(prefix, rest, line, layers, err))
            return false;
        prefix = rest;
        driver = next;
    }
    return true;
}

/* Nobody imports a file whose commands are all commented out, so there the sign is root's prompt.
 */
static bool all_commands_follow_a_hash(span text)
{
    for (span line; span_next_word(&text, "\n", &line);)
        if (!starts_with_hash(line) && miopen_find_first_command(line).at < line.end)
            return false;
    return true;
}

bool import_miopen(const char *path, const char *text, layer_set *layers, error *err)
{
    bool hash_is_prompt = all_commands_follow_a_hash(span_of(text));
    size_t number = 1;
    for (const char *at = text; *at;) {
        miopen_line line = miopen_next_line(&at, &number);
        line.hash_is_prompt = hash_is_prompt;
        if (!read_line(&line, layers, err)) {
            error_locate(err, path, line.number,
                         (size_t)(miopen_find_first_command(line.text).at - line.text.at) + 1);
            return false;
        }
    }
    return true;
}

bool looks_like_miopen(const char *text)
{
    span whole = span_of(text);
    return miopen_find_first_command(whole).at < whole.end;
}
