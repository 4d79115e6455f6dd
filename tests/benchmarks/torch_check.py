"""The usual check in PyTorch, as the peer of `convrig verify`: for each case of a `convrig plan`
CSV it draws inputs, convolves in fp64 and f32, and calls allclose.

Prints the seconds taken, without PyTorch's start-up, and its version.
"""

import csv
import sys
import time

import torch


def check(row: dict[str, str]) -> bool:
    def ints(*names: str) -> list[int]:
        return [int(row[name]) for name in names]

    n, c, h, w, k, r, s, groups = ints("n", "c", "h", "w", "k", "r", "s", "groups")
    if ints("pad_t", "pad_l") != ints("pad_b", "pad_r"):
        sys.exit(f"{row['case']}: conv2d pads opposite sides equally")
    settings = ints("stride_h", "stride_w"), ints("pad_t", "pad_l"), ints("dil_h", "dil_w"), groups
    x, weights = torch.randn(n, c, h, w), torch.randn(k, c // groups, r, s)
    wanted = torch.nn.functional.conv2d(x.double(), weights.double(), None, *settings)
    got = torch.nn.functional.conv2d(x, weights, None, *settings)
    return bool(torch.allclose(got.double(), wanted, rtol=1e-3, atol=1e-3))


if __name__ == "__main__":
    with open(sys.argv[1], newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    # The first call starts the threads and loads the kernels.
    check(rows[0] | {"n": "1"})
    start = time.perf_counter()
    passed = all(check(row) for row in rows)
    print(f"{time.perf_counter() - start:.3f} {torch.__version__}")
    sys.exit(0 if passed else "allclose failed")
