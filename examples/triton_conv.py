"""An implicit GEMM in Triton: the rows are output pixels, and the columns are filters.

convrig run resnet50 --dtype f16 --plugin triton_conv.py --relative-to torch-cuda
TRITON_INTERPRET=1 convrig verify smoke --plugin triton_conv.py    # with no GPU, slowly
"""

from __future__ import annotations

import os

import torch
import triton
import triton.language as tl

import convrig

INTERPRETED = os.environ.get("TRITON_INTERPRET") == "1"
# Triton would compile again as each of these became, or ceased to be, a multiple of 16.
SIZES = ["pixels", "height", "width", "out_height", "out_width", "groups", "top", "left"]
SIZES += ["filter_height", "filter_width", "stride_h", "stride_w", "dilation_h", "dilation_w"]


@triton.jit(do_not_specialize=SIZES)  # type: ignore[untyped-decorator]
def implicit_gemm(
    x: tl.tensor,
    w: tl.tensor,
    bias: tl.tensor,
    y: tl.tensor,
    pixels: int,
    height: int,
    width: int,
    out_height: int,
    out_width: int,
    groups: int,
    group_channels: int,
    group_filters: int,
    filter_height: int,
    filter_width: int,
    stride_h: int,
    stride_w: int,
    dilation_h: int,
    dilation_w: int,
    top: int,
    left: int,
    RELU: tl.constexpr,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
    BLOCK_K: tl.constexpr,
) -> None:
    column_tiles = tl.cdiv(group_filters, BLOCK_N)
    tile = tl.program_id(0).to(tl.int64)  # so that no offset overflows
    group = tile // column_tiles % groups
    columns = tile % column_tiles * BLOCK_N + tl.arange(0, BLOCK_N)
    rows = tile // column_tiles // groups * BLOCK_M + tl.arange(0, BLOCK_M)
    filters = group * group_filters + columns
    image = rows // out_width // out_height
    first_h = rows // out_width % out_height * stride_h - top
    first_w = rows % out_width * stride_w - left
    row_is_real, column_is_real = rows < pixels, columns < group_filters

    sums = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
    taps = filter_height * filter_width
    for tap in range(taps):
        at_h = first_h + tap // filter_width * dilation_h
        at_w = first_w + tap % filter_width * dilation_w
        inside = row_is_real & (at_h >= 0) & (at_h < height) & (at_w >= 0) & (at_w < width)
        x_rows = x + (((image * height + at_h) * width + at_w) * groups + group) * group_channels
        w_columns = w + (filters * taps + tap) * group_channels
        for start in range(0, group_channels, BLOCK_K):
            channels = start + tl.arange(0, BLOCK_K)
            real = channels < group_channels
            a = tl.load(x_rows[:, None] + channels[None, :], inside[:, None] & real[None, :], 0.0)
            b = tl.load(
                w_columns[None, :] + channels[:, None], real[:, None] & column_is_real[None, :], 0.0
            )
            # Triton's default for f32 is TF32, which would need math=["tf32"].
            sums = tl.dot(a, b, sums, input_precision="ieee")

    if bias is not None:
        sums += tl.load(bias + filters, column_is_real, 0.0).to(tl.float32)[None, :]
    if RELU:
        sums = tl.maximum(sums, 0.0)
    outputs = y + rows[:, None] * groups * group_filters + filters[None, :]
    tl.store(outputs, sums.to(y.dtype.element_ty), row_is_real[:, None] & column_is_real[None, :])


@convrig.kernel(
    name="triton-gemm",
    layout="nhwc",
    device="cpu" if INTERPRETED else "cuda",
    dtypes=["f32", "f16"] if INTERPRETED else ["f32", "f16", "bf16"],  # the interpreter has no bf16
    takes=["bias", "groups", "relu"],
)
def convolve(
    x: torch.Tensor,
    w: torch.Tensor,
    bias: torch.Tensor | None,
    conv: convrig.Conv,
    out: torch.Tensor,
) -> None:
    """x is [N, H, W, C], w is [K, R, S, C / groups], and out is [N, P, Q, K]."""
    n, p, q, k = out.shape
    _, r, s, group_channels = w.shape
    (top, _), (left, _) = conv.pad
    # As in --backend triton-gemm:m=64,n=128.
    block_m, block_n = conv.options.get("m", 128), conv.options.get("n", 64)
    tiles = triton.cdiv(n * p * q, block_m) * conv.groups * triton.cdiv(k // conv.groups, block_n)
    sizes = (n * p * q, *x.shape[1:3], p, q, conv.groups, group_channels, k // conv.groups, r, s)
    implicit_gemm[(tiles,)](
        *(x, w, bias, out, *sizes, *conv.stride, *conv.dilation, top, left),
        RELU=conv.activation == "relu",
        BLOCK_M=block_m,
        BLOCK_N=block_n,
        BLOCK_K=32,
    )
