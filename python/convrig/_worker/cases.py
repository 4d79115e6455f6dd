"""A case from the worker's C library, as one kernel is to see it.

A case of depth 1 is 2D, wherever it came from, so a kernel for 3D alone needs that depth put back.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._conv import Conv, Unsupported, conv_of
from .._kernel import Kernel


def conv_for(kernel: Kernel, case: Mapping[str, Any], options: str) -> Conv:
    if "transposed" in kernel.only and not case["problem"]["transposed"]:
        raise Unsupported("it takes only transposed cases")
    axes = 3 if "3d" in kernel.only else case["axes"]
    return conv_of(case["problem"], axes, case["threads"], options)


def shapes_for(kernel: Kernel, case: Mapping[str, Any]) -> list[tuple[int, ...]]:
    """Of x, w, bias and y, in the kernel's layout."""
    x, w, bias, y = (list(each["shape"]) if each else [] for each in case["tensors"])
    if "3d" in kernel.only and case["axes"] == 2:
        layout = case["layout"]
        for shape in (x, y) if layout == "nc1hwc0" else (x, w, y):
            shape.insert(2 if layout == "nchw" else 1, 1)
    return [tuple(shape) for shape in (x, w, bias, y)]


def advice_on_kind(kernel: Kernel, conv: Conv) -> str:
    """For the end of an error, since `takes` is easily read as the only kind that it gets."""
    is_of_kind = {"3d": len(conv.stride) == 3, "transposed": conv.transposed}
    lacking = [kind for kind in is_of_kind if kind in kernel.takes and not is_of_kind[kind]]
    if not lacking:
        return ""
    words = " or ".join(lacking).replace("3d", "3D")
    only = ", ".join(f'"{kind}"' for kind in (*kernel.only, *lacking))
    return f"; this case is not {words}, and a kernel that needs that must say only=[{only}]"
