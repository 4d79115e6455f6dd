"""The covering arrays of 3D and transposed cases: one for each common path, and one of the rest.

They are drawn apart from the plain 2D cases, so that changing them renames none of those.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

from cover import ALIGNMENTS, all_combinations, cover
from features import FEATURES, Levels, draw_shape
from shape import Axis, Shape

# Of the output, or of the input if it is transposed.
DEPTHS = {"1": (1,), "few": (2, 3), "more": (4, 5, 6, 8, 9)}
NEW_FEATURES = {
    "depth": list(DEPTHS),
    "depth_window": ["cube", "flat", "3", "own"],
    "output_padding": ["none", "most", "unequal"],
}
# Wide cases would be too dear with a depth as well.
WIDTHS_IN_3D = ["narrow", "by 4", "by 16", "ragged"]

IN_3D = {"groups": "1", "dilation": "1", "stride": "1", "depth_window": "cube"}
TRANSPOSED = {"groups": "1", "dilation": "1", "stride": "2", "transposed": "yes"}
PATHS = {
    "3d-3x3x3": IN_3D | {"filter": "3x3"},
    "3d-3x3x3-stride": IN_3D | {"filter": "3x3", "stride": "2"},
    "3d-1x1x1": IN_3D | {"filter": "1x1", "pad": "none"},
    "3d-1x3x3": IN_3D | {"filter": "3x3", "depth_window": "flat"},
    "3d-3x1x1": IN_3D | {"filter": "1x1", "depth_window": "3"},
    "3d-depthwise": IN_3D | {"filter": "3x3", "groups": "depthwise"},
    "3d-mixed": {"transposed": "no"},
    "transposed-2x2": TRANSPOSED | {"filter": "2x2", "pad": "none"},
    "transposed-4x4": TRANSPOSED | {"filter": "4x4"},
    "transposed-3x3-stride": TRANSPOSED | {"filter": "3x3"},
    "transposed-3x3": TRANSPOSED | {"filter": "3x3", "stride": "1", "output_padding": "none"},
    "transposed-depthwise": TRANSPOSED | {"filter": "4x4", "groups": "depthwise"},
    "transposed-mixed": {"transposed": "yes"},
    "3d-transposed-2x2x2": IN_3D | TRANSPOSED | {"filter": "2x2", "pad": "none"},
    "3d-transposed-3x3x3": IN_3D | TRANSPOSED | {"filter": "3x3"},
    "3d-transposed-mixed": {"transposed": "yes"},
}
COMMONEST = ("3d-3x3x3", "transposed-2x2", "transposed-4x4", "transposed-3x3-stride")


def features_of(name: str, fixed: Levels) -> dict[str, list[str]]:
    features = FEATURES | {"pad": ["none", "usual", "uneven"], "batch": ["1", "few"]}
    if fixed.get("transposed") == "yes":
        features["output_padding"] = NEW_FEATURES["output_padding"]
    if name.startswith("3d"):
        features |= {key: NEW_FEATURES[key] for key in ("depth", "depth_window")}
        features["width"] = WIDTHS_IN_3D
    if fixed.get("groups") != "depthwise":
        del features["channels"]
        features["alignment"] = list(ALIGNMENTS)
    del features["filters"]
    return {key: levels for key, levels in features.items() if key not in fixed}


def draw_depth(levels: Levels, height: Axis, random: Random) -> Axis:
    kind, pad = levels["depth_window"], levels["pad"]
    window = {"cube": height, "flat": Axis(1, 1), "3": Axis(1, 3)}.get(kind) or Axis(
        1, random.choice((2, 3, 4)), random.choice((1, 2, 3)), random.choice((1, 1, 2))
    )
    reach = (window.filter - 1) * window.dilation + 1
    before = after = height.before if kind == "cube" else (pad != "none") * (reach - 1) // 2
    if pad == "uneven":
        before, after = random.sample(range(reach // 2 + 2), 2)
    windows = random.choice(DEPTHS[levels["depth"]])
    size = (windows - 1) * window.stride + reach - before - after + random.randrange(window.stride)
    return replace(window, size=size, before=before, after=after)


def with_output_padding(shape: Shape, level: str, random: Random) -> Shape:
    """It is the input that the mirrored convolution leaves unread."""
    axes = [shape.depth, shape.height, shape.width]
    padded = {"none": [], "most": [0, 1, 2]}.get(
        level, random.sample(range(3)[-len(shape.axes) :], 1)
    )
    depth, height, width = (
        replace(axis, size=axis.size - axis.slack % axis.stride + (i in padded) * (axis.stride - 1))
        for i, axis in enumerate(axes)
    )
    return replace(shape, depth=depth, height=height, width=width, transposed=True)


def draw(fixed: Levels, own: Levels, random: Random) -> tuple[Shape | None, Levels]:
    levels = {"filters": "few"} | fixed | own
    if "alignment" in own:
        levels["channels"], levels["filters"] = random.choice(ALIGNMENTS[own["alignment"]])
    shape = draw_shape(levels, random)
    if shape and "depth" in levels:
        shape = replace(shape, depth=draw_depth(levels, shape.height, random))
        if len(shape.axes) < 3:
            return None, levels
    if shape and "output_padding" in levels:
        shape = with_output_padding(shape, levels["output_padding"], random)
    return shape if shape and min(axis.size for axis in shape.axes) > 0 else None, levels


def volume_shapes(random: Random) -> Iterator[tuple[str, Shape]]:
    """Every two levels meet within each path, and every three within the commonest."""
    for name, fixed in PATHS.items():
        features = features_of(name, fixed)
        missing = all_combinations(features, 3 if name in COMMONEST else 2)
        for shape, _ in cover(missing, features, partial(draw, fixed), random):
            yield name, shape
