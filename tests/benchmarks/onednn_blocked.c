/* How much faster oneDNN is in its own blocked layout, which convrig does not offer, than in the
 * NHWC of the onednn backend. Reads the CSV of `convrig plan`, whose names must have no commas. */
#include "common/memory.h"
#include "onednn/choose.h"

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 7, SIZE_COLUMNS = 18 };

/* The sizes are the columns from `n` to `groups`. */
static bool read_problem(char *line, convrig_problem *to)
{
    int64_t *sizes[SIZE_COLUMNS] = {&to->n,          &to->c,        &to->h,         &to->w,
                                    &to->k,          &to->r,        &to->s,         &to->p,
                                    &to->q,          &to->stride_h, &to->stride_w,  &to->pad_top,
                                    &to->pad_bottom, &to->pad_left, &to->pad_right, &to->dilation_h,
                                    &to->dilation_w, &to->groups};
    *to = (convrig_problem){.d = 1, .t = 1, .o = 1, .stride_d = 1, .dilation_d = 1};
    to->needs = CONVRIG_F32 | (strstr(line, ",backward_data,")      ? CONVRIG_BACKWARD_DATA
                               : strstr(line, ",backward_weights,") ? CONVRIG_BACKWARD_WEIGHTS
                                                                    : CONVRIG_FORWARD);
    for (int column = 0; column < 5 + SIZE_COLUMNS; column++) {
        const char *cell = strsep(&line, ",");
        if (!cell)
            return false;
        if (column >= 5)
            *sizes[column - 5] = strtol(cell, NULL, 10);
    }
    return to->groups > 0;
}

static double time_of(const convolution *side, const convrig_call *call)
{
    convolution_run(side, call);
    double start = omp_get_wtime();
    convolution_run(side, call);
    return omp_get_wtime() - start;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* 0 if oneDNN has only its reference loops for the blocked layout, or a faulty kernel. */
static double gain_on(const convrig_problem *problem)
{
    bool wide = dnnl_get_effective_cpu_isa() >= dnnl_cpu_isa_avx512_core;
    dnnl_format_tag_t blocked = wide ? dnnl_nChw16c : dnnl_nChw8c;
    choice in_nhwc = {0}, in_blocks = {0};
    convolution *plain = &in_nhwc.winner, *own = &in_blocks.winner;
    double ratios[ROUNDS] = {0};
    if (convolution_choose(&in_nhwc, problem, dnnl_nhwc, dnnl_nhwc, 0) == dnnl_success &&
        convolution_choose(&in_blocks, problem, problem->c < 4 ? dnnl_nchw : blocked, blocked, 0) ==
            dnnl_success &&
        !in_nhwc.is_faulty && !in_blocks.is_faulty && !strstr(own->name, "ref")) {
        convrig_call call = {.x = allocate_packed(own->x_bytes),
                             .w = allocate_packed(own->w_bytes),
                             .y = allocate_packed(own->y_bytes),
                             .workspace =
                                 allocate_packed(own->scratchpad_bytes + plain->scratchpad_bytes)};
        for (int round = 0; round < ROUNDS && call.x && call.w && call.y && call.workspace; round++)
            ratios[round] = time_of(plain, &call) / time_of(own, &call);
        free(call.x);
        free(call.w);
        free(call.y);
        free(call.workspace);
    }
    convolution_destroy(plain);
    convolution_destroy(own);
    qsort(ratios, ROUNDS, sizeof *ratios, ascending);
    return ratios[ROUNDS / 2];
}

int main(void)
{
    char line[1024];
    double logarithms = 0;
    int layers = 0;
    for (convrig_problem problem; fgets(line, sizeof line, stdin);) {
        double gain = read_problem(line, &problem) ? gain_on(&problem) : 0;
        logarithms += gain > 0 ? log(gain) : 0;
        layers += gain > 0;
    }
    if (!layers) {
        fputs("usage: onednn-blocked < CSV-OF-CONVRIG-PLAN\n", stderr);
        return 2;
    }
    printf("oneDNN's blocked layout over NHWC: %.2f, on %d layers\n", exp(logarithms / layers),
           layers);
    return 0;
}
