/* From a spec to cases: sweeps, overrides, and the lists of types and directions. */
#include "config/spec.h"

#include "base/numbers.h"
#include "model/print.h"

#include <stdlib.h>

enum { MOST_NAME_BYTES = 256 * MIB };

typedef struct {
    const reader *in;
    const node *mapping;
    expansion *into;
} job_of_case;

static const char *name_given(const case_spec *spec)
{
    const node *name = spec->source[KEY_NAME].value;
    return name && !(name->plain && strcmp(name->text, "null") == 0) ? name->text : NULL;
}

/* Errors point at the key to blame. That may stand in the defaults, so they name the case too. */
static bool blame(const job_of_case *job, const case_spec *spec, case_key key, const char *suffix)
{
    const char *name = name_given(spec);
    if (name || *suffix)
        error_prefix(job->in->err, "case '%s%s': ", text_short("%s", name ? name : "").text,
                     suffix);
    node_locate_error(job->in, spec->source[key].value ? spec->source[key].value : job->mapping);
    return false;
}

static bool add_case(const job_of_case *job, const case_spec *spec, const char *suffix,
                     conv_problem problem, uint64_t dtype, uint64_t direction)
{
    const case_values *given = &spec->values;
    if (given->output_dtype && given->output_dtype != CONVRIG_F32 && given->output_dtype != dtype) {
        error_set(job->in->err, "output_dtype must be f32 or the dtype (%s), but is %s",
                  name_of(dtype_names, dtype), name_of(dtype_names, given->output_dtype));
        return blame(job, spec, KEY_OUTPUT_DTYPE, suffix);
    }
    problem_set_needs(&problem,
                      dtype | direction |
                          (direction == CONVRIG_FORWARD ? given->activation | given->bias : 0));
    problem.output_dtype = given->output_dtype ? given->output_dtype : dtype;
    char *stem = name_given(spec) ? alloc_string(name_given(spec)) : problem_name(&problem);
    char *name = alloc_format("%s%s", stem, suffix);
    case_list_add(job->into->cases, job->into->suite, name, &problem, given->count);
    free(name);
    free(stem);
    return true;
}

static uint64_t bits_of(const case_values *given, const config_overrides *overrides, case_key key)
{
    if (key == KEY_DTYPE)
        return overrides->dtypes ? overrides->dtypes : given->dtypes;
    return overrides->directions ? overrides->directions : given->directions;
}

static bool add_variants(const job_of_case *job, const case_spec *spec, const char *suffix)
{
    const config_overrides *overrides = job->into->overrides;
    uint64_t dtypes = bits_of(&spec->values, overrides, KEY_DTYPE);
    uint64_t directions = bits_of(&spec->values, overrides, KEY_DIRECTION);
    conv_problem problem;
    case_key culprit;
    if (!spec_resolve(spec, overrides->batch, &problem, &culprit, job->in->err))
        return blame(job, spec, culprit, suffix);
    for (const named_value *direction = direction_names; direction->name; direction++)
        for (const named_value *dtype = dtype_names; dtype->name; dtype++)
            if (directions & direction->value && dtypes & dtype->value &&
                !add_case(job, spec, suffix, problem, dtype->value, direction->value))
                return false;
    return true;
}

static bool sweep_from(const job_of_case *job, case_spec *spec, int axis, const char *suffix)
{
    if (axis == spec->axis_count)
        return add_variants(job, spec, suffix);
    key_source swept = spec->axes[axis];
    spec->batch_replaces_n |= swept.spelled->key == KEY_BATCH;
    bool ok = true;
    for (int i = 0; ok && i < swept.value->length; i++) {
        const node *value = node_item(swept.value, i);
        char *longer =
            alloc_format("%s/%s=%s", suffix, swept.spelled->name, spec_value_text(value).text);
        ok = spec_set(job->in, (key_source){swept.spelled, value, swept.level}, spec) &&
             sweep_from(job, spec, axis + 1, longer);
        free(longer);
    }
    return ok;
}

/* The factor by which a key multiplies the cases. */
static double count_values(const job_of_case *job, const case_spec *spec, case_key key)
{
    const key_source *axis = spec->axes;
    while (axis < spec->axes + spec->axis_count && axis->spelled->key != key)
        axis++;
    bool swept = axis < spec->axes + spec->axis_count;
    if (key != KEY_DTYPE && key != KEY_DIRECTION)
        return swept ? axis->value->length : 1;
    case_values point = spec->values;
    double count = 0;
    for (int i = 0; i < (swept ? axis->value->length : 1); i++)
        if (!swept || axis->spelled->read(job->in, node_item(axis->value, i), "", &point))
            count += __builtin_popcountll(bits_of(&point, job->into->overrides, key));
    return count;
}

static double mean_name_length(const case_spec *spec)
{
    for (const key_source *axis = spec->axes; axis < spec->axes + spec->axis_count; axis++) {
        double total = 0;
        for (int i = 0; axis->spelled->key == KEY_NAME && i < axis->value->length; i++)
            total += (double)strlen(node_item(axis->value, i)->text);
        if (total > 0)
            return total / axis->value->length;
    }
    return name_given(spec) ? (double)strlen(name_given(spec)) : 0;
}

static bool count_cases(const job_of_case *job, const case_spec *spec)
{
    expansion *into = job->into;
    double count = 1;
    for (case_key key = 0; key < KEY_SWEEP; key++)
        count *= count_values(job, spec, key);
    into->case_count += count;
    into->name_bytes += count * (mean_name_length(spec) + (double)strlen(into->suite));
    const node *at = spec->axis_count ? spec->source[KEY_SWEEP].value : job->mapping;
    if (count > CONFIG_MOST_CASES)
        return node_fail(job->in, at, "this sweep makes %.0f cases; the limit is %d", count,
                         CONFIG_MOST_CASES);
    if (into->case_count > CONFIG_MOST_CASES)
        return node_fail(job->in, job->mapping, "there are more than %d cases, which is the limit",
                         CONFIG_MOST_CASES);
    return into->name_bytes <= MOST_NAME_BYTES ||
           node_fail(job->in, job->mapping,
                     "the cases' names take more than %s, which is the limit",
                     text_bytes(MOST_NAME_BYTES).text);
}

bool spec_expand(const reader *in, const node *mapping, const case_spec *spec, expansion *into)
{
    /* An override would make the swept cases all alike. */
    case_spec kept = *spec;
    if (into->overrides->batch)
        spec_drop_axis(&kept, KEY_BATCH);
    if (into->overrides->dtypes)
        spec_drop_axis(&kept, KEY_DTYPE);
    if (into->overrides->directions)
        spec_drop_axis(&kept, KEY_DIRECTION);
    job_of_case job = {in, mapping, into};
    return into->cases ? sweep_from(&job, &kept, 0, "") : count_cases(&job, &kept);
}
