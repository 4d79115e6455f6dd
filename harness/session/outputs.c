#include "session/outputs.h"

#include "base/file_write.h"
#include "render/listing.h"
#include "results/inputs.h"

bool summaries_are_wanted(const invocation *given)
{
    return given->html || given->junit || given->markdown || given->dispatch.count;
}

void summaries_leave_out(invocation *given)
{
    given->html = given->junit = given->markdown = NULL;
    given->dispatch = (string_list){0};
}

bool summaries_can_be_written(const invocation *given, error *err)
{
    const char *paths[] = {given->json, given->rows, given->html, given->junit, given->markdown};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && !file_can_be_written(paths[i], err))
            return false;
    for (size_t i = 0; i < given->dispatch.count; i++)
        if (!file_can_be_written(given->dispatch.items[i], err))
            return false;
    return true;
}

bool summaries_check_inputs(const invocation *given, const string_list *inputs, error *err)
{
    for (size_t i = 0; i < given->dispatch.count; i++)
        if (!check_not_an_input(inputs, given->dispatch.items[i], err))
            return false;
    return check_not_an_input(inputs, given->html, err) &&
           check_not_an_input(inputs, given->junit, err) &&
           check_not_an_input(inputs, given->markdown, err);
}

exit_code summaries_write(const invocation *given, const results *rows, const history *past)
{
    exit_code code = EXIT_PASSED;
    error err;
    if (given->html && !html_write(rows, past, given->html, &err))
        code = error_print(&err, EXIT_NOT_DONE);
    if (given->junit && !junit_write(rows, given->junit, &err))
        code = error_print(&err, EXIT_NOT_DONE);
    if (given->markdown && !markdown_write(rows, given->markdown, &err))
        code = error_print(&err, EXIT_NOT_DONE);
    for (size_t i = 0; i < given->dispatch.count; i++)
        if (!dispatch_write(rows, given->dispatch.items[i], &err))
            code = error_print(&err, EXIT_NOT_DONE);
    return code;
}

exit_code outputs_of_stored_rows(const invocation *given, const char *csv, const results *rows)
{
    listing_print(rows, given->verbose);
    exit_code code = tally_exit_code(&rows->tally);
    error err;
    if (csv && !results_write_csv(rows, csv, (csv_style)given->csv_style, &err))
        code = exit_code_join(code, error_print(&err, EXIT_NOT_DONE));
    return exit_code_join(code, summaries_write(given, rows, NULL));
}
