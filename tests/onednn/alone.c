/* Shows a fault of oneDNN with nothing of convrig's. It calls one implementation on buffers that
 * end at a no-access page, with zeros and then garbage in the scratchpad and between each buffer
 * and its page, and compares the outputs with those of oneDNN's reference loops. The inputs are
 * small integers, so every sum is exact. It exits with 1 after a fault, with 2 if it could not try,
 * and otherwise with 0.
 *
 *     cc -D_GNU_SOURCE alone.c -ldnnl -o alone
 *     OMP_NUM_THREADS=1 ./alone jit_1x1:avx2 backward_weights f32 4 3 16 16 8 1 1 1 2 2 1 1 0 0
 */
#include <oneapi/dnnl/dnnl.h>

#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(call) require((call) == dnnl_success, #call " failed")

enum { PAGE = 4096, ALIGNMENT = 64, GUARD = 1 << 24 };
enum { X, W, Y, SCRATCHPAD, BUFFERS };

typedef struct {
    dnnl_dim_t n, c, h, w, k, r, s, groups, stride[2], dilation[2], pad[2];
    dnnl_dim_t d, t, pad_d; /* all 0 in 2D */
} shape;

static struct {
    const char *name;
    int role;
    char *data;
    size_t bytes;
} buffers[BUFFERS] = {{"x", DNNL_ARG_SRC},
                      {"w", DNNL_ARG_WEIGHTS},
                      {"dy", DNNL_ARG_DIFF_DST},
                      {"the scratchpad", DNNL_ARG_SCRATCHPAD}};

static dnnl_engine_t engine;
static dnnl_memory_desc_t plain[SCRATCHPAD]; /* of each tensor, in f32 */

static void require(bool condition, const char *otherwise)
{
    if (!condition) {
        fprintf(stderr, "%s\n", otherwise);
        exit(2);
    }
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number;
    bool wrote = ((ucontext_t *)context)->uc_mcontext.gregs[REG_ERR] & 2;
    for (int i = 0; i < BUFFERS; i++) {
        size_t offset = (uintptr_t)info->si_addr - (uintptr_t)buffers[i].data;
        if (offset < buffers[i].bytes + GUARD)
            dprintf(STDOUT_FILENO, "%s past the end of %s, at byte %zu of %zu\n",
                    wrote ? "wrote" : "read", buffers[i].name, offset, buffers[i].bytes);
    }
    _exit(1);
}

static char *allocate_before_guard(size_t bytes)
{
    size_t span = (bytes + PAGE - 1) / PAGE * PAGE;
    char *start = mmap(NULL, span + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(start != MAP_FAILED && !mprotect(start, span, PROT_READ | PROT_WRITE), "no memory");
    return start + (span - bytes) / ALIGNMENT * ALIGNMENT;
}

/* A 2D problem has no depth, which is at index `depth` of a list. */
static void fit_axes(const shape *of, dnnl_dim_t *list, int depth)
{
    if (!of->d)
        memmove(list + depth, list + depth + 1, 2 * sizeof *list);
}

static dnnl_primitive_desc_t describe(const shape *of, const char *type, int output)
{
    dnnl_data_type_t inputs = strncmp(type, "bf16", 4) == 0 ? dnnl_bf16 : dnnl_f32;
    dnnl_data_type_t types[] = {inputs, inputs, inputs};
    if (strstr(type, ":f32"))
        types[output] = dnnl_f32;
    dnnl_dims_t gaps = {0, of->dilation[0] - 1, of->dilation[1] - 1};
    dnnl_dims_t stride = {1, of->stride[0], of->stride[1]},
                pad = {of->pad_d, of->pad[0], of->pad[1]};
    dnnl_dims_t x_sizes = {of->n, of->c, of->d, of->h, of->w}, y_sizes = {of->n, of->k};
    dnnl_dim_t w_sizes[DNNL_MAX_NDIMS + 1] = {
        of->groups, of->k / of->groups, of->c / of->groups, of->t, of->r, of->s};
    for (int i = 0; i < 3; i++)
        y_sizes[2 + i] =
            (x_sizes[2 + i] + 2 * pad[i] - (w_sizes[3 + i] - 1) * (gaps[i] + 1) - 1) / stride[i] +
            1;
    fit_axes(of, gaps, 0);
    fit_axes(of, stride, 0);
    fit_axes(of, pad, 0);
    fit_axes(of, x_sizes, 2);
    fit_axes(of, y_sizes, 2);
    fit_axes(of, w_sizes, 3);
    bool grouped = of->groups > 1;
    int axes = of->d ? 5 : 4;
    dnnl_format_tag_t layout = of->d ? dnnl_ndhwc : dnnl_nhwc;
    dnnl_memory_desc_t x, w, y;
    CHECK(dnnl_memory_desc_create_with_tag(&x, axes, x_sizes, types[X], layout));
    CHECK(dnnl_memory_desc_create_with_tag(&y, axes, y_sizes, types[Y], layout));
    CHECK(dnnl_memory_desc_create_with_tag(&w, axes + grouped, w_sizes + !grouped, types[W],
                                           dnnl_format_tag_any));
    CHECK(dnnl_memory_desc_create_with_tag(&plain[X], axes, x_sizes, dnnl_f32, layout));
    CHECK(dnnl_memory_desc_create_with_tag(&plain[Y], axes, y_sizes, dnnl_f32, layout));
    CHECK(dnnl_memory_desc_create_with_strides(&plain[W], axes + grouped, w_sizes + !grouped,
                                               dnnl_f32, NULL));
    dnnl_primitive_attr_t attributes;
    CHECK(dnnl_primitive_attr_create(&attributes));
    CHECK(dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user));
    dnnl_primitive_desc_t made;
    if (output == Y)
        CHECK(dnnl_convolution_forward_primitive_desc_create(&made, engine, dnnl_forward_inference,
                                                             dnnl_convolution_direct, x, w, NULL, y,
                                                             stride, gaps, pad, pad, attributes));
    else if (output == X)
        CHECK(dnnl_convolution_backward_data_primitive_desc_create(
            &made, engine, dnnl_convolution_direct, x, w, y, stride, gaps, pad, pad, NULL,
            attributes));
    else
        CHECK(dnnl_convolution_backward_weights_primitive_desc_create(
            &made, engine, dnnl_convolution_direct, x, w, NULL, y, stride, gaps, pad, pad, NULL,
            attributes));
    return made;
}

static void find_implementation(dnnl_primitive_desc_t description, const char *wanted)
{
    for (;;) {
        const char *name;
        CHECK(dnnl_primitive_desc_query(description, dnnl_query_impl_info_str, 0, &name));
        if (strcmp(name, wanted) == 0)
            return;
        require(dnnl_primitive_desc_next_impl(description) == dnnl_success,
                "oneDNN does not offer that implementation here");
    }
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

static dnnl_memory_t view(const_dnnl_memory_desc_t layout, void *data)
{
    dnnl_memory_t made;
    CHECK(dnnl_memory_create(&made, layout, engine, data));
    return made;
}

static void reorder(const_dnnl_memory_desc_t from, void *source, const_dnnl_memory_desc_t to,
                    void *copy)
{
    dnnl_primitive_desc_t description;
    CHECK(dnnl_reorder_primitive_desc_create(&description, from, engine, to, engine, NULL));
    execute(
        description, 2,
        (dnnl_exec_arg_t[]){{DNNL_ARG_FROM, view(from, source)}, {DNNL_ARG_TO, view(to, copy)}});
}

static float *small_integers(size_t bytes)
{
    float *values = (float *)allocate_before_guard(bytes);
    uint32_t state = 1;
    for (size_t i = 0; i < bytes / sizeof *values; i++) {
        state = state * 1664525 + 1013904223;
        values[i] = (float)(state >> 30) - 1;
    }
    return values;
}

/* Returns the output in its plain layout. `garbage` is the byte that fills the scratchpad, and the
 * rest of each buffer's last cache line. */
static float *compute(const_dnnl_primitive_desc_t description, int output, int garbage)
{
    dnnl_exec_arg_t arguments[BUFFERS];
    const_dnnl_memory_desc_t layouts[BUFFERS];
    for (int i = 0; i < BUFFERS; i++) {
        layouts[i] =
            dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md, buffers[i].role);
        buffers[i].bytes = dnnl_memory_desc_get_size(layouts[i]);
        buffers[i].data = allocate_before_guard(buffers[i].bytes);
        arguments[i] = (dnnl_exec_arg_t){buffers[i].role, view(layouts[i], buffers[i].data)};
        memset(buffers[i].data + buffers[i].bytes, garbage, -buffers[i].bytes % ALIGNMENT);
        if (i == SCRATCHPAD)
            memset(buffers[i].data, garbage, buffers[i].bytes);
        else if (i != output)
            reorder(plain[i], small_integers(dnnl_memory_desc_get_size(plain[i])), layouts[i],
                    buffers[i].data);
    }
    execute(description, BUFFERS, arguments);
    float *result = (float *)allocate_before_guard(dnnl_memory_desc_get_size(plain[output]));
    reorder(layouts[output], buffers[output].data, plain[output], result);
    return result;
}

static int look_for_faults(dnnl_primitive_desc_t tested, dnnl_primitive_desc_t reference,
                           int output)
{
    static const struct {
        int byte;
        const char *name;
    } garbage[] = {{0, "zeros"}, {0x40, "finite numbers"}, {0xff, "NaNs"}};
    const float *expected = compute(reference, output, 0);
    size_t count = dnnl_memory_desc_get_size(plain[output]) / sizeof(float);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    for (size_t i = 0; i < sizeof garbage / sizeof *garbage; i++) {
        const float *got = compute(tested, output, garbage[i].byte);
        size_t wrong = 0;
        for (size_t j = 0; j < count; j++)
            wrong += got[j] != expected[j];
        if (wrong) {
            printf("%s is wrong with %s in the scratchpad and after the buffers, in %zu of %zu "
                   "places\n",
                   buffers[output].name, garbage[i].name, wrong, count);
            return 1;
        }
    }
    puts("no fault");
    return 0;
}

int main(int count, char **words)
{
    shape of = {0};
    dnnl_dim_t *sizes[] = {
        &of.n,      &of.c,      &of.h,         &of.w,         &of.k,           &of.r,
        &of.s,      &of.groups, &of.stride[0], &of.stride[1], &of.dilation[0], &of.dilation[1],
        &of.pad[0], &of.pad[1], &of.d,         &of.t,         &of.pad_d};
    enum {
        FIRST_SIZE = 4,
        FIRST_PAD = 12,
        SIZES_2D = 14,
        SIZES = sizeof sizes / sizeof(dnnl_dim_t *)
    };
    require(count == FIRST_SIZE + SIZES || count == FIRST_SIZE + SIZES_2D,
            "usage: onednn-alone IMPLEMENTATION DIRECTION f32|bf16|bf16:f32 "
            "N C H W K R S GROUPS STRIDE STRIDE DILATION DILATION PAD PAD [D T PAD]");
    for (int i = 0; i < count - FIRST_SIZE; i++) {
        *sizes[i] = strtol(words[FIRST_SIZE + i], NULL, 10);
        require(*sizes[i] > 0 || i == FIRST_PAD || i == FIRST_PAD + 1 || i == SIZES - 1,
                "sizes must be positive");
    }
    int output = strcmp(words[2], "forward") == 0         ? Y
                 : strcmp(words[2], "backward_data") == 0 ? X
                                                          : W;
    buffers[output].name = (const char *[]){"dx", "dw", "y"}[output];
    buffers[output].role = (int[]){DNNL_ARG_DIFF_SRC, DNNL_ARG_DIFF_WEIGHTS, DNNL_ARG_DST}[output];

    CHECK(dnnl_engine_create(&engine, dnnl_cpu, 0));
    dnnl_primitive_desc_t tested = describe(&of, words[3], output);
    dnnl_primitive_desc_t reference = describe(&of, words[3], output);
    find_implementation(tested, words[1]);
    find_implementation(reference, "ref:any");
    return look_for_faults(tested, reference, output);
}
