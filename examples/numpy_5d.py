"""A NumPy kernel in the 5D layout: a matrix product for each block of channels and each tap.

convrig verify smoke --plugin numpy_5d.py
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

import convrig

Array = NDArray[Any]


@convrig.kernel(
    name="numpy-5d",
    framework="numpy",
    layout="nc1hwc0",
    dtypes=["f32", "f16"],
    takes=["bias", "relu"],
)
def convolve(x: Array, w: Array, bias: Array | None, conv: convrig.Conv, out: Array) -> None:
    """x is [N, C1, H, W, 16], w is [C1 * R * S, K1, 16 k, 16 c], and out is [N, K1, P, Q, 16]."""
    n, k1, p, q, _ = out.shape
    _, _, r, s = conv.filter_shape
    (stride_h, stride_w), (dilation_h, dilation_w) = conv.stride, conv.dilation
    padded = np.pad(x.astype(np.float32), ((0, 0), (0, 0), *conv.pad, (0, 0)))
    taps = w.astype(np.float32).reshape(-1, r, s, k1 * 16, 16)

    # The pad lanes of w and bias hold zero, so those of the output do too.
    sums = np.zeros((n, p, q, k1 * 16), np.float32)
    for i, j in np.ndindex(r, s):
        window = padded[:, :, i * dilation_h :: stride_h, j * dilation_w :: stride_w][:, :, :p, :q]
        sums += np.tensordot(window, taps[:, i, j], axes=([1, 4], [0, 2]))
    if bias is not None:
        sums += bias.reshape(-1)
    if conv.activation == "relu":
        np.maximum(sums, 0, out=sums)
    with np.errstate(over="ignore"):  # a sum that is too large for f16 becomes infinite
        out[...] = sums.reshape(n, p, q, k1, 16).transpose(0, 3, 1, 2, 4)
