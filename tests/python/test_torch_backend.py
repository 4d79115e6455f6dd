"""The built-in backend `torch`, with the math that it declares."""

import unittest

from kernels import CASE, PluginTest


class TorchBackend(PluginTest):
    def test_every_direction_and_type_with_and_without_onednn(self):
        rows = self.rows(
            *(0, "verify", "smoke", "edge", "--filter=smoke/*", "--filter=axes/all*"),
            *("--filter=relu/*", "--backend=torch", "--backend=torch:onednn=false"),
        )
        passed = {(row["direction"], row["dtype"]) for row in rows if row["status"] == "pass"}
        self.assertEqual(len(passed), 9)
        own_code = [row for row in rows if "onednn=false" in row["backend"] and row["algorithm"]]
        self.assertFalse([row for row in own_code if "Mkldnn" in row["algorithm"]])
        self.assertEqual({row["math"] for row in own_code if row["dtype"] == "f32"}, {""})
        self.assertIn("narrow_sum", {row["math"] for row in own_code})

    def test_it_runs_only_when_named(self):
        self.assertNotIn("torch", self.convrig(0, "verify", "--case", CASE))
        self.assertIn("'torch'?", self.convrig(2, "verify", "--case", CASE, "--backend=torhc"))

    def test_a_bad_option(self):
        output = self.convrig(1, "verify", "--case", CASE, "--backend=torch:tf32=false")
        self.assertIn("unknown option 'tf32=False'; the options are onednn=true|false", output)


if __name__ == "__main__":
    unittest.main()
