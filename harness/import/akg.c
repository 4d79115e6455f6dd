/* The tuples of AKG's tests for Ascend: a name, a runner such as conv_run, and the input, filter,
 * four pads, stride and dilation. Forward also has a bias. */
#include "import/import.h"
#include "import/logged.h"

#include <ctype.h>

static const char RUNNER[] = "_run";
static const named_value runners[] = {{"conv_run", CONVRIG_FORWARD},
                                      {"conv_backprop_input_run", CONVRIG_BACKWARD_DATA},
                                      {"conv_backprop_filter_run", CONVRIG_BACKWARD_WEIGHTS},
                                      {NULL, 0}};

/* The quoted name before the runner, or "". */
static short_text name_in(span before)
{
    span_take_word(&before, "\"'");
    return span_text(span_take_word(&before, "\"'"));
}

static void read_tuple(span before, span rest, uint64_t direction, const char *place,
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
    short_text bias = span_text(span_take_word(&rest, " \t\r\n,)"));
    layer.epilogue = strcmp(bias.text, "True") == 0 ? CONVRIG_BIAS : 0;
    bool states_bias = layer.epilogue || strcmp(bias.text, "False") == 0;
    if (span_holds(before, "#"))
        layers_remark(layers, LEFT_OUT, "commented out", place, 1);
    else if (pads.count != 4 || (direction == CONVRIG_FORWARD && !states_bias))
        layers_remark(layers, LEFT_OUT, REASON_INCOMPLETE, place, 1);
    else
        logged_layer_add(&layer, name_in(before).text, place, layers);
}

/* Moves past the next runner that has a tuple of tuples. */
static bool skip_past_runner(span *rest)
{
    while (span_skip_past(rest, RUNNER)) {
        size_t gap = strspn(rest->at, "\"', \t\r\n");
        const char *open = rest->at + gap;
        if (memchr(rest->at, ',', gap) && *open == '(' &&
            strspn(open + 1 + strspn(open + 1, " \t\n"), "(["))
            return true;
    }
    return false;
}

void import_akg(const char *text, layer_set *layers)
{
    line_counter lines = {text, 1};
    const char *read = text;
    for (span rest = span_of(text); skip_past_runner(&rest); read = rest.at) {
        span runner = {rest.at, rest.at};
        while (runner.at > read && (isalnum((unsigned char)runner.at[-1]) || runner.at[-1] == '_'))
            runner.at--;
        span before = {runner.at, runner.at};
        while (before.at > read && before.at[-1] != '\n')
            before.at--;
        short_text place = line_counter_place(&lines, rest.at);
        uint64_t direction = name_value(runners, span_text(runner).text);
        if (direction)
            read_tuple(before, span_after(rest, "("), direction, place.text, layers);
        else
            layers_remark(layers, LEFT_OUT, "a runner of another operation", place.text, 1);
    }
}

bool looks_like_akg(const char *text)
{
    span whole = span_of(text);
    const named_value *runner = runners;
    while (runner->name && !span_holds(whole, runner->name))
        runner++;
    return runner->name && skip_past_runner(&whole);
}
