#include "import/layers.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

enum { LONGEST_NAME = 256, NAMES_SHOWN = 8 };

const char REASON_3D[] = "3D", REASON_TRANSPOSED[] = "transposed",
           REASON_CROP[] = "a crop, or negative padding",
           REASON_OTHER_TYPE[] = "an integer or other type that is not f32, f16 or bf16";

typedef struct {
    convrig_problem problem;
    size_t index;
} problem_entry;

typedef struct {
    char *key;
    size_t uses;
} name_entry;

static int compare_problems(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(convrig_problem));
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const name_entry *)a)->key, ((const name_entry *)b)->key);
}

static void free_name(void *entry)
{
    free(((name_entry *)entry)->key);
    free(entry);
}

/* How often the name has now been used within the scope. */
static size_t use_name(layer_set *layers, const char *scope, const char *name)
{
    name_entry *fresh = alloc_zeroed(1, sizeof *fresh);
    fresh->key = alloc_format("%s\n%s", scope, name);
    name_entry **found = alloc_checked(tsearch(fresh, &layers->names_taken, compare_names));
    if (*found != fresh)
        free_name(fresh);
    return ++(*found)->uses;
}

/* Reports and --filter tell cases of one type and direction apart by name. */
static char *distinct_name(layer_set *layers, const char *wanted, const convrig_problem *problem)
{
    char stem[LONGEST_NAME];
    text_set(stem, sizeof stem, "%s", wanted);
    short_text scope = text_short("%" PRIx64, problem->needs & (ALL_DTYPES | ALL_DIRECTIONS));
    for (size_t uses; *stem && (uses = use_name(layers, scope.text, stem)) > 1;) {
        char *numbered = alloc_format("%s-%zu", stem, uses);
        if (use_name(layers, scope.text, numbered) == 1)
            return numbered;
        free(numbered);
    }
    return alloc_string(stem);
}

int64_t layers_find(const layer_set *layers, const convrig_problem *problem)
{
    problem_entry **found = tfind(problem, &layers->by_problem, compare_problems);
    return found ? (int64_t)(*found)->index : -1;
}

static bool check_steps(const convrig_problem *p, error *err)
{
    const int64_t steps[] = {p->stride_h, p->stride_w,   p->dilation_h, p->dilation_w,
                             p->pad_top,  p->pad_bottom, p->pad_left,   p->pad_right};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i] > CONFIG_LARGEST_STEP)
            return error_fail(err, "a stride, dilation or pad is %" PRId64 "; the limit is %d",
                              steps[i], CONFIG_LARGEST_STEP);
    return true;
}

bool layers_add(layer_set *layers, const char *name, convrig_problem problem, int64_t count,
                error *err)
{
    problem_part culprit;
    if (!check_steps(&problem, err) || !problem_complete(&problem, &culprit, err))
        return false;
    int64_t index = layers_find(layers, &problem);
    if (index >= 0) {
        int64_t *total = &layers->cases.items[index].count;
        return !__builtin_add_overflow(*total, count, total) ||
               error_fail(err, "the count of this layer overflows 64 bits");
    }
    if (layers->cases.count == CONFIG_MOST_CASES)
        return error_fail(err, "there are more than %d cases, which is the limit",
                          CONFIG_MOST_CASES);
    problem_entry *entry = alloc_zeroed(1, sizeof *entry);
    *entry = (problem_entry){problem, layers->cases.count};
    alloc_checked(tsearch(entry, &layers->by_problem, compare_problems));
    char *distinct = distinct_name(layers, name, &problem);
    case_list_add(&layers->cases, "", distinct, &problem, count);
    free(distinct);
    return true;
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
    tdestroy(layers->by_problem, free);
    tdestroy(layers->names_taken, free_name);
    *layers = (layer_set){0};
}

const char *needs_of_types(uint64_t direction, const uint64_t types[3], uint64_t *needs)
{
    tensor_id output = problem_output(&(convrig_problem){.needs = direction});
    int written = output == TENSOR_X ? 0 : output == TENSOR_W ? 1 : 2;
    uint64_t input = types[(written + 1) % 3];
    if (!types[0] || !types[1] || !types[2])
        return REASON_OTHER_TYPE;
    if (input != types[(written + 2) % 3] ||
        (types[written] != input && types[written] != CONVRIG_F32))
        return "mixed types, other than an f32 output";
    *needs = direction | input | (types[written] != input ? CONVRIG_F32_OUTPUT : 0);
    return NULL;
}
