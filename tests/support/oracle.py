"""A convolution in NumPy that shares nothing with convrig, as a kernel for exchange folders."""

import sys
from pathlib import Path

import numpy as np
import yaml


def round_to(values, dtype):
    if dtype == "bf16":
        mantissa, exponent = np.frexp(values)
        return np.ldexp(np.rint(mantissa * 256), exponent - 8).astype(np.float32)
    with np.errstate(over="ignore"):
        return values.astype(np.float16 if dtype == "f16" else np.float32)


def blocks(count):
    return -(-count // 16)


def to_nchw(array, name, case, layout):
    k, channels, r, s = case["filter"]
    if name == "bias":
        return array.reshape(-1)[:k]
    if layout != "nc1hwc0":
        return array.transpose(0, 3, 1, 2) if layout == "nhwc" else array
    if name in ("w", "dw"):
        fractal = array.reshape(blocks(channels), r, s, blocks(k) * 16, 16)
        return fractal.transpose(3, 0, 4, 1, 2).reshape(blocks(k) * 16, -1, r, s)[:k, :channels]
    n, _, h, w, _ = array.shape
    planes = array.transpose(0, 1, 4, 2, 3).reshape(n, -1, h, w)
    return planes[:, : k if name == "dy" else case["input"][1]]


def from_nchw(array, name, layout):
    if layout != "nc1hwc0":
        return array.transpose(0, 2, 3, 1) if layout == "nhwc" else array
    outer, channels, rows, columns = array.shape
    more_filters = -outer % 16 if name == "dw" else 0
    padded = np.pad(array, ((0, more_filters), (0, -channels % 16), (0, 0), (0, 0)))
    blocked = padded.reshape(len(padded), -1, 16, rows, columns)
    if name == "dw":
        return blocked.transpose(1, 3, 4, 0, 2).reshape(-1, blocks(outer), 16, 16)
    return blocked.transpose(0, 1, 3, 4, 2)


def pad(case, x):
    top, bottom, left, right = case["pad"]
    return np.pad(x, ((0, 0), (0, 0), (top, bottom), (left, right)))


def windows_of(case, padded):
    """A view of what each output reads, as [N, groups, C/groups, P, Q, R, S]."""
    (stride_h, stride_w), (dilation_h, dilation_w) = case["stride"], case["dilation"]
    _, _, r, s = case["filter"]
    reach = ((r - 1) * dilation_h + 1, (s - 1) * dilation_w + 1)
    grouped = split(case, padded, 1)
    windows = np.lib.stride_tricks.sliding_window_view(grouped, reach, (3, 4), writeable=True)
    return windows[..., ::stride_h, ::stride_w, ::dilation_h, ::dilation_w]


def split(case, array, axis):
    return array.reshape(*array.shape[:axis], case["groups"], -1, *array.shape[axis + 1 :])


def forward(case, load):
    windows = windows_of(case, pad(case, load("x")))
    y = np.einsum("ngcpqrs,gkcrs->ngkpq", windows, split(case, load("w"), 0))
    y = y.reshape(len(y), -1, *y.shape[3:])
    y = y + load("bias")[:, None, None] if case["bias"] else y
    return np.maximum(y, 0) if case["activation"] == "relu" else y


def backward_data(case, load):
    padded = pad(case, np.zeros(case["input"]))
    windows, w, dy = windows_of(case, padded), split(case, load("w"), 0), split(case, load("dy"), 1)
    for r, s in np.ndindex(*w.shape[3:]):
        windows[..., r, s] += np.einsum("ngkpq,gkc->ngcpq", dy, w[..., r, s])
    (top, _, left, _), (_, _, h, width) = case["pad"], case["input"]
    return padded[:, :, top : top + h, left : left + width]


def backward_weights(case, load):
    windows = windows_of(case, pad(case, load("x")))
    dw = np.einsum("ngcpqrs,ngkpq->gkcrs", windows, split(case, load("dy"), 1))
    return dw.reshape(case["filter"])


DIRECTIONS = {
    "forward": ("y", forward),
    "backward_data": ("dx", backward_data),
    "backward_weights": ("dw", backward_weights),
}


def read_case(folder):
    config = yaml.safe_load((folder / "case.yaml").read_text(encoding="utf-8"))
    return config["cases"][0], config["layout"]


def exact_output(folder):
    case, layout = read_case(folder)

    def load(name):
        return to_nchw(np.load(folder / f"{name}.npy").astype(np.float64), name, case, layout)

    name, compute = DIRECTIONS[case["direction"]]
    return from_nchw(compute(case, load), name, layout)


def write_output(folder):
    case, _ = read_case(folder)
    output = round_to(exact_output(folder), case["output_dtype"])
    np.save(folder / DIRECTIONS[case["direction"]][0], output)


if __name__ == "__main__":
    write_output(Path(sys.argv[1]))
