"""Verifies and benchmarks convolution kernels.

@convrig.kernel(dtypes=["f32", "bf16"])
def mine(x, w, bias, conv):
    return torch.nn.functional.conv2d(
        x, w, bias, conv.stride, conv.padding, conv.dilation, conv.groups
    )

convrig.verify(mine, "smoke").assert_ok()
"""

from ._commands import fuzz, run, verify
from ._conv import Conv, Unsupported
from ._from_torch import from_torch
from ._kernel import Kernel, kernel
from ._program import Error, get_include
from ._results import Results

__version__ = "0.1.0"

__all__ = [
    "Conv",
    "Error",
    "Kernel",
    "Results",
    "Unsupported",
    "from_torch",
    "fuzz",
    "get_include",
    "kernel",
    "run",
    "verify",
]
