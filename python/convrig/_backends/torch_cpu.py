"""The backend `torch`: PyTorch on the CPU."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from convrig._backends import torch_quantized
from convrig._backends.torch_calls import (
    TorchBackend,
    check_options,
    chosen_algorithm,
    make_call,
    split_padding,
)
from convrig._backends.torch_epilogue import post_op, steps_round
from convrig._conv import Conv, Unsupported
from convrig._kernel import Plan


class OnCpu(TorchBackend):
    def plan(self, conv: Conv) -> Plan:
        import torch

        version = f"PyTorch {torch.__version__}"
        torch.backends.mkldnn.enabled = check_options(conv, {"onednn": True})["onednn"]
        if conv.dtype == "u8":
            if not (torch.backends.mkldnn.enabled and torch.backends.mkldnn.is_available()):
                raise Unsupported("the quantised convolution needs oneDNN")
            torch_quantized.check_supported(conv)
            self.call = torch_quantized.Quantized(conv)
            return Plan((), f"{torch_quantized.algorithm(conv)}, {version}")
        if conv.output_dtype != conv.dtype:
            raise Unsupported(f"PyTorch has no {conv.output_dtype} output from {conv.dtype}")
        algorithm = chosen_algorithm(conv, "cpu")
        if algorithm == "Mkldnn" and (fused := make_fused_call(conv)):
            self.call = fused
            return Plan((), f"Mkldnn fused, {version}")
        self.call = make_call(conv)
        late = ("late_bias",) if steps_round(conv) else ()
        return Plan((*cpu_math(conv, algorithm), *late), f"{algorithm}, {version}")


def make_fused_call(conv: Conv) -> Callable[..., Any] | None:
    """PyTorch fuses no scale, and a residual only where the channels come last."""
    import torch

    activation = post_op(conv)
    if not activation or conv.activation == "none" or conv.has_scale or conv.has_residual:
        return None
    even, extra, _ = split_padding(conv)
    settings = (even, conv.stride, conv.dilation, conv.groups, *activation)
    convolve, pads_x = torch.ops.mkldnn._convolution_pointwise.default, any(extra)

    def forward(x: Any, w: Any, bias: Any, *_: None) -> Any:
        x = torch.nn.functional.pad(x, extra) if pads_x else x
        return convolve(x, w, bias, *settings).contiguous()

    return forward


def cpu_math(conv: Conv, algorithm: str) -> tuple[str, ...]:
    if algorithm == "NnpackSpatial" and conv.direction == "forward":
        return ("transform",)
    if algorithm == "Winograd3x3Depthwise":
        return ("transform",)
    if conv.dtype == "f32" or algorithm.startswith("Mkldnn"):
        return ()
    # PyTorch's own code adds each tap to dx, and each image to dw, in the tensor's type. A
    # transposed convolution does so to y in place of dx, and then adds the bias.
    taps = math.prod(conv.filter_shape[2:])
    terms = {
        "forward": taps if conv.transposed else 1,
        "backward_data": 1 if conv.transposed else taps,
        "backward_weights": conv.input_shape[0],
    }
    facts = {
        "narrow_sum": terms[conv.direction] > 1,
        "late_bias": conv.transposed and conv.has_bias,
    }
    return tuple(name for name, applies in facts.items() if applies)


backend = OnCpu("torch", "cpu", ("u8",), ("zero_points", "s8_output", "u8_output", "f32_output"))
