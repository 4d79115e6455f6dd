/* Rows as Google Benchmark's JSON: an entry for each sample, and one for the median. */
#include "render/summaries.h"

#include "base/file_write.h"
#include "model/roles.h"
#include "render/json_shim.h"

#include <stdlib.h>

/* Cases may share a name, and a reader would pool their samples. */
static char *unique_name(const result_row *row, hash_map *names)
{
    const char *dtype = row_text(row, COLUMN_DTYPE), *output = row_text(row, COLUMN_OUTPUT_DTYPE);
    for (int copy = 1;; copy++) {
        char *plain =
            alloc_format("%s/%s%s/%s%s/%s/%s", row_text(row, COLUMN_SUITE),
                         row_text(row, COLUMN_CASE), copy > 1 ? text_short("#%d", copy).text : "",
                         dtype, strcmp(dtype, output) != 0 ? text_short("-%s", output).text : "",
                         row_text(row, COLUMN_DIRECTION), row_text(row, COLUMN_BACKEND));
        char *name = text_escaped(plain);
        free(plain);
        if (hash_map_is_new(names, hash_text(0, name)))
            return name;
        free(name);
    }
}

static void add_entry(json_reporter *reporter, const result_row *row, const char *name)
{
    conv_problem problem;
    if (!row_problem(row, &problem))
        return;
    char *label = text_escaped(row_text(row, COLUMN_ALGORITHM)),
         *detail = text_escaped(row_text(row, COLUMN_DETAIL));
    /* A resumed row has only its median. */
    double median = 1e-6 * row_number(row, COLUMN_MEDIAN_US);
    json_reporter_add(
        reporter, &(json_entry){.name = name,
                                .label = label,
                                .failure = row->status == STATUS_PASS ? NULL : detail,
                                .samples = row->samples ? row->samples : &median,
                                .sample_count = row->samples ? (int)row_number(row, COLUMN_SAMPLES)
                                                             : row_is_timed(row),
                                .calls = row->samples ? (int64_t)row_number(row, COLUMN_CALLS) : 1,
                                .flops = (double)problem_flops(&problem),
                                .bytes = problem_bytes(&problem)});
    free(label);
    free(detail);
}

bool json_write(const results *all, const char *const *context, bool timed, const char *path,
                error *err)
{
    string_list escaped = {0};
    for (; *context; context++)
        string_list_take(&escaped, text_escaped(*context));
    string_list_take(&escaped, NULL);
    json_reporter *reporter = json_reporter_open((const char *const *)escaped.items);
    hash_map names = {0};
    for (const result_row *row = all->rows; row < all->rows + all->count; row++) {
        char *name = unique_name(row, &names);
        if (timed ? row_is_timed(row) : !status_is_refusal(row->status))
            add_entry(reporter, row, name);
        free(name);
    }
    hash_map_free(&names);
    string_list_free(&escaped);
    char *text = alloc_checked(json_reporter_close(reporter));
    bool ok = file_write(path, text, err);
    free(text);
    return ok;
}
