/* The tuples of AKG's tests for Ascend: a name, a runner such as conv_run, and the input, filter,
 * four pads, stride and dilation. Forward also has a bias. */
#include "import/import.h"
#include "import/logged.h"

#include <ctype.h>

static const char RUNNER[] = "_run", AROUND_BIAS[] = " \t\n,)]";
static const named_value runners[] = {{"conv_run", CONVRIG_FORWARD},
                                      {"conv_backprop_input_run", CONVRIG_BACKWARD_DATA},
                                      {"conv_backprop_filter_run", CONVRIG_BACKWARD_WEIGHTS},
                                      {NULL, 0}};

/* The quoted name that the text ends with, before a comma, or "". */
static short_text last_name_in(span text)
{
    const char *comma = text.end;
    while (comma > text.at && strchr("\"' \t\n", comma[-1]))
        comma--;
    if (comma - text.at < 2 || comma[-1] != ',' || !strchr("\"'", comma[-2]))
        return (short_text){""};
    const char *end = comma - 2, *open = memrchr(text.at, *end, (size_t)(end - text.at));
    return open && !memchr(open, '\n', (size_t)(end - open)) ? span_text((span){open + 1, end})
                                                             : (short_text){""};
}

typedef struct {
    span runner; /* empty for a bare tuple */
    short_text name;
    bool is_comment;
} found_tuple;

static void read_tuple(const found_tuple *found, span rest, uint64_t direction, const char *place,
                       layer_set *layers)
{
    logged_layer layer = {.groups = 1,
                          .count = 1,
                          .directions = direction,
                          .types = {CONVRIG_F16, CONVRIG_F16, CONVRIG_F16}};
    layer.input = span_take_numbers(&rest);
    layer.filter = span_take_numbers(&rest);
    number_list pads = span_take_numbers(&rest);
    layer.pad = (number_list){{pads.values[0], pads.values[2]}, 2};
    layer.pad_after = (number_list){{pads.values[1], pads.values[3]}, 2};
    layer.stride = span_take_numbers(&rest);
    layer.dilation = span_take_numbers(&rest);
    short_text bias = span_text(span_take_word(&rest, AROUND_BIAS));
    layer.epilogue = strcmp(bias.text, "True") == 0 ? CONVRIG_BIAS : 0;
    bool states_bias = layer.epilogue || strcmp(bias.text, "False") == 0;
    if (found->is_comment)
        layers_remark(layers, LEFT_OUT, "commented out", place, 1);
    else if (pads.count != 4 || (direction == CONVRIG_FORWARD && !states_bias))
        layers_remark(layers, LEFT_OUT, REASON_INCOMPLETE, place, 1);
    else
        logged_layer_add(&layer, found->name.text, place, layers);
}

/* Whether a tuple starts here whose first items have four sizes each. */
static bool starts_arguments(span text)
{
    enum { RANK = 4 };
    text.at++;
    span_skip(&text, " \t\n");
    bool nests = span_starts_with(text, "(") || span_starts_with(text, "[");
    return nests && isdigit((unsigned char)text.at[1 + strspn(text.at + 1, " ")]) &&
           span_take_numbers(&text).count == RANK && span_take_numbers(&text).count == RANK;
}

/* The bracket of the tuple of tuples that follows a runner's name, or NULL. */
static const char *arguments_after(const char *runner_end)
{
    const char *at = runner_end + strspn(runner_end, "\"' \t\n");
    if (*at++ != ',')
        return NULL;
    while (*(at += strspn(at, " \t\n")) == '#')
        at += strcspn(at, "\n");
    return strspn(at, "([") && strspn(at + 1 + strspn(at + 1, " \t\n"), "([") ? at : NULL;
}

/* Moves `rest` into the next tuple. */
static bool find_tuple(span *rest, found_tuple *found)
{
    const char *line = rest->at;
    for (const char *at = rest->at; at < rest->end; at += 1 + strcspn(at + 1, "([_\n")) {
        span here = {at, rest->end}, runner = {at, at};
        line = *at == '\n' ? at + 1 : line;
        const char *bracket = strchr("([", *at) && starts_arguments(here) ? at : NULL;
        if (span_skip_prefix(&here, RUNNER) && (bracket = arguments_after(here.at))) {
            runner.end = here.at;
            while (runner.at > line &&
                   (isalnum((unsigned char)runner.at[-1]) || runner.at[-1] == '_'))
                runner.at--;
        }
        if (bracket) {
            *found = (found_tuple){runner, last_name_in((span){rest->at, runner.at}),
                                   span_holds((span){line, runner.at}, "#")};
            rest->at = bracket + 1;
            return true;
        }
    }
    return false;
}

/* Only forward has a bias, so that tells its tuple without the runner's name. */
static bool is_forward(span arguments)
{
    enum { LISTS = 5 };
    for (int i = 0; i < LISTS; i++)
        if (!span_take_numbers(&arguments).count)
            return false;
    span bias = span_take_word(&arguments, AROUND_BIAS);
    return span_is(bias, "True") || span_is(bias, "False");
}

void import_akg(const char *text, layer_set *layers)
{
    line_counter lines = {text, 1};
    found_tuple found;
    for (span rest = span_of(text); find_tuple(&rest, &found);) {
        short_text place = line_counter_place(&lines, found.runner.at);
        bool is_bare = found.runner.at == found.runner.end;
        uint64_t direction = is_bare && is_forward(rest)
                                 ? CONVRIG_FORWARD
                                 : name_value(runners, span_text(found.runner).text);
        if (direction)
            read_tuple(&found, rest, direction, place.text, layers);
        else
            layers_remark(layers, LEFT_OUT,
                          is_bare ? "no runner to give its direction"
                                  : "a runner of another operation",
                          place.text, 1);
    }
}

bool looks_like_akg(const char *text)
{
    found_tuple found;
    for (span rest = span_of(text); find_tuple(&rest, &found);)
        if (name_value(runners, span_text(found.runner).text) || is_forward(rest))
            return true;
    return false;
}
