#include "onednn/tryout.h"

#include <convrig/half.h>

#include <math.h>
#include <omp.h>
#include <string.h>

enum { NAN_BYTE = 0xff };

bool tryout_open(tryout *self, const convolution *candidates, int count)
{
    size_t scratchpad_bytes = 0;
    for (int i = 0; i < count; i++)
        if (candidates[i].scratchpad_bytes > scratchpad_bytes)
            scratchpad_bytes = candidates[i].scratchpad_bytes;
    uint64_t needs = candidates->needs;
    *self = (tryout){0};
    return guarded_allocate(&self->x, needs & CONVRIG_BACKWARD_DATA ? "dx" : "x",
                            candidates->x_bytes) &&
           guarded_allocate(&self->w, needs & CONVRIG_BACKWARD_WEIGHTS ? "dw" : "w",
                            candidates->w_bytes) &&
           guarded_allocate(&self->bias, "the bias", candidates->epilogue_bytes[BIAS]) &&
           guarded_allocate(&self->scale, "the scale", candidates->epilogue_bytes[SCALE]) &&
           guarded_allocate(&self->residual, "the residual",
                            candidates->epilogue_bytes[RESIDUAL]) &&
           guarded_allocate(&self->y, needs & CONVRIG_FORWARD ? "y" : "dy", candidates->y_bytes) &&
           guarded_allocate(&self->workspace, "the workspace", scratchpad_bytes);
}

void tryout_close(tryout *self)
{
    guarded *all[] = {&self->x,        &self->w, &self->bias,     &self->scale,
                      &self->residual, &self->y, &self->workspace};
    for (size_t i = 0; i < sizeof all / sizeof(guarded *); i++)
        guarded_free(all[i]);
}

static guarded *output_of(tryout *self, uint64_t needs)
{
    return needs & CONVRIG_FORWARD ? &self->y : needs & CONVRIG_BACKWARD_DATA ? &self->x : &self->w;
}

static convrig_call start_call(tryout *self, convolution *candidate, guarded_side side)
{
    guarded *all[] = {&self->x,        &self->w, &self->bias,      &self->scale,
                      &self->residual, &self->y, &self->workspace, &candidate->packed_data};
    int count = sizeof all / sizeof(guarded *);
    self->workspace.bytes = candidate->scratchpad_bytes;
    for (int i = 0; i < count; i++)
        guarded_place(all[i], all[i]->bytes, side);
    guarded_watch(all, count);
    return (convrig_call){.x = self->x.data,
                          .w = self->w.data,
                          .bias = self->bias.data,
                          .scale = self->scale.data,
                          .residual = self->residual.data,
                          .y = self->y.data,
                          .workspace = self->workspace.data};
}

static void poison(const guarded *buffer)
{
    memset(buffer->data, NAN_BYTE, buffer->bytes);
}

static bool is_right_for_zeros(const guarded *output, uint64_t needs)
{
    size_t size = convrig_type_size(convrig_output_type(&(convrig_problem){.needs = needs}));
    bool is_zero = memcmp(output->data, &(uint32_t){0}, size) == 0;
    return (is_zero || needs & (CONVRIG_SIGMOID | CONVRIG_ZERO_POINTS)) &&
           memcmp(output->data, output->data + size, output->bytes - size) == 0;
}

static bool check_against(tryout *self, convolution *candidate, guarded_side side)
{
    convrig_call call = start_call(self, candidate, side);
    const guarded *output = output_of(self, candidate->needs);
    poison(output);
    poison(&self->workspace);
    poison(&candidate->packed_data);
    bool ran = (candidate->needs & CONVRIG_BACKWARD_WEIGHTS ||
                convolution_pack(candidate, &call) == dnnl_success) &&
               convolution_run(candidate, &call) == dnnl_success;
    bool overran = guarded_watch_end(self->overrun, sizeof self->overrun);
    /* One that gives an error loses on time, or gives that error again when the harness calls. */
    return !overran && (!ran || is_right_for_zeros(output, candidate->needs));
}

/* The end comes last, since the packed weights stay there. */
bool tryout_check(tryout *self, convolution *candidate)
{
    bool right_at_start = check_against(self, candidate, AT_THE_START);
    return !*self->overrun && check_against(self, candidate, AT_THE_END) && right_at_start;
}

double tryout_time(tryout *self, convolution *candidate)
{
    convrig_call call = start_call(self, candidate, AT_THE_END);
    double start = omp_get_wtime();
    bool ran = convolution_run(candidate, &call) == dnnl_success;
    double seconds = omp_get_wtime() - start;
    guarded_watch_end(self->overrun, sizeof self->overrun);
    return ran ? seconds : INFINITY;
}
