#include "session/commands/commands.h"

#include "base/file_write.h"

exit_code command_run(command_function *command, const invocation *given)
{
    file_lock lock = {0};
    error err;
    if (given->csv && !file_lock_take(&lock, given->csv, &err))
        return error_print(&err, EXIT_NOT_DONE);
    exit_code code = command(given);
    file_lock_release(&lock);
    return code;
}
