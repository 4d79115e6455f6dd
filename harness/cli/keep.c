#include "cli/commands.h"

#include "base/files.h"
#include "cli/job.h"
#include "report/terminal.h"
#include "runner/kept.h"

#include <unistd.h>

static bool check_target(const char *folder, error *err)
{
    if (!folder || !*folder)
        return error_fail(err, "keep needs --out DIR");
    string_list names = folder_stems(folder, "");
    bool empty = access(folder, F_OK) != 0 || (path_is_folder(folder) && !names.count);
    bool ok = empty || kept_exists(folder) ||
              error_fail(err, "%s exists and is not a kept baseline, so it is left alone", folder);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *name = names.items[i];
        ok = strcmp(name, KEPT_MANIFEST) == 0 || strcmp(name, KEPT_BUILT_IN) == 0 ||
             strcmp(name, KEPT_PLUGINS) == 0 ||
             error_fail(err, "replacing %s would lose %s, which keep did not write", folder, name);
    }
    string_list_free(&names);
    return ok;
}

static exit_code keep_backends(job *work)
{
    const options *given = work->given;
    string_list kept = {0};
    error err;
    bool ok =
        kept_write(given->out, &work->backends, work->host.threads, given->label, &kept, &err);
    for (size_t i = 0; i < work->notes.count; i++)
        terminal_line(YELLOW, "%s", work->notes.items[i]);
    for (size_t i = 0; ok && i < kept.count; i++)
        terminal_line(PLAIN, "Kept %s, in %s", kept.items[i], given->out);
    string_list_free(&kept);
    return ok ? EXIT_PASSED : error_print(&err, EXIT_NOT_DONE);
}

exit_code command_keep(const options *given)
{
    error err;
    if (!check_target(given->out, &err))
        return error_print(&err, EXIT_BAD_INPUT);
    job work;
    exit_code code = job_start(&work, given);
    code = code ? code : job_choose_backends(&work);
    code = code ? code : keep_backends(&work);
    job_free(&work);
    return code;
}
