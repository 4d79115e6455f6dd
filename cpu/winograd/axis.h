/* Winograd's F(outputs, taps) along one axis, for any stride and dilation.
 *
 * A stride cuts the filter into phases: every so many taps, which see every so many inputs. Each
 * phase is transformed on its own, and then counts as further channels. An axis of one point is not
 * transformed, and each of its taps is a phase. */
#ifndef CPU_WINOGRAD_AXIS_H
#define CPU_WINOGRAD_AXIS_H

#include "common/pass.h"
#include "kernels/transforms.h"

typedef struct {
    pass_axis of;
    int points;
    int64_t phases, taps; /* the taps of the first phase, which has the most */
    int64_t outputs;      /* of a tile */
    int64_t spacing;      /* of a tile's outputs */
    int64_t tiles;
} winograd_axis;

/* Its `tiles` is 0 if that many points do not suit the taps. */
winograd_axis axis_with_points(pass_axis of, int points);

/* A tile's first output. Consecutive tiles go on from one another where they can. */
int64_t axis_first_output(const winograd_axis *self, int64_t tile);

static inline int64_t axis_input_step(const winograd_axis *self)
{
    return self->phases * self->of.dilation;
}

static inline int64_t axis_first_input(const winograd_axis *self, int64_t output, int64_t phase)
{
    return self->of.origin + output * self->of.stride + phase * self->of.dilation;
}

/* The last point sees only a phase's last tap, which the later phases may lack. */
static inline bool axis_multiplies(const winograd_axis *self, int point, int64_t phase)
{
    return point + 1 < self->points || phase + (self->taps - 1) * self->phases < self->of.taps;
}

/* The multiplications of a tile. */
static inline int64_t axis_products(const winograd_axis *self)
{
    return (self->points - self->taps) * self->phases + self->of.taps;
}

/* What a tap of a phase adds to the transformed filter at a point. */
double axis_tap_factor(const winograd_axis *self, int point, int64_t tap);

#endif
