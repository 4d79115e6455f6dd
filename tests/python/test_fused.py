"""Python kernels with fused epilogues and 8-bit types."""

import unittest

import ml_dtypes
import numpy as np
from kernels import PluginTest, plain

import convrig

SHAPE = {"input": [1, 5, 4, 5], "filter": [3, 5, 3, 2], "pad": 1, "bias": True}
FUSED = {"scale": True, "residual": True, "activation": "leaky_relu", "alpha": 0.25}
QUANTISED = {**SHAPE, "dtype": "u8", "output_dtype": "u8", "zero_point": {"input": 3, "output": 9}}
TYPES = {"f32": "f4", "bf16": ml_dtypes.bfloat16, "s32": "i4", "s8": "i1", "u8": "u1"}
TAKES = ["bias", "scale", "residual", "leaky_relu", "zero_points", "s8_output", "u8_output"]


def fused(x, w, bias, conv, scale=None, residual=None):
    def per_channel(values, otherwise):
        return otherwise if values is None else values.astype(float)[:, None, None]

    z = plain(x.astype(float) - conv.zero_point_input, w.astype(float), None, conv)
    bias, scale = per_channel(bias, 0), per_channel(scale, 1)
    z = (z + bias) * scale if conv.dtype in ("s8", "u8") else z * scale + bias
    if conv.has_residual:
        z += residual.astype(float) - conv.zero_point_output
    if conv.activation == "leaky_relu":
        z = np.where(z < 0, conv.alpha * z, z)
    kind = TYPES[conv.output_dtype]
    if conv.output_dtype in ("s8", "u8"):
        z = np.clip(np.rint(z) + conv.zero_point_output, np.iinfo(kind).min, np.iinfo(kind).max)
    return z.astype(kind)


def on_numpy(function, **settings):
    return convrig.kernel(function, **{"framework": "numpy", "dtypes": "u8", **settings})


def outcomes(results):
    return [(row["status"], row["detail"]) for row in results.rows]


class Fused(PluginTest):
    def test_every_type_in_both_frameworks(self):
        def in_torch(x, w, bias, conv, out, **named):
            import torch

            def array(tensor):
                return None if tensor is None else tensor.double().numpy()

            named = {name: array(tensor) for name, tensor in named.items()}
            y = fused(array(x), array(w), array(bias), conv, **named)
            out.copy_(torch.from_numpy(y.astype(float)))

        settings = {"dtypes": "f32,s8,u8,e4m3,e5m2", "takes": TAKES}
        cases = [
            {**SHAPE, "dtype": ["s8", "e4m3"]},
            {**SHAPE, **FUSED, "dtype": ["f32", "e5m2"]},
            {**QUANTISED, **FUSED, "dtype": ["s8", "u8"]},
        ]
        kernels = [on_numpy(fused, **settings), convrig.kernel(in_torch, **settings)]
        self.assertEqual(outcomes(convrig.verify(kernels, cases)), [("pass", "")] * 12)

    def test_a_kernel_of_one_whole_form(self):
        mine = on_numpy(fused, only=["residual", "leaky_relu", "u8_output"])
        case = {**SHAPE, "dtype": "u8"}
        (row,) = convrig.verify(mine, case).rows
        keys = "residual: true, activation: leaky_relu, output_dtype: u8"
        self.assertEqual(row["status"], "unsupported")
        self.assertIn(f"--set '{keys}'", row["detail"])
        for given in (keys, {**FUSED, "output_dtype": np.uint8}):
            self.assertEqual(outcomes(convrig.verify(mine, case, set=given)), [("pass", "")])

    def test_errors_say_what_to_write(self):
        def scales(x, w, bias, conv, scale):
            return scale * 1

        kernels = [on_numpy(scales, takes=["bias", "u8_output"]), on_numpy(scales, name="unlisted")]
        always, never = convrig.verify(kernels, {**SHAPE, "dtype": "u8"}).rows
        self.assertRegex(always["detail"], r's32 output, .* only=\["scale", "u8_output"\]')
        self.assertIn('`scale` is None unless `takes` has "scale"', never["detail"])

    def test_integer_outputs_that_are_kept_or_not_filled(self):
        kept = {}

        def cached(x, w, bias, conv, scale):
            return kept.setdefault(conv.output_dtype, fused(x, w, bias, conv, scale))

        def ignores_out(x, w, bias, conv, scale, out):
            return fused(x, w, bias, conv, scale)

        def reuses(x, w, bias, conv, scale):
            y = fused(x, w, bias, conv, scale)
            kept.setdefault(conv, y)[...] = y
            return kept[conv]

        takes = ["bias", "zero_points", "u8_output"]
        kernels = [on_numpy(each, takes=takes) for each in (cached, ignores_out, reuses)]
        # Its one output is often the zero point, which is the poison's value.
        like_poison = {"input": [1] * 4, "filter": [1] * 4, "zero_point": {"output": 0x5B}}
        cases = [{**SHAPE, "dtype": "u8"}, QUANTISED]
        rows = convrig.verify(kernels, cases).rows
        self.assertEqual([row["status"] for row in rows], ["fail", "fail", "pass"] * 2)
        self.assertIn("an earlier call's tensor", rows[0]["detail"])
        for row in rows[1::3]:
            self.assertIn("did not fill its parameter `out`", row["detail"])
        convrig.verify(kernels[2], {**QUANTISED, **like_poison, "bias": False}).assert_ok()


if __name__ == "__main__":
    unittest.main()
