/* From a spec to cases: sweeps, overrides, and the lists of types and directions. */
#include "config/spec.h"

#include "base/numbers.h"
#include "model/print.h"

#include <stdlib.h>

enum { MOST_NAME_BYTES = 256 * MIB };

static const char *name_given(const case_spec *spec)
{
    const node *name = spec->source[KEY_NAME].value;
    return name && !(name->plain && strcmp(name->text, "null") == 0) ? name->text : NULL;
}

/* Points the error at a key. That may be in the defaults, so it names the case too. */
static bool fail_at_key(expansion *into, const case_spec *spec, case_key key, const char *suffix)
{
    const char *name = name_given(spec);
    if (name || *suffix)
        error_prefix(into->in.err, "case '%s%s': ", text_short("%s", name ? name : "").text,
                     suffix);
    node_locate_error(&into->in, spec->source[key].value ? spec->source[key].value : spec->mapping);
    return false;
}

static bool add_case(expansion *into, const case_spec *spec, const char *suffix,
                     conv_problem problem, uint64_t dtype, uint64_t direction)
{
    const case_values *given = &spec->values;
    if (given->output_dtype && given->output_dtype != CONVRIG_F32 && given->output_dtype != dtype) {
        error_set(into->in.err, "output_dtype must be f32 or the dtype (%s), but is %s",
                  name_of(dtype_names, dtype), name_of(dtype_names, given->output_dtype));
        return fail_at_key(into, spec, KEY_OUTPUT_DTYPE, suffix);
    }
    uint64_t forward_only = given->activation | (given->bias ? CONVRIG_BIAS : 0);
    problem_set_needs(&problem,
                      dtype | direction | (direction == CONVRIG_FORWARD ? forward_only : 0));
    problem.output_dtype = given->output_dtype ? given->output_dtype : dtype;
    char *stem = name_given(spec) ? alloc_string(name_given(spec)) : problem_name(&problem);
    char *name = alloc_format("%s%s", stem, suffix);
    case_list_add(into->cases, into->suite, name, &problem, given->count)->few_trials =
        given->few_trials;
    free(name);
    free(stem);
    return true;
}

static bool add_variants(expansion *into, const case_spec *spec, const char *suffix)
{
    conv_problem problem;
    case_key culprit;
    if (!spec_resolve(spec, into->overrides->batch, &problem, &culprit, into->in.err))
        return fail_at_key(into, spec, culprit, suffix);
    for (const named_value *direction = direction_names; direction->name; direction++)
        for (const named_value *dtype = dtype_names; dtype->name; dtype++)
            if (spec->values.directions & direction->value && spec->values.dtypes & dtype->value &&
                !add_case(into, spec, suffix, problem, dtype->value, direction->value))
                return false;
    return true;
}

static bool sweep_from(expansion *into, case_spec *spec, int axis, const char *suffix)
{
    if (axis == spec->axis_count)
        return add_variants(into, spec, suffix);
    key_source swept = spec->axes[axis];
    spec->batch_replaces_n |= swept.spelled->key == KEY_BATCH;
    bool ok = true;
    for (int i = 0; ok && i < swept.value->length; i++) {
        const node *value = node_item(swept.value, i);
        char *longer =
            alloc_format("%s/%s=%s", suffix, swept.spelled->name, spec_value_text(value).text);
        ok = spec_set(&into->in, (key_source){swept.spelled, value, swept.level}, spec) &&
             sweep_from(into, spec, axis + 1, longer);
        free(longer);
    }
    return ok;
}

/* The list of values that a key is swept over, or NULL. */
static const node *swept_values(const case_spec *spec, case_key key)
{
    for (int i = 0; i < spec->axis_count; i++)
        if (spec->axes[i].spelled->key == key)
            return spec->axes[i].value;
    return NULL;
}

/* The factor by which a key multiplies the cases. */
static double count_values(const reader *in, const case_spec *spec, case_key key)
{
    const node *list = swept_values(spec, key);
    if (key != KEY_DTYPE && key != KEY_DIRECTION)
        return list ? list->length : 1;
    uint64_t bits = key == KEY_DTYPE ? spec->values.dtypes : spec->values.directions;
    double count = list ? 0 : __builtin_popcountll(bits);
    for (int i = 0; list && i < list->length; i++)
        if (node_words(in, node_item(list, i), "", key == KEY_DTYPE ? dtype_names : direction_names,
                       &bits))
            count += __builtin_popcountll(bits);
    return count;
}

static double mean_name_length(const case_spec *spec)
{
    const node *names = swept_values(spec, KEY_NAME);
    if (!names)
        return name_given(spec) ? (double)strlen(name_given(spec)) : 0;
    double total = 0;
    for (int i = 0; i < names->length; i++)
        total += (double)strlen(node_item(names, i)->text);
    return total / names->length;
}

static bool count_cases(expansion *into, const case_spec *spec)
{
    double count = 1;
    for (case_key key = 0; key < KEY_SWEEP; key++)
        count *= count_values(&into->in, spec, key);
    into->case_count += count;
    into->name_bytes += count * (mean_name_length(spec) + (double)strlen(into->suite));
    const node *at = spec->axis_count ? spec->source[KEY_SWEEP].value : spec->mapping;
    if (count > CONFIG_MOST_CASES)
        return node_fail(&into->in, at, "this sweep makes %.0f cases; the limit is %d", count,
                         CONFIG_MOST_CASES);
    if (into->case_count > CONFIG_MOST_CASES)
        return node_fail(&into->in, spec->mapping,
                         "there are more than %d cases, which is the limit", CONFIG_MOST_CASES);
    return into->name_bytes <= MOST_NAME_BYTES ||
           node_fail(&into->in, spec->mapping,
                     "the cases' names take more than %s, which is the limit",
                     text_bytes(MOST_NAME_BYTES).text);
}

bool spec_expand(expansion *into, case_spec spec)
{
    /* An override cancels a sweep of its key, whose cases would all be alike. */
    const config_overrides *overrides = into->overrides;
    if (overrides->batch)
        spec_drop_axis(&spec, KEY_BATCH);
    if (overrides->dtypes) {
        spec_drop_axis(&spec, KEY_DTYPE);
        spec.values.dtypes = overrides->dtypes;
    }
    if (overrides->directions) {
        spec_drop_axis(&spec, KEY_DIRECTION);
        spec.values.directions = overrides->directions;
    }
    return into->cases ? sweep_from(into, &spec, 0, "") : count_cases(into, &spec);
}
