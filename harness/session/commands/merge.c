#include "session/commands/commands.h"

#include "results/inputs.h"
#include "results/merge.h"
#include "results/read.h"
#include "session/outputs.h"

#include <stdlib.h>

static results *read_and_merge(const invocation *given, bool *complete, error *err)
{
    const string_list *paths = &given->operands;
    bool has_output = given->csv || summaries_are_wanted(given);
    bool ok = (paths->count || error_fail(err, "merge needs the shards' CSV files")) &&
              (has_output || error_fail(err, "merge needs --csv FILE, for the merged run")) &&
              summaries_check_inputs(given, paths, err);
    results **files = alloc_zeroed(paths->count, sizeof(results *));
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = (files[i] = results_read_file(paths->items[i], RESULTS_DROP_CUT_OFF, NULL, err));
    results *merged = ok ? results_merge(files, paths->count, complete, err) : NULL;
    for (size_t i = 0; i < paths->count; i++)
        results_free(files[i]);
    free(files);
    return merged;
}

exit_code command_merge(const invocation *given)
{
    error err;
    bool complete = false;
    results *merged = read_and_merge(given, &complete, &err);
    if (!merged)
        return error_print(&err, EXIT_BAD_INPUT);
    bool safe = complete || check_not_an_input(&given->operands, given->csv, &err);
    exit_code code =
        outputs_of_stored_rows(given, safe && merged->count ? given->csv : NULL, merged);
    if (!safe) {
        error_prefix(&err, "the merge is incomplete, and ");
        error_print(&err, EXIT_NOT_DONE);
    }
    results_free(merged);
    return code;
}
