#include "cli/stored_outputs.h"

#include "stored/inputs.h"
#include "stored/rewrite.h"

bool outputs_spare(const options *given, const string_list *inputs, error *err)
{
    return inputs_spared_by(inputs, given->html, err) &&
           inputs_spared_by(inputs, given->junit, err) &&
           inputs_spared_by(inputs, given->markdown, err);
}

exit_code outputs_write(const options *given, const results *rows, const history *past)
{
    error err;
    exit_code code = EXIT_PASSED;
    if (given->csv && !results_write_csv(rows, given->csv, (csv_style)given->csv_style, &err))
        code = error_print(&err, EXIT_NOT_DONE);
    summary_paths paths = {given->html, given->junit, given->markdown};
    return exit_code_join(code, summaries_write(rows, past, paths));
}
