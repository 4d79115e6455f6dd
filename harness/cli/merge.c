#include "cli/commands.h"

#include "cli/stored_outputs.h"
#include "stored/findings.h"
#include "stored/inputs.h"
#include "stored/listing.h"
#include "stored/shards.h"

#include <stdlib.h>

static results *read_and_merge(const options *given, bool *complete, error *err)
{
    const string_list *paths = &given->operands;
    bool has_output = given->csv || given->html || given->junit || given->markdown;
    bool ok = (paths->count || error_fail(err, "merge needs the shards' CSV files")) &&
              (has_output || error_fail(err, "merge needs --csv FILE, for the merged run")) &&
              outputs_spare(given, paths, err);
    results **files = alloc_zeroed(paths->count, sizeof(results *));
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = (files[i] = results_read_file(paths->items[i], RESULTS_DROP_CUT_OFF, NULL, err));
    results *merged = ok ? results_merge(files, paths->count, complete, err) : NULL;
    for (size_t i = 0; i < paths->count; i++)
        results_free(files[i]);
    free(files);
    return merged;
}

exit_code command_merge(const options *given)
{
    error err;
    bool complete = false;
    results *merged = read_and_merge(given, &complete, &err);
    if (!merged)
        return error_print(&err, EXIT_BAD_INPUT);
    finding_counts counts = findings_count(merged);
    exit_code code = findings_exit_code(&counts);
    listing_print(merged, false, code);
    options wanted = *given;
    if (!complete && !inputs_spared_by(&given->operands, given->csv, &err)) {
        error_prefix(&err, "the merge is incomplete, and ");
        error_print(&err, EXIT_NOT_DONE);
        wanted.csv = NULL;
    }
    code = exit_code_join(code, outputs_write(&wanted, merged, NULL));
    results_free(merged);
    return code;
}
