#include "support.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const convrig_device *device;
convrig_device_info device_info;

static void *load_symbol(const char *module, const char *name)
{
    void *library = dlopen(module, RTLD_NOW);
    void *symbol = library ? dlsym(library, name) : NULL;
    if (!symbol) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return symbol;
}

const convrig_device *load_device(const char *module)
{
    const convrig_device *(*get)(void) = load_symbol(module, "convrig_device_get");
    return get();
}

void open_device(const char *module)
{
    device = load_device(module);
    const char *failure = device->open(0, &device_info);
    if (failure) {
        printf("skipped: %s\n", failure);
        exit(EXIT_SKIPPED);
    }
}

const convrig_backend *load_backend(const char *module, size_t index)
{
    const convrig_backend *(*backend_at)(size_t) = load_symbol(module, "convrig_backend_at");
    return backend_at(index);
}

void check_success(const char *failure, const char *file, int line)
{
    if (failure) {
        print_error("failed: %s\n", failure);
        _fail(file, line);
    }
}

void check_mention(const char *text, const char *part, const char *file, int line)
{
    if (!text || !strstr(text, part)) {
        print_error("'%s' does not mention '%s'\n", text ? text : "(success)", part);
        _fail(file, line);
    }
}

int64_t random_in(int64_t low, int64_t high)
{
    static uint64_t state = 2019;
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return low + (int64_t)(state >> 33) % (high - low + 1);
}

/* One axis of a problem, by its fields. */
typedef struct {
    int64_t *inputs, *taps, *outputs, *stride, *dilation, *before, *after, *output_padding;
} axis;

enum { DEPTH, ROWS, COLUMNS, AXES };

static axis axis_of(convrig_problem *p, int index)
{
    const axis axes[AXES] = {{&p->d, &p->t, &p->o, &p->stride_d, &p->dilation_d, &p->pad_front,
                              &p->pad_back, &p->output_padding_d},
                             {&p->h, &p->r, &p->p, &p->stride_h, &p->dilation_h, &p->pad_top,
                              &p->pad_bottom, &p->output_padding_h},
                             {&p->w, &p->s, &p->q, &p->stride_w, &p->dilation_w, &p->pad_left,
                              &p->pad_right, &p->output_padding_w}};
    return axes[index];
}

/* Not positive if the axis has no output. */
static int64_t outputs(axis a, bool transposed)
{
    int64_t span = (*a.taps - 1) * *a.dilation + 1, padding = *a.before + *a.after;
    if (transposed)
        return (*a.inputs - 1) * *a.stride + span - padding + *a.output_padding;
    return (*a.inputs + padding - span + *a.stride) / *a.stride;
}

static void default_to_one(int64_t *field)
{
    *field = *field ? *field : 1;
}

convrig_problem complete_problem(convrig_problem problem)
{
    default_to_one(&problem.n);
    default_to_one(&problem.groups);
    for (int i = 0; i < AXES; i++) {
        axis a = axis_of(&problem, i);
        default_to_one(a.inputs);
        default_to_one(a.taps);
        default_to_one(a.stride);
        default_to_one(a.dilation);
        *a.outputs = outputs(a, problem.needs & CONVRIG_TRANSPOSED);
    }
    if (!(problem.needs & (CONVRIG_BACKWARD_DATA | CONVRIG_BACKWARD_WEIGHTS)))
        problem.needs |= CONVRIG_FORWARD;
    problem.needs |= problem.groups > 1 ? CONVRIG_GROUPS : 0;
    return problem;
}

static int64_t random_extent(int64_t filter, int64_t dilation, int64_t padding)
{
    int64_t least = (filter - 1) * dilation + 1 - padding;
    return (least > 1 ? least : 1) + random_in(0, 20);
}

/* Shorter than a plain 2D problem's, so that the work is no more. */
static void randomise_short_axis(axis a, bool transposed)
{
    *a.taps = random_in(1, 3);
    *a.stride = random_in(1, 3);
    *a.dilation = random_in(1, 3);
    *a.before = random_in(0, 2);
    *a.after = random_in(0, 2);
    for (*a.inputs = 1; outputs(a, transposed) < 1;)
        ++*a.inputs;
    *a.inputs += random_in(0, 3);
    if (transposed)
        *a.output_padding = random_in(0, (*a.stride > *a.dilation ? *a.stride : *a.dilation) - 1);
}

convrig_problem random_problem(uint64_t needs, int64_t c, int64_t k, int64_t groups)
{
    convrig_problem problem = {.needs = needs, .c = c, .k = k, .groups = groups};
    if (needs & (CONVRIG_3D | CONVRIG_TRANSPOSED)) {
        problem.n = random_in(1, 2);
        for (int i = needs & CONVRIG_3D ? DEPTH : ROWS; i < AXES; i++)
            randomise_short_axis(axis_of(&problem, i), needs & CONVRIG_TRANSPOSED);
        return complete_problem(problem);
    }
    int64_t *const one_to_three[] = {
        &problem.n,        &problem.r,          &problem.s,          &problem.stride_h,
        &problem.stride_w, &problem.dilation_h, &problem.dilation_w,
    };
    for (size_t i = 0; i < sizeof one_to_three / sizeof *one_to_three; i++)
        *one_to_three[i] = random_in(1, 3);
    problem.pad_top = random_in(0, 3);
    problem.pad_bottom = random_in(0, 3);
    problem.pad_left = random_in(0, 3);
    problem.pad_right = random_in(0, 3);
    problem.h = random_extent(problem.r, problem.dilation_h, problem.pad_top + problem.pad_bottom);
    problem.w = random_extent(problem.s, problem.dilation_w, problem.pad_left + problem.pad_right);
    return complete_problem(problem);
}

bool is_of_family(const char *kernel, const char *family)
{
    return strncmp(kernel, family, strlen(family)) == 0;
}

convrig_problem fit_to_kernel(const char *kernel, convrig_problem problem)
{
    problem = complete_problem(problem);
    if (is_of_family(kernel, "bulk") || is_of_family(kernel, "tiled"))
        problem.r = problem.s = 1;
    if (is_of_family(kernel, "tiled")) {
        problem.stride_h = problem.stride_w = 1;
        problem.pad_top = problem.pad_bottom = problem.pad_left = problem.pad_right = 0;
        problem.c *= problem.groups > 1 ? 4 : 1;
    }
    if (is_of_family(kernel, "halo") && problem.r * problem.s == 1) {
        problem.s = 2;
        problem.w += problem.dilation_w;
    }
    return complete_problem(problem);
}

uint64_t nth_job(int index)
{
    static const uint64_t jobs[] = {CONVRIG_FORWARD,
                                    CONVRIG_BACKWARD_DATA,
                                    CONVRIG_FORWARD | CONVRIG_BIAS,
                                    CONVRIG_BACKWARD_WEIGHTS,
                                    CONVRIG_FORWARD | CONVRIG_RELU,
                                    CONVRIG_BACKWARD_DATA,
                                    CONVRIG_FORWARD | CONVRIG_BIAS | CONVRIG_RELU,
                                    CONVRIG_BACKWARD_WEIGHTS};
    return jobs[index % 8];
}

uint64_t nth_kind(int index)
{
    static const uint64_t kinds[] = {0, CONVRIG_3D, CONVRIG_TRANSPOSED,
                                     CONVRIG_3D | CONVRIG_TRANSPOSED};
    return kinds[index / 8 % 4];
}

const char *describe_problem(const convrig_problem *p)
{
    static char text[400];
    snprintf(text, sizeof text,
             "needs %#lx, input [%ld, %ld, %ld, %ld, %ld], %ld filters of %ldx%ldx%ld, %ld groups, "
             "stride [%ld, %ld, %ld], dilation [%ld, %ld, %ld], "
             "pad [%ld, %ld, %ld, %ld, %ld, %ld], output padding [%ld, %ld, %ld]",
             p->needs, p->n, p->c, p->d, p->h, p->w, p->k, p->t, p->r, p->s, p->groups, p->stride_d,
             p->stride_h, p->stride_w, p->dilation_d, p->dilation_h, p->dilation_w, p->pad_front,
             p->pad_back, p->pad_top, p->pad_bottom, p->pad_left, p->pad_right, p->output_padding_d,
             p->output_padding_h, p->output_padding_w);
    return text;
}
