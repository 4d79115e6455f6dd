"""The steps after a convolution that a fused kernel would do: a batch norm, an add and an
activation, in that order, as far as nothing else uses what lies between them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ._dataflow import Step, Value

# For each, the position of its argument `training`.
BATCH_NORMS = {
    "batch_norm": 5,
    "native_batch_norm": 5,
    "native_batch_norm_legit": 5,
    "cudnn_batch_norm": 5,
    "miopen_batch_norm": 5,
    "native_batch_norm_legit_no_training": None,
}
ELEMENTWISE = {
    *("relu", "relu6", "leaky_relu", "hardtanh", "threshold", "sigmoid", "tanh", "silu", "gelu"),
    *("hardswish", "hardsigmoid", "mish", "softplus", "clamp", "clip", "clamp_min", "clamp_max"),
    *("add", "sub", "rsub", "mul", "div", "neg", "reciprocal", "pow", "exp", "log", "log1p", "erf"),
    *("gt", "ge", "lt", "le", "where", "maximum", "minimum"),
}
# gelu and gelu_tanh differ by 5e-4, and a model may write its constants to five digits.
TOLERANCE = 2e-5
LARGEST_ALPHA = 16  # that a config takes


def epilogue_after(value: Value, claimed: set[Step]) -> dict[str, Any]:
    """In a config's keys. `claimed` has the adds that earlier convolutions have taken."""
    keys: dict[str, Any] = {}
    if (step := sole_user(value)) and is_batch_norm(step, value):
        keys, value = {"scale": True, "bias": True}, step.output
    else:
        # A frozen batch norm is written as y * scale + bias.
        for name, key in (("mul", "scale"), ("add", "bias")):
            if (step := sole_user(value)) and is_per_channel(operand(step, name, value), value):
                keys[key], value = True, step.output
    if (step := sole_user(value)) and step not in claimed:
        other = operand(step, "add", value)
        if other and (other.shape, other.dtype) == (value.shape, value.dtype):
            claimed.add(step)
            keys["residual"], value = True, step.output
    return keys | activation_after(value)


def sole_user(value: Value) -> Step | None:
    return value.users[0] if len(value.users) == 1 and not value.is_kept else None


def is_batch_norm(step: Step, value: Value) -> bool:
    """One that takes the batch's own statistics is not a scale and a bias."""
    if step.name not in BATCH_NORMS or step.arguments[0] is not value:
        return False
    position = BATCH_NORMS[step.name]
    return position is None or step.arguments[position] is False


def operand(step: Step, name: str, value: Value) -> Value | None:
    """The other tensor of such a step."""
    others = [each for each in step.inputs if each is not value]
    is_plain = step.name == name and step.keywords.get("alpha", 1) == 1
    return others[0] if is_plain and len(others) == 1 else None


def is_per_channel(other: Value | None, value: Value) -> bool:
    channel = (value.shape[1], *[1] * len(value.shape[2:]))
    return other is not None and other.shape in (channel, (1, *channel))


def activation_after(start: Value) -> dict[str, Any]:
    """Models write one function in many ways, so this runs the steps that depend on `start` alone
    on a range of numbers, and compares. The longest run of steps that matches is taken."""
    import torch
    from torch.utils._pytree import tree_map_only

    found: dict[str, Any] = {}
    numbers = {start: probe()}
    sources: dict[Value, set[Step]] = {start: set()}
    waiting = set(start.users)
    while waiting:
        step = min(waiting, key=lambda each: each.order)
        waiting.remove(step)
        if step.name not in ELEMENTWISE or not numbers.keys() >= set(step.inputs):
            continue
        given = (step.arguments, step.keywords)
        arguments, keywords = tree_map_only(Value, lambda each: numbers[each].clone(), given)
        numbers[step.output] = result = step.function(*arguments, **keywords)
        steps = sources[step.output] = {step}.union(*(sources[each] for each in step.inputs))
        waiting.update(step.output.users)
        inner = {value for each in steps for value in each.inputs}
        if all(steps >= set(value.users) and not value.is_kept for value in inner):
            found = name_of(result.to(torch.float64)) or found
    return found


def probe() -> Any:
    """It starts with -1, whose image is a leaky ReLU's slope. The far ones see a distant clamp."""
    import torch

    numbers = [-1, -1e5, 1e5, *(eighths / 8 for eighths in range(-64, 65))]
    return torch.tensor(numbers, dtype=torch.float64, device="cpu")


def name_of(result: Any) -> dict[str, Any]:
    import torch
    from torch.nn import functional

    alpha = -float(result[0])
    functions: dict[str, Callable[[Any], Any]] = {
        name: getattr(functional, name)
        for name in ("relu", "relu6", "sigmoid", "tanh", "silu", "gelu", "hardswish", "mish")
    }
    functions["gelu_tanh"] = functools.partial(functional.gelu, approximate="tanh")
    if alpha != 1 and abs(alpha) <= LARGEST_ALPHA:
        functions["leaky_relu"] = functools.partial(functional.leaky_relu, negative_slope=alpha)
    for name, function in functions.items():
        if torch.allclose(result, function(probe()), rtol=TOLERANCE, atol=TOLERANCE):
            return {"activation": name} | ({"alpha": alpha} if name == "leaky_relu" else {})
    return {}
