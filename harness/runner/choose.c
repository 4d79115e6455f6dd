/* From --backend, --plugin and --relative-to to the backends that run. */
#include "runner/find.h"

#include "model/labels.h"
#include "runner/sweep.h"
#include "runner/worker/protocol.h"

#include <stdlib.h>

static backend *add_copy(backend_list *chosen, const backend *original, const char *label)
{
    for (size_t i = 0; i < chosen->count; i++)
        if (strcmp(chosen->items[i].runner->label, label) == 0)
            return &chosen->items[i];
    return backend_list_add(chosen, runner_copy(original->runner, label));
}

static bool add_named(const backend_list *found, const char *label, bool peer, backend_list *chosen,
                      error *err)
{
    if (strlen(label + strcspn(label, ":")) > LONGEST_OPTIONS)
        return error_fail(err, "a backend's options may be %d bytes long at most",
                          LONGEST_OPTIONS - 1);
    short_text name = runner_name(label);
    suggestion hint = {.word = name.text};
    for (const backend *item = found->items; item < found->items + found->count; item++) {
        if (strcmp(item->runner->label, name.text) == 0) {
            size_t count_before = chosen->count;
            backend *added = add_copy(chosen, item, label);
            added->named |= !peer;
            added->peer_only = peer && chosen->count > count_before;
            return true;
        }
        suggestion_consider(&hint, item->runner->label);
    }
    return error_fail(err, "unknown backend '%s'; %s", name.text, suggestion_say(&hint).text);
}

static bool add_combinations(const backend_list *found, const char *spec, backend_list *chosen,
                             error *err)
{
    string_list labels = {0};
    bool ok = sweep_expand(spec, &labels, err);
    if (!ok)
        error_prefix(err, "--backend %s: ", runner_name(spec).text);
    for (size_t i = 0; ok && i < labels.count; i++)
        ok = add_named(found, labels.items[i], false, chosen, err);
    string_list_free(&labels);
    return ok;
}

/* Options that are named on their own compete with the lists of the same backend. */
static bool mark_swept(const string_list *specs, backend_list *chosen, error *err)
{
    size_t count = 0;
    for (backend *item = chosen->items; item < chosen->items + chosen->count; item++) {
        for (size_t i = 0; i < specs->count; i++)
            item->swept |= sweep_has_lists(specs->items[i]) &&
                           labels_share_name(specs->items[i], item->runner->label);
        count += item->swept;
    }
    return count <= MOST_COMBINATIONS ||
           error_fail(err, "--backend names %zu combinations in all, and the limit is %d", count,
                      MOST_COMBINATIONS);
}

static void note_braces(const backend_choice *choice, string_list *notes)
{
    for (size_t i = 0; i < choice->names.count; i++)
        if (sweep_looks_mistyped(choice->names.items[i]))
            string_list_take(notes, alloc_format("Braces in %s reach the kernel as text; a list of "
                                                 "values is written as in kt={4,8}",
                                                 choice->names.items[i]));
    if (choice->relative_to && sweep_has_lists(choice->relative_to))
        string_list_add(notes, "--relative-to names one backend, so its braces reach it as text");
}

static void add_defaults(bool users_only, backend_list *found, int threads, backend_list *chosen,
                         string_list *left_out)
{
    for (backend *item = found->items; item < found->items + found->count; item++) {
        bool users = item->runner->given_as;
        if (users != users_only || item->not_loaded)
            continue;
        char *unavailable = users ? NULL : backend_probe(item, threads);
        if (unavailable || item->opt_in) {
            string_list_take(left_out,
                             alloc_format("%s %s: %s", item->runner->label,
                                          unavailable ? "is unavailable" : "runs only when named",
                                          unavailable ? unavailable : item->opt_in));
        } else {
            add_copy(chosen, item, item->runner->label);
        }
        free(unavailable);
    }
}

static void note_unused(const backend_list *found, const backend_list *chosen,
                        string_list *left_out)
{
    for (const backend *item = found->items; item < found->items + found->count; item++) {
        const runner *kernel = item->runner;
        if (!kernel->given_as)
            continue;
        /* A library is named once, at its first backend. */
        bool library = runner_is_resident(kernel);
        if (library ? item == backend_list_find_source(found, kernel->source) &&
                          !backend_list_find_source(chosen, kernel->source)
                    : !backend_list_find(chosen, kernel->label))
            string_list_take(left_out, alloc_format("%s did not run: no --backend names it",
                                                    library ? kernel->given_as : kernel->label));
    }
}

/* So that a GPU kernel is not measured against a CPU by mistake. */
static void note_peer_on_host(const backend_list *found, const backend_list *chosen,
                              const char *peer, string_list *notes)
{
    short_text twin = text_short("%s-cuda", runner_name(peer).text);
    bool has_gpu_kernel = false;
    for (size_t i = 0; i < chosen->count; i++)
        has_gpu_kernel |= chosen->items[i].runner->memory == CONVRIG_CUDA;
    if (has_gpu_kernel && backend_list_find(found, twin.text))
        string_list_take(notes, alloc_format("%s runs on the CPU; --relative-to %s gives the GPU",
                                             peer, twin.text));
}

bool backends_choose(const backend_choice *choice, backend_list *found, int threads,
                     backend_list *chosen, string_list *left_out, error *err)
{
    if (choice->names.count == 0)
        add_defaults(choice->plugins.count + choice->commands.count > 0, found, threads, chosen,
                     left_out);
    for (size_t i = 0; i < choice->names.count; i++)
        if (!add_combinations(found, choice->names.items[i], chosen, err))
            return false;
    if (!mark_swept(&choice->names, chosen, err))
        return false;
    note_braces(choice, left_out);
    for (const backend *item = found->items; item < found->items + found->count; item++)
        if (choice->all_plugins && item->runner->given_as && runner_is_resident(item->runner) &&
            (!choice->names.count || !backend_list_find(chosen, item->runner->label)))
            add_copy(chosen, item, item->runner->label)->named = true;
    if (choice->relative_to && !add_named(found, choice->relative_to, true, chosen, err))
        return false;
    if (choice->relative_to)
        note_peer_on_host(found, chosen, choice->relative_to, left_out);
    note_unused(found, chosen, left_out);
    return true;
}
