/* Finding a config, and its top level. */
#include "config/config.h"

#include "base/files.h"
#include "config/syntax.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define SUITE_FOLDER "share/convrig/configs"

typedef struct {
    expansion into;
    const char *suite; /* for a document that names none */
    bool single_case;  /* the text is a case, and not a whole config */
    config_tensors tensors;
} loader;

static bool read_case(expansion *into, const node *mapping, case_spec spec)
{
    return spec_read(&into->in, mapping, "a case", &spec) && spec_expand(into, spec);
}

static bool read_cases(expansion *into, const node *list, const case_spec *defaults)
{
    if (list->kind != NODE_LIST || list->length == 0)
        return node_fail(&into->in, list, "cases must be a list of one or more cases, but is %s",
                         node_describe(list).text);
    for (int i = 0; i < list->length; i++)
        if (!read_case(into, node_item(list, i), *defaults))
            return false;
    return true;
}

static bool read_tensor_keys(const reader *in, const node *layout, const node *fill,
                             const node *seed, config_tensors *tensors)
{
    uint64_t layout_value = CONVRIG_NC1HWC0;
    const char *fill_name = "";
    *tensors = (config_tensors){.has_layout = layout, .has_seed = seed};
    if ((layout && !node_word(in, layout, "layout", layout_names, &layout_value)) ||
        (fill && !node_string(in, fill, "fill", &fill_name)) ||
        (seed && !node_integer(in, seed, "seed", 0, INT64_MAX, &tensors->seed)))
        return false;
    tensors->layout = (convrig_layout)layout_value;
    text_set(tensors->fill, sizeof tensors->fill, "%s", fill_name);
    return true;
}

static bool is_bare_case(const node *root)
{
    bool has_input = false;
    for (int i = 0; root->kind == NODE_MAPPING && i < root->length; i++) {
        const char *key = root->entries[i].key->has_text ? root->entries[i].key->text : "";
        if (strcasecmp(key, "cases") == 0)
            return false;
        const spelling *spelled = spec_find_spelling(key);
        has_input |= spelled && (spelled->key == KEY_INPUT || spelled->key == KEY_IN_CHANNELS);
    }
    return has_input;
}

static bool read_document(loader *self, const node *root)
{
    enum { NAME, DEFAULTS, CASES, LAYOUT, FILL, SEED, KEYS };
    static const char *const keys[KEYS] = {"name", "defaults", "cases", "layout", "fill", "seed"};
    const reader *in = &self->into.in;
    case_spec defaults = spec_defaults();
    self->into.suite = self->suite;
    if (self->single_case || is_bare_case(root))
        return read_case(&self->into, root, defaults);
    if (root->kind == NODE_LIST)
        return read_cases(&self->into, root, &defaults);

    const node *values[KEYS];
    if (!node_fields(in, root, "the top level", keys, KEYS, values) ||
        (values[NAME] && !node_string(in, values[NAME], "name", &self->into.suite)) ||
        (values[DEFAULTS] && !node_is_empty(values[DEFAULTS]) &&
         !spec_read(in, values[DEFAULTS], "defaults", &defaults)) ||
        !read_tensor_keys(in, values[LAYOUT], values[FILL], values[SEED], &self->tensors))
        return false;
    if (!values[CASES])
        return node_fail(in, root, "the key 'cases' is missing");
    return read_cases(&self->into, values[CASES], &defaults);
}

static bool read_documents(loader *self, const node *documents)
{
    for (int i = 0; i < documents->length; i++)
        if (!read_document(self, node_item(documents, i)))
            return false;
    return documents->length || node_fail(&self->into.in, documents, "there are no cases");
}

/* The braces around them may be left out. */
static bool parse_settings(expansion *into, node_pool *pool)
{
    const char *given = into->overrides->settings;
    if (!given)
        return true;
    const reader in = {"--set", into->in.err};
    char *text = alloc_format(given[strspn(given, " ")] == '{' ? "%s" : "{%s}", given);
    const node *documents = syntax_parse(&in, text, pool);
    free(text);
    into->settings = documents ? node_item(documents, 0) : NULL;
    return documents;
}

/* `text` is NULL for a file. The cases are counted first, so that too many are refused before any
 * is made. */
static bool load(loader *self, const char *text, case_list *cases)
{
    node_pool pool = {0};
    const node *documents =
        text ? syntax_parse(&self->into.in, text, &pool) : syntax_read_file(&self->into.in, &pool);
    self->into.case_count = (double)cases->count;
    size_t count_before = cases->count;
    bool ok = documents && parse_settings(&self->into, &pool) && read_documents(self, documents);
    self->into.cases = cases;
    ok = ok && read_documents(self, documents);
    node_pool_free(&pool);
    return ok && (cases->count > count_before ||
                  error_fail(self->into.in.err, "%s: the options leave none of its cases: %s",
                             self->into.in.file, self->into.absence.message));
}

string_list config_suites(void)
{
    char *folder = installed_path(SUITE_FOLDER);
    string_list suites = folder_stems(folder, ".yaml");
    free(folder);
    return suites;
}

/* A file wins over a suite of the same name; a folder does not. */
static char *find_config(const char *source, error *err)
{
    bool folder = path_is_folder(source);
    if (!folder && (access(source, F_OK) == 0 || errno != ENOENT || strchr(source, '/')))
        return alloc_string(source);
    string_list suites = config_suites();
    suggestion hint = {.word = source};
    char *path = NULL;
    for (size_t i = 0; i < suites.count; i++) {
        suggestion_consider(&hint, suites.items[i]);
        if (!path && strcmp(source, suites.items[i]) == 0)
            path = installed_path(text_short(SUITE_FOLDER "/%s.yaml", source).text);
    }
    if (!path && folder)
        error_set(err, "%s: this is a folder; name a config file or a suite", source);
    else if (!path)
        error_set(err, "%s: no such file or suite; %s", source, suggestion_say(&hint).text);
    string_list_free(&suites);
    return path;
}

bool config_load(const char *source, const config_overrides *overrides, case_list *cases,
                 config_tensors *tensors, error *err)
{
    char *path = find_config(source, err);
    if (!path)
        return false;
    char *suite = path_stem(path);
    loader self = {.into = {.in = {path, err}, .overrides = overrides}, .suite = suite};
    bool ok = load(&self, NULL, cases);
    if (tensors)
        *tensors = self.tensors;
    if (!ok && (text_has_suffix(path, ".onnx") || text_has_suffix(path, ".csv") ||
                text_has_suffix(path, ".log")))
        text_append(err->message, sizeof err->message,
                    "; `convrig import` makes a config of such a file");
    free(suite);
    free(path);
    return ok;
}

bool config_load_case(const char *text, const config_overrides *overrides, case_list *cases,
                      error *err)
{
    expansion into = {.in = {"--case", err}, .overrides = overrides};
    return load(&(loader){into, .suite = "command-line", .single_case = true}, text, cases);
}
