#include "session/commands/commands.h"

#include "base/files.h"
#include "render/terminal.h"
#include "runner/kept.h"
#include "session/session.h"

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

static exit_code write_copies(session *work, bool listed)
{
    const invocation *given = work->given;
    string_list kept = {0};
    error err;
    bool ok =
        kept_write(given->out, &work->backends, work->host.threads, given->label, &kept, &err);
    terminal_lines(YELLOW, "", &work->notes, SIZE_MAX);
    for (size_t i = 0; ok && listed && i < kept.count; i++)
        terminal_line(PLAIN, "Kept %s, in %s", kept.items[i], given->out);
    if (ok && listed && given->label && *given->label)
        terminal_line(PLAIN, "Its label is %s", given->label);
    string_list_free(&kept);
    return ok ? EXIT_PASSED : error_print(&err, EXIT_NOT_DONE);
}

exit_code keep_backends(const invocation *given, bool listed)
{
    session work;
    exit_code code = session_start(&work, given);
    code = code ? code : session_choose_backends(&work);
    code = code ? code : write_copies(&work, listed);
    session_free(&work);
    return code;
}

exit_code command_keep(const invocation *given)
{
    error err;
    return check_target(given->out, &err) ? keep_backends(given, true)
                                          : error_print(&err, EXIT_BAD_INPUT);
}
