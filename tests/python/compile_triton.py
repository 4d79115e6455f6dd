"""Compiles the Triton example for sm_90 in each type, with no GPU. Its argument is a cache."""

import os
import runpy
import sys

from scratch import SOURCE

os.environ.update(TRITON_CACHE_DIR=sys.argv[1], TRITON_INTERPRET="0")

import triton  # noqa: E402
from triton.backends.compiler import GPUTarget  # noqa: E402

function = runpy.run_path(str(SOURCE / "examples/triton_conv.py"))["implicit_gemm"]
for dtype, has_bias in (("fp32", False), ("fp16", True), ("bf16", False)):
    constants = {"RELU": has_bias, "BLOCK_M": 128, "BLOCK_N": 64, "BLOCK_K": 32}
    if not has_bias:  # Triton makes a constant of None, and of every 1
        constants.update(bias=None, groups=1, filter_height=1, filter_width=1, stride_h=1)
    signature = dict.fromkeys(function.arg_names, "i32")
    signature.update(dict.fromkeys(("x", "w", "bias", "y"), f"*{dtype}"))
    signature.update(dict.fromkeys(constants, "constexpr"))
    source = triton.compiler.ASTSource(function, signature, constants)
    compiled = triton.compile(source, target=GPUTarget("cuda", 90, 32))
    assert compiled.asm["cubin"]
    assert ("wgmma" in compiled.asm["ptx"]) == (dtype != "fp32")
