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
    bool from_settings = spec->own_levels && spec->source[key].level > spec->own_levels;
    node_locate_error(from_settings ? &(reader){"--set", into->in.err} : &into->in,
                      spec->source[key].value ? spec->source[key].value : spec->mapping);
    return false;
}

static void add_case(expansion *into, const case_spec *spec, const char *suffix,
                     conv_problem problem)
{
    char *stem = name_given(spec) ? alloc_string(name_given(spec)) : problem_name(&problem);
    char *name = alloc_format("%s%s", stem, suffix);
    case_list_add(into->cases, into->suite, name, &problem, spec->values.count)->few_trials =
        spec->values.few_trials;
    free(name);
    free(stem);
}

static bool add_variants(expansion *into, const case_spec *spec, const char *suffix)
{
    conv_problem problem;
    case_key culprit;
    if (!spec_resolve(spec, into->overrides->batch, &problem, &culprit, into->in.err))
        return fail_at_key(into, spec, culprit, suffix);
    const config_overrides *overrides = into->overrides;
    bool overridden = overrides->dtypes || overrides->settings;
    size_t count_before = into->cases->count;
    for (const named_value *direction = direction_names; direction->name; direction++) {
        for (const named_value *dtype = dtype_names; dtype->name; dtype++) {
            if (!(spec->values.directions & direction->value && spec->values.dtypes & dtype->value))
                continue;
            variant_status status = spec_set_variant(spec, dtype->value, direction->value,
                                                     overridden, &problem, &culprit, into->in.err);
            if (status == VARIANT_WRONG)
                return fail_at_key(into, spec, culprit, suffix);
            if (status == VARIANT_MADE)
                add_case(into, spec, suffix, problem);
        }
    }
    if (into->cases->count > count_before)
        return true;
    into->absence = *into->in.err;
    return overridden || overrides->directions || fail_at_key(into, spec, culprit, suffix);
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
    spec.own_levels = into->settings ? spec.level + 1 : 0;
    const node *own_mapping = spec.mapping;
    if (into->settings &&
        !spec_read(&(reader){"--set", into->in.err}, into->settings, "--set", &spec))
        return false;
    spec.mapping = own_mapping;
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
