"""The backend `torch-cuda`: PyTorch on a GPU."""

from __future__ import annotations

from convrig._backends.torch_calls import TorchBackend, check_options, chosen_algorithm, make_call
from convrig._backends.torch_epilogue import steps_round
from convrig._conv import Conv
from convrig._kernel import Plan


class OnCuda(TorchBackend):
    def plan(self, conv: Conv) -> Plan:
        import torch

        options = check_options(conv, {"tf32": True, "benchmark": False})
        torch.backends.cudnn.allow_tf32 = options["tf32"]
        torch.backends.cudnn.benchmark = options["benchmark"]
        algorithm = chosen_algorithm(conv, "cuda")
        math = cuda_math(conv, algorithm, options["tf32"])
        late = ("late_bias",) if steps_round(conv) else ()
        self.call = make_call(conv)
        return Plan((*math, *late), f"{algorithm}, PyTorch {torch.__version__}")


def cuda_math(conv: Conv, algorithm: str, allows_tf32: bool) -> tuple[str, ...]:
    """PyTorch does not say which of cuDNN's engines it ran, so this is all that it allows them."""
    if algorithm.startswith("CudaDepthwise"):
        return ()
    is_narrow, is_cudnn = conv.dtype != "f32", algorithm.startswith("Cudnn")
    facts = {
        "tf32": is_cudnn and not is_narrow and allows_tf32,
        "late_bias": is_narrow and conv.has_bias,
        "narrow_sum": is_narrow,
        "transform": is_cudnn and max(conv.dilation) == 1,
        "unordered": is_cudnn or conv.direction != "forward",
    }
    return tuple(name for name, applies in facts.items() if applies)


backend = OnCuda("torch-cuda", "cuda")
