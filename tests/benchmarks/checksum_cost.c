/* The CPU time of judging right outputs in full and by checksums, on one thread and with no kernel.
 *
 * Usage: checksum-cost SUITE BATCH TYPE DIRECTION */
#include "unit.h"

#include "check/checksum/checksum.h"
#include "check/verify.h"

#include <stdio.h>

typedef struct {
    double in_full, by_checksums;
    int decided;
} cost;

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

typedef struct {
    const tensor *output;
    const double *y;
} tile_copy;

static void write_block(void *context, const pixel_block *block)
{
    const tile_copy *copy = context;
    float values[BLOCK_VALUES];
    for (int64_t lane = 0; lane < block->channels; lane++)
        for (int64_t i = 0; i < block->first.length; i++)
            values[i * block->channels + lane] =
                (float)copy->y[block->first.in_box + lane * block->box_plane + i];
    tensor_write_block(copy->output, block, values);
}

/* Returns the reference's time, which leaves out the comparison that would follow. */
static double write_expected(expected_output *expected, const tensor *output)
{
    double seconds = 0;
    for (int64_t index = 0; index < expected->grid.total; index++) {
        seconds -= cpu_seconds();
        assert_true(expected_load(expected, index, &(error){0}));
        seconds += cpu_seconds();
        tensor_visit_blocks(output, &expected->part, 1, write_block,
                            &(tile_copy){output, expected->sums.y});
    }
    return seconds;
}

static void measure(verifier *checker, const conv_problem *problem, fill_kind kind, cost *total)
{
    tensor tensors[TENSOR_COUNT], *output = &tensors[problem_output(problem)];
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        tensors[id] = new_tensor(problem, id, CONVRIG_NC1HWC0);
        if (problem_reads(problem, id))
            fill_tensor(&(fill){.kind = kind}, problem, id, 2019, &tensors[id], 1);
    }
    verifier_expect(checker, problem, tensors, kind);
    double in_full = write_expected(&checker->expected, output);

    verifier_expect(checker, problem, tensors, kind);
    judgement judged = {*output, bound_for_fill(problem, kind, 0)};
    double start = cpu_seconds();
    bool decided =
        checksums_pay(&checker->expected) && checksums_pass(&checker->expected, 1, &judged, 1);
    total->by_checksums += cpu_seconds() - start + (decided ? 0 : in_full);
    total->in_full += in_full;
    total->decided += decided;
    for (tensor_id id = 0; id < TENSOR_COUNT; id++)
        free(tensors[id].data);
}

int main(int count, char **arguments)
{
    case_list cases = {0};
    error err;
    error_set(&err, "usage: checksum-cost SUITE BATCH TYPE DIRECTION");
    config_overrides overrides = {.batch = count == 5 ? strtol(arguments[2], NULL, 10) : 0};
    if (overrides.batch < 1 ||
        !name_parse(dtype_names, "type", arguments[3], &overrides.dtypes, &err) ||
        !name_parse(direction_names, "direction", arguments[4], &overrides.directions, &err) ||
        !config_load(arguments[1], &overrides, &cases, NULL, &err))
        return error_print(&err, EXIT_BAD_INPUT);
    verifier checker = verifier_create(&(verify_settings){
        .threads = 1, .reference = fast_reference, .reference_for_large = fast_reference});
    for (int real = 0; real < 2; real++) {
        cost total = {0};
        for (size_t i = 0; i < cases.count; i++)
            measure(&checker, &cases.items[i].problem, real ? FILL_REAL : FILL_EXACT, &total);
        printf("%s fill: %.2f s in full, %.2f s with checksums, which decided %d of %zu cases\n",
               real ? "real" : "exact", total.in_full, total.by_checksums, total.decided,
               cases.count);
    }
    verifier_free(&checker);
    case_list_free(&cases);
    return EXIT_SUCCESS;
}
