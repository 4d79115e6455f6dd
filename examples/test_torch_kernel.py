"""A PyTorch kernel and its tests.

pytest test_torch_kernel.py
"""

from __future__ import annotations

import torch

import convrig


@convrig.kernel(dtypes=["f32", "bf16"])
def im2col(
    x: torch.Tensor, w: torch.Tensor, bias: torch.Tensor | None, conv: convrig.Conv
) -> torch.Tensor:
    n, k, p, q = conv.output_shape
    (top, bottom), (left, right) = conv.pad
    # In f32, so that a 16-bit output is rounded only once.
    padded = torch.nn.functional.pad(x.float(), (left, right, top, bottom))
    columns = torch.nn.functional.unfold(padded, w.shape[2:], conv.dilation, 0, conv.stride)
    filters = w.float().view(conv.groups, k // conv.groups, -1)
    y = (filters @ columns.view(n, conv.groups, -1, p * q)).view(n, k, p, q)
    if bias is not None:
        y += bias.view(k, 1, 1)
    return y.to(x.dtype)


def test_common_shapes() -> None:
    convrig.verify(im2col, "smoke", shrink=True).assert_ok()


def test_my_models_layers() -> None:
    model = torch.nn.Sequential(
        torch.nn.Conv2d(3, 16, 3, stride=2), torch.nn.Conv2d(16, 16, 3, padding=1, groups=4)
    )
    cases = convrig.from_torch(model, torch.zeros(2, 3, 32, 32))
    results = convrig.run(im2col, cases, relative_to="torch")
    results.assert_ok()
    print(results)
