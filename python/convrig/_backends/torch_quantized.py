"""PyTorch's quantised convolution on the CPU: the operators that torch.compile emits for one."""

from __future__ import annotations

import functools
from typing import Any

from .._conv import Conv, Unsupported
from .._worker.tensors import TYPE_NAMES
from .torch_calls import split_padding
from .torch_epilogue import post_op

ACTIVATIONS = ("none", "relu", "relu6", "hardswish", "silu")


class Quantized:
    """The scales of x and y are 1, so that the weights' scale is the case's."""

    def __init__(self, conv: Conv) -> None:
        import torch

        self.torch, self.conv = torch, conv
        even, self.extra, self.x_shape = split_padding(conv)
        self.settings = (conv.stride, even, conv.dilation, conv.groups)
        self.output = (1.0, conv.zero_point_output, getattr(torch, TYPE_NAMES[conv.output_dtype]))
        self.post_op = post_op(conv) or ()
        self.packed_from: Any = None

    def pack(self, w: Any, bias: Any, scale: Any) -> None:
        """A model does this once, so it is left to the first call on new tensors."""
        packed = self.torch.ops.onednn.qconv_prepack(
            w, scale, 1.0, self.conv.zero_point_input, *self.settings, self.x_shape
        )
        self.weights = (packed, scale, self.torch.zeros(len(scale), dtype=self.torch.int64))
        self.bias = None if bias is None else bias * scale
        self.packed_from = w

    def __call__(self, x: Any, w: Any, bias: Any, scale: Any, residual: Any) -> Any:
        torch, conv = self.torch, self.conv
        if w is not self.packed_from:
            self.pack(w, bias, scale)
        if any(self.extra):
            x = torch.nn.functional.pad(x, self.extra, value=conv.zero_point_input)
        inputs = (x, 1.0, conv.zero_point_input, *self.weights)
        rest = (self.bias, *self.settings, *self.output)
        if residual is None:
            y = torch.ops.onednn.qconv_pointwise(*inputs, *rest, *self.post_op)
        else:
            y = residual.clone(memory_format=torch.channels_last)
            adding = (1.0, conv.zero_point_output, "sum", 1.0)
            torch.ops.onednn.qconv2d_pointwise.binary(*inputs, y, *rest, *adding, *self.post_op)
        return y.contiguous()


def algorithm(conv: Conv) -> str:
    """It names a kind of layer that the known failures cannot state by sizes."""
    filters, channels = conv.filter_shape[:2]
    is_depthwise = filters == conv.groups > 1
    return "qconv_pointwise" + (" from one channel" if channels == 1 and not is_depthwise else "")


def check_supported(conv: Conv) -> None:
    reasons = {
        "an s32 output": conv.output_dtype == "s32",
        "a transposed form": conv.transposed,
        f"{conv.activation} fused": conv.activation not in ACTIVATIONS,
        "a residual or an activation in 3D": len(conv.stride) == 3
        and (conv.has_residual or conv.activation != "none"),
        f"a residual before {conv.activation}": conv.has_residual
        and conv.activation not in ("none", "relu"),
    }
    for lacking, applies in reasons.items():
        if applies:
            raise Unsupported(f"PyTorch's quantised convolution does not have {lacking}")
    if saturates():
        raise Unsupported("without VNNI, PyTorch's oneDNN saturates pairs of products in 16 bits")


@functools.cache
def saturates() -> bool:
    """Tried, as PyTorch does not say which instructions oneDNN is allowed."""
    import torch

    channels = 32
    x = torch.full((1, channels, 1, 1), 255, dtype=torch.uint8)
    w = torch.full((channels, channels, 1, 1), 127, dtype=torch.int8)
    scale, zeros = torch.ones(channels), torch.zeros(channels, dtype=torch.int64)
    settings = ([1, 1], [0, 0], [1, 1], 1)
    packed = torch.ops.onednn.qconv_prepack(w, scale, 1.0, 0, *settings, x.shape)
    y = torch.ops.onednn.qconv_pointwise(
        *(x, 1.0, 0, packed, scale, zeros, None, *settings, 1.0, 0, torch.float32, "none", [], "")
    )
    return bool((y != channels * 255 * 127).any())
