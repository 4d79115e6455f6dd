#include "import/layers.h"

#include "model/roles.h"

#include <inttypes.h>
#include <stdlib.h>

enum { LONGEST_NAME = 256, NAMES_SHOWN = 8 };

const char REASON_CROP[] = "a crop, or negative padding",
           REASON_OTHER_TYPE[] = "a type that convrig lacks",
           REASON_OTHER_ACTIVATION[] = "an activation that convrig lacks",
           REASON_EPILOGUE_ORDER[] =
               "post-ops in an order other than scale, bias, residual, activation";

/* How often the name has now been used within the scope. */
static size_t use_name(layer_set *layers, const char *scope, const char *name)
{
    return hash_map_count(&layers->names_taken, hash_text(hash_text(0, scope), name));
}

/* Reports and --filter tell cases of one type and direction apart by name. */
static char *distinct_name(layer_set *layers, const char *wanted, const conv_problem *problem)
{
    char stem[LONGEST_NAME];
    text_set(stem, sizeof stem, "%s", wanted);
    short_text scope = text_short("%" PRIx64, problem->dtype | problem->direction);
    for (size_t uses; *stem && (uses = use_name(layers, scope.text, stem)) > 1;) {
        char *numbered = alloc_format("%s-%zu", stem, uses);
        if (use_name(layers, scope.text, numbered) == 1)
            return numbered;
        free(numbered);
    }
    return alloc_string(stem);
}

int64_t layers_find(const layer_set *layers, const conv_problem *problem)
{
    size_t index = hash_map_find(&layers->by_problem, hash_bytes(0, problem, sizeof *problem));
    return index == KEY_ABSENT ? -1 : (int64_t)index;
}

static bool check_steps(const conv_problem *problem, error *err)
{
    for (const conv_axis *axis = problem->axes; axis < problem->axes + SPATIAL_AXES; axis++) {
        int64_t step =
            max64(max64(axis->stride, axis->dilation), max64(axis->pad_before, axis->pad_after));
        if (step > CONFIG_LARGEST_STEP)
            return error_fail(err, "a stride, dilation or pad is %" PRId64 "; the limit is %d",
                              step, CONFIG_LARGEST_STEP);
    }
    return true;
}

bool layers_add(layer_set *layers, const char *name, conv_problem problem, int64_t count,
                error *err)
{
    problem_part culprit;
    if (!check_steps(&problem, err) || !problem_complete(&problem, &culprit, err))
        return false;
    size_t index = hash_map_add(&layers->by_problem, hash_bytes(0, &problem, sizeof problem));
    if (index < layers->cases.count) {
        int64_t *total = &layers->cases.items[index].count;
        return !__builtin_add_overflow(*total, count, total) ||
               error_fail(err, "the count of this layer overflows 64 bits");
    }
    if (layers->cases.count == CONFIG_MOST_CASES)
        return error_fail(err, "there are more than %d cases, which is the limit",
                          CONFIG_MOST_CASES);
    char *distinct = distinct_name(layers, name, &problem);
    case_list_add(&layers->cases, "", distinct, &problem, count);
    free(distinct);
    return true;
}

void layers_count_at_least_once(layer_set *layers)
{
    for (size_t i = 0; i < layers->cases.count; i++)
        layers->cases.items[i].count += layers->cases.items[i].count == 0;
}

void layers_remark(layer_set *layers, remark_kind kind, const char *text, const char *name,
                   int64_t count)
{
    size_t i = 0;
    while (i < layers->remark_count && strcmp(layers->remarks[i].text, text) != 0)
        i++;
    if (i == layers->remark_count) {
        layers->remarks = alloc_grow(layers->remarks, i, sizeof *layers->remarks);
        layers->remarks[layers->remark_count++] = (remark){.kind = kind, alloc_string(text)};
    }
    layers->remarks[i].count += (double)count;
    char shown[LONGEST_NAME];
    text_set(shown, sizeof shown, "%s", name);
    if (use_name(layers, text, shown) == 1)
        string_list_add(&layers->remarks[i].names, shown);
}

void layers_print_remarks(const layer_set *layers, bool every_name, FILE *out)
{
    for (size_t i = 0; i < layers->remark_count; i++) {
        const remark *each = &layers->remarks[i];
        fputs("convrig: ", out);
        if (each->kind == LEFT_OUT)
            fprintf(out, "left out %.0f layer%s (", each->count, each->count == 1 ? "" : "s");
        text_print(out, each->text);
        fputs(each->kind == LEFT_OUT ? "):" : ":", out);
        size_t shown = 0;
        for (; shown < each->names.count && (every_name || shown < NAMES_SHOWN); shown++) {
            fputs(every_name ? "\n  " : shown ? ", " : " ", out);
            text_print(out, each->names.items[shown]);
        }
        if (shown < each->names.count)
            fprintf(out, " and %zu more, which --verbose names", each->names.count - shown);
        fputc('\n', out);
    }
}

double layers_left_out(const layer_set *layers)
{
    double count = 0;
    for (size_t i = 0; i < layers->remark_count; i++)
        count += layers->remarks[i].kind == LEFT_OUT ? layers->remarks[i].count : 0;
    return count;
}

void layers_free(layer_set *layers)
{
    for (size_t i = 0; i < layers->remark_count; i++) {
        free(layers->remarks[i].text);
        string_list_free(&layers->remarks[i].names);
    }
    free(layers->remarks);
    case_list_free(&layers->cases);
    hash_map_free(&layers->by_problem);
    hash_map_free(&layers->names_taken);
    *layers = (layer_set){0};
}

const char *reason_in_padding(const conv_problem *problem)
{
    for (const conv_axis *axis = problem->axes; axis < problem->axes + SPATIAL_AXES; axis++) {
        if (axis->pad_before < 0 || axis->pad_after < 0 || axis->output_padding < 0)
            return REASON_CROP;
        if (axis->output_padding >= max64(axis->stride, axis->dilation))
            return "an output padding as large as the stride and the dilation";
    }
    return NULL;
}

/* Scales and biases fold into one of each, and a bias may be added after the residual. */
bool epilogue_append(uint64_t *epilogue, uint64_t step)
{
    if (*epilogue & ALL_ACTIVATIONS ||
        (*epilogue & CONVRIG_RESIDUAL && step & (CONVRIG_SCALE | CONVRIG_RESIDUAL)))
        return false;
    *epilogue |= step;
    return true;
}

const char *needs_of_types(uint64_t direction, const uint64_t types[3], uint64_t *needs)
{
    tensor_id output = problem_output(&(conv_problem){.direction = direction});
    int written = output == TENSOR_X ? 0 : output == TENSOR_W ? 1 : 2;
    uint64_t input = types[(written + 1) % 3];
    if (!types[0] || !types[1] || !types[2])
        return REASON_OTHER_TYPE;
    if ((input | types[(written + 2) % 3]) & CONVRIG_8_BIT && direction != CONVRIG_FORWARD)
        return "an 8-bit type in a backward direction";
    bool integers = input & (CONVRIG_S8 | CONVRIG_U8);
    if (types[(written + 2) % 3] != (integers ? CONVRIG_S8 : input) ||
        !(types[written] & limits_of(input).outputs))
        return "mixed types that convrig lacks";
    *needs = direction | input | output_bit_for(input, types[written]) |
             (integers && types[written] != CONVRIG_S32 ? CONVRIG_SCALE : 0);
    return NULL;
}
