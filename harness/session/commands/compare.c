#include "session/commands/commands.h"

#include "results/comparison.h"
#include "results/inputs.h"
#include "results/read.h"
#include "session/outputs.h"

#define DEFAULT_THRESHOLD 0.10

static results *read_and_compare(const invocation *given, error *err)
{
    const string_list *paths = &given->operands;
    if (paths->count != 2) {
        error_set(err, "compare takes two CSV files, the old and the new, but was given %zu",
                  paths->count);
        return NULL;
    }
    if (!summaries_check_inputs(given, paths, err) || !check_not_an_input(paths, given->csv, err))
        return NULL;
    results *old = results_read_file(paths->items[0], RESULTS_WHOLE, NULL, err);
    results *new = old ? results_read_file(paths->items[1], RESULTS_WHOLE, NULL, err) : NULL;
    double threshold = given->threshold > 0 ? given->threshold : DEFAULT_THRESHOLD;
    results *judged = new ? results_compare(old, new, threshold, given->control, err) : NULL;
    results_free(old);
    results_free(new);
    return judged;
}

exit_code command_compare(const invocation *given)
{
    error err;
    results *judged = read_and_compare(given, &err);
    if (!judged)
        return error_print(&err, EXIT_BAD_INPUT);
    exit_code code = outputs_of_stored_rows(given, given->csv, judged);
    results_free(judged);
    return code;
}
