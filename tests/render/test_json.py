"""--json, read by Python and by Google Benchmark's own compare.py."""

import json
import statistics
import subprocess
import sys
import unittest
from pathlib import Path

from scratch import ScratchTest

COMPARE = Path("/usr/share/benchmark/compare.py")
SHAPE = "input: [1, 2, 4, 4], filter: [2, 2, 3, 3]"
RUN = ("run", "--backend", "cpu-im2col", "--rounds", 9, "--case")


class JsonTest(ScratchTest):
    def read(self, name):
        return json.loads((self.root / name).read_text(encoding="utf-8"))

    def test_every_sample_is_there_and_names_stay_text(self):
        case = r'{name: "a\"\\\e\n卷", ' + SHAPE + "}"
        self.convrig(0, *RUN, case, "--json", "r.json", "--csv", "r.csv", "--label", '\1"')
        written = self.read("r.json")
        *samples, median = written["benchmarks"]
        self.assertEqual(written["context"]["label"], r'\x01"')
        self.assertEqual(len(samples), 9)
        self.assertIn(r'/a"\\x1b\x0a卷/f32/forward/cpu-im2col', samples[0]["name"])
        self.assertEqual(median["aggregate_name"], "median")
        for time in median["real_time"], statistics.median(s["real_time"] for s in samples):
            self.assertAlmostEqual(time / float(self.column("median_us")[0]), 1, places=4)

    def test_cases_of_one_name_stay_apart(self):
        case = "{name: twin, " + SHAPE + "}"
        self.convrig(0, *RUN, case, "--case", case, "--json", "r.json")
        names = {row["run_name"].split("/")[1] for row in self.read("r.json")["benchmarks"]}
        self.assertEqual(names, {"twin", "twin#2"})

    def test_verify_marks_failures(self):
        command = ("--exec", "false {dir}", "--backend", "exec", "--backend", "cpu-im2col")
        self.convrig(1, "verify", "--case", "{" + SHAPE + "}", *command, "--json", "r.json")
        rows = self.read("r.json")["benchmarks"]
        self.assertEqual([row.get("error_occurred", False) for row in rows], [True, False])

    def test_compare_py_pairs_two_runs(self):
        for name in "old.json", "new.json":
            self.convrig(0, *RUN, "{" + SHAPE + "}", "--json", name)
        subprocess.run(
            [sys.executable, "-B", COMPARE, "-d", "d.json", "benchmarks", "old.json", "new.json"],
            cwd=self.root,
            check=True,
            stdout=subprocess.DEVNULL,
        )
        samples, median, *_ = self.read("d.json")
        self.assertEqual(samples["utest"]["nr_of_repetitions"], 9)
        old, new = (self.read(f"{n}.json")["benchmarks"][-1]["real_time"] for n in ("old", "new"))
        self.assertAlmostEqual(median["measurements"][0]["time"], new / old - 1)


if __name__ == "__main__":
    if not COMPARE.exists():
        print(f"skipped: there is no {COMPARE}")
        sys.exit(77)
    unittest.main()
