/* Times CPU backends against oneDNN at its best: the fastest of its kernels in NHWC and in its own
 * blocked layout, with every reorder left out of the time, even that of dw. The `onednn` backend
 * cannot go so far, since it must keep to convrig's layouts. Nothing is verified here. */
#include "common/memory.h"
#include "config/config.h"
#include "model/abi.h"
#include "onednn/choose.h"
#include "tensor/fill.h"
#include "timing/statistics.h"

#include <dlfcn.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 9, MAX_BACKENDS = 8, ONEDNN_LAYOUTS = 2 };
static const double SAMPLE_SECONDS = 0.002;

/* One of our backends, or else oneDNN in one layout. */
typedef struct {
    const convrig_backend *backend;
    convrig_plan plan;
    choice onednn;
    convrig_call call;
    bool ready;
    double seconds[ROUNDS];
} side;

static const convrig_backend *load(const char *label)
{
    char *path =
        alloc_format(BUILD_DIR "/lib/convrig/backends/%.*s.so", (int)strcspn(label, ":"), label);
    void *library = dlopen(path, RTLD_NOW);
    free(path);
    const convrig_backend *(*backend_at)(size_t) =
        library ? dlsym(library, "convrig_backend_at") : NULL;
    return backend_at ? backend_at(0) : NULL;
}

/* Every side gets the same bytes, whatever its layout. They are enough for any. */
static convrig_call fill_buffers(const conv_problem *problem)
{
    void *data[TENSOR_COUNT] = {0};
    for (tensor_id id = 0; id < TENSOR_COUNT; id++) {
        if (!problem_has(problem, id))
            continue;
        tensor made = tensor_describe(problem, id, CONVRIG_NC1HWC0);
        data[id] = made.data = allocate_packed(tensor_bytes(&made));
        if (problem_reads(problem, id))
            fill_tensor(&(fill){.kind = FILL_EXACT}, problem, id, 1, &made, omp_get_max_threads());
    }
    return (convrig_call){.threads = omp_get_max_threads(),
                          .x = data[TENSOR_X],
                          .w = data[TENSOR_W],
                          .bias = data[TENSOR_BIAS],
                          .y = data[TENSOR_Y],
                          .scale = data[TENSOR_SCALE],
                          .residual = data[TENSOR_RESIDUAL]};
}

static void prepare_ours(side *self, const char *label)
{
    self->backend = load(label);
    self->call.options = strchr(label, ':') ? strchr(label, ':') + 1 : "";
    self->ready = !(self->call.problem->needs & ~self->backend->takes) &&
                  self->backend->prepare(&self->call, &self->plan) == CONVRIG_OK;
    self->call.workspace = allocate_packed(self->plan.workspace_bytes);
    if (self->ready && !(self->call.problem->needs & CONVRIG_BACKWARD_WEIGHTS))
        self->backend->pack_weights(&self->call, &self->plan);
}

static void prepare_onednn(side *self, bool in_blocks)
{
    static const dnnl_format_tag_t tags[][3] = {{dnnl_nChw8c, dnnl_nChw16c, dnnl_nchw},
                                                {dnnl_nCdhw8c, dnnl_nCdhw16c, dnnl_ncdhw}};
    const convrig_problem *problem = self->call.problem;
    const dnnl_format_tag_t *of_rank = tags[(problem->needs & CONVRIG_3D) != 0];
    dnnl_format_tag_t x = channels_last(problem), y = x;
    if (in_blocks) {
        y = of_rank[dnnl_get_effective_cpu_isa() >= dnnl_cpu_isa_avx512_core];
        /* It reads the few channels of a stem from planes. */
        x = problem->c < 4 && !(problem->needs & CONVRIG_BACKWARD_DATA) ? of_rank[2] : y;
    }
    convolution *winner = &self->onednn.winner;
    /* Its blocked kernels for integers want blocks that are not ours, and are its older ones. */
    self->ready = !(in_blocks && problem->needs & (CONVRIG_8_BIT | CONVRIG_RESIDUAL)) &&
                  convolution_choose(&self->onednn, problem, x, y, 0) == dnnl_success &&
                  !self->onednn.is_faulty && !(in_blocks && strstr(winner->name, "ref"));
    self->call.workspace = allocate_packed(winner->scratchpad_bytes);
    if (self->ready && !(problem->needs & CONVRIG_BACKWARD_WEIGHTS))
        convolution_pack(winner, &self->call);
}

static void run_once(side *self)
{
    if (self->backend)
        self->backend->run(&self->call, &self->plan);
    else
        convolution_execute(&self->onednn.winner, &self->call);
}

static double time_of(side *self)
{
    if (!self->ready)
        return INFINITY;
    run_once(self);
    double start = omp_get_wtime(), calls = 0;
    for (; omp_get_wtime() - start < SAMPLE_SECONDS || !calls; calls++)
        run_once(self);
    return (omp_get_wtime() - start) / calls;
}

static double median_ratio(const side *top, const side *bottom)
{
    return summarize_ratios(top->seconds, bottom->seconds, ROUNDS).median;
}

/* Prints and gives each backend's speed over oneDNN's. That is 0 where one did not run. */
static void measure(const conv_case *layer, char **labels, int count, double *speeds)
{
    const convrig_problem problem = abi_problem(&layer->problem);
    convrig_call call = fill_buffers(&layer->problem);
    call.problem = &problem;
    side sides[MAX_BACKENDS + ONEDNN_LAYOUTS] = {0}, *const end = sides + count + ONEDNN_LAYOUTS;
    for (int i = 0; i < count + ONEDNN_LAYOUTS; i++) {
        sides[i].call = call;
        if (i < count)
            prepare_ours(&sides[i], labels[i]);
        else
            prepare_onednn(&sides[i], i > count);
    }
    for (int round = 0; round < ROUNDS; round++)
        for (side *each = sides; each < end; each++)
            each->seconds[round] = time_of(each);

    const side *nhwc = &sides[count], *blocked = nhwc + 1;
    const side *best = blocked->ready && median_ratio(nhwc, blocked) > 1 ? blocked : nhwc;
    for (int i = 0; i < count; i++) {
        speeds[i] = best->ready && sides[i].ready ? median_ratio(best, &sides[i]) : 0;
        if (speeds[i] > 0)
            printf("%-26s %7.3f ms %-7s %5.2f  %s\n", i ? "" : layer->name,
                   1e3 * summarize(best->seconds, ROUNDS).median, best == nhwc ? "nhwc" : "blocked",
                   speeds[i], sides[i].plan.note);
    }
    for (side *each = sides; each < end; each++) {
        if (each->backend && each->ready)
            each->backend->release(&each->plan);
        convolution_destroy(&each->onednn.winner);
        free(each->call.workspace);
    }
    void *buffers[] = {call.x, call.w, call.bias, call.y, call.scale, call.residual};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        free(buffers[i]);
}

int main(int argc, char **argv)
{
    enum { FIRST_BACKEND = 4 };
    char **labels = argv + FIRST_BACKEND;
    int count = argc - FIRST_BACKEND;
    bool usable = count >= 1 && count <= MAX_BACKENDS;
    for (int i = 0; usable && i < count; i++)
        usable = load(labels[i]);
    case_list cases = {0};
    error err = {"usage: against-onednn CONFIG 'KEY: VALUE, ...' CASE-GLOB BACKEND[:OPTIONS]..."};
    if (!usable ||
        !config_load(argv[1], &(config_overrides){.settings = argv[2]}, &cases, NULL, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 2;
    }
    case_list_select(&cases, &(string_list){argv + 3, 1}, &(string_list){0});

    struct {
        double logarithms, least;
        int layers;
    } totals[MAX_BACKENDS] = {0};
    for (const conv_case *layer = cases.items; layer < cases.items + cases.count; layer++) {
        double speeds[MAX_BACKENDS];
        measure(layer, labels, count, speeds);
        for (int i = 0; i < count; i++)
            if (speeds[i] > 0) {
                totals[i].logarithms += log(speeds[i]);
                totals[i].least = totals[i].layers++ ? fmin(totals[i].least, speeds[i]) : speeds[i];
            }
    }
    for (int i = 0; i < count; i++) {
        printf("= %s {%s} %s: ", argv[1], argv[2], labels[i]);
        if (totals[i].layers)
            printf("%.2f times oneDNN on %d layers, and %.2f at least\n",
                   exp(totals[i].logarithms / totals[i].layers), totals[i].layers, totals[i].least);
        else
            puts("no layer ran on both it and oneDNN");
    }
    case_list_free(&cases);
    return 0;
}
