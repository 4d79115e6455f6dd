#include "stored/summaries.h"

exit_code summaries_write(const results *latest, const history *past, summary_paths paths)
{
    exit_code code = EXIT_PASSED;
    error err;
    if (paths.html && !html_write(latest, past, paths.html, &err))
        code = error_print(&err, EXIT_NOT_DONE);
    if (paths.junit && !junit_write(latest, paths.junit, &err))
        code = error_print(&err, EXIT_NOT_DONE);
    if (paths.markdown && !markdown_write(latest, paths.markdown, &err))
        code = error_print(&err, EXIT_NOT_DONE);
    return code;
}
