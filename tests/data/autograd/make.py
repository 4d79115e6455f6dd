"""Writes the exchange folders beside it, with results from PyTorch's autograd in fp64."""

from pathlib import Path

import numpy as np
import torch
import yaml

CASES = {
    "uneven": ([2, 5, 8, 7], [6, 5, 3, 2], [2, 1], [0, 1, 2, 3], [1, 2]),
    "grouped": ([2, 18, 5, 5], [6, 6, 3, 3], [2, 2], [1, 1, 1, 1], [1, 1]),
    "holes": ([1, 3, 14, 9], [4, 3, 3, 2], [4, 3], [1, 0, 0, 0], [2, 1]),
}


def write(name, direction, case, expected, **inputs):
    folder = Path(__file__).parent / f"{name}.{direction}"
    folder.mkdir(exist_ok=True)
    config = {"layout": "nchw", "cases": [{"name": name, "direction": direction, **case}]}
    text = yaml.safe_dump(config, default_flow_style=None, sort_keys=False)
    (folder / "case.yaml").write_text(text)
    np.save(folder / "expected.npy", expected.detach().numpy())
    for stem, values in inputs.items():
        np.save(folder / stem, values.detach().float().numpy())


def draw(*shape):
    return torch.randn(*shape).double().requires_grad_()


torch.manual_seed(2019)
for name, (x_shape, w_shape, stride, pad, dilation) in CASES.items():
    groups = x_shape[1] // w_shape[1]
    x, w, bias = draw(x_shape), draw(w_shape), draw(w_shape[0])
    padded = torch.nn.functional.pad(x, pad[2:] + pad[:2])
    y = torch.nn.functional.conv2d(padded, w, bias, stride, 0, dilation, groups)
    dy = draw(y.shape)
    dx, dw = torch.autograd.grad(y, (x, w), dy)
    case = dict(input=x_shape, filter=w_shape, stride=stride, pad=pad, dilation=dilation)
    case["groups"] = groups
    fused = {**case, "bias": True, "activation": "relu"}
    write(name, "forward", fused, y.relu(), x=x, w=w, bias=bias)
    write(name, "backward_data", case, dx, dy=dy, w=w)
    write(name, "backward_weights", case, dw, x=x, dy=dy)
