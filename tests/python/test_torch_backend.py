"""The built-in backend `torch`, with the math that it declares."""

import unittest
from pathlib import Path

from kernels import CASE, PluginTest

# The axes differ in everything. The last has an output padding past the stride, and one tap.
OTHER_KINDS = """
defaults: {dtype: [f32, bf16], direction: [forward, backward_data, backward_weights], trials: few,
           groups: 2, bias: true, activation: relu}
cases:
  - {input: [2, 4, 5, 6, 7], filter: [6, 2, 2, 3, 1], stride: [2, 1, 3], dilation: [2, 1, 1],
     pad: [1, 0, 0, 2, 1, 1]}
  - {input: [2, 4, 3, 4, 5], filter: [4, 3, 2, 3, 4], stride: [3, 2, 1], dilation: [1, 1, 2],
     pad: [1, 0, 0, 2, 3, 1], transposed: true, output_padding: [2, 1, 0]}
  - {input: [1, 4, 5, 4], filter: [4, 3, 1, 1], dilation: [1, 3], pad: [0, 1, 2, 0],
     transposed: true, output_padding: [0, 2]}
"""
FUSED = """
defaults: {input: [2, 6, 5, 4], filter: [4, 3, 3, 2], groups: 2, pad: [1, 0, 0, 2], bias: true,
           trials: few}
cases:
  - {dtype: f32, sweep: {activation: &all [relu6, leaky_relu, sigmoid, tanh, silu, gelu, gelu_tanh,
                                           hardswish, mish]}}
  - {dtype: bf16, scale: true, residual: true, sweep: {activation: *all}}
  - {dtype: u8, activation: relu, zero_point: {input: 9},
     sweep: {output_dtype: [s8, f32], residual: [false, true]}}
  - {dtype: u8, output_dtype: u8, residual: true, zero_point: {input: 200, output: 31}}
"""


class TorchBackend(PluginTest):
    def test_every_direction_and_type_with_and_without_onednn(self):
        (self.root / "kinds.yaml").write_text(OTHER_KINDS)
        rows = self.rows(
            *(0, "verify", "smoke", "edge", "kinds.yaml", "--filter=smoke/*", "--filter=kinds/*"),
            *(
                "--filter=axes/all*",
                "--filter=relu/*",
                "--exclude=smoke/fused",
                "--exclude=smoke/int8",
            ),
            *("--backend=torch", "--backend=torch:onednn=false"),
        )
        self.assertEqual([row["status"] for row in rows if row["suite"] == "kinds"], ["pass"] * 36)
        passed = {(row["direction"], row["dtype"]) for row in rows if row["status"] == "pass"}
        self.assertEqual(len(passed), 9)
        self.assertFalse([row for row in rows if "?" in row["algorithm"]])
        own_code = [row for row in rows if "onednn=false" in row["backend"] and row["algorithm"]]
        self.assertFalse([row for row in own_code if "Mkldnn" in row["algorithm"]])
        self.assertEqual({row["math"] for row in own_code if row["dtype"] == "f32"}, {""})
        self.assertIn("narrow_sum", {row["math"] for row in own_code})

    def test_epilogues_and_u8_with_and_without_vnni(self):
        (self.root / "fused.yaml").write_text(FUSED)
        has_vnni = "_vnni" in Path("/proc/cpuinfo").read_text()
        for limit in ("ALL", "AVX2"):
            rows = self.rows(0, "verify", "fused.yaml", "--backend=torch", ONEDNN_MAX_CPU_ISA=limit)
            u8 = "pass" if has_vnni and limit == "ALL" else "unsupported"
            self.assertEqual([row["status"] for row in rows], ["pass"] * 18 + [u8] * 5)
            self.assertEqual(
                ["fused" in row["algorithm"] for row in rows[:9]], [True] * 8 + [False]
            )
        self.assertIn("without VNNI", rows[-1]["detail"])

    def test_it_runs_only_when_named(self):
        self.assertNotIn("torch", self.convrig(0, "verify", "--case", CASE))
        self.assertIn("'torch'?", self.convrig(2, "verify", "--case", CASE, "--backend=torhc"))

    def test_a_bad_option(self):
        output = self.convrig(1, "verify", "--case", CASE, "--backend=torch:tf32=false")
        self.assertIn("unknown option 'tf32=False'; the options are onednn=true|false", output)


if __name__ == "__main__":
    unittest.main()
