"""Both references against PyTorch in fp64, on random shapes, through `convrig export`.

The shapes are drawn here, and the layouts are written here, so that nothing is shared with them.
"""

import itertools
import json
import random
import unittest

import numpy as np
import torch
from scratch import ScratchTest
from torch.nn import functional

SEED = 2019
SHAPES_OF_A_KIND = 4
OUTPUTS = {"forward": "y", "backward_data": "dx", "backward_weights": "dw"}
ACTIVATIONS = {
    "none": lambda z: z,
    "leaky_relu": lambda z: functional.leaky_relu(z, ALPHA),
    "gelu_tanh": lambda z: functional.gelu(z, approximate="tanh"),
    **{
        name: getattr(functional, name)
        for name in ("relu", "relu6", "sigmoid", "tanh", "silu", "gelu", "hardswish", "mish")
    },
}
ALPHA = 0.375
RANGES = {"s8": (-128, 127), "u8": (0, 255)}
TYPES = [
    *itertools.product(("s8", "u8"), ("s32", "s8", "u8", "f32")),
    *(("e4m3", "bf16"), ("e5m2", "f32"), ("f32", "f32"), ("f32", "f32"), ("f16", "f16")),
]


def convolve(case, x, w, bias=None):
    axes = x.dim() - 2
    settings = {name: case[name] for name in ("stride", "dilation", "groups")}
    sides = list(zip(case["pads"][:axes], case["pads"][axes:]))
    if case["transposed"]:
        function = getattr(functional, f"conv_transpose{axes}d")
        y = function(x, w, bias, output_padding=case["output_padding"], **settings)
        kept = (slice(a, max(size - b, 0)) for size, (a, b) in zip(y.shape[2:], sides))
        return y[(..., *kept)]
    padded = functional.pad(x, [side for pair in reversed(sides) for side in pair])
    return getattr(functional, f"conv{axes}d")(padded, w, bias, **settings)


def draw(rng, axes, transposed, channels=(1, 3, 17)):
    """A case that PyTorch takes, and the shape of its output there."""

    def each_axis(*choices):
        return [rng.choice(choices) for _ in range(axes)]

    while True:
        groups = rng.choice((1, 2, 3))
        c, k = rng.choice(channels), rng.choice((1, 2, 18))
        case = {
            "input": [rng.randint(1, 2), groups * c, *each_axis(2, 3, 4, 5, 6)],
            "filter": [*((groups * c, k) if transposed else (groups * k, c)), *each_axis(1, 2, 3)],
            "stride": each_axis(1, 2, 3),
            "dilation": each_axis(1, 1, 2, 3),
            "pads": each_axis(0, 1, 2, 3) + each_axis(0, 1, 2, 3),
            "groups": groups,
            "transposed": transposed,
            "bias": rng.random() < 0.6,
            "activation": rng.choice(("none", "relu")),
        }
        if transposed:
            limits = map(max, case["stride"], case["dilation"])
            case["output_padding"] = [rng.randrange(limit) for limit in limits]
        try:
            y = convolve(case, *(torch.zeros(case[key]).double() for key in ("input", "filter")))
        except RuntimeError:
            continue
        if y.numel():
            return case, y.shape


def draw_epilogue(rng, dtype, output_dtype, activation):
    keys = {"dtype": dtype, "output_dtype": output_dtype}
    sides = {"input": dtype, "output": output_dtype}
    if dtype in RANGES:
        keys["zero_point"] = {s: rng.randint(*RANGES[t]) for s, t in sides.items() if t in RANGES}
    if output_dtype != "s32":
        keys["scale"] = dtype in RANGES or rng.random() < 0.7
        keys |= {"residual": rng.random() < 0.7, "activation": activation}
    return keys | ({"alpha": ALPHA} if keys.get("activation") == "leaky_relu" else {})


def lanes_of(case, name):
    types = {"x": "dtype", "w": "dtype", "y": "output_dtype", "residual": "output_dtype"}
    return 32 if case.get(types.get(name)) in ("s8", "u8", "e4m3", "e5m2") else 16


def to_layout(values, name, layout, lanes=16):
    if name in ("bias", "scale"):
        return values if layout != "nc1hwc0" else to_layout(values[None, :, None], "y", layout)
    values = values[:, :, None] if values.ndim == 3 else values  # 1D has a height of 1
    if layout != "nc1hwc0":
        return np.moveaxis(values, 1, -1) if layout == "nhwc" else values
    outer, channels, *_, rows, columns = values.shape
    deep = values.reshape(outer, channels, -1, rows, columns)
    is_filter = name in ("w", "dw")
    deep = np.pad(deep, [(0, -outer % 16 * is_filter), (0, -channels % lanes), *[(0, 0)] * 3])
    split = deep.reshape(len(deep), -1, lanes, *deep.shape[2:])
    if is_filter:
        return np.einsum("kbctrs->tbrskc", split).reshape(-1, len(deep) // 16, 16, lanes)
    blocked = np.einsum("nbcdhw->ndbhwc", split)
    return blocked if values.ndim == 5 else blocked[:, 0]


class Oracle(ScratchTest):
    def load(self, folder, name, shape, layout, lanes=16):
        """The layout is undone by sending each element's number through it."""
        numbers = to_layout(np.arange(1, np.prod(shape) + 1).reshape(shape), name, layout, lanes)
        stored = np.load(folder / f"{name}.npy")
        self.assertEqual(stored.shape, numbers.shape, name)
        values = np.zeros(np.prod(shape) + 1)
        values[numbers] = stored
        return torch.from_numpy(values[1:].reshape(shape))

    def pytorchs_output(self, folder, case, y_shape, direction, layout):
        def given(name, shape):
            if f"d{name}" == OUTPUTS[direction]:
                return torch.zeros(shape, dtype=torch.float64, requires_grad=True)
            return self.load(folder, name, tuple(shape), layout)

        x, w = given("x", case["input"]), given("w", case["filter"])
        if direction == "forward":
            y = convolve(case, x, w, given("bias", y_shape[1:2]) if case["bias"] else None)
            return y.relu() if case["activation"] == "relu" else y
        (convolve(case, x, w) * given("dy", y_shape)).sum().backward()
        return x.grad if direction == "backward_data" else w.grad

    def compare(self, rng, reference, layout):
        kinds = list(itertools.product((1, 2, 3), (False, True))) * SHAPES_OF_A_KIND
        drawn = [draw(rng, *kind) for kind in kinds]
        cases = [{"name": f"c{number}", **case} for number, (case, _) in enumerate(drawn)]
        (self.root / "cases.yaml").write_text(json.dumps(cases))
        out = self.root / f"{reference}-{layout}"
        self.convrig(
            *(0, "export", "cases.yaml", "--out", out, "--layout", layout, "--threads=1"),
            *("--reference", reference, "--direction", ",".join(OUTPUTS)),
        )
        for (number, (case, y_shape)), direction in itertools.product(enumerate(drawn), OUTPUTS):
            with self.subTest(case=case, direction=direction, reference=reference, layout=layout):
                # Its sums are of integers, so the two must agree to the last bit.
                folder = out / f"c{number}.f32.{direction}.exact"
                output = self.pytorchs_output(folder, case, y_shape, direction, layout)
                wanted = to_layout(output.numpy(), OUTPUTS[direction], layout)
                np.testing.assert_array_equal(np.load(folder / "expected.npy"), wanted, strict=True)

    def pytorchs_fused_output(self, folder, case, y_shape, layout):
        def given(name, shape):
            return self.load(folder, name, tuple(shape), layout, lanes_of(case, name))

        def per_channel(name, otherwise):
            shape = (-1, *[1] * len(y_shape[2:]))
            return given(name, y_shape[1:2]).view(shape) if case.get(name) else otherwise

        points = {"input": 0, "output": 0} | case.get("zero_point", {})
        z = convolve(case, given("x", case["input"]) - points["input"], given("w", case["filter"]))
        bias, scale = per_channel("bias", 0), per_channel("scale", 1)
        z = (z + bias) * scale if case["dtype"] in RANGES else z * scale + bias
        if case.get("residual"):
            z = z + (given("residual", y_shape) - points["output"])
        y = ACTIVATIONS[case["activation"]](z)
        limits = RANGES.get(case["output_dtype"])
        return (y.round() + points["output"]).clamp(*limits) if limits else y

    def compare_fused(self, rng, reference, layout, activations):
        drawn = []
        for dtype, output_dtype in TYPES:
            case, y_shape = draw(rng, rng.randint(1, 3), rng.random() < 0.3, (1, 3, 33))
            epilogue = draw_epilogue(rng, dtype, output_dtype, next(activations))
            drawn.append(({"name": f"c{len(drawn)}", **case, **epilogue}, y_shape))
        (self.root / "cases.yaml").write_text(json.dumps([case for case, _ in drawn]))
        out = self.root / f"{reference}-{layout}"
        self.convrig(
            *(0, "export", "cases.yaml", "--out", out, "--layout", layout, "--threads=1"),
            *("--reference", reference),
        )
        for case, y_shape in drawn:
            folders = list(out.glob(f"{case['name']}.*"))
            self.assertTrue(folders)
            for folder in folders:
                with self.subTest(case=case, folder=folder.relative_to(self.root)):
                    y = self.pytorchs_fused_output(folder, case, y_shape, layout).numpy()
                    wanted = to_layout(y, "y", layout, lanes_of(case, "y"))
                    # Sums of floats may come in another order, and cancel.
                    slack = 1e-12 * max(abs(y).max(), 1)
                    got = np.load(folder / "expected.npy")
                    np.testing.assert_allclose(got, wanted, rtol=0, atol=slack, strict=True)

    def test_epilogues_and_8_bit_types(self):
        torch.set_num_threads(1)
        rng, activations = random.Random(SEED), itertools.cycle(ACTIVATIONS)
        for reference, layout in itertools.product(("naive", "fast"), ("nchw", "nhwc", "nc1hwc0")):
            self.compare_fused(rng, reference, layout, activations)

    def test_random_shapes(self):
        torch.set_num_threads(1)
        rng = random.Random(SEED)
        for reference, layout in itertools.product(("naive", "fast"), ("nchw", "nhwc", "nc1hwc0")):
            self.compare(rng, reference, layout)


if __name__ == "__main__":
    unittest.main()
