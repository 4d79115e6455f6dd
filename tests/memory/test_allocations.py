"""Fails one allocation after another in each command: the result is whole, or the exit code is 4
and no file that was there is harmed.

Each command gets WALK_LENGTH of its allocations, spread evenly. 0 takes every one.
"""

import csv
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

import numpy
from scratch import SOURCE, ScratchTest

DATA = SOURCE / "tests/data/format-1"
PLUGINS = Path(os.environ["PLUGINS"])
WALK_LENGTH = int(os.environ.get("WALK_LENGTH", 100))
CASE = ["--case", "{name: é, input: [1, 2, 4, 4], filter: [2, 2, 3, 3]}"]
KERNEL = ["--plugin", str(PLUGINS / "unruly.so")]
ONE_THREAD = ["--threads", "1"]
SUMMARIES = ["--html", "r.html", "--junit", "r.xml", "--markdown", "r.md"]
OLD = b"what was here before\n"


def without_times(name, content):
    """What must be the same in every run of a kernel."""
    if name.endswith(".csv") and content != OLD:
        rows = csv.DictReader(content.decode().splitlines())
        return [(row["case"], row["status"], row["code"], bool(row["median_us"])) for row in rows]
    content = re.sub(rb"Noisy times: .*\n", b"", content)
    return re.sub(rb"[0-9a-f.+ -]+", b"", content.split(b"load_avg")[-1])


class Allocations(ScratchTest):
    def setUp(self):
        super().setUp()
        self.start, self.work = self.root / "start", self.root / "work"
        self.start.mkdir()
        for name in ["r.csv", "r.json", "r.html", "r.xml", "r.md"]:
            (self.start / name).write_bytes(OLD)

    def attempt(self, arguments, **environment):
        shutil.rmtree(self.work, ignore_errors=True)
        shutil.copytree(self.start, self.work)
        result = subprocess.run(
            [os.environ["CONVRIG"], *map(str, arguments)],
            cwd=self.work,
            env=os.environ | {"LD_PRELOAD": str(PLUGINS / "failing-malloc.so")} | environment,
            capture_output=True,
            timeout=60,
        )
        return result, self.files_in(self.work)

    def files_in(self, top):
        paths = (path for path in top.rglob("*") if path.is_file())
        return {str(path.relative_to(top)): path.read_bytes() for path in paths}

    def walk(self, code, *arguments, steady=lambda name, content: content):
        whole, wanted = self.attempt(arguments)
        self.assertEqual(whole.returncode, code, whole.stderr)
        count, before = int(wanted.pop("allocations")), self.files_in(self.start)
        wanted = {name: steady(name, content) for name, content in wanted.items()}
        refusals = 0
        for number in range(1, count + 1, -(-count // WALK_LENGTH) if WALK_LENGTH else 1):
            result, files = self.attempt(arguments, FAIL_ALLOCATION=str(number))
            with self.subTest(number=number, said=(result.stdout + result.stderr)[-300:]):
                self.assertIn(result.returncode, (code, 4))
                if result.returncode == code:
                    self.assertEqual(steady("", result.stdout), steady("", whole.stdout))
                    self.assertEqual({n: steady(n, c) for n, c in files.items()}, wanted)
                    continue
                refusals += 1
                self.assertRegex(result.stdout + result.stderr, rb"memory|allocate")
                self.assertLessEqual(before.keys(), files.keys())
                for name, content in files.items():
                    # A run keeps its finished rows, and says in the others what stopped them.
                    is_rows = name == "r.csv.partial" or b"skipped" in result.stdout
                    if content != before.get(name) and not is_rows:
                        self.assertEqual(steady(name, content), wanted.get(name), name)
        self.assertGreater(refusals, 0)

    def test_plan(self):
        self.walk(0, "plan", DATA / "inputs/shapes.yaml", *CASE, "--csv", "r.csv")

    def test_import(self):
        for source in ["csv/keys.csv", "benchdnn/commands", "miopen/training.log"]:
            self.walk(0, "import", SOURCE / "tests/fuzz/inputs" / source)

    def test_compare(self):
        runs = [DATA / "results/old-excel.csv", DATA / "results/new.csv"]
        self.walk(3, "compare", *runs, "--csv", "r.csv", *SUMMARIES)

    def test_merge(self):
        self.walk(
            0, "merge", *sorted(DATA.glob("results/shard-*.csv")), "--csv", "r.csv", *SUMMARIES
        )

    def test_report(self):
        self.walk(0, "report", DATA / "nightly/runs", *SUMMARIES)

    def test_export(self):
        self.walk(0, "export", *CASE, *ONE_THREAD, "--out", "cases")

    def test_check(self):
        self.convrig(0, "export", *CASE, "--layout", "nchw", "--out", self.start / "cases")
        for expected in self.start.glob("cases/*/expected.npy"):
            numpy.save(expected.with_name("y.npy"), numpy.load(expected).astype("f4"))
        self.walk(0, "check", "cases", *ONE_THREAD, "--csv", "r.csv", steady=without_times)

    def test_backends(self):
        self.walk(0, "backends", *KERNEL)

    def test_keep(self):
        self.convrig(0, "keep", *KERNEL, "--out", self.start / "kept")
        self.walk(0, "keep", *KERNEL, "--out", "kept", steady=without_times)

    def test_verify(self):
        outputs = ["--csv", "r.csv", "--json", "r.json", "--junit", "r.xml"]
        self.walk(0, "verify", *CASE, *KERNEL, *ONE_THREAD, *outputs, steady=without_times)

    def test_run(self):
        self.walk(
            0,
            "run",
            *CASE,
            *KERNEL,
            *ONE_THREAD,
            "--rounds",
            6,
            "--json",
            "r.json",
            steady=without_times,
        )

    def test_fuzz(self):
        self.walk(
            0, "fuzz", "--cases", 2, *KERNEL, *ONE_THREAD, "--csv", "r.csv", steady=without_times
        )


unittest.main()
