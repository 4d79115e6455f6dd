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
    if not has_bias:  # Triton makes a constant of None
        constants.update(bias=None)
    signature = dict.fromkeys(function.arg_names, "i32")
    signature.update(dict.fromkeys(("x", "w", "bias", "y"), f"*{dtype}"))
    signature.update(dict.fromkeys(constants, "constexpr"))
    # As a launch on a network's layer marks them.
    aligned = ("x", "w", "y", "group_channels", "group_filters") if dtype != "bf16" else ()
    attributes = {(function.arg_names.index(name),): [["tt.divisibility", 16]] for name in aligned}
    source = triton.compiler.ASTSource(function, signature, constants, attributes)
    compiled = triton.compile(source, target=GPUTarget("cuda", 90, 32))
    assert compiled.asm["cubin"]
    assert ("wgmma" in compiled.asm["ptx"]) == (dtype != "fp32")
