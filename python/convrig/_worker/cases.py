"""A case from the worker's C library, as one kernel is to see it.

A case of depth 1 is 2D, wherever it came from, so a kernel for 3D alone needs that depth put back.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._conv import Conv, Unsupported, conv_of
from .._kernel import ACTIVATIONS, OUTPUTS, Kernel


def conv_for(kernel: Kernel, case: Mapping[str, Any], options: str) -> Conv:
    if "transposed" in kernel.only and not case["problem"]["transposed"]:
        raise Unsupported("it takes only transposed cases")
    axes = 3 if "3d" in kernel.only else case["axes"]
    conv = conv_of(case["problem"], axes, case["threads"], options)
    check_epilogue(kernel, conv)
    return conv


def check_epilogue(kernel: Kernel, conv: Conv) -> None:
    """Few cases have one whole fused form, so the reason says how to give it to all."""
    has = {"bias": conv.has_bias, "scale": conv.has_scale, "residual": conv.has_residual}
    inputs = [name for name in has if name in kernel.only]
    activations = [word for word in kernel.only if word in ACTIVATIONS]
    outputs = [word.removesuffix("_output") for word in kernel.only if word in OUTPUTS]
    if (
        all(has[name] for name in inputs)
        and conv.activation in (activations or [conv.activation])
        and conv.output_dtype in (outputs or [conv.output_dtype])
    ):
        return
    keys = [f"{name}: true" for name in inputs]
    keys += [f"activation: {name}" for name in activations[:1]]
    keys += [f"output_dtype: {name}" for name in outputs[:1]]
    raise Unsupported(f"it lacks what `only` lists; add --set '{', '.join(keys)}'")


def shapes_for(kernel: Kernel, case: Mapping[str, Any]) -> list[tuple[int, ...]]:
    """Of each of the case's tensors, in the kernel's layout."""
    shapes = [list(each["shape"]) if each else [] for each in case["tensors"]]
    if "3d" in kernel.only and case["axes"] == 2:
        x, w, _, y, _, residual = shapes
        layout = case["layout"]
        for shape in (x, y, residual) if layout == "nc1hwc0" else (x, w, y, residual):
            shape.insert(2 if layout == "nchw" else 1, 1)
    return [tuple(shape) for shape in shapes]


def advice_on_kind(kernel: Kernel, conv: Conv) -> str:
    """For the end of an error, since `takes` is easily read as the only kind that it gets."""
    if type(kernel) is not Kernel:  # a built-in one
        return ""
    is_s32 = conv.output_dtype == "s32"
    lacks = {
        "3d": ("is not 3D", len(conv.stride) != 3),
        "transposed": ("is not transposed", not conv.transposed),
        "scale": ("has no scale", not conv.has_scale),
        "residual": ("has no residual", not conv.has_residual),
        "s8_output": ("has an s32 output", is_s32),
        "u8_output": ("has an s32 output", is_s32),
    }
    lacking = {kind: words for kind, (words, so) in lacks.items() if so and kind in kernel.takes}
    unlisted = [name for name in kernel.named_inputs() if name not in kernel.takes]
    advice = "".join(f'; `{name}` is None unless `takes` has "{name}"' for name in unlisted)
    if not lacking:
        return advice
    words = " and ".join(dict.fromkeys(lacking.values())).replace("3D and is not", "3D or")
    only = ", ".join(f'"{kind}"' for kind in (*kernel.only, *lacking))
    return f"{advice}; this case {words}, and a kernel that needs that must say only=[{only}]"
