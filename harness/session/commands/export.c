#include "session/commands/commands.h"

#include "base/files.h"
#include "base/hash_map.h"
#include "base/interrupt.h"
#include "check/bound.h"
#include "check/footprint.h"
#include "model/needs.h"
#include "render/terminal.h"
#include "session/cases.h"
#include "session/session.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    char *path;
    folder_case described;
} target;

typedef struct {
    target *items;
    size_t count;
    hash_map paths; /* that are taken */
} target_list;

static void add_target(target_list *list, const char *top, const folder_case *described)
{
    char *name = folder_name(described), *path = alloc_format("%s/%s", top, name);
    /* The folders may be copied to a disk that ignores case. */
    for (size_t number = 2; !hash_map_is_new(&list->paths, hash_ignoring_case(0, path)); number++) {
        free(path);
        path = alloc_format("%s/%zu.%s", top, number, name);
    }
    free(name);
    list->items = alloc_grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = (target){path, *described};
}

/* A script that reads an exported suite would misread a kind of case that is newer than itself. */
static uint64_t needs_not_asked_for(const invocation *given, const string_list *suites,
                                    const conv_case *item)
{
    for (size_t i = 0; i < suites->count; i++)
        if (strcmp(suites->items[i], item->suite) == 0)
            return problem_needs(&item->problem) & ~abi_bits(1) & ~given->backends.files.takes;
    return 0;
}

static exit_code report_left_out(const target_list *list, int64_t count, uint64_t needs)
{
    error err;
    error_set(&err, "left out %" PRId64 " case%s, which --takes %s adds", count, text_plural(count),
              names_of_bits(takes_names(), needs, ",").text);
    if (count)
        error_print(&err, EXIT_NOT_DONE);
    return list->count ? EXIT_PASSED : EXIT_NOT_DONE;
}

static exit_code list_targets(const invocation *given, const case_list *cases, target_list *list)
{
    string_list suites = config_suites();
    int64_t left_out = 0;
    uint64_t missing = 0;
    for (const conv_case *item = cases->items; item < cases->items + cases->count; item++) {
        uint64_t needs = needs_not_asked_for(given, &suites, item);
        missing |= needs;
        left_out += needs != 0;
        if (needs)
            continue;
        trial_list trials = trials_to_export(&item->problem);
        for (const trial *each = trials.items; each < trials.items + trials.count; each++)
            if (bound_applies(&item->problem, each->data.kind,
                              (uint32_t)given->backends.files.math))
                add_target(list, given->out,
                           &(folder_case){*item, exchange_layout(given->backends.files), true,
                                          each->data, (uint64_t)given->seed});
    }
    string_list_free(&suites);
    return report_left_out(list, left_out, missing);
}

/* Exporting again completes the same export, and never overwrites or mixes with another. */
static bool check_is_free(const target *next, file_format format, error *err)
{
    const conv_problem *problem = &next->described.item.problem;
    char *path = alloc_format("%s/case.yaml", next->path),
         *wanted = folder_case_yaml(&next->described);
    char *other_format =
        array_path(next->path, problem_tensor_name(problem, problem_roles(problem)->data), !format);
    size_t length;
    char *present = file_read(path, MIB, &length, err);
    string_list entries = folder_stems(next->path, "");
    bool ok =
        present ? strcmp(present, wanted) == 0 && access(other_format, F_OK) != 0 : !entries.count;
    if (!ok)
        error_set(err,
                  "%s holds something else than this export; remove it, or choose another --out",
                  next->path);
    string_list_free(&entries);
    free(present);
    free(other_format);
    free(wanted);
    free(path);
    return ok;
}

static bool write_target(session *work, const target *next, error *err)
{
    const folder_case *described = &next->described;
    const conv_problem *problem = &described->item.problem;
    file_format format = (file_format)work->given->backends.files.format;
    input_set *inputs = &work->verifier.inputs[described->layout];
    bool ok = footprint_allows_one(&work->verifier, problem, described->layout, err) &&
              make_folders(next->path, err) &&
              inputs_fill(inputs, problem, described->layout, &(trial){.data = described->data},
                          described->seed, work->host.threads, err) &&
              folder_write(next->path, described, inputs->tensors, format, err);
    char *path = array_path(next->path, "expected", format);
    if (ok && !work->given->no_expected && access(path, F_OK) != 0) {
        tensor output = tensor_describe(problem, problem_output(problem), described->layout);
        verifier_expect(&work->verifier, problem, inputs->tensors, described->data.kind);
        ok = array_write_expected(path, &output, &work->verifier.expected, err);
    }
    free(path);
    return ok;
}

static bool has_output(const target *done)
{
    const conv_problem *problem = &done->described.item.problem;
    char *path = NULL;
    bool found = !array_find(done->path, problem_tensor_name(problem, problem_output(problem)),
                             &path, &(error){0}) ||
                 path;
    free(path);
    return found;
}

static void warn_if_large(const target_list *list)
{
    double bytes = 0;
    for (size_t i = 0; i < list->count; i++)
        bytes += problem_bytes(&list->items[i].described.item.problem);
    if (bytes > 1024 * MIB)
        terminal_line(YELLOW,
                      "Writing %zu folder%s, of %s or more; --filter and --exclude take fewer.",
                      list->count, text_plural((int64_t)list->count), text_bytes(bytes).text);
}

static exit_code write_all(session *work, const target_list *list)
{
    error err;
    size_t with_output = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!check_is_free(&list->items[i], (file_format)work->given->backends.files.format, &err))
            return error_print(&err, EXIT_BAD_INPUT);
    warn_if_large(list);
    for (size_t i = 0; i < list->count; i++) {
        progress_show((double)i / (double)list->count, list->items[i].described.item.name);
        bool ok = (!interrupt_requested() ||
                   error_fail(&err, "interrupted; the same command goes on from here")) &&
                  write_target(work, &list->items[i], &err);
        progress_clear();
        if (!ok)
            return error_print(&err, EXIT_NOT_DONE);
        with_output += has_output(&list->items[i]);
    }
    terminal_line(PLAIN,
                  "%zu folder%s under %s. Add the output to each, then run convrig check on them.",
                  list->count, text_plural((int64_t)list->count), work->given->out);
    if (with_output)
        terminal_line(YELLOW, "%zu of them already had an output, which was kept.", with_output);
    return EXIT_PASSED;
}

exit_code command_export(const invocation *given)
{
    error err;
    if (!given->out || !*given->out) {
        error_set(&err, "export needs --out DIR");
        return error_print(&err, EXIT_BAD_INPUT);
    }
    case_list cases = {0};
    target_list targets = {0};
    session work;
    exit_code code = session_start(&work, given);
    code = code ? code : load_cases(given, &cases);
    code = code ? code : list_targets(given, &cases, &targets);
    code = code ? code : session_choose_reference(&work);
    code = code ? code : write_all(&work, &targets);
    session_free(&work);
    hash_map_free(&targets.paths);
    for (size_t i = 0; i < targets.count; i++)
        free(targets.items[i].path);
    free(targets.items);
    case_list_free(&cases);
    return code;
}
