"""The features that dispatchers branch on. Each level lists the values that stand for it."""

from __future__ import annotations

from random import Random

from shape import Axis, Shape

Levels = dict[str, str]

FEW, RAGGED = (1, 2, 3, 3), (5, 7, 10, 12, 13, 17, 19, 20, 22, 35, 36, 67)
BY_8, BY_16, BY_32, BY_64 = (8, 8, 24, 40), (16, 16, 48), (32, 32, 96), (64, 64, 128)
COUNTS = {"few": FEW, "ragged": RAGGED, "8": BY_8, "16": BY_16, "32": BY_32, "64": BY_64}

# Height and width.
FILTERS = {
    "1x1": [(1, 1)],
    "3x3": [(3, 3)],
    "5x5": [(5, 5)],
    "7x7": [(7, 7)],
    "even": [(2, 2), (2, 2), (4, 4)],
    "row": [(1, 3), (1, 5), (1, 7)],
    "column": [(3, 1), (5, 1), (7, 1)],
}
# Only some paths have these as levels.
EVEN_FILTERS = {"2x2": [(2, 2)], "4x4": [(4, 4)]}
STRIDES = {
    "1": [(1, 1)],
    "2": [(2, 2)],
    "more": [(3, 3), (4, 4)],
    "unequal": [(1, 2), (2, 1)],
}
DILATIONS = {"1": [(1, 1)], "more": [(2, 2), (2, 2), (3, 3), (1, 2), (2, 1)]}

# Of the output.
WIDTHS = {
    "narrow": (1, 2, 3, 5, 6, 7, 7),
    "by 4": (4, 8, 8, 12, 24, 28),
    "by 16": (16, 16, 32, 64),
    "ragged": (9, 13, 14, 15, 17, 18, 19, 23, 30, 33, 35),
    "wide": (65, 66, 67, 70, 71, 75, 131),
}
HEIGHTS = {"low": (1, 2), "odd": (3, 3, 5, 7, 9), "even": (4, 4, 6, 8)}
BATCHES = {"1": (1,), "few": (2, 2, 3), "many": (4, 5, 8, 9, 16)}

FEATURES = {
    "channels": list(COUNTS),
    "filters": list(COUNTS),
    "groups": ["1", "several", "depthwise"],
    "filter": list(FILTERS),
    "stride": list(STRIDES),
    "dilation": list(DILATIONS),
    "pad": ["none", "half", "uneven"],
    "width": list(WIDTHS),
    "height": list(HEIGHTS),
    "batch": list(BATCHES),
    "bias": ["no", "yes"],
}


def draw_pads(level: str, reaches: list[int], random: Random) -> list[int]:
    if level == "uneven":
        return [random.randint(0, reach // 2 + 1) for reach in reaches for _ in range(2)]
    if level == "usual":  # as half, but 1 for a 4x4 filter
        return [(reach - 1) // 2 for reach in reaches for _ in range(2)]
    halves = [1, 1] if reaches == [1, 1] else [reach // 2 for reach in reaches]
    return [half if level == "half" else 0 for half in halves for _ in range(2)]


def draw_axes(levels: Levels, random: Random) -> list[Axis] | None:
    filters = random.choice((FILTERS | EVEN_FILTERS)[levels["filter"]])
    strides = random.choice(STRIDES[levels["stride"]])
    dilations = random.choice(DILATIONS[levels["dilation"]])
    heights, width = HEIGHTS[levels["height"]], random.choice(WIDTHS[levels["width"]])
    # Many kernels take only square images.
    square = width in heights and random.random() < 0.8
    outputs = [width if square else random.choice(heights), width]
    reaches = [(filters[i] - 1) * dilations[i] + 1 for i in range(2)]
    pads = draw_pads(levels["pad"], reaches, random)
    if levels["pad"] == "uneven" and pads[0] == pads[1] and pads[2] == pads[3]:
        return None
    unread = random.randrange(12)
    axes = []
    for i, (before, after) in enumerate([pads[:2], pads[2:]]):
        size = (outputs[i] - 1) * strides[i] + reaches[i] - before - after + unread % strides[i]
        axes.append(Axis(size, filters[i], strides[i], dilations[i], before, after))
    return axes if min(axis.size for axis in axes) > 0 else None


def draw_shape(levels: Levels, random: Random) -> Shape | None:
    """None if the values that it drew do not fit together."""
    axes = draw_axes(levels, random)
    channels, filters = (random.choice(COUNTS[levels[key]]) for key in ("channels", "filters"))
    groups = random.choice((2, 2, 3, 4, 8)) if levels["groups"] == "several" else 1
    if axes is None or (levels["groups"] != "1" and channels == 1):
        return None
    if levels["groups"] == "depthwise":
        groups, channels, filters = channels, 1, random.choice((1, 1, 1, 1, 1, 2))
    batch = random.choice(BATCHES[levels["batch"]])
    return Shape(batch, channels, filters, axes[0], axes[1], groups, levels["bias"] == "yes")
