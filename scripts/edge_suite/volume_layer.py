"""A 3D or transposed layer of which only some things are given, and a cheap shape drawn for it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from random import Random

from rare import Pair, padding
from shape import NO_DEPTH, Axis, Shape

Triple = tuple[int, int, int]  # depth, height and width

ORDINARY_WINDOWS = ((2, 3, 4, 5), (3, 4, 5), (4, 7, 8, 9))
FEWEST_WINDOWS = (2, 2, 4)
CHEAP_MACS, MOST_MACS = 1_200_000, 2_000_000


@dataclass(frozen=True)
class Layer:
    """What is 0 or None is drawn. A transposed layer is given as its mirror."""

    filter: Triple = (3, 3, 3)
    stride: Triple = (1, 1, 1)
    dilation: Triple = (1, 1, 1)
    pad: tuple[str, str, str] | None = None
    windows: Triple = (0, 0, 0)  # the output's size, or the input's if it is transposed
    unread: Triple | None = None  # past the last window, so the output padding if it is transposed
    batch: int = 0
    channels: int = 0  # in one group, as the filters are
    filters: int = 0
    groups: int = 1
    multiplier: int = 0  # for a depthwise layer, whose `channels` are its groups
    axes: int = 3  # with fewer, the first of each triple are left out
    transposed: bool = False


def pads(kind: str, reach: int, stride: int) -> Pair:
    overlap = max(reach - stride, 0)
    return {
        "usual": ((overlap + 1) // 2, (overlap + 1) // 2),
        "same": (overlap // 2, (overlap + 1) // 2),  # TensorFlow's
        "trimmed": (0, overlap),  # a causal transposed layer's
    }.get(kind) or padding(kind, reach, False)


def axis_of(layer: Layer, i: int, free_windows: int) -> Axis:
    if i < 3 - layer.axes:
        return NO_DEPTH
    taps, stride, dilation = layer.filter[i], layer.stride[i], layer.dilation[i]
    reach = (taps - 1) * dilation + 1
    before, after = pads(layer.pad[i] if layer.pad else "usual", reach, stride)
    # Real layers mostly have sizes that the stride divides.
    unread = (before + after - reach) % stride
    if layer.unread:
        unread = min(layer.unread[i], max(stride, dilation if layer.transposed else 1) - 1)
    # Enough windows that the outermost taps read more than padding.
    windows = layer.windows[i] or max(free_windows, -(-max(before, after) // stride) + 1)
    size = (windows - 1) * stride + reach - before - after + unread
    while size < (1 if layer.windows[i] else 2):
        size += stride
    return Axis(size, taps, stride, dilation, before, after, spare=unread // stride)


def shape_of(layer: Layer, counts: Pair, free_windows: list[int]) -> Shape:
    depth, height, width = (axis_of(layer, i, free_windows[i]) for i in range(3))
    channels, filters = layer.channels or counts[0], layer.filters or counts[1]
    groups = layer.groups
    if layer.multiplier:
        groups, channels, filters = layer.channels or layer.filters or channels, 1, layer.multiplier
    shape = Shape(layer.batch or 1, channels, filters, height, width, groups, depth=depth)
    return replace(shape, transposed=layer.transposed)


def draw(layer: Layer, counts: list[Pair], random: Random) -> Shape:
    """It gives up size before alignment: the last of the counts is for when no other is cheap."""
    ordinary = [random.choice(choices) for choices in ORDINARY_WINDOWS]
    batched = replace(layer, batch=layer.batch or random.choice((1, 2)))
    bias = random.random() < 0.75
    for sized, windows, most in [
        (batched, ordinary, CHEAP_MACS),
        (batched, [*FEWEST_WINDOWS], CHEAP_MACS),
        (layer, [*FEWEST_WINDOWS], MOST_MACS),
    ]:
        shapes = [replace(shape_of(sized, pair, windows), bias=bias) for pair in counts]
        # Outputs cost time too, and a depthwise layer has many for its products.
        cheap = [s for s in shapes[:-1] or shapes if s.macs <= most and s.cost(1) <= 2 * most]
        if cheap:
            return random.choice(cheap)
    return shapes[-1]
