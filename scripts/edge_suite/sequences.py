"""Cases that differ from the one before in one thing, for state that a kernel keeps between them.

A padded copy whose border is zeroed only when its size changes, say, goes wrong only when the next
case has the same size and something else differs.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from shape import Axis, Shape

AXIS = Axis(8, before=1, after=1)
BASE = Shape(1, 8, 8, AXIS, AXIS)


def on_both_axes(axis: Axis) -> Shape:
    return replace(BASE, height=axis, width=axis)


CHANGES = {
    "more-channels": replace(BASE, channels=320),
    "fewer-channels": replace(BASE, channels=3),
    "more-filters": replace(BASE, filters=72),
    "more-images": replace(BASE, batch=5),
    "taller": replace(BASE, height=replace(AXIS, size=13)),
    "wider": replace(BASE, width=replace(AXIS, size=37)),
    "same-area": replace(BASE, height=replace(AXIS, size=4), width=replace(AXIS, size=16)),
    "same-padded-size": on_both_axes(Axis(10)),
    "no-padding": on_both_axes(Axis(8)),
    "more-padding": on_both_axes(Axis(8, before=2, after=2)),
    "shifted-padding": on_both_axes(Axis(8, before=2)),
    "stride": on_both_axes(replace(AXIS, stride=2)),
    "dilation": on_both_axes(replace(AXIS, dilation=2)),
    "same-output-dilated": on_both_axes(Axis(8, dilation=2, before=2, after=2)),
    "same-output-5x5": on_both_axes(Axis(8, filter=5, before=2, after=2)),
    "1x1": on_both_axes(Axis(8, filter=1)),
    "groups": replace(BASE, channels=4, filters=4, groups=2),
    "bias": replace(BASE, bias=True),
}


def sequence(direction: str) -> Iterator[tuple[str, Shape]]:
    yield "base", BASE
    for name, shape in CHANGES.items():
        if direction == "forward" or not shape.bias:
            yield name, shape
            yield f"after-{name}", BASE


SMALL = Axis(4, before=1, after=1)
VOLUME = Shape(1, 4, 4, SMALL, SMALL, depth=SMALL)
UPSAMPLING = Axis(7, stride=2, before=1, after=1)
UPSAMPLE = Shape(1, 4, 4, UPSAMPLING, UPSAMPLING, transposed=True)
SAME_SIZES = Shape(1, 4, 4, SMALL, SMALL)

# Each differs from its base only in what a key made for plain 2D cases leaves out.
VOLUME_CHANGES = {
    "3d": (
        VOLUME,
        {
            "2d": SAME_SIZES,
            "deeper": replace(VOLUME, depth=replace(SMALL, size=7)),
            "flat-filter": replace(VOLUME, depth=Axis(4, 1)),
            "shifted-padding": replace(VOLUME, depth=Axis(4, before=2)),
            "same-padded-size": replace(VOLUME, depth=Axis(6)),
            "stride": replace(VOLUME, depth=replace(SMALL, stride=2)),
            "dilation": replace(VOLUME, depth=Axis(4, dilation=2, before=2, after=2)),
            "transposed": replace(VOLUME, transposed=True),
        },
    ),
    "transposed": (
        UPSAMPLE,
        {
            "output-padding": replace(UPSAMPLE, height=replace(UPSAMPLING, size=8)),
            "mirror": replace(UPSAMPLE, transposed=False),
            "gaps": replace(UPSAMPLE, height=Axis(7, 1, 2), width=Axis(7, 1, 2)),
            "same-sizes": replace(SAME_SIZES, transposed=True),
        },
    ),
}


def volume_sequence() -> Iterator[tuple[str, Shape]]:
    for kind, (base, changes) in VOLUME_CHANGES.items():
        yield f"{kind}/base", base
        for name, shape in changes.items():
            yield f"{kind}/{name}", shape
            yield f"{kind}/after-{name}", base
