"""Plug-ins that were written for ABI 1."""

import subprocess
import unittest

from released import DATA, KEY, SOURCE, ReleasedTest, table

VERIFY = ["verify", "--plugin=kernels.so", "--threads=2"]
BACKENDS = [f"--backend={name}" for name in ("nchw", "nhwc", "blocked", "every-bit", "smallest")]


class Plugins(ReleasedTest):
    def interface(self, headers):
        self.cc(f"-I{headers}", DATA / "programs/interface.c", "-o", "interface")
        printed = subprocess.check_output([self.root / "interface"], text=True)
        return dict(line.split(": ") for line in printed.splitlines())

    def test_the_headers_keep_their_sizes_offsets_and_constants(self):
        released, today = self.interface(DATA / "include"), self.interface(SOURCE / "include")
        if today["CONVRIG_ABI_VERSION"] != "1":
            # Structs may grow at the end, but only along with the version.
            for name in ["CONVRIG_ABI_VERSION", *(n for n in released if n.startswith("sizeof"))]:
                self.assertGreaterEqual(int(today.pop(name)), int(released.pop(name)), name)
        self.assertEqual(released, today)

    def test_they_pass_in_every_layout(self):
        self.build_plugin()
        rows = self.rows(0, *VERIFY, "shapes.yaml", *BACKENDS)
        self.assert_as_released("plugin-statuses.csv", table(rows, [*KEY, "status"]))

    def test_they_still_compile_and_pass_with_the_present_headers(self):
        self.build_plugin("-Wall", "-Werror", headers=SOURCE / "include")
        rows = self.rows(0, *VERIFY, "batches.yaml", *BACKENDS[:4])
        self.assertEqual([row["status"] for row in rows], ["pass"] * 16)

    def test_they_get_their_options_and_are_heard(self):
        self.build_plugin()
        options = [f"--backend=nchw:{option}" for option in (1, 2, 4, 8, 16, "away")]
        rows = self.rows(4, *VERIFY, "batches.yaml", "--filter=b", *options)
        columns = ["backend", "status", "algorithm", "math"]
        self.assert_as_released("plugin-plans.csv", table(rows, columns))

    def test_they_are_handed_the_same_bytes(self):
        self.build_plugin()
        rows = self.rows(4, *VERIFY, "shapes.yaml", "--backend=describe")
        self.assert_as_released("plugin-problems.csv", table(rows, [*KEY, "status", "detail"]))

    def test_one_that_sets_every_bit_meets_no_new_kind_of_case(self):
        """`describe` returns an error for a problem that ABI 1 cannot express."""
        self.build_plugin()
        for command in (["verify", "smoke", "edge"], ["fuzz", "--cases=500"]):
            rows = self.rows(4, *command, "--plugin=kernels.so", "--backend=describe")
            self.assertEqual({row["status"] for row in rows}, {"unsupported"})

    def test_known_failures_excuse_the_same_rows(self):
        self.build_plugin("-DWRONG=2")
        backends = [f"--backend={name}" for name in ("nchw:2", "nhwc", "blocked", "blocked:1")]
        known = [*VERIFY, "shapes.yaml", "--filter=uneven", "--known-failures=known.yaml"]
        rows = self.rows(1, *known, "--dtype=f32,bf16", *backends)
        self.assert_as_released("known.csv", table(rows, [*KEY, "status", "known"]))
        self.convrig(0, *known, "--dtype=f16", "--backend=nchw")


if __name__ == "__main__":
    unittest.main()
