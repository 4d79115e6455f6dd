/* The kernels around cuDNN, in the emulator. They need no cuDNN, so this runs under ASan too.
 *
 * usage: test-emu-conversions DEVICE-MODULE */
#include "support.h"

#include "cudnn/kernels.h"

#include <convrig/half.h>
#include <convrig/layout.h>

#include <stdlib.h>

typedef struct {
    uint64_t type;
    int64_t count;
    void *host, *device;
} buffer;

static size_t bytes_of(const buffer *b)
{
    return (size_t)b->count * convrig_type_size(b->type);
}

/* Whole numbers that every type holds, and none of them zero. */
static buffer random_buffer(uint64_t type, int64_t count)
{
    buffer b = {type, count, NULL, NULL};
    b.host = malloc(bytes_of(&b));
    assert_non_null(b.host);
    for (int64_t i = 0; i < count; i++)
        convrig_store(type, b.host, i, (float)random_in(1, 127));
    assert_succeeds(device->allocate(bytes_of(&b), &b.device));
    assert_succeeds(device->upload(b.device, b.host, bytes_of(&b)));
    return b;
}

static void fetch(buffer *b)
{
    assert_succeeds(device->download(b->host, b->device, bytes_of(b)));
}

static float at(const buffer *b, int64_t index)
{
    return convrig_load(b->type, b->host, index);
}

static void free_buffer(buffer *b)
{
    free(b->host);
    assert_succeeds(device->release(b->device));
}

static void check_round_trip(const convrig_problem *problem)
{
    uint64_t type = convrig_input_type(problem);
    int64_t pixels = problem->h * problem->w, lanes = convrig_blocks(problem->c) * CONVRIG_C0;
    image_shape shape = {problem->n, pixels, problem->c, (int)convrig_type_size(type)};
    buffer original = random_buffer(type, problem->n * pixels * lanes);
    buffer nhwc = random_buffer(type, problem->n * pixels * problem->c);
    buffer back = random_buffer(type, original.count);
    assert_succeeds(convert_to_nhwc(shape, original.device, nhwc.device, device_info.stream));
    assert_succeeds(convert_to_nc1hwc0(shape, nhwc.device, back.device, device_info.stream));
    fetch(&nhwc);
    fetch(&back);
    for (int64_t position = 0; position < problem->n * pixels; position++) {
        for (int64_t c = 0; c < lanes; c++) {
            int64_t offset =
                convrig_x_offset(problem, position / pixels, c, position % pixels / problem->w,
                                 position % problem->w);
            if (c < problem->c)
                assert_true(at(&nhwc, position * problem->c + c) == at(&original, offset));
            assert_true(at(&back, offset) == (c < problem->c ? at(&original, offset) : 0));
        }
    }
    free_buffer(&original);
    free_buffer(&nhwc);
    free_buffer(&back);
}

static void images_convert_both_ways_at_every_channel_count(void **state)
{
    (void)state;
    for (int64_t c = 1; c <= 49; c++) {
        convrig_problem problem = random_problem(CONVRIG_F16, c, 1, 1);
        check_round_trip(&problem);
        problem = random_problem(CONVRIG_F32, c, 1, 1);
        check_round_trip(&problem);
    }
}

static void weights_convert_from_fractal_z(void **state)
{
    (void)state;
    for (int i = 0; i < 20; i++) {
        uint64_t type = i % 2 ? CONVRIG_F32 : CONVRIG_BF16;
        int64_t groups = random_in(1, 3), channels = random_in(1, 35);
        convrig_problem problem =
            random_problem(type, channels * groups, random_in(1, 20) * groups, groups);
        int64_t taps = problem.r * problem.s;
        int64_t fractals = convrig_blocks(channels) * taps * convrig_blocks(problem.k);
        buffer from = random_buffer(type, fractals * CONVRIG_C0 * CONVRIG_C0);
        buffer to = random_buffer(type, problem.k * taps * channels);
        assert_succeeds(convert_weights(&problem, from.device, to.device, device_info.stream));
        fetch(&to);
        int64_t index = 0;
        for (int64_t k = 0; k < problem.k; k++)
            for (int64_t r = 0; r < problem.r; r++)
                for (int64_t s = 0; s < problem.s; s++)
                    for (int64_t c = 0; c < channels; c++)
                        assert_true(at(&to, index++) ==
                                    at(&from, convrig_w_offset(&problem, k, c, r, s)));
        free_buffer(&from);
        free_buffer(&to);
    }
}

static void the_epilogue_is_applied_in_every_type(void **state)
{
    (void)state;
    const uint64_t types[] = {CONVRIG_F32, CONVRIG_F16, CONVRIG_BF16,
                              CONVRIG_F16 | CONVRIG_F32_OUTPUT, CONVRIG_BF16 | CONVRIG_F32_OUTPUT};
    for (int i = 0; i < 5 * 17; i++) {
        convrig_problem problem =
            random_problem(types[i % 5] | (i % 3 ? CONVRIG_RELU : 0), 1, 1 + i / 5, 1);
        buffer bias = random_buffer(convrig_input_type(&problem), problem.k);
        buffer y = random_buffer(convrig_output_type(&problem),
                                 problem.n * problem.p * problem.q * problem.k);
        buffer sum = y;
        sum.host = malloc(bytes_of(&sum));
        assert_non_null(sum.host);
        convrig_call call = {.problem = &problem, .stream = device_info.stream, .y = y.device};
        call.bias = i % 3 < 2 ? bias.device : NULL;
        assert_succeeds(apply_epilogue(&call, y.device));
        fetch(&sum);
        for (int64_t j = 0; j < y.count; j++) {
            float linear = at(&y, j) + (i % 3 < 2 ? at(&bias, j % problem.k) : 0);
            assert_true(at(&sum, j) == (i % 3 && linear < 0 ? 0 : linear));
        }
        free(sum.host);
        free_buffer(&y);
        free_buffer(&bias);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    open_device(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(images_convert_both_ways_at_every_channel_count),
        cmocka_unit_test(weights_convert_from_fractal_z),
        cmocka_unit_test(the_epilogue_is_applied_in_every_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
