/* The table reader, through both its users: the shape importer and the reader of results. */
#include "round_trip.h"

#include "results/read.h"

static void read_results(const uint8_t *data, size_t size)
{
    error err = {0};
    results *stored =
        results_read_file(path_holding(data, size).text,
                          (results_ending)(size % (RESULTS_DROP_UNENDED + 1)), NULL, &err);
    require(stored || *err.message, "a refusal has a cause");
    for (size_t i = 0; stored && i < stored->count; i++) {
        conv_problem problem;
        require(!row_problem(&stored->rows[i], &problem) || problem_flops(&problem) > 0,
                "a stored problem has work to do");
        row_time(&stored->rows[i], COLUMN_STARTED);
    }
    if (stored)
        results_free(stored);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_results(data, size);
    import_and_print(path_holding(data, size).text, "csv");
    return 0;
}
