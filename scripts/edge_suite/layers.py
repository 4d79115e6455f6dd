"""Layers of real size, for the paths that only size opens: threads, chunks, splits and caches.

A scalar kernel must get through them, so only some are in the 16-bit types too.
"""

from __future__ import annotations

from dataclasses import replace

from shape import Axis, Shape


def layer(sizes: tuple[int, int, int, int], filter: int, stride: int = 1, groups: int = 1) -> Shape:
    """A square layer, padded by half its filter. The sizes are N, C, K and the image's side."""
    batch, channels, filters, side = sizes
    axis = Axis(side, filter, stride, before=filter // 2, after=filter // 2)
    return Shape(batch, channels // groups, filters // groups, axis, axis, groups)


def biased(shape: Shape) -> Shape:
    return replace(shape, bias=True)


ROW, SAME_3 = Axis(1, 1), Axis(1, before=1, after=1)
DILATED = Axis(33, dilation=6, before=6, after=6)

IN_ALL_TYPES = {
    "3x3": layer((2, 64, 64, 28), 3),
    "3x3-stride": biased(layer((1, 64, 128, 28), 3, 2)),
    "3x3-deep": layer((1, 512, 64, 7), 3),
    "3x3-ragged": Shape(1, 19, 35, replace(SAME_3, size=59), replace(SAME_3, size=61), bias=True),
    "1x1": biased(layer((1, 64, 128, 56), 1)),
    "1x1-deep": layer((2, 2048, 64, 7), 1),
    "1x1-stride": layer((1, 256, 256, 28), 1, 2),
    "stem": biased(layer((1, 3, 32, 128), 7, 2)),
    "depthwise": biased(layer((2, 32, 32, 112), 3, groups=32)),
    "depthwise-stride": layer((2, 96, 96, 112), 3, 2, 96),
    "depthwise-deep": layer((8, 960, 960, 7), 3, groups=960),
    "grouped": layer((2, 128, 128, 28), 3, groups=32),
    "batch-64": biased(layer((64, 32, 32, 14), 1)),
    "classifier": layer((256, 384, 100, 1), 1),
}

IN_F32 = {
    "3x3-large": layer((3, 64, 64, 56), 3),
    "3x3-512": biased(layer((1, 512, 512, 7), 3)),
    "3x3-256": layer((1, 256, 256, 14), 3),
    "3x3-batch-32": biased(layer((32, 16, 16, 32), 3)),
    "3x3-stride-odd": layer((3, 40, 72, 55), 3, 2),
    "3x3-dilation": Shape(1, 128, 32, DILATED, DILATED),
    "3x3-unpadded": Shape(1, 32, 24, Axis(149), Axis(75)),
    "1x1-wide": biased(layer((1, 512, 2048, 7), 1)),
    "1x1-1024": layer((1, 1024, 256, 14), 1),
    "1x1-ragged": layer((5, 147, 83, 27), 1),
    "5x5": biased(layer((2, 32, 48, 27), 5)),
    "5x5-batch-128": layer((128, 1, 6, 28), 5),
    "11x11": biased(Shape(1, 3, 32, Axis(227, 11, 4), Axis(227, 11, 4))),
    "1x7": Shape(1, 128, 128, Axis(17, 1), Axis(17, 7, before=3, after=3)),
    "7x1": Shape(1, 128, 128, Axis(17, 7, before=3, after=3), Axis(17, 1), bias=True),
    "stem-224": layer((1, 3, 64, 224), 7, 2),
    "stem-3x3": biased(layer((2, 3, 32, 224), 3, 2)),
    "patches": Shape(1, 3, 192, Axis(224, 16, 16), Axis(224, 16, 16), bias=True),
    "video-frame": Shape(1, 3, 4, replace(SAME_3, size=540), replace(SAME_3, size=960)),
    "audio": Shape(2, 32, 32, ROW, Axis(4001, 5, before=4), bias=True),
    "depthwise-5x5": biased(layer((2, 672, 672, 14), 5, groups=672)),
    "depthwise-7x7": layer((1, 96, 96, 56), 7, groups=96),
    "grouped-wide": biased(layer((2, 96, 128, 27), 3, groups=2)),
    # A float cannot count its input's elements.
    "2p24-elements": layer((3, 64, 4, 300), 1, 2),
}


def cube(sizes: tuple[int, int, int, int], filter: int, stride: int = 1, groups: int = 1) -> Shape:
    square = layer(sizes, filter, stride, groups)
    return replace(square, depth=square.height)


def upsampling(plain: Shape) -> Shape:
    return replace(plain, transposed=True, bias=True)


UP_2, UP_4 = Axis(56, 2, 2), Axis(64, 4, 2, before=1, after=1)
ODD_UP_2, ODD_UP_4 = replace(UP_2, size=26), replace(UP_4, size=46)

VOLUMES_IN_F32 = {
    "3d-3x3x3": biased(cube((2, 32, 32, 12), 3)),
    "3d-deep": cube((1, 256, 64, 4), 3),
    "3d-stem": biased(cube((1, 1, 16, 72), 3, 2)),
    "3d-video-stem": replace(layer((1, 3, 32, 56), 7, 2), depth=replace(SAME_3, size=4)),
    "3d-1x1x1": cube((2, 64, 48, 16), 1),
    "3d-depthwise": cube((2, 48, 48, 20), 3, groups=48),
    "transposed-2x2": upsampling(Shape(2, 64, 128, UP_2, UP_2)),
    "transposed-4x4": upsampling(Shape(2, 32, 64, UP_4, UP_4)),
    "transposed-deep": upsampling(layer((4, 96, 512, 8), 3, 2)),
    "transposed-to-rgb": upsampling(layer((4, 3, 32, 128), 3, 2)),
    "3d-transposed": upsampling(cube((1, 16, 64, 24), 3, 2)),
    # No count of threads or parts divides their images, slices or rows evenly.
    "3d-odd": cube((3, 16, 16, 13), 3),
    "transposed-odd": upsampling(Shape(5, 16, 32, ODD_UP_4, ODD_UP_4)),
    "3d-transposed-odd": upsampling(Shape(3, 16, 32, ODD_UP_2, ODD_UP_2, depth=ODD_UP_2)),
    "transposed-vocoder": upsampling(Shape(1, 32, 64, ROW, Axis(8008, 16, 8, before=4, after=4))),
}
