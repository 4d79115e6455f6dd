#include "cli/commands.h"

exit_code command_merge(const options *given)
{
    error err;
    error_set(&err, "%s is not built yet", given->command_name);
    return error_print(&err, EXIT_NOT_DONE);
}
