#include "cli/commands.h"

#include "cli/stored_outputs.h"
#include "stored/comparison.h"
#include "stored/findings.h"
#include "stored/inputs.h"
#include "stored/listing.h"

#define DEFAULT_THRESHOLD 0.10

static results *read_and_compare(const options *given, error *err)
{
    const string_list *paths = &given->operands;
    if (paths->count != 2) {
        error_set(err, "compare takes two CSV files, the old and the new, but was given %zu",
                  paths->count);
        return NULL;
    }
    if (!outputs_spare(given, paths, err) || !inputs_spared_by(paths, given->csv, err))
        return NULL;
    results *old = results_read_file(paths->items[0], RESULTS_WHOLE, NULL, err);
    results *new = old ? results_read_file(paths->items[1], RESULTS_WHOLE, NULL, err) : NULL;
    double threshold = given->threshold > 0 ? given->threshold : DEFAULT_THRESHOLD;
    results *judged = new ? results_compare(old, new, threshold, given->control, err) : NULL;
    results_free(old);
    results_free(new);
    return judged;
}

exit_code command_compare(const options *given)
{
    error err;
    results *judged = read_and_compare(given, &err);
    if (!judged)
        return error_print(&err, EXIT_BAD_INPUT);
    judged->undone = !findings_count(judged).stored_times;
    if (judged->undone)
        string_list_add(&judged->notes, "no times were compared, as no row is timed in both runs");
    finding_counts counts = findings_count(judged);
    exit_code code = findings_exit_code(&counts);
    listing_print(judged, given->verbose, code);
    code = exit_code_join(code, outputs_write(given, judged, NULL));
    results_free(judged);
    return code;
}
