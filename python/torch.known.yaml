# Faults of PyTorch, which docs/python.md describes.

- backend: torch
  direction: backward_weights
  dtype: bf16
  algorithm: "Mkldnn, PyTorch 2.13."
  detail: NaN from workspace that was read before it was written
  reason: PyTorch 2.13's oneDNN gives garbage in a bf16 dw if some taps see only padding
