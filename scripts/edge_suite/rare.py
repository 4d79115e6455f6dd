"""Ordinary layers with one or two rare things about them.

The covering array has a few levels of each feature. Tiles, tables, masks and strips have their
limits far beyond those, and a kernel reaches them only in a path that it has for ordinary layers.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from random import Random
from typing import Any

from shape import Axis, Shape

Pair = tuple[int, int]
Change = dict[str, Any]


@dataclass(frozen=True)
class Layer:
    """What is None is drawn. Channels and filters count in one group."""

    filter: Pair = (3, 3)
    stride: Pair = (1, 1)
    dilation: Pair = (1, 1)
    pad: str | None = None
    batch: int | None = None
    channels: int | None = None
    filters: int | None = None
    groups: int = 1
    multiplier: int = 0  # for a depthwise layer, whose `channels` are its groups
    height: int | None = None  # of the output
    width: int | None = None
    unread: Pair | None = None  # rows and columns of the input, past the last window


POINTWISE, PLAIN, STRIDED = Layer((1, 1)), Layer(), Layer(stride=(2, 2))
DEPTHWISE, GROUPED, ONE_ROW = Layer(multiplier=1), Layer(groups=2), Layer((1, 3), height=1)
OTHERS = [Layer((5, 5)), Layer((7, 7)), Layer((1, 7)), Layer((7, 1)), Layer((5, 5), multiplier=1)]

# Channels and filters. The aligned ones are tried in this order when a case is too dear.
ALIGNED = [(64, 64), (32, 64), (64, 32), (32, 32), (48, 16), (16, 32), (16, 16), (8, 8)]
FEW_FILTERS, FEW_CHANNELS = [(32, 2), (16, 1), (16, 3), (8, 4)], [(3, 32), (4, 16), (1, 16), (3, 8)]
RAGGED = [(19, 35), (20, 12), (33, 17), (5, 7)]
UNALIGNED = FEW_FILTERS + FEW_CHANNELS + RAGGED
MOST_MACS = 1_500_000


def each(key: str, *values: Any) -> list[Change]:
    return [{key: value} for value in values]


def planes(*sizes: Pair) -> list[Change]:
    return [{"height": height, "width": width} for height, width in sizes]


MANY = (72, 129, 130, 160, 255, 257, 288, 513, 656, 1040, 2064)
SIZES = [
    *each("batch", 6, 7, 11, 13, 17, 32, 33, 65, 130),
    *each("channels", *MANY),
    *each("filters", *MANY, 4112),
    *({"channels": c, "filters": k} for c, k in [(96, 192), (130, 130), (144, 272), (256, 256)]),
    *each("width", 48, 56, 100, 128, 130, 256, 260, 520, 1030, 2050),
    *each("height", 17, 32, 56, 65, 130, 260, 1030),
    *planes((14, 14), (28, 28), (32, 32), (56, 56), (65, 64), (130, 130), (260, 260)),
]
PADS = ("before", "after", "rows", "columns", "causal", "full", "past")
GEOMETRIES = [
    *each("stride", (1, 2), (2, 1), (1, 3), (2, 3), (3, 2), (3, 3), (4, 4), (8, 8)),
    *each("dilation", (1, 2), (2, 1), (2, 2), (2, 3), (3, 3), (4, 4), (6, 6)),
    *({"dilation": (12, 12), **plane} for plane in planes((9, 9), (4, 30), (30, 4))),
    *({"stride": (2, 2), "unread": unread} for unread in product((0, 1), repeat=2)),
    *each("pad", *PADS),
    *planes((1, 1), (2, 2), (1, 37), (37, 1)),
]
FILTERS = [
    *each("filter", (2, 3), (3, 5), (5, 3), (6, 6), (8, 8), (9, 9), (11, 11), (13, 13), (31, 31)),
    *(
        {"filter": (1, taps), "height": 1, "width": taps + 9}
        for taps in (2, 9, 17, 33, 65, 129, 260)
    ),
    *({"filter": (taps, 1), "height": taps + 3, "width": 3} for taps in (9, 33, 65)),
    *(
        {"filter": (side, side), "stride": (side, side), "pad": "none", "unread": (unread, unread)}
        for side, unread in product((2, 3, 4, 8, 14, 16), (0, 1))
    ),
    *({"filter": (side, side), "pad": "none", "height": 1, "width": 1} for side in (3, 7)),
]
SOME_SIZES = [
    {"batch": 11},
    {"channels": 272},
    {"filters": 272},
    *each("width", 130, 1030),
    *planes((130, 5), (40, 40)),
]
SOME_GEOMETRIES = [
    *each("stride", (2, 2), (1, 2), (3, 3)),
    *each("dilation", (2, 2), (1, 4)),
    *each("pad", "none", "after"),
    {"groups": 2},
]


def padding(kind: str, reach: int, is_width: bool) -> Pair:
    half = reach // 2
    some = max(half, 1)
    return {
        "none": (0, 0),
        "half": (half, half),
        "before": (some, some - 1),
        "after": (some - 1, some),
        "rows": (0, 0) if is_width else (some, some),
        "columns": (some, some) if is_width else (0, 0),
        "causal": (reach - 1, 0),
        "full": (reach - 1, reach - 1),
        "past": (reach + 1, reach + 1),
    }[kind]


def draw_axes(layer: Layer, random: Random) -> list[Axis]:
    pad = layer.pad or random.choice(("half", "half", "half", "none"))
    outputs = (
        layer.height or random.choice((3, 4, 5, 6, 7)),
        layer.width or random.choice((7, 8) if layer.batch else (7, 8, 9, 12, 14, 17, 20)),
    )
    axes = []
    for i, output in enumerate(outputs):
        taps, stride, dilation = layer.filter[i], layer.stride[i], layer.dilation[i]
        reach = (taps - 1) * dilation + 1
        before, after = padding(pad, reach, i == 1)
        unread = layer.unread[i] if layer.unread else random.randrange(stride)
        size = (output - 1) * stride + reach - before - after + unread
        axes.append(Axis(size if size > 0 else output, taps, stride, dilation, before, after))
    return axes


def draw(layer: Layer, counts: list[Pair], random: Random) -> Shape:
    """With one of the counts that keep it cheap, or else the last."""
    height, width = draw_axes(layer, random)
    batch, bias = layer.batch or random.choice((1, 1, 2)), random.random() < 0.75
    shapes = []
    for channels, filters in counts:
        shape = Shape(
            batch, layer.channels or channels, layer.filters or filters, height, width, layer.groups
        )
        if layer.multiplier:
            groups = layer.channels or layer.filters or max(channels, 2)
            shape = replace(shape, channels=1, filters=layer.multiplier, groups=groups)
        shapes.append(replace(shape, bias=bias))
    cheap = [shape for shape in shapes if shape.cost(1) <= 2 * MOST_MACS]
    if cheap or (layer.height and layer.width and layer.batch):
        return random.choice(cheap or shapes[-1:])
    sizes: Change = {
        "height": layer.height or 3,
        "width": layer.width or 5,
        "batch": layer.batch or 1,
    }
    return draw(replace(layer, **sizes), counts, random)


def layers(random: Random) -> Iterator[tuple[str, Layer, list[Pair]]]:
    for size in SIZES:
        for layer, counts in product((POINTWISE, PLAIN), (ALIGNED, FEW_FILTERS, FEW_CHANNELS)):
            yield "size", replace(layer, **size), counts
        for layer in (STRIDED, DEPTHWISE, random.choice([GROUPED, *OTHERS])):
            yield "size", replace(layer, **size), ALIGNED
        yield "size", replace(random.choice([POINTWISE, PLAIN, DEPTHWISE]), **size), RAGGED
    for geometry, layer in product(GEOMETRIES, [POINTWISE, PLAIN, DEPTHWISE, GROUPED, *OTHERS]):
        for counts in [ALIGNED, UNALIGNED][: random.randint(1, 2)]:
            yield "geometry", replace(layer, **geometry), counts
    for taps, layer in product(FILTERS, (PLAIN, DEPTHWISE, GROUPED)):
        for counts in [ALIGNED, UNALIGNED][: 1 if layer is GROUPED else 2]:
            yield "filter", replace(layer, **taps), counts
    for size, geometry in product(SOME_SIZES, SOME_GEOMETRIES):
        for layer in (POINTWISE, PLAIN, DEPTHWISE, ONE_ROW):
            yield "pair", replace(layer, **size | geometry), ALIGNED
    for groups, counts_in_one in product(
        (3, 4, 16, 32, 33, 65), [(2, 2), (4, 4), (8, 8), (16, 16), (4, 8), (16, 24), (8, 1)]
    ):
        layer = random.choice([POINTWISE, PLAIN, PLAIN, STRIDED])
        yield "groups", replace(layer, groups=groups), [counts_in_one]
    for multiplier, channels in product((2, 3, 4, 8, 12, 16), (3, 4, 16, 32)):
        for layer in (PLAIN, STRIDED):
            yield "multiplier", replace(layer, multiplier=multiplier), [(channels, 1)]
    for (side, stride), channels, unread in product(
        [(3, 1), (3, 2), (4, 2), (5, 1), (5, 2), (6, 2), (7, 1), (7, 2), (11, 4)],
        (1, 3, 3, 3, 4),
        (0, 1),
    ):
        output = random.choice((12, 16, 17, 21))
        stem = Layer((side, side), (stride, stride), channels=channels, height=output, width=output)
        counts = [(0, 64), (0, 32), (0, 24), (0, 16)]
        yield "stem", replace(stem, unread=(unread % stride, unread % stride)), counts


def rare_shapes(random: Random) -> Iterator[tuple[str, Shape]]:
    for kind, layer, counts in layers(random):
        yield f"rare-{kind}", draw(layer, counts, random)
