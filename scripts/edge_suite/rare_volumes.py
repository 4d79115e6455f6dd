"""Ordinary 3D and transposed layers with one or two rare things about them, as in rare.py."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, product
from random import Random

from rare import FEW_CHANNELS, FEW_FILTERS, RAGGED, Change, Pair, each
from shape import Shape
from volume_layer import Layer, Triple, draw

Case = tuple[str, Layer, list[Pair]]

ALIGNED = [(64, 64), (32, 64), (64, 32), (32, 32), (16, 32), (32, 16), (16, 16), (8, 8)]
UNALIGNED = [*FEW_FILTERS, *FEW_CHANNELS, *RAGGED, (3, 2)]


def cube(taps: int, stride: int = 1) -> Layer:
    return Layer((taps, taps, taps), (stride, stride, stride))


def up(taps: int, stride: int, axes: int = 2) -> Layer:
    return replace(cube(taps, stride), axes=axes, transposed=True)


def depthwise(layer: Layer) -> Layer:
    return replace(layer, multiplier=1)


def grouped(layer: Layer) -> Layer:
    return replace(layer, groups=2)


def everywhere(pad: str) -> tuple[str, str, str]:
    return pad, pad, pad


# Of each family: the paths that meet every rare thing, and those that take turns.
SPATIAL_STRIDE = Layer(stride=(1, 2, 2))
IN_3D = (
    [cube(3), cube(1), depthwise(cube(3))],
    [cube(3, 2), Layer((1, 3, 3)), cube(1, 2), Layer((3, 1, 1)), SPATIAL_STRIDE, cube(2, 2),
     grouped(cube(3))],
)  # fmt: skip
TRANSPOSED = (
    [up(4, 2), up(2, 2)],
    [up(3, 2), depthwise(up(4, 2)), up(3, 2), up(3, 1), grouped(up(4, 2)), up(3, 2), up(1, 1)],
)
TRANSPOSED_3D = (
    [up(2, 2, 3)],
    [up(3, 2, 3), up(4, 2, 3), up(3, 2, 3), up(3, 1, 3), depthwise(up(4, 2, 3))],
)

SIZES = [
    *each("batch", 4, 7, 17, 33),
    *each("channels", 72, 130, 272, 528),
    *each("filters", 72, 130, 272, 528),
    *each("windows", (0, 0, 33), (0, 0, 70), (0, 0, 260), (0, 18, 0), (0, 67, 0), (0, 17, 17)),
]
SIZES_IN_2D = [
    {"batch": 65},
    {"channels": 1040},
    {"filters": 1040},
    {"channels": 144, "filters": 136},
    *each("windows", (0, 0, 128), (0, 0, 1030), (0, 260, 0), (0, 32, 32)),
]
DEPTHS = [
    *({"windows": (depth, 0, 0)} for depth in (7, 16, 17, 33, 67, 130)),
    *each("windows", (260, 1, 2), (8, 8, 8)),
    {"windows": (11, 0, 0), "batch": 3},
]

GEOMETRIES = [
    *each("stride", (1, 1, 2), (1, 2, 1), (2, 2, 3), (3, 3, 3), (4, 4, 4)),
    *each("dilation", (2, 2, 2), (3, 3, 3), (1, 1, 2), (1, 4, 1)),
    *each("pad", *map(everywhere, ("none", "same", "before", "causal", "full", "past"))),
    *each("windows", (1, 1, 1), (0, 1, 0), (0, 0, 1)),
]
GEOMETRIES_IN_DEPTH = [
    *each("stride", (2, 1, 1), (3, 2, 2)),
    *each("dilation", (2, 1, 1), (4, 1, 1), (1, 2, 2)),
    {"dilation": (6, 6, 6), "windows": (4, 3, 7)},
    {"dilation": (2, 2, 2), "stride": (2, 2, 2)},
    *({"pad": (pad, "usual", "usual")} for pad in ("none", "causal", "after", "past")),
    {"pad": ("full", "none", "none")},
    *each("windows", (0, 1, 1)),
]

# Taps and stride. A path that is chosen by the height and width meets each of these in the depth.
DEPTH_WINDOWS = [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1), (3, 2), (4, 2), (5, 1), (2, 3), (4, 4)]
UNREAD: list[Triple] = [(0, 0, 0), (9, 9, 9), (1, 0, 0), (0, 1, 0), (0, 0, 1)]

FILTERS_IN_3D = [
    *(cube(taps) for taps in (2, 4, 5, 7)),
    *(Layer(taps) for taps in [(1, 7, 7), (3, 5, 5), (5, 3, 3), (3, 3, 1), (3, 1, 3), (1, 1, 3)]),
    *(Layer((taps, 1, 1)) for taps in (5, 9, 17, 33)),
    *(cube(*window) for window in [(4, 2), (5, 2), (3, 3), (4, 4), (2, 3)]),
    replace(cube(2, 2), dilation=(2, 2, 2), pad=everywhere("none")),
    Layer((3, 4, 5), pad=everywhere("none"), windows=(1, 1, 1)),
]
STEMS = [
    *(cube(*window) for window in [(3, 1), (3, 2), (5, 1), (5, 2), (7, 1), (7, 2), (9, 2), (7, 4)]),
    *(Layer((taps, 7, 7), (1, 2, 2), pad=everywhere("half")) for taps in (1, 3, 5, 7)),
    Layer((3, 7, 7), (2, 4, 4), pad=everywhere("half")),
    replace(cube(7, 2), pad=everywhere("same")),
    *(Layer(p, p) for p in [(2, 4, 4), (4, 4, 4), (1, 2, 2), (2, 14, 14), (2, 16, 16), (8, 8, 8)]),
    replace(cube(16, 16), windows=(2, 1, 2)),
]
UPSAMPLINGS = [
    *(up(side, side) for side in (3, 4, 8, 16)),
    *(up(2 * stride, stride) for stride in (3, 4, 8)),
    *(up(*window) for window in [(5, 2), (6, 2), (7, 2), (9, 2), (5, 3), (9, 4), (5, 1), (7, 1)]),
    *(up(*window) for window in [(1, 2), (2, 3), (3, 4), (2, 1)]),
    replace(up(1, 1), filter=(1, 4, 3), stride=(1, 2, 1)),
    replace(up(1, 1), filter=(1, 1, 4), stride=(1, 1, 2)),
    replace(up(1, 1), filter=(1, 2, 4), stride=(1, 2, 4)),
    replace(up(1, 1), filter=(1, 16, 1), stride=(1, 8, 1)),
    # A generator's first layer.
    *(replace(up(side, 1), pad=everywhere("none"), windows=(1, 1, 1), batch=5) for side in (4, 7)),
    replace(up(4, 1, 3), pad=everywhere("none"), windows=(1, 1, 1), batch=5),
    *(up(*window, 3) for window in [(3, 3), (4, 4), (5, 2), (1, 2), (1, 1), (8, 4)]),
]
# Taps and stride in 1D: those of vocoders, codecs and inverse Fourier transforms.
VOCODERS = [
    *((2 * stride, stride) for stride in (2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20, 32)),
    *[(3, 2), (7, 3), (11, 5), (16, 10), (16, 4), (41, 4), (5, 5), (8, 8), (7, 1), (400, 160)],
]


def on_paths(
    kind: str, paths: tuple[list[Layer], list[Layer]], changes: list[Change], random: Random
) -> Iterator[Case]:
    always, in_turn = paths
    for change, other in zip(changes, cycle(in_turn)):
        for layer in (*always, other):
            yield kind, replace(layer, **change), ALIGNED
        if random.random() < 0.5:
            yield kind, replace(random.choice([always[0], in_turn[0]]), **change), UNALIGNED


def sizes(random: Random) -> Iterator[Case]:
    yield from on_paths("size", IN_3D, SIZES + DEPTHS, random)
    yield from on_paths("size", TRANSPOSED, SIZES + SIZES_IN_2D, random)
    yield from on_paths("size", TRANSPOSED_3D, SIZES + DEPTHS, random)
    # The second tile of a strided or dilated layer starts elsewhere in the input.
    for layer, depth in product(
        [cube(3, 2), Layer((3, 1, 1)), Layer(dilation=(2, 2, 2)), depthwise(cube(3, 2))], (18, 35)
    ):
        yield "size", replace(layer, windows=(depth, 0, 0)), ALIGNED


def long_sums() -> Iterator[Case]:
    """A weight gradient is split over images, slices or rows. No even split fits these counts."""
    volumes = [(1, (11, 9, 11), 16), (3, (7, 7, 15), 8), (5, (13, 5, 13), 8)]
    for layer, (batch, windows, count) in product(
        [cube(3), cube(1), cube(3, 2), depthwise(cube(3)), up(2, 2, 3), up(3, 2, 3)], volumes
    ):
        count *= 2 if layer.filter[0] < 3 or layer.multiplier else 1
        yield "sum", replace(layer, batch=batch, windows=windows), [(count, count)]
    for layer, (batch, windows, count) in product(
        [up(2, 2), up(3, 2), up(4, 2)], [(3, (1, 19, 19), 16), (9, (1, 21, 23), 8)]
    ):
        yield "sum", replace(layer, batch=batch, windows=windows), [(count, count)]


def geometries(random: Random) -> Iterator[Case]:
    yield from on_paths("geometry", IN_3D, GEOMETRIES + GEOMETRIES_IN_DEPTH, random)
    yield from on_paths("geometry", TRANSPOSED, GEOMETRIES, random)
    yield from on_paths("geometry", TRANSPOSED_3D, GEOMETRIES + GEOMETRIES_IN_DEPTH, random)
    for plane, (taps, stride) in product(
        [cube(1), cube(1, 2), cube(3), cube(3, 2), up(2, 2, 3), up(3, 2, 3), up(4, 2, 3)],
        DEPTH_WINDOWS,
    ):
        layer = replace(plane, filter=(taps, *plane.filter[1:]), stride=(stride, *plane.stride[1:]))
        yield "depth", replace(layer, windows=(random.choice((3, 4)), 0, 0)), ALIGNED


def ends() -> Iterator[Case]:
    """What no window reads, and output padding: none, the most, and one on each axis alone."""
    for layer, unread in product(
        [cube(1, 2), cube(2, 2), cube(3, 2), depthwise(cube(3, 2)), cube(3, 3),
         replace(cube(3, 2), pad=everywhere("none")), up(2, 2, 3), up(3, 2, 3), up(4, 2, 3)],
        UNREAD,
    ):  # fmt: skip
        yield "end", replace(layer, unread=unread), ALIGNED
    # Output padding may reach the stride if the dilation is larger.
    dilated = [replace(up(3, s, axes), dilation=(3, 3, 3)) for s, axes in product((1, 2), (2, 3))]
    for layer, unread in product(
        [up(1, 2), up(4, 4), up(8, 4), up(5, 3), *dilated], [(9, 9, 9), (1, 1, 2)]
    ):
        yield "end", replace(layer, unread=unread), ALIGNED


def filters(random: Random) -> Iterator[Case]:
    for layer in FILTERS_IN_3D + UPSAMPLINGS:
        yield "filter", layer, ALIGNED
        yield "filter", *random.choice([(layer, UNALIGNED), (depthwise(layer), ALIGNED)])
    for layer in (cube(5), cube(7), up(8, 4), up(16, 8), up(32, 16), up(64, 32)):
        yield "filter", depthwise(layer), [(32, 1), (16, 1), (3, 1)]
    for layer in STEMS:
        for channels in (3, random.choice((1, 1, 2, 4))):
            yield "stem", layer, [(channels, count) for count in (64, 32, 16, 8)]


def rows(random: Random) -> Iterator[Case]:
    for (taps, stride), pad in zip(VOCODERS, cycle(("same", "none", "trimmed"))):
        layer = replace(up(taps, stride, 1), windows=(1, 1, random.choice((9, 17, 20, 35))))
        yield "1d", layer, [*ALIGNED, (1, 16)]
        counts = random.choice([ALIGNED, ALIGNED, UNALIGNED])
        yield "1d", replace(layer, pad=everywhere(pad)), [*counts, (1, 16)]
    for (taps, stride), length in product([(4, 2), (16, 8), (10, 5)], (1, 260)):
        yield "1d", replace(up(taps, stride, 1), windows=(1, 1, length)), ALIGNED


def tails(random: Random) -> Iterator[Case]:
    """Ragged channels in tensors of whole 64-byte lines, which end right at the guard page.

    Elsewhere a vector that is loaded past the last channel stays within the alignment, unseen.
    """
    for layer in [
        cube(3), cube(3, 2), SPATIAL_STRIDE, cube(1), Layer((3, 1, 1)), Layer((1, 3, 3)), cube(5),
        up(2, 2), up(3, 2), up(4, 2), up(2, 2, 3), up(3, 2, 3),
    ]:  # fmt: skip
        flush = replace(layer, windows=(2, 4, 4 if layer.axes == 3 else 8))
        for channels in (random.choice((12, 20, 36)), random.choice((35, 67))):
            yield "tail", depthwise(flush), [(channels, 1)]
        yield "tail", flush, [(19, 35), (35, 19), (17, 21), (9, 11)]


def groups(random: Random) -> Iterator[Case]:
    paths = [
        [cube(3), cube(1), cube(3, 2)],
        [up(4, 2), up(2, 2), up(3, 2)],
        [up(2, 2, 3), up(3, 2, 3)],
    ]
    for layers in paths:
        for count, pair in [
            (3, (16, 8)), (4, (8, 16)), (8, (8, 8)), (32, (4, 4)), (33, (2, 2)), (16, (4, 1)),
            (5, (3, 6)), (65, (2, 1)),
        ]:  # fmt: skip
            yield "groups", replace(random.choice(layers), groups=count), [pair]
        for multiplier, channels in [(2, 16), (3, 8), (4, 5), (16, 3)]:
            yield "groups", replace(random.choice(layers), multiplier=multiplier), [(channels, 1)]


def rare_volume_shapes(random: Random) -> Iterator[tuple[str, Shape]]:
    for kind, layer, counts in [
        *sizes(random),
        *long_sums(),
        *geometries(random),
        *ends(),
        *filters(random),
        *rows(random),
        *tails(random),
        *groups(random),
    ]:
        shape = draw(layer, counts, random)
        if shape.transposed and len(shape.axes) == 2:
            yield f"transposed-rare-{kind}", shape
        elif len(shape.axes) == 3:
            yield f"3d-rare-{'transposed-' * shape.transposed}{kind}", shape
