/* Shows a fault of oneDNN with nothing of convrig's. It calls one implementation on buffers that
 * end at a no-access page, with zeros and then with garbage in the scratchpad, and says what went
 * wrong. It exits with 1 after a fault, with 2 if it could not try, and otherwise with 0.
 *
 *     cc -D_GNU_SOURCE alone.c -ldnnl -o alone
 *     OMP_NUM_THREADS=3 ./alone jit_1x1:avx512_core backward_weights f32  4 3 16 16  8 1 1  1  2 2
 * 1 1  0 0 */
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
static dnnl_memory_desc_t plain_output;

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

static dnnl_primitive_desc_t describe(const shape *of, dnnl_data_type_t type, int output)
{
    dnnl_dims_t gaps = {of->dilation[0] - 1, of->dilation[1] - 1};
    dnnl_dims_t stride = {of->stride[0], of->stride[1]}, pad = {of->pad[0], of->pad[1]};
    dnnl_dims_t x_sizes = {of->n, of->c, of->h, of->w};
    dnnl_dims_t y_sizes = {
        of->n, of->k, (of->h + 2 * pad[0] - (of->r - 1) * of->dilation[0] - 1) / stride[0] + 1,
        (of->w + 2 * pad[1] - (of->s - 1) * of->dilation[1] - 1) / stride[1] + 1};
    dnnl_dim_t w_sizes[DNNL_MAX_NDIMS + 1] = {of->groups, of->k / of->groups, of->c / of->groups,
                                              of->r, of->s};
    bool grouped = of->groups > 1;
    dnnl_memory_desc_t x, w, y;
    CHECK(dnnl_memory_desc_create_with_tag(&x, 4, x_sizes, type, dnnl_nhwc));
    CHECK(dnnl_memory_desc_create_with_tag(&y, 4, y_sizes, type, dnnl_nhwc));
    CHECK(dnnl_memory_desc_create_with_tag(&w, 4 + grouped, w_sizes + !grouped, type,
                                           dnnl_format_tag_any));
    if (output == X)
        plain_output = x;
    else
        CHECK(dnnl_memory_desc_create_with_tag(&plain_output, 4 + grouped, w_sizes + !grouped, type,
                                               grouped ? dnnl_goihw : dnnl_oihw));
    dnnl_primitive_attr_t attributes;
    CHECK(dnnl_primitive_attr_create(&attributes));
    CHECK(dnnl_primitive_attr_set_scratchpad_mode(attributes, dnnl_scratchpad_mode_user));
    dnnl_primitive_desc_t made;
    if (output == X)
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

/* Finite and of one sign in f32 and in bf16, and different from pixel to pixel. */
static void fill_input(int which)
{
    for (size_t i = 0; i < buffers[which].bytes; i++)
        buffers[which].data[i] = (char)(i % 2 ? 0x3f : i * 37 % 251);
}

static void call(dnnl_primitive_t primitive, const dnnl_exec_arg_t *arguments, int output,
                 int garbage)
{
    memset(buffers[output].data, 0, buffers[output].bytes);
    memset(buffers[SCRATCHPAD].data, garbage, buffers[SCRATCHPAD].bytes);
    dnnl_stream_t stream;
    CHECK(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
    CHECK(dnnl_primitive_execute(primitive, stream, BUFFERS, arguments));
    CHECK(dnnl_stream_wait(stream));
    dnnl_stream_destroy(stream);
}

/* In a plain layout, since a blocked one has padding that may hold anything. */
static char *copy_of_output(const dnnl_exec_arg_t *from, const_dnnl_memory_desc_t plain)
{
    const_dnnl_memory_desc_t layout;
    dnnl_memory_t to;
    dnnl_primitive_desc_t description;
    dnnl_primitive_t reorder;
    dnnl_stream_t stream;
    char *copy = allocate_before_guard(dnnl_memory_desc_get_size(plain));
    CHECK(dnnl_memory_get_memory_desc(from->memory, &layout));
    CHECK(dnnl_memory_create(&to, plain, engine, copy));
    CHECK(dnnl_reorder_primitive_desc_create(&description, layout, engine, plain, engine, NULL));
    CHECK(dnnl_primitive_create(&reorder, description));
    CHECK(dnnl_stream_create(&stream, engine, dnnl_stream_default_flags));
    CHECK(dnnl_primitive_execute(
        reorder, stream, 2, (dnnl_exec_arg_t[]){{DNNL_ARG_FROM, from->memory}, {DNNL_ARG_TO, to}}));
    CHECK(dnnl_stream_wait(stream));
    return copy;
}

static int look_for_faults(dnnl_primitive_desc_t description, int output)
{
    dnnl_exec_arg_t arguments[BUFFERS];
    for (int i = 0; i < BUFFERS; i++) {
        const_dnnl_memory_desc_t layout =
            dnnl_primitive_desc_query_md(description, dnnl_query_exec_arg_md, buffers[i].role);
        buffers[i].bytes = dnnl_memory_desc_get_size(layout);
        buffers[i].data = allocate_before_guard(buffers[i].bytes);
        fill_input(i);
        arguments[i].arg = buffers[i].role;
        CHECK(dnnl_memory_create(&arguments[i].memory, layout, engine, buffers[i].data));
    }
    dnnl_primitive_t primitive;
    CHECK(dnnl_primitive_create(&primitive, description));
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);

    static const struct {
        int byte;
        const char *name;
    } garbage[] = {{0x40, "finite numbers"}, {0xff, "NaNs"}};
    call(primitive, arguments, output, 0);
    const char *first = copy_of_output(&arguments[output], plain_output);
    for (size_t i = 0; i < sizeof garbage / sizeof *garbage; i++) {
        call(primitive, arguments, output, garbage[i].byte);
        if (memcmp(first, copy_of_output(&arguments[output], plain_output),
                   dnnl_memory_desc_get_size(plain_output)) != 0) {
            printf("%s changes with %s in the scratchpad\n", buffers[output].name, garbage[i].name);
            return 1;
        }
    }
    puts("no fault");
    return 0;
}

int main(int count, char **words)
{
    shape of;
    dnnl_dim_t *sizes[] = {&of.n,         &of.c,         &of.h,           &of.w,
                           &of.k,         &of.r,         &of.s,           &of.groups,
                           &of.stride[0], &of.stride[1], &of.dilation[0], &of.dilation[1],
                           &of.pad[0],    &of.pad[1]};
    enum { FIRST_SIZE = 4, SIZES = sizeof sizes / sizeof(dnnl_dim_t *) };
    require(count == FIRST_SIZE + SIZES,
            "usage: onednn-alone IMPLEMENTATION backward_data|backward_weights f32|bf16 "
            "N C H W K R S GROUPS STRIDE STRIDE DILATION DILATION PAD PAD");
    for (int i = 0; i < SIZES; i++) {
        *sizes[i] = strtol(words[FIRST_SIZE + i], NULL, 10);
        require(*sizes[i] > 0 || i >= SIZES - 2, "sizes must be positive");
    }
    int output = strcmp(words[2], "backward_data") == 0 ? X : W;
    buffers[output].name = output == X ? "dx" : "dw";
    buffers[output].role = output == X ? DNNL_ARG_DIFF_SRC : DNNL_ARG_DIFF_WEIGHTS;

    CHECK(dnnl_engine_create(&engine, dnnl_cpu, 0));
    dnnl_primitive_desc_t description =
        describe(&of, strcmp(words[3], "bf16") == 0 ? dnnl_bf16 : dnnl_f32, output);
    find_implementation(description, words[1]);
    return look_for_faults(description, output);
}
