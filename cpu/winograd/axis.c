#include "winograd/axis.h"

#include <math.h>

winograd_axis axis_with_points(pass_axis of, int points)
{
    winograd_axis made = {.of = of, .points = points, .phases = of.taps, .spacing = 1};
    if (points > 1) {
        made.phases = of.stride;
        made.spacing = of.dilation;
    }
    made.taps = ceil_div(of.taps, made.phases);
    made.outputs = points - made.taps + 1;
    if (points > 1 && (points < MIN_POINTS || made.taps < 2 || made.outputs < 2))
        return made;
    int64_t span = made.outputs * made.spacing;
    made.tiles = of.outputs / span * made.spacing + min(made.spacing, of.outputs % span);
    return made;
}

/* Under a dilation, the outputs with the same remainder see the same inputs, and share tiles. */
int64_t axis_first_output(const winograd_axis *self, int64_t tile)
{
    if (self->spacing == 1)
        return tile * self->outputs;
    int64_t span = self->outputs * self->spacing, least = self->of.outputs / span;
    int64_t longer = min(self->spacing, self->of.outputs % span);
    int64_t remainder = tile < longer * (least + 1) ? tile / (least + 1) : (tile - longer) / least;
    return remainder + (tile - remainder * least - min(remainder, longer)) * span;
}

static double finite_point(int points, int index)
{
    return index / 2 == (points - 1) / 2 ? 0 : pair_point(index / 2) * (index % 2 ? -1.0 : 1.0);
}

/* The filter's polynomial at the point, over the product of its distances to the others. */
double axis_tap_factor(const winograd_axis *self, int point, int64_t tap)
{
    if (point + 1 == self->points)
        return tap + 1 == self->taps;
    double at = finite_point(self->points, point), factor = pow(at, (double)tap);
    for (int other = 0; other + 1 < self->points; other++)
        factor /= other == point ? 1 : at - finite_point(self->points, other);
    return factor;
}
