/* Cases whose results and 5D files come from other tools; see data/README.md. */
#include "unit.h"

#include "base/files.h"
#include "runner/exchange/folder.h"
#include "runner/exchange/npy.h"

#include <dlfcn.h>

static const char *const names[] = {"plain", "uneven", "channel-tail", "grouped"};

typedef struct {
    exchange_folder folder;
    const conv_problem *problem;
    tensor output;
    double *expected; /* laid out like `output` */
} golden;

static void open_stored(golden *self, const char *set, const char *name, const char *suffix)
{
    char *path = alloc_format("%s/tests/data/%s/%s.%s", SOURCE_DIR, set, name, suffix);
    char *expected_path = alloc_format("%s/expected.npy", path);
    error err;
    if (!folder_open(path, NULL, &self->folder, &err) || !folder_load(&self->folder, &err))
        fail_msg("%s", err.message);
    self->problem = &self->folder.described.item.problem;
    self->output = tensor_describe(self->problem, problem_output(self->problem),
                                   self->folder.described.layout);

    size_t length;
    npy_header header;
    char *bytes = alloc_checked(file_read(expected_path, MIB, &length, &err));
    assert_true(npy_parse((unsigned char *)bytes, length, &header, &err));
    assert_int_equal(header.rank, self->output.rank);
    assert_memory_equal(header.shape, self->output.shape, (size_t)header.rank * sizeof(int64_t));
    self->expected =
        memcpy(alloc_zeroed(length, 1), bytes + header.data_offset, length - header.data_offset);
    free(bytes);
    free(expected_path);
    free(path);
}

static void open_golden(golden *self, const char *name, convrig_layout layout)
{
    open_stored(self, "golden", name, name_of(layout_names, layout));
}

static void close_golden(golden *self)
{
    free(self->expected);
    folder_close(&self->folder);
}

static void check_reference(const golden *it, reference_method method)
{
    expected_output expected = {.threads = 2, .budget = TILE_BUDGET};
    expected_begin(&expected, method, it->problem, it->folder.tensors, ANY_VALUES);
    assert_true(expected_load(&expected, 0, &(error){0}));
    const double *y = expected.sums.y;
    const int64_t *dims = it->output.dims;
    double least = it->problem->activation ? 0 : -INFINITY;
    for (int64_t outer = 0; outer < dims[0]; outer++)
        for (int64_t channel = 0; channel < dims[1]; channel++)
            for (int64_t pixel = 0; pixel < dims[AXIS_DEPTH] * dims[AXIS_ROW] * dims[AXIS_COLUMN];
                 pixel++)
                assert_true(fabs(fmax(*y++, least) -
                                 it->expected[tensor_offset(&it->output, outer, channel, pixel)]) <
                            1e-11);
    expected_free(&expected);
}

static void both_references_match_in_both_layouts(void **state)
{
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++) {
        golden it;
        open_golden(&it, names[i / 2], i % 2 ? CONVRIG_NCHW : CONVRIG_NC1HWC0);
        check_reference(&it, naive_reference);
        check_reference(&it, fast_reference);
        close_golden(&it);
    }
}

static void both_references_match_autograd(void **state)
{
    static const char *const cases[] = {"uneven", "grouped", "holes"};
    for (size_t i = 0; i < 3 * COUNT_OF(cases); i++) {
        golden it;
        open_stored(&it, "autograd", cases[i / 3], direction_names[i % 3].name);
        check_reference(&it, naive_reference);
        check_reference(&it, fast_reference);
        close_golden(&it);
    }
}

static void copy_block(void *context, const pixel_block *block)
{
    const tensor *pair = context;
    float values[BLOCK_VALUES];
    tensor_read_block(&pair[0], block, values);
    tensor_write_block(&pair[1], block, values);
}

static void conversion_gives_the_5d_files_bit_for_bit(void **state)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        golden plain, blocked;
        open_golden(&plain, names[i], CONVRIG_NCHW);
        open_golden(&blocked, names[i], CONVRIG_NC1HWC0);
        for (tensor_id id = 0; id < TENSOR_Y; id++) {
            tensor pair[] = {plain.folder.tensors[id],
                             new_tensor(plain.problem, id, CONVRIG_NC1HWC0)};
            box whole = tensor_whole(&pair[0]);
            tensor_visit_blocks(&pair[0], &whole, 1, copy_block, pair);
            assert_memory_equal(pair[1].data, blocked.folder.tensors[id].data,
                                tensor_bytes(&pair[1]));
            free(pair[1].data);
        }
        close_golden(&plain);
        close_golden(&blocked);
    }
}

static const convrig_backend *load_im2col(void)
{
    void *library = dlopen(BUILD_DIR "/lib/convrig/backends/cpu-im2col.so", RTLD_NOW);
    const convrig_backend *(*backend_at)(size_t) =
        alloc_checked(dlsym(library, "convrig_backend_at"));
    return backend_at(0);
}

static void im2col_matches_in_5d(void **state)
{
    const convrig_backend *im2col = load_im2col();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        golden it;
        open_golden(&it, names[i], CONVRIG_NC1HWC0);
        const tensor *in = it.folder.tensors;
        float *y =
            memset(alloc_zeroed(tensor_bytes(&it.output), 1), 0xff, tensor_bytes(&it.output));
        convrig_call call = {
            AS_ABI(it.problem),   "", NULL, 2, NULL, in[TENSOR_X].data, in[TENSOR_W].data,
            in[TENSOR_BIAS].data, y,  NULL};
        convrig_plan plan = {0};
        assert_int_equal(im2col->prepare(&call, &plan), CONVRIG_OK);
        call.workspace = alloc_zeroed(plan.workspace_bytes, 1);
        assert_int_equal(im2col->pack_weights(&call, &plan), CONVRIG_OK);
        assert_int_equal(im2col->run(&call, &plan), CONVRIG_OK);
        double largest = 0;
        for (size_t j = 0; j < tensor_bytes(&it.output) / sizeof *y; j++)
            largest = fmax(largest, fabs(it.expected[j]));
        for (size_t j = 0; j < tensor_bytes(&it.output) / sizeof *y; j++)
            assert_true(fabs(y[j] - it.expected[j]) <= 1e-6 * largest);
        im2col->release(&plan);
        free(call.workspace);
        free(y);
        close_golden(&it);
    }
}

static void im2col_memory_does_not_grow_with_the_image_or_batch(void **state)
{
    const convrig_backend *im2col = load_im2col();
    for (int64_t size = 64; size <= 16384; size *= 4) {
        conv_problem problem =
            problem_from(text_short("{input: [%d, 512, %d, %d], filter: [512, 512, 3, 3]}",
                                    (int)size, (int)size, (int)size / 4)
                             .text);
        convrig_plan plan = {0};
        assert_int_equal(
            im2col->prepare(
                &(convrig_call){.problem = AS_ABI(&problem), .options = "", .threads = 1}, &plan),
            CONVRIG_OK);
        assert_in_range(plan.workspace_bytes, 1, 2 * MIB);
        im2col->release(&plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_references_match_in_both_layouts),
        cmocka_unit_test(both_references_match_autograd),
        cmocka_unit_test(conversion_gives_the_5d_files_bit_for_bit),
        cmocka_unit_test(im2col_matches_in_5d),
        cmocka_unit_test(im2col_memory_does_not_grow_with_the_image_or_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
