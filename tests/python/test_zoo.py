"""Each wrong Python kernel of the zoo fails with its explanation, and each right one passes."""

import runpy
import unittest

from kernels import CASE, PluginTest
from scratch import SOURCE

ZOO = SOURCE / "tests/zoo/python/on_host.py"


class Zoo(PluginTest):
    def test_every_kernel(self):
        explanations = runpy.run_path(str(ZOO))["EXPLANATIONS"]
        rows = self.rows(1, "run", "--plugin", ZOO, "--case", CASE, "--rounds=6")
        self.assertEqual((len(explanations), len(rows)), (23, 33))
        for row in rows:
            with self.subTest(row["backend"]):
                if row["backend"].startswith("right"):
                    self.assertEqual(row["status"], "pass", row["detail"])
                    self.assertEqual(row["samples"], 6)
                else:
                    self.assertIn(row["status"], ("fail", "crash", "error"))
                    self.assertRegex(row["detail"], explanations[row["backend"]])
                    self.assertIsNone(row["median_us"])


if __name__ == "__main__":
    unittest.main()
