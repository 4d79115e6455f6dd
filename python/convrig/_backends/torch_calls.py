"""PyTorch's convolution and its gradients, called as a model would call them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from .._conv import Conv
from .._kernel import ACTIVATIONS, NAMED_INPUTS, Kernel
from .._worker.tensors import TYPE_NAMES
from .torch_epilogue import make_steps


class TorchBackend(Kernel):
    """A subclass's `plan` sets `call`, and says what math the case gets."""

    call: Callable[..., Any]

    def __init__(
        self, name: str, device: str, dtypes: tuple[str, ...] = (), takes: tuple[str, ...] = ()
    ) -> None:
        super().__init__(
            self.convolve,
            name,
            layout="nchw",
            dtypes=("f32", "f16", "bf16", *dtypes),
            device=device,
            framework="torch",
            takes=("bias", "groups", "3d", "transposed", *NAMED_INPUTS, *ACTIVATIONS, *takes),
            directions=("forward", "backward_data", "backward_weights"),
            math=(),
        )

    def convolve(self, *arguments: Any, scale: Any, residual: Any) -> Any:
        return self.call(*arguments[:-1], scale, residual)


def check_options(conv: Conv, defaults: Mapping[str, bool]) -> dict[str, bool]:
    for key, value in conv.options.items():
        if key not in defaults or value not in (True, False):
            choices = ", ".join(f"{name}=true|false" for name in defaults)
            raise ValueError(f"unknown option '{key}={value}'; the options are {choices}")
    return {key: bool(conv.options.get(key, value)) for key, value in defaults.items()}


def split_padding(conv: Conv) -> tuple[list[int], list[int], list[int]]:
    """The padding that PyTorch's convolution can take, what is left for F.pad, and the shape of
    its input. What is left pads x, or if transposed it crops y."""
    even = [min(sides) for sides in conv.pad]
    extra = [side - min(sides) for sides in reversed(conv.pad) for side in sides]
    sizes = (size + abs(a - b) for size, (a, b) in zip(conv.input_shape[2:], conv.pad))
    return (
        even,
        extra,
        [*conv.input_shape[:2], *(conv.input_shape[2:] if conv.transposed else sizes)],
    )


def make_call(conv: Conv) -> Callable[..., Any]:
    """All that does not depend on the tensors is decided here, outside the timed call."""
    import torch
    from torch.nn.functional import pad

    even, extra, x_shape = split_padding(conv)
    crop = [-amount for amount in extra]
    pads_x, crops_y = any(extra) and not conv.transposed, any(extra) and conv.transposed
    steps = make_steps(conv)
    settings = (conv.stride, even, conv.dilation, conv.transposed, conv.output_padding, conv.groups)
    gradients = torch.ops.aten.convolution_backward.default

    def forward(x: Any, w: Any, bias: Any, scale: Any, residual: Any) -> Any:
        x = pad(x, extra) if pads_x else x
        y = torch.convolution(x, w, bias if scale is None else None, *settings)
        return steps(pad(y, crop) if crops_y else y, bias, scale, residual)

    def backward_data(dy: Any, w: Any, *_: None) -> Any:
        dy, x = pad(dy, extra) if crops_y else dy, dy.new_empty(1).expand(x_shape)
        dx = gradients(dy, x, w, None, *settings, (True, False, False))[0]
        return pad(dx, crop) if pads_x else dx

    def backward_weights(x: Any, dy: Any, *_: None) -> Any:
        x, dy = pad(x, extra) if pads_x else x, pad(dy, extra) if crops_y else dy
        w = dy.new_empty(1).expand(conv.filter_shape)
        return gradients(dy, x, w, None, *settings, (False, True, False))[1]

    calls: dict[str, Callable[..., Any]] = {
        "forward": forward,
        "backward_data": backward_data,
        "backward_weights": backward_weights,
    }
    return calls[conv.direction]


def chosen_algorithm(conv: Conv, device: str) -> str:
    """The name of the implementation that PyTorch dispatches to, such as Mkldnn or Slow2d."""
    import torch

    even, _, x_shape = split_padding(conv)
    element = torch.empty((), dtype=getattr(torch, TYPE_NAMES[conv.dtype]), device=device)
    x, w = element.expand(x_shape), element.expand(conv.filter_shape)
    bias = element.expand(conv.output_shape[1:2]) if conv.has_bias and not conv.has_scale else None
    settings = (conv.stride, even, conv.dilation, conv.transposed, conv.output_padding, conv.groups)
    name = str(torch._C._select_conv_backend(x, w, bias, *settings).name)
    # PyTorch has no name for that one in Python.
    return "MkldnnTranspose" if name == "???" and conv.transposed and device == "cpu" else name
