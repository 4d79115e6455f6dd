/* Applies a mapping's keys and its sweep to a spec. */
#include "config/spec.h"

/* Each mapping raises the level by this much. Its merged keys take the levels just below its own,
 * and its sweep the one above. */
enum { LEVELS_OF_A_MAPPING = 128 };

case_spec spec_defaults(void)
{
    return (case_spec){.values = {.stride = {1, 1, 1},
                                  .dilation = {1, 1, 1},
                                  .groups = 1,
                                  .batch = 1,
                                  .count = 1,
                                  .alpha = DEFAULT_ALPHA,
                                  .dtypes = CONVRIG_F32,
                                  .directions = CONVRIG_FORWARD}};
}

const spelling *spec_find_spelling(const char *name)
{
    for (const spelling *each = spec_spellings; each->name; each++)
        if (strcasecmp(name, each->name) == 0)
            return each;
    return NULL;
}

static const spelling *find_key(const reader *in, const node *key, const char *what, bool swept)
{
    const spelling *found = spec_find_spelling(key->text);
    if (found && !(swept && found->key == KEY_SWEEP))
        return found;
    /* Any spelling may be the nearest, but only ours are listed. */
    suggestion hint = {.word = key->text};
    for (const spelling *each = spec_spellings; each->name; each++) {
        size_t listed = strlen(hint.known);
        if (!(swept && each->key == KEY_SWEEP))
            suggestion_consider(&hint, each->name);
        if (!each->help)
            hint.known[listed] = '\0';
    }
    node_unknown_key(in, key, what, &hint);
    return NULL;
}

bool spec_set(const reader *in, key_source source, case_spec *spec)
{
    spec->source[source.spelled->key] = source;
    return spec_read_value(in, source.spelled, source.value, &spec->values);
}

void spec_drop_axis(case_spec *spec, case_key key)
{
    int kept = 0;
    for (int i = 0; i < spec->axis_count; i++)
        if (spec->axes[i].spelled->key != key)
            spec->axes[kept++] = spec->axes[i];
    spec->axis_count = kept;
}

/* A case's own value cancels a sweep in the defaults, of the same key or of a part of it. */
static void drop_overridden_axes(case_spec *spec, case_key key)
{
    static const case_key parts[][2] = {{KEY_INPUT, KEY_IN_CHANNELS},
                                        {KEY_INPUT, KEY_INPUT_SIZE},
                                        {KEY_FILTER, KEY_OUT_CHANNELS},
                                        {KEY_FILTER, KEY_KERNEL_SIZE},
                                        {KEY_PAD, KEY_PAD_MODE}};
    spec_drop_axis(spec, key);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i][0] == key)
            spec_drop_axis(spec, parts[i][1]);
}

static bool read_sweep(const reader *in, const node *sweep, case_spec *spec)
{
    if (!node_mapping(in, sweep, "sweep"))
        return false;
    const node_entry *seen[KEY_SWEEP] = {NULL};
    for (int i = 0; i < sweep->length; i++) {
        const node_entry *entry = &sweep->entries[i];
        const node *list = entry->value;
        const spelling *spelled = find_key(in, entry->key, "sweep", true);
        if (!spelled)
            return false;
        if (seen[spelled->key] && seen[spelled->key]->rank < entry->rank)
            continue;
        if (seen[spelled->key])
            return node_repeated_key(in, entry->key, "sweep", seen[spelled->key]->key);
        seen[spelled->key] = entry;
        if (list->kind != NODE_LIST || list->length == 0)
            return node_fail(in, list, "a swept %s must be a list of values, but is %s",
                             spelled->name, node_describe(list).text);
        /* Checked here, because an override may keep them from ever being used. */
        case_values scratch = spec->values;
        for (int j = 0; j < list->length; j++)
            if (!spec_read_value(in, spelled, node_item(list, j), &scratch))
                return false;
        spec_drop_axis(spec, spelled->key);
        spec->axes[spec->axis_count++] = (key_source){spelled, list, spec->level + 1};
    }
    return true;
}

static bool same_values(case_values a, case_values b)
{
    a.padding = a.padding == PAD_VALID ? PAD_GIVEN : a.padding;
    b.padding = b.padding == PAD_VALID ? PAD_GIVEN : b.padding;
    /* So `stride: 2` agrees with `strides: [2, 2]`. */
    int64_t *left = (int64_t *)&a, *right = (int64_t *)&b;
    for (size_t i = offsetof(case_values, in_channels) / sizeof *left;
         i < offsetof(case_values, groups) / sizeof *left; i++)
        if (left[i] == NO_DEPTH || right[i] == NO_DEPTH)
            left[i] = right[i];
    return memcmp(left, right, sizeof a) == 0;
}

static bool read_entry(const reader *in, const node_entry *entry, const char *what, case_spec *spec)
{
    key_source source = {find_key(in, entry->key, what, false), entry->value,
                         spec->level - entry->rank};
    if (!source.spelled)
        return false;
    key_source earlier = spec->source[source.spelled->key];
    if (earlier.level > source.level)
        return true;
    if (earlier.level == source.level && earlier.spelled == source.spelled)
        return node_repeated_key(in, entry->key, what, earlier.value);
    case_values before = spec->values;
    drop_overridden_axes(spec, source.spelled->key);
    if (!spec_set(in, source, spec))
        return false;
    if (earlier.level == source.level && !same_values(before, spec->values))
        return node_fail(
            in, entry->key, "%s is %s, which disagrees with %s on line %u; keep one",
            source.spelled->name, spec_value_text(source.value).text,
            text_short("%s, %s,", earlier.spelled->name, spec_value_text(earlier.value).text).text,
            (unsigned)earlier.value->line);
    return true;
}

bool spec_read(const reader *in, const node *mapping, const char *what, case_spec *spec)
{
    if (!node_mapping(in, mapping, what))
        return false;
    spec->mapping = mapping;
    spec->level += LEVELS_OF_A_MAPPING;
    for (int i = 0; i < mapping->length; i++)
        if (!read_entry(in, &mapping->entries[i], what, spec))
            return false;
    const key_source *sweep = &spec->source[KEY_SWEEP];
    return sweep->level <= spec->level - LEVELS_OF_A_MAPPING || read_sweep(in, sweep->value, spec);
}

short_text spec_value_text(const node *value)
{
    bool text = value->kind == NODE_TEXT && value->has_text;
    short_text label = text_short("%s", text ? value->text : "");
    for (int i = 0; i < value->length; i++) {
        const node *key = value->entries[i].key, *item = node_item(value, i);
        text_append(label.text, sizeof label.text, "%s%s%s", i ? "x" : "", key ? key->text : "",
                    item->has_text ? item->text : "");
    }
    return label;
}
