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

static int64_t outputs(int64_t padded, int64_t filter, int64_t dilation, int64_t stride)
{
    return (padded - (filter - 1) * dilation - 1) / stride + 1;
}

convrig_problem complete_problem(convrig_problem problem)
{
    int64_t *const at_least_one[] = {
        &problem.n,          &problem.r,        &problem.s,          &problem.groups,
        &problem.stride_h,   &problem.stride_w, &problem.dilation_h, &problem.dilation_w,
        &problem.d,          &problem.t,        &problem.o,          &problem.stride_d,
        &problem.dilation_d,
    };
    for (size_t i = 0; i < sizeof at_least_one / sizeof *at_least_one; i++)
        if (*at_least_one[i] == 0)
            *at_least_one[i] = 1;
    problem.p = outputs(problem.h + problem.pad_top + problem.pad_bottom, problem.r,
                        problem.dilation_h, problem.stride_h);
    problem.q = outputs(problem.w + problem.pad_left + problem.pad_right, problem.s,
                        problem.dilation_w, problem.stride_w);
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

convrig_problem random_problem(uint64_t needs, int64_t c, int64_t k, int64_t groups)
{
    convrig_problem problem = {.needs = needs, .c = c, .k = k, .groups = groups};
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

const char *describe_problem(const convrig_problem *problem)
{
    static char text[320];
    snprintf(text, sizeof text,
             "needs %#lx, input [%ld, %ld, %ld, %ld], %ld filters of %ldx%ld, %ld groups, "
             "stride [%ld, %ld], dilation [%ld, %ld], pad [%ld, %ld, %ld, %ld]",
             problem->needs, problem->n, problem->c, problem->h, problem->w, problem->k, problem->r,
             problem->s, problem->groups, problem->stride_h, problem->stride_w, problem->dilation_h,
             problem->dilation_w, problem->pad_top, problem->pad_bottom, problem->pad_left,
             problem->pad_right);
    return text;
}
