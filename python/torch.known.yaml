# Faults of PyTorch on AVX-512. The call above each shows it without convrig, on tensors of ones.

# torch.nn.grad.conv3d_weight(x, (1, 16, 1, 6, 1), dy, 1, (0, 2, 0)), with a 1x16x2x2x1 x and a
# 1x1x2x1x1 dy, gives garbage.
- backend: torch
  direction: backward_weights
  dtype: bf16
  algorithm: "Mkldnn, PyTorch 2.13."
  detail: NaN from workspace that was read before it was written
  reason: PyTorch 2.13's oneDNN gives garbage in a bf16 dw if some taps see only padding
# qconv_pointwise, with a 1x32x1x4 x and w and a stride of (1, 4), gives 64 for 128.
- backend: torch
  dtype: u8
  algorithm: "qconv_pointwise, PyTorch 2.13."
  sizes: {c: [1, 63], q: 1, s: [4, 2147483647], stride_w: [4, 2147483647], pad_l: 0, pad_r: 0, dil_w: 1}
  detail: wrong values
  reason: PyTorch 2.13's quantised convolution can be wrong if the filter's width and stride equal the input's width
# qconv_pointwise on 3 threads, with a 1x1x1x1x2 x, a 1x1x3x3x2 w and padding of (1, 1, 0), gives
# garbage for 2.
- backend: torch
  dtype: u8
  algorithm: "qconv_pointwise from one channel, PyTorch 2.13."
  sizes: {s: [2, 2147483647]}
  detail: wrong values
  reason: PyTorch 2.13's quantised convolution can be wrong if a group has one input channel
