"""An epilogue as PyTorch's separate operators, and as the arguments of its fused ones."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._conv import Conv


def activation_in_place(name: str, alpha: float) -> Callable[[Any], Any]:
    import torch

    if name == "none":
        return lambda y: y
    if name == "leaky_relu":
        return lambda y: torch.nn.functional.leaky_relu_(y, alpha)
    if name == "gelu_tanh":
        return lambda y: torch.ops.aten.gelu_(y, approximate="tanh")
    function: Callable[[Any], Any] = getattr(torch, f"{name}_", None) or getattr(
        torch._C._nn, f"{name}_"
    )
    return function


def make_steps(conv: Conv) -> Callable[..., Any]:
    """Each works in place. The bias is for this only if there is a scale, which comes before it."""
    activate = activation_in_place(conv.activation, conv.alpha)
    per_channel = (-1, *[1] * len(conv.stride))

    def steps(y: Any, bias: Any, scale: Any, residual: Any) -> Any:
        if scale is not None:
            y.mul_(scale.view(per_channel))
            if bias is not None:
                y.add_(bias.view(per_channel))
        return activate(y if residual is None else y.add_(residual))

    return steps


def steps_round(conv: Conv) -> bool:
    """Whether a rounded sum goes on to a step that may round again."""
    only_clamps = conv.activation in ("none", "relu", "relu6")
    return conv.dtype != "f32" and (conv.has_scale or conv.has_residual or not only_clamps)


def post_op(conv: Conv) -> tuple[str, list[float], str] | None:
    """The activation as the operators that call oneDNN name it, if they have it."""
    known: dict[str, tuple[str, list[float], str]] = {
        "relu6": ("hardtanh", [0, 6], ""),
        "leaky_relu": ("leaky_relu", [conv.alpha], ""),
        "silu": ("swish", [], ""),
        "gelu": ("gelu", [], "none"),
        "gelu_tanh": ("gelu", [], "tanh"),
    }
    return (
        None if conv.activation == "mish" else known.get(conv.activation, (conv.activation, [], ""))
    )
