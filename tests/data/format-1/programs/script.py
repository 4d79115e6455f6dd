"""A kernel for --exec as a user of the release would write it: forward, in NCHW, without ReLU.

It gets a batch of 2 wrong, and gives up on a batch of 3.
"""

import sys
from pathlib import Path

import numpy as np

folder = Path(sys.argv[1])
lines = (folder / "case.yaml").read_text(encoding="utf-8").splitlines()
case = dict(line.strip(" -").split(": ") for line in lines if ": " in line)
if case["direction"] != "forward" or case["activation"] != "none" or case["groups"] != "1":
    sys.exit(77)
if case["input"].startswith("[3,"):
    sys.exit(3)

(top, bottom, left, right), (stride_h, stride_w), (dilation_h, dilation_w) = (
    map(int, case[key].strip("[]").split(",")) for key in ("pad", "stride", "dilation")
)
x, w = np.load(folder / "x.npy"), np.load(folder / "w.npy")
padded = np.pad(x.astype(np.float64), ((0, 0), (0, 0), (top, bottom), (left, right)))
reach = ((w.shape[2] - 1) * dilation_h + 1, (w.shape[3] - 1) * dilation_w + 1)
windows = np.lib.stride_tricks.sliding_window_view(padded, reach, (2, 3))
taps = windows[:, :, ::stride_h, ::stride_w, ::dilation_h, ::dilation_w]
y = np.einsum("ncpqrs,kcrs->nkpq", taps, w)
if case["bias"] == "true":
    y += np.load(folder / "bias.npy")[:, None, None]
np.save(folder / "y.npy", (y + (len(x) == 2)).astype(x.dtype))
