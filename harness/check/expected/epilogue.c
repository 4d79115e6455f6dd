#include "check/expected/expected.h"

#include <math.h>

static expected_element plane_of(const expected_output *self, int64_t plane)
{
    int64_t channel = plane % self->part.size[AXIS_CHANNEL];
    expected_element element = {.bias = self->bias ? self->bias[channel] : 0,
                                .scale = self->scale ? self->scale[channel] : 1,
                                .peak = self->has_magnitude ? self->sums.peaks[plane] : 0};
    element.bias *= self->problem->dtype & INTEGER_TYPES ? element.scale : 1;
    return element;
}

expected_element expected_at(const expected_output *self, const pixel_run *run)
{
    const box *part = &self->part;
    expected_element element =
        plane_of(self, (run->outer - part->start[AXIS_OUTER]) * part->size[AXIS_CHANNEL] +
                           run->channel - part->start[AXIS_CHANNEL]);
    expected_move(self, run->in_box, &element);
    return element;
}

void expected_finish_sums(expected_output *self)
{
    int64_t pixels = box_plane_pixels(&self->part);
    for (int64_t plane = 0; (self->scale || self->residual) && plane < box_planes(&self->part);
         plane++) {
        expected_element of = plane_of(self, plane);
        double *y = self->sums.y + plane * pixels;
        for (int64_t i = 0; self->scale && i < pixels; i++)
            y[i] = of.scale * y[i] + of.bias;
        for (int64_t i = 0; self->residual && i < pixels; i++)
            y[i] += self->residual[plane * pixels + i];
    }
}

void expected_finish_magnitudes(expected_output *self)
{
    int64_t pixels = box_plane_pixels(&self->part);
    for (int64_t plane = 0; (self->scale || self->residual) && plane < box_planes(&self->part);
         plane++) {
        expected_element of = plane_of(self, plane);
        double *magnitude = self->sums.magnitude + plane * pixels;
        self->sums.peaks[plane] *= fabs(of.scale);
        for (int64_t i = 0; self->scale && i < pixels; i++)
            magnitude[i] = fabs(of.scale) * magnitude[i] + fabs(of.bias);
        for (int64_t i = 0; self->residual && i < pixels; i++)
            magnitude[i] += fabs(self->residual[plane * pixels + i]);
    }
}
