#include "runner/baseline.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/python.h"
#include "runner/kept.h"
#include "runner/plugin.h"

#include <errno.h>
#include <stdlib.h>

#define LIBRARY_PATH "LD_LIBRARY_PATH"

typedef struct {
    const backend_choice *choice;
    const machine *host;
    backend_list earlier;
} search;

bool baseline_wanted(const backend_choice *choice)
{
    return choice->baselines.count || choice->baseline_environment.count;
}

/* The user's own library path comes before the kept libraries, and those before the inherited. */
static string_list environment_for(const backend_choice *choice, const char *kept_libraries)
{
    string_list variables = {0};
    const char *own_path = "", *inherited = getenv(LIBRARY_PATH);
    for (size_t i = 0; i < choice->baseline_environment.count; i++) {
        const char *variable = choice->baseline_environment.items[i];
        if (kept_libraries && strncmp(variable, LIBRARY_PATH "=", sizeof LIBRARY_PATH) == 0)
            own_path = variable + sizeof LIBRARY_PATH;
        else
            string_list_add(&variables, variable);
    }
    bool inherits = inherited && *inherited;
    if (kept_libraries)
        string_list_take(&variables, alloc_format(LIBRARY_PATH "=%s%s%s%s%s", own_path,
                                                  *own_path ? ":" : "", kept_libraries,
                                                  inherits ? ":" : "", inherits ? inherited : ""));
    return variables;
}

static library_status add_module(search *job, const char *path, bool built_in,
                                 const char *kept_libraries, error *err)
{
    char *library = path_real(path);
    if (!library)
        error_set(err, "%s", strerror(errno));
    string_list environment = environment_for(job->choice, kept_libraries);
    library_status status =
        library ? backends_list_library(job->choice, job->host, library, built_in ? NULL : path,
                                        &environment, &job->earlier, err)
                : LIBRARY_FAILED;
    if (status != LIBRARY_LISTED)
        error_prefix(err, "cannot load the baseline %s: ", path);
    string_list_free(&environment);
    free(library);
    return status;
}

/* One that no longer loads matters only if today's build of it runs. */
static void add_built_in(search *job, const char *name, const char *path,
                         const char *kept_libraries)
{
    error err;
    if (add_module(job, path, true, kept_libraries, &err) != LIBRARY_LISTED)
        backend_list_add(&job->earlier, plugin_runner_missing(name, err.message));
}

static bool add_kept_kind(search *job, const char *folder, bool built_in, error *err)
{
    char *parent = alloc_format("%s/%s", folder, built_in ? KEPT_BUILT_IN : KEPT_PLUGINS);
    string_list names = folder_stems(parent, "");
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++) {
        char *place = alloc_format("%s/%s", parent, names.items[i]);
        char *python = kept_python_file(place);
        char *module = python ? python : alloc_format("%s/" KEPT_MODULE, place);
        char *libraries = python ? NULL : alloc_format("%s/" KEPT_LIBRARIES, place);
        free(place);
        if (built_in)
            add_built_in(job, names.items[i], module, libraries);
        else if (*names.items[i] != '.')
            ok = add_module(job, module, false, libraries, err) == LIBRARY_LISTED;
        free(module);
        free(libraries);
    }
    string_list_free(&names);
    free(parent);
    return ok;
}

static bool add_kept(search *job, const char *given, error *err)
{
    char *folder = path_resolve(given);
    char *manifest = alloc_format("%s/" KEPT_MANIFEST, folder);
    char *format = file_line_after(manifest, "format: ");
    int64_t number = format ? strtoll(format, NULL, 10) : 0;
    size_t first = job->earlier.count;
    bool ok = false;
    if (number < 1)
        error_set(err, "%s does not give its format", manifest);
    else if (number > KEPT_FORMAT)
        error_set(err, "the baseline %s has format %s, which is newer than this convrig's (%d)",
                  given, format, KEPT_FORMAT);
    else if (strpbrk(folder, ":;"))
        error_set(err, "the loader cannot search %s, since its path has a ':' or a ';'", folder);
    else
        ok = add_kept_kind(job, folder, true, err) && add_kept_kind(job, folder, false, err);
    for (size_t i = first; i < job->earlier.count; i++)
        job->earlier.items[i].build_label = file_line_after(manifest, "label: ");
    free(format);
    free(manifest);
    free(folder);
    return ok;
}

/* An install, a build tree, or a plain folder of modules, where other libraries may lie too. */
static bool add_folder(search *job, const char *given, error *err)
{
    char *installed = alloc_format("%s/lib/convrig/backends", given);
    bool is_install = path_is_folder(installed);
    const char *folder = is_install ? installed : given;
    string_list stems = folder_stems(folder, ".so");
    bool ok = true;
    for (size_t i = 0; ok && i < stems.count; i++) {
        char *path = alloc_format("%s/%s.so", folder, stems.items[i]);
        if (is_install)
            add_built_in(job, stems.items[i], path, NULL);
        else
            ok = add_module(job, path, false, NULL, err) != LIBRARY_FAILED;
        free(path);
    }
    string_list_free(&stems);
    free(installed);
    return ok;
}

static bool add_source(search *job, const char *given, error *err)
{
    size_t before = job->earlier.count;
    if (text_has_suffix(given, ".csv"))
        return error_fail(err, "--baseline takes an earlier build, which it times alongside; "
                               "`convrig compare` takes stored CSVs");
    bool ok = !path_is_folder(given) ? add_module(job, given, false, NULL, err) == LIBRARY_LISTED
              : kept_exists(given)   ? add_kept(job, given, err)
                                     : add_folder(job, given, err);
    return ok && (job->earlier.count > before ||
                  error_fail(err,
                             "the baseline %s holds no backend; give a plug-in, an install, "
                             "or a folder that `convrig keep` wrote",
                             given));
}

static void add_baseline_only(const search *job, const backend_list *found, backend_list *chosen)
{
    const backend_choice *choice = job->choice;
    bool users_only = choice->names.count + choice->plugins.count + choice->commands.count > 0;
    for (size_t i = 0; i < job->earlier.count; i++) {
        backend *old = &job->earlier.items[i];
        const char *name = old->runner->label;
        const backend *today = backend_list_find(found, name);
        bool built_in = !(today ? today : old)->runner->given_as;
        if (backend_list_find(chosen, name) || (built_in && users_only) || (today && today->opt_in))
            continue;
        char *unavailable = backend_probe(old, job->host->threads);
        const char *reason = built_in || choice->plugins.count
                                 ? "only the baseline has it"
                                 : "only the baseline has it; give today's build with --plugin";
        if (!unavailable)
            backend_list_add(chosen, today ? runner_copy(today->runner, name)
                                           : plugin_runner_missing(name, reason));
        free(unavailable);
    }
}

static void pair_with(const backend_choice *choice, backend *today, const backend *earlier)
{
    today->baseline = alloc_zeroed(1, sizeof(backend));
    today->baseline->runner = runner_copy(earlier->runner, today->runner->label);
    today->baseline->build_label = alloc_string_or_null(earlier->build_label);
    if (earlier == today)
        today->baseline->runner->environment = environment_for(choice, NULL);
}

bool baseline_attach(const backend_choice *choice, const machine *host, const backend_list *found,
                     backend_list *chosen, error *err)
{
    search job = {.choice = choice, .host = host};
    bool ok = true;
    for (size_t i = 0; ok && i < choice->baseline_environment.count; i++) {
        const char *variable = choice->baseline_environment.items[i];
        ok = (*variable != '=' && strchr(variable, '=')) ||
             error_fail(err, "--baseline-env: '%s' is not NAME=VALUE", variable);
    }
    for (size_t i = 0; ok && i < choice->baselines.count; i++)
        ok = add_source(&job, choice->baselines.items[i], err);
    if (ok && (!choice->names.count || choice->all_plugins))
        add_baseline_only(&job, found, chosen);
    for (backend *each = chosen->items; ok && each < chosen->items + chosen->count; each++) {
        /* With --baseline-env alone, today's build is its own baseline. */
        const backend *earlier =
            choice->baselines.count ? backend_list_find(&job.earlier, each->runner->label) : each;
        if (earlier && backend_is_gated(each))
            pair_with(choice, each, earlier);
    }
    backend_list_free(&job.earlier);
    return ok;
}

bool baseline_is_identical(const backend_choice *choice, const backend *self)
{
    return self->baseline && !choice->time_identical && !choice->baseline_environment.count &&
           loaded_are_equal(&self->loaded, &self->baseline->loaded);
}

/* What the distribution installs is expected on both sides. */
static bool is_system_library(const char *path)
{
    return strncmp(path, "/lib", 4) == 0 || strncmp(path, "/usr/lib", 8) == 0;
}

void baseline_explain_libraries(const backend_choice *choice, const backend *self,
                                string_list *notes)
{
    const loaded_list *today = &self->loaded, *earlier = &self->baseline->loaded;
    if (!today->count || !earlier->count)
        return;
    bool same_module = today->items[0].hash == earlier->items[0].hash;
    if (loaded_hash(today) == loaded_hash(earlier))
        string_list_take(
            notes, alloc_format("%s and its baseline are the same code (%s), libraries included%s",
                                self->runner->label, hash_name(self->code).text,
                                baseline_is_identical(choice, self)
                                    ? ", so the baseline was not timed; --time-identical times it"
                                    : ""));
    for (const loaded_file *old = earlier->items + 1; old < earlier->items + earlier->count;
         old++) {
        const loaded_file *now = loaded_is_python_package(old) ? NULL : loaded_namesake(today, old);
        if (now && file_is_same(now->path, old->path) && !is_system_library(old->path))
            string_list_take(notes,
                             alloc_format("%s and its baseline both load %s, so a change in it is "
                                          "not seen; `convrig keep` copies %s",
                                          self->runner->label, old->path,
                                          is_python_file(today->items[0].path)
                                              ? "only what lies in the kernel's folder"
                                              : "such libraries"));
        else if (now && now->hash != old->hash && (same_module || is_system_library(now->path)))
            string_list_take(notes,
                             alloc_format("%s loads %s (%s), and its baseline %s (%s)",
                                          self->runner->label, now->path, hash_name(now->hash).text,
                                          old->path, hash_name(old->hash).text));
    }
}
