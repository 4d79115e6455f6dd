"""The backend `torch`: PyTorch on the CPU."""

from __future__ import annotations

import math

from convrig._backends.torch_calls import TorchBackend, check_options, chosen_algorithm
from convrig._conv import Conv
from convrig._kernel import Plan


class OnCpu(TorchBackend):
    def declare(self, conv: Conv) -> Plan:
        import torch

        torch.backends.mkldnn.enabled = check_options(conv, {"onednn": True})["onednn"]
        algorithm = chosen_algorithm(conv, "cpu")
        return Plan(cpu_math(conv, algorithm), f"{algorithm}, PyTorch {torch.__version__}")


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


backend = OnCpu("torch", "cpu")
