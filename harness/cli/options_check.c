/* Options that are each fine, but do not go together. */
#include "cli/options.h"

#include "base/files.h"
#include "base/python.h"
#include "model/labels.h"
#include "render/summaries.h"
#include "runner/baseline.h"

#include <stdlib.h>
#include <unistd.h>

static bool is_among(const char *path, const string_list *files)
{
    for (size_t i = 0; i < files->count; i++)
        if (file_is_same(path, files->items[i]))
            return true;
    return false;
}

typedef struct {
    const char *option, *path;
} written_file;

/* No report may replace another, or a file that is read. */
static bool check_written(const invocation *given, const written_file *written, size_t count,
                          error *err)
{
    for (size_t i = 0; i < count; i++) {
        const char *path = written[i].path;
        for (size_t other = 0; path && other < i; other++)
            if (written[other].path && strncmp(path, "/dev/", 5) != 0 &&
                (strcmp(written[other].path, path) == 0 || file_is_same(written[other].path, path)))
                return error_fail(err, "%s and %s both name %s", written[other].option,
                                  written[i].option, path);
        if (path && file_is_same(given->known_failures, path))
            return error_fail(err, "%s would overwrite the known failures", written[i].option);
        if (given->command & READS_CONFIGS && is_among(path, &given->operands))
            return error_fail(err, "%s would overwrite the config %s", written[i].option, path);
        if (is_among(path, &given->backends.plugins) || is_among(path, &given->backends.baselines))
            return error_fail(err, "%s would overwrite the plug-in %s", written[i].option, path);
    }
    return true;
}

static bool check_paths(const invocation *given, error *err)
{
    const written_file reports[] = {{"--csv", given->csv},     {"--json", given->json},
                                    {"--rows", given->rows},   {"--html", given->html},
                                    {"--junit", given->junit}, {"--markdown", given->markdown}};
    size_t count = COUNT_OF(reports) + given->dispatch.count;
    written_file *written = memcpy(alloc_zeroed(count, sizeof *written), reports, sizeof reports);
    for (size_t i = 0; i < given->dispatch.count; i++)
        written[COUNT_OF(reports) + i] = (written_file){"--dispatch", given->dispatch.items[i]};
    bool ok = check_written(given, written, count, err);
    free(written);
    return ok;
}

static bool check_tuning(const invocation *given, error *err)
{
    for (size_t i = 0; i < given->dispatch.count; i++) {
        const char *path = given->dispatch.items[i];
        if (!dispatch_is_header(path) && !text_has_suffix(path, ".json") &&
            strncmp(path, "/dev/", 5) != 0)
            return error_fail(err, "--dispatch %s: the name must end in .json or .h", path);
    }
    /* A shell makes a word of each combination, and only the first follows --backend. */
    for (size_t i = 0; i < given->operands.count; i++) {
        const char *operand = given->operands.items[i];
        for (size_t j = 0; j < given->backends.names.count; j++)
            if (strchr(operand, ':') && access(operand, F_OK) != 0 &&
                labels_share_name(operand, given->backends.names.items[j]))
                return error_fail(err,
                                  "%s is no config; if the shell has expanded braces, put the "
                                  "value of --backend in quotes",
                                  operand);
    }
    return true;
}

static bool check_companions(const invocation *given, error *err)
{
    bool about_files = given->backends.files.layout != LAYOUT_NOT_GIVEN ||
                       given->backends.files.format || given->backends.files.math ||
                       given->backends.files.takes;
    if (about_files && given->command & RUNS_BACKENDS && !given->backends.commands.count)
        return error_fail(
            err,
            "--layout, --format, --math and --takes go with --exec; a plug-in declares its own");
    if (given->command == RUN && (given->threshold || given->budget) &&
        !baseline_wanted(&given->backends))
        return error_fail(err, "--threshold and --budget go with --baseline");
    if (given->command == RUN && given->backends.time_identical &&
        !baseline_wanted(&given->backends))
        return error_fail(err, "--time-identical goes with --baseline");
    if (given->seed_is_random && (given->resume || given->shard.count))
        return error_fail(err, "--seed random would differ from one %s to the next; give a number",
                          given->resume ? "attempt" : "shard");
    for (size_t i = 0; given->command & RUNS_BACKENDS && i < given->operands.count; i++)
        if (is_python_file(given->operands.items[i]) ||
            text_has_suffix(given->operands.items[i], ".so"))
            return error_fail(err, "%s is no config; put --plugin before it",
                              given->operands.items[i]);
    if (given->resume && !given->csv)
        return error_fail(err, "--resume needs the --csv to go on with");
    return true;
}

static bool check_night(const invocation *given, error *err)
{
    const nightly_choice *night = &given->nightly;
    /* Left to the default, a backend whose GPU has died would just be left out. */
    if (!given->backends.names.count && !given->backends.plugins.count)
        return error_fail(err, "name what to run with --backend or --plugin");
    if (night->folder && !*night->folder)
        return error_fail(err, "--dir is empty");
    if (night->sbatch_options.count && !night->shards)
        return error_fail(err, "--sbatch goes with --shards");
    if (night->shards && (given->json || given->rows || given->shard.count))
        return error_fail(err, "--json, --rows and --shard do not go with --shards");
    /* The rest is as for the run that it will make. */
    invocation run = *given;
    run.command = RUN;
    run.backends.baselines = (string_list){(char *[]){""}, 1};
    run.shard.count += night->shards;
    return options_check(&run, err);
}

bool options_check(const invocation *given, error *err)
{
    if (given->command == NIGHTLY)
        return check_night(given, err);
    return check_companions(given, err) && check_tuning(given, err) && check_paths(given, err);
}
