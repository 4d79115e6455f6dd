# Faults of PyTorch, which docs/python.md describes.

- backend: torch
  direction: backward_weights
  dtype: bf16
  algorithm: "Mkldnn, PyTorch 2.13."
  detail: NaN from workspace that was read before it was written
  reason: PyTorch 2.13's oneDNN gives garbage in a bf16 dw if some taps see only padding
- backend: torch
  dtype: u8
  algorithm: "qconv_pointwise, PyTorch 2.13."
  sizes: {c: [1, 63], q: 1, s: [4, 2147483647], stride_w: [4, 2147483647], pad_l: 0, pad_r: 0, dil_w: 1}
  detail: wrong values
  reason: PyTorch 2.13's quantised convolution can be wrong if the filter's width and stride equal the input's width
- backend: torch
  dtype: u8
  algorithm: "qconv_pointwise from one channel, PyTorch 2.13."
  sizes: {s: [2, 2147483647]}
  detail: wrong values
  reason: PyTorch 2.13's quantised convolution can be wrong if a group has one input channel
