"""The Python examples, as their first lines say to use them."""

import subprocess
import sys
import unittest

from kernels import PluginTest
from scratch import SOURCE

EXAMPLES = SOURCE / "examples"
# Several tiles and tails of each kind, with the axes unlike. The interpreter is slow.
TRITON_CASES = """
defaults: {dtype: [f32, f16], trials: few}
cases:
  - {input: [2, 35, 9, 10], filter: [67, 35, 3, 2], pad: 1, bias: true, activation: relu}
  - {input: [2, 6, 9, 8], filter: [4, 3, 2, 3], groups: 2, stride: [2, 1], pad: [0, 1, 2, 3],
     dilation: [1, 2], bias: true}
  - {input: [2, 3, 3, 4], filter: [3, 3, 1, 1], trials: all}
"""


class Examples(PluginTest):
    def test_numpy(self):
        rows = self.rows(
            *(0, "verify", "smoke", "edge", "--filter=smoke/*", "--filter=axes/*"),
            *("--filter=relu/*", "--filter=pad/*", "--plugin", EXAMPLES / "numpy_5d.py"),
        )
        self.assertGreater(sum(row["status"] == "pass" for row in rows), 50)

    def test_pytest(self):
        test = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
        done = subprocess.run([*test, EXAMPLES / "test_torch_kernel.py"], capture_output=True)
        self.assertIn(b"2 passed", done.stdout)

    def test_triton_in_its_interpreter(self):
        (self.root / "cases.yaml").write_text(TRITON_CASES)
        plugin = EXAMPLES / "triton_conv.py"
        rows = self.rows(0, "verify", "cases.yaml", "--plugin", plugin, TRITON_INTERPRET="1")
        self.assertEqual([row["status"] for row in rows], ["pass"] * 6)

    def test_triton_compiles_for_an_h100(self):
        compile_it = SOURCE / "tests/python/compile_triton.py"
        subprocess.run([sys.executable, compile_it, self.root], check=True)


if __name__ == "__main__":
    unittest.main()
