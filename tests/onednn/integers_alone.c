/* Shows a fault of oneDNN's integer kernels with nothing of convrig's. It runs oneDNN's first
 * choice on a square image of s8 inputs that are all 1, with weights that are all 2 and garbage in
 * the scratchpad, and counts the taps that reach each output. It exits with 1 after a fault, with 2
 * if it could not try, and otherwise with 0.
 *
 *     cc integers_alone.c -ldnnl -o alone
 *     ./alone transposed 16 1 4 1 2 0 0 0
 */
#include <oneapi/dnnl/dnnl.h>

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#define CHECK(call) require((call) == dnnl_success, #call " failed")

typedef struct {
    bool transposed;
    dnnl_dim_t c, groups, w, s, stride, pad_top, pad_left, pad_after, p, q;
} shape;

enum { GUARD = 1 << 20 };

static dnnl_engine_t engine;
static char *guard; /* no-access pages, which x follows */

static void require(bool condition, const char *otherwise)
{
    if (!condition) {
        fprintf(stderr, "%s\n", otherwise);
        exit(2);
    }
}

static void on_time_out(int number)
{
    (void)number;
    static const char message[] = "it takes over half a second\n";
    _exit(write(STDOUT_FILENO, message, sizeof message - 1) < 0 ? 2 : 1);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    bool in_guard = (uintptr_t)info->si_addr - (uintptr_t)guard < GUARD;
    dprintf(STDOUT_FILENO, in_guard ? "read before the start of x\n" : "crashed\n");
    _exit(1);
}

static dnnl_memory_desc_t describe(int axes, const dnnl_dims_t sizes, dnnl_data_type_t type,
                                   dnnl_format_tag_t layout)
{
    dnnl_memory_desc_t made;
    CHECK(dnnl_memory_desc_create_with_tag(&made, axes, sizes, type, layout));
    return made;
}

static dnnl_memory_desc_t describe_weights(const shape *of, dnnl_format_tag_t layout)
{
    dnnl_dim_t channels = of->c / of->groups;
    return describe(5, (dnnl_dims_t){of->groups, channels, channels, of->s, of->s}, dnnl_s8,
                    layout);
}

static dnnl_primitive_desc_t choose(const shape *of)
{
    dnnl_memory_desc_t x = describe(4, (dnnl_dims_t){1, of->c, of->w, of->w}, dnnl_s8, dnnl_nhwc);
    dnnl_memory_desc_t y = describe(4, (dnnl_dims_t){1, of->c, of->p, of->q}, dnnl_s32, dnnl_nhwc);
    dnnl_memory_desc_t w = describe_weights(of, dnnl_format_tag_any);
    const dnnl_dims_t stride = {of->stride, of->stride}, gaps = {0},
                      before = {of->pad_top, of->pad_left}, after = {of->pad_after, of->pad_after};
    dnnl_primitive_attr_t attributes;
    CHECK(dnnl_primitive_attr_create(&attributes));
    CHECK(dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user));
    dnnl_primitive_desc_t made;
    if (of->transposed)
        CHECK(dnnl_deconvolution_forward_primitive_desc_create(
            &made, engine, dnnl_forward_inference, dnnl_deconvolution_direct, x, w, NULL, y, stride,
            gaps, before, after, attributes));
    else
        CHECK(dnnl_convolution_forward_primitive_desc_create(
            &made, engine, dnnl_forward_inference, dnnl_convolution_direct, x, w, NULL, y, stride,
            gaps, before, after, attributes));
    return made;
}

static dnnl_memory_t filled(const_dnnl_memory_desc_t layout, int byte)
{
    dnnl_memory_t made;
    void *data;
    CHECK(dnnl_memory_create(&made, layout, engine, DNNL_MEMORY_ALLOCATE));
    CHECK(dnnl_memory_get_data_handle(made, &data));
    memset(data, byte, dnnl_memory_desc_get_size(layout));
    return made;
}

static dnnl_memory_t ones_after_guard(const_dnnl_memory_desc_t layout)
{
    size_t bytes = dnnl_memory_desc_get_size(layout);
    guard = mmap(NULL, GUARD + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(guard != MAP_FAILED && !mprotect(guard + GUARD, bytes, PROT_READ | PROT_WRITE),
            "no memory");
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    dnnl_memory_t made;
    CHECK(dnnl_memory_create(&made, layout, engine, memset(guard + GUARD, 1, bytes)));
    return made;
}

static void execute(const_dnnl_primitive_desc_t description, int count,
                    const dnnl_exec_arg_t *arguments)
{
    dnnl_primitive_t primitive;
    dnnl_stream_t stream;
    CHECK(dnnl_primitive_create(&primitive, description));
    CHECK(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
    CHECK(dnnl_primitive_execute(primitive, stream, count, arguments));
    CHECK(dnnl_stream_wait(stream));
}

static const int32_t *compute(const shape *of)
{
    dnnl_primitive_desc_t layer = choose(of), reorder;
    const_dnnl_memory_desc_t plain = describe_weights(of, dnnl_goihw);
    const_dnnl_memory_desc_t packed = dnnl_primitive_desc_query_md(layer, dnnl_query_weights_md, 0);
    dnnl_memory_t x = ones_after_guard(dnnl_primitive_desc_query_md(layer, dnnl_query_src_md, 0));
    dnnl_memory_t y = filled(dnnl_primitive_desc_query_md(layer, dnnl_query_dst_md, 0), 0xff);
    dnnl_memory_t w = filled(packed, 0);
    CHECK(dnnl_reorder_primitive_desc_create(&reorder, plain, engine, packed, engine, NULL));
    execute(reorder, 2, (dnnl_exec_arg_t[]){{DNNL_ARG_FROM, filled(plain, 2)}, {DNNL_ARG_TO, w}});
    dnnl_memory_t scratchpad =
        filled(dnnl_primitive_desc_query_md(layer, dnnl_query_scratchpad_md, 0), 0x01);
    execute(layer, 4,
            (dnnl_exec_arg_t[]){{DNNL_ARG_SRC, x},
                                {DNNL_ARG_WEIGHTS, w},
                                {DNNL_ARG_DST, y},
                                {DNNL_ARG_SCRATCHPAD, scratchpad}});
    void *data;
    CHECK(dnnl_memory_get_data_handle(y, &data));
    return data;
}

static dnnl_dim_t taps_that_reach(const shape *of, dnnl_dim_t pad, dnnl_dim_t q)
{
    dnnl_dim_t count = 0;
    for (dnnl_dim_t w = 0; w < of->w; w++) {
        dnnl_dim_t tap = pad + (of->transposed ? q - w * of->stride : w - q * of->stride);
        count += tap >= 0 && tap < of->s;
    }
    return count;
}

static dnnl_dim_t outputs(const shape *of, dnnl_dim_t pads)
{
    return of->transposed ? (of->w - 1) * of->stride + of->s - pads
                          : (of->w + pads - of->s) / of->stride + 1;
}

int main(int count, char **words)
{
    require(count == 10,
            "usage: onednn-integers-alone plain|transposed C GROUPS W S STRIDE TOP LEFT AFTER");
    shape of = {.transposed = strcmp(words[1], "transposed") == 0};
    dnnl_dim_t *sizes[] = {&of.c,      &of.groups,  &of.w,        &of.s,
                           &of.stride, &of.pad_top, &of.pad_left, &of.pad_after};
    for (int i = 2; i < count; i++)
        *sizes[i - 2] = strtol(words[i], NULL, 10);
    require(of.groups > 0 && of.stride > 0, "sizes must be positive");
    of.p = outputs(&of, of.pad_top + of.pad_after);
    of.q = outputs(&of, of.pad_left + of.pad_after);
    CHECK(dnnl_engine_create(&engine, dnnl_cpu, 0));
    /* It takes milliseconds, and is given half a second of the processor's time. */
    signal(SIGVTALRM, on_time_out);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 500000}, NULL);
    const int32_t *y = compute(&of);
    for (dnnl_dim_t i = 0; i < of.p * of.q * of.c; i++) {
        dnnl_dim_t taps = taps_that_reach(&of, of.pad_top, i / of.c / of.q) *
                          taps_that_reach(&of, of.pad_left, i / of.c % of.q);
        if (y[i] != 2 * taps * (of.c / of.groups)) {
            printf("y is %d where %ld taps reach it\n", y[i], (long)taps);
            return 1;
        }
    }
    puts("no fault");
    return 0;
}
