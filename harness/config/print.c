/* Cases as a tidy config, which reads back as the same cases. */
#include "config/config.h"

#include "model/print.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include <convrig/epilogue.h>

void config_print_quoted(FILE *out, const char *text)
{
    fputc('"', out);
    for (size_t length; *text; text += length ? length : 1) {
        length = text_character_length(text);
        uint32_t point = length ? text_code_point(text, length) : 0xfffd;
        if (point == '"' || point == '\\')
            fprintf(out, "\\%c", *text);
        else if (point < ' ' || (point >= 0x7f && point < 0xa0) || point == 0x2028 ||
                 point == 0x2029 || point == 0xfeff || (point >= 0xfffd && point <= 0xffff))
            fprintf(out, "\\u%04" PRIx32, point);
        else
            fwrite(text, 1, length, out);
    }
    fputc('"', out);
}

/* Unquoted only where every YAML reader takes it for text. */
static void print_name(FILE *out, const char *name)
{
    bool plain = (isalpha((unsigned char)*name) || *name == '/') &&
                 !strcasestr(" y n yes no on off true false null ", text_short(" %s ", name).text);
    for (const char *at = name; plain && *at; at++)
        plain = isalnum((unsigned char)*at) || strchr("_./-", *at);
    if (plain)
        fputs(name, out);
    else
        config_print_quoted(out, name);
}

/* Adjacent cases that print as one line, with lists for their types and directions. */
typedef struct {
    const conv_case *first;
    size_t count;
    uint64_t needs; /* of them all */
} line;

static bool same_but_for_needs(const conv_case *a, const conv_case *b)
{
    conv_problem other = b->problem;
    problem_set_needs(&other, problem_needs(&a->problem));
    other.alpha = a->problem.alpha;
    /* A line has the alpha of its first case. */
    bool has_alpha =
        a->problem.activation == CONVRIG_LEAKY_RELU && a->problem.alpha == b->problem.alpha;
    return (has_alpha || b->problem.activation != CONVRIG_LEAKY_RELU) && a->count == b->count &&
           strcmp(a->name, b->name) == 0 && problem_equal(&a->problem, &other);
}

static bool has_every_combination(const line *run)
{
    uint64_t dtypes = run->needs & ALL_DTYPES, directions = run->needs & ALL_DIRECTIONS;
    for (size_t i = 0; i < run->count; i++) {
        uint64_t needs = problem_needs(&run->first[i].problem);
        uint64_t may_differ = (ALL_DTYPES | ALL_DIRECTIONS) |
                              (needs & CONVRIG_FORWARD ? 0 : CONVRIG_EPILOGUES) |
                              (needs & CONVRIG_F32 ? CONVRIG_F32_OUTPUT : 0);
        if ((needs ^ run->needs) & ~may_differ)
            return false;
    }
    return run->count ==
           (size_t)__builtin_popcountll(dtypes) * (size_t)__builtin_popcountll(directions);
}

static line line_at(const case_list *cases, size_t index)
{
    enum { MOST_IN_A_LINE = 9 };
    line run = {.first = &cases->items[index]}, longest = run;
    while (index + run.count < cases->count && run.count < MOST_IN_A_LINE &&
           same_but_for_needs(run.first, &run.first[run.count])) {
        run.needs |= problem_needs(&run.first[run.count++].problem);
        longest = has_every_combination(&run) ? run : longest;
    }
    return longest;
}

static void add_setting(char *text, size_t size, const char *key, const named_value *table,
                        uint64_t bits)
{
    short_text names = names_of_bits(table, bits, ", ");
    if (*names.text)
        text_append(text, size, strchr(names.text, ',') ? ", %s: [%s]" : ", %s: %s", key,
                    names.text);
}

/* The needs that all lines have. Types and directions count only as whole lists. */
static uint64_t find_shared_needs(const case_list *cases)
{
    uint64_t first = line_at(cases, 0).needs, differing = 0;
    for (size_t i = 0; i < cases->count;) {
        line each = line_at(cases, i);
        differing |= each.needs ^ first;
        i += each.count;
    }
    differing |= differing & ALL_DTYPES ? ALL_DTYPES : 0;
    differing |= differing & ALL_DIRECTIONS ? ALL_DIRECTIONS : 0;
    return first & ~differing;
}

/* With ", " before each. */
static void add_settings(char *text, size_t size, uint64_t needs)
{
    text_append(text, size, "%s%s%s", needs & CONVRIG_SCALE ? ", scale: true" : "",
                needs & CONVRIG_BIAS ? ", bias: true" : "",
                needs & CONVRIG_RESIDUAL ? ", residual: true" : "");
    add_setting(text, size, "activation", activation_names, needs);
    add_setting(text, size, "dtype", dtype_names, needs);
    if (needs & OUTPUT_BITS)
        text_append(
            text, size, ", output_dtype: %s",
            name_of(type_names, output_type_of(needs & CONVRIG_F16_OUTPUT ? CONVRIG_F16
                                                                          : needs & OUTPUT_BITS)));
    if ((needs & ALL_DIRECTIONS) != CONVRIG_FORWARD)
        add_setting(text, size, "direction", direction_names, needs);
}

void config_print(FILE *out, const char *suite, const case_list *cases)
{
    uint64_t shared_needs = find_shared_needs(cases);
    int64_t shared_batch = cases->items[0].problem.n; /* or 0 if they differ */
    for (size_t i = 0; i < cases->count; i++)
        shared_batch = cases->items[i].problem.n == shared_batch ? shared_batch : 0;
    char text[1024] = "";
    if (shared_batch)
        text_append(text, sizeof text, ", batch: %" PRId64, shared_batch);
    add_settings(text, sizeof text, shared_needs);
    fputs("name: ", out);
    print_name(out, suite);
    if (*text)
        fprintf(out, "\ndefaults: {%s}", text + 2);
    fputs("\ncases:\n", out);
    for (size_t i = 0; i < cases->count;) {
        line each = line_at(cases, i);
        fputs(*each.first->name ? "  - {name: " : "  - {", out);
        if (*each.first->name) {
            print_name(out, each.first->name);
            fputs(", ", out);
        }
        conv_problem shape = each.first->problem;
        shape.n = shared_batch ? -1 : shape.n;
        problem_shape_to_yaml(&shape, text, sizeof text);
        add_settings(text, sizeof text, each.needs & ~shared_needs);
        text_append(text, sizeof text, "%s",
                    problem_constants_to_yaml(&each.first->problem, ", ").text);
        if (each.first->count > 1)
            text_append(text, sizeof text, ", count: %" PRId64, each.first->count);
        fprintf(out, "%s}\n", text);
        i += each.count;
    }
}
