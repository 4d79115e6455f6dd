"""For any run, `merge` of its shards exits with the run's own code."""

import os
import random
import subprocess
import unittest
from pathlib import Path

from scratch import SOURCE, ScratchTest

CLOCK = Path(os.environ["CONVRIG"]).parents[1] / "tests/plugins/virtual-clock.so"
PACED = {"LD_PRELOAD": str(CLOCK), "ASAN_OPTIONS": "verify_asan_link_order=0"}
CASES = "{input: [-1, 2, 4, 4], filter: [2, 2, 3, 3], name: c, sweep: {batch: [2, 3, 4]}}"
BUILDS = {
    "right": [],
    "slow": ["-DCOST=2000"],
    "picky": ["-DREFUSED=3"],
    "idle": ["-DREFUSED=-1"],
    "wrong": ["-DWRONG=3"],
    "shaky": ["-DCRASHES=3"],
    "broken": ["-DCRASHES=-1"],
    "other": ['-DNAME="other"'],
}
NAMED, KNOWN = ["--backend", "paced"], ["--known-failures", "known.yaml"]
PEER = ["--plugin", "other.so", "--relative-to", "other"]
NO_BASELINE_HERE = ["--baseline-env", "PACED_UNAVAILABLE=1"]


class MergedCode(ScratchTest):
    def setUp(self):
        super().setUp()
        (self.root / "known.yaml").write_text("- {case: '*', reason: old}")
        for name, flags in BUILDS.items():
            compiler = ["cc", "-shared", "-fPIC", f"-I{SOURCE}/include", *flags]
            source = SOURCE / "tests/plugins/paced.c"
            subprocess.run([*compiler, source, "-o", self.root / f"{name}.so"], check=True)

    def code_of(self, *arguments):
        command = [os.environ["CONVRIG"], *arguments]
        env = os.environ | PACED
        return subprocess.run(command, cwd=self.root, env=env, capture_output=True).returncode

    def agreed_code(self, job, shards):
        job = [*job, "--case", CASES, "--threads", "1"]
        paths = [f"{index}.csv" for index in range(shards)]
        for index, path in enumerate(paths):
            self.code_of(*job, "--shard", f"{index}/{shards}", "--csv", path)
        code = self.code_of(*job)
        self.convrig(code, "merge", *paths, "--csv", "r.csv")
        return code

    def test_each_cause_of_an_exit_code(self):
        for code, today, more in [
            (0, "right", ["--baseline", "right.so"]),
            (0, "right", ["--baseline", "shaky.so"]),
            (0, "picky", NAMED),
            (0, "wrong", KNOWN),
            (1, "wrong", []),
            (3, "slow", ["--baseline", "right.so"]),
            (3, "picky", ["--baseline", "right.so"]),
            (4, "right", [*NAMED, "--baseline", "other.so"]),
            (4, "broken", [*NAMED, *KNOWN, "--baseline", "other.so"]),
            (4, "right", ["--baseline", "broken.so"]),
            (4, "right", NO_BASELINE_HERE),
            (4, "idle", []),
            (4, "idle", [*NAMED, "--backend", "other", "--plugin", "other.so"]),
            (4, "idle", ["--backend", "paced", *PEER]),
            (4, "idle", ["--relative-to", "cpu-direct"]),
        ]:
            with self.subTest(today=today, more=more):
                job = ["run", "--rounds", "6", "--plugin", f"{today}.so", *more]
                self.assertEqual(self.agreed_code(job, 1), code)

    def test_random_runs(self):
        draw = random.Random(2019)
        codes = set()
        for _ in range(16):
            job = ["run", "--rounds", "6", "--plugin", f"{draw.choice(list(BUILDS)[:-1])}.so"]
            baseline = ["--baseline", f"{draw.choice(list(BUILDS))}.so"]
            for more, chance in [(NAMED, 0.5), (KNOWN, 0.5), (PEER, 0.3), (baseline, 0.7)]:
                job += more if draw.random() < chance else []
            with self.subTest(job=job):
                codes.add(self.agreed_code(job, draw.randint(2, 4)))
        self.assertEqual(codes, {0, 1, 3, 4})

    def test_shards_that_the_first_release_stored_without_a_baseline(self):
        job = ["run", "--plugin", "right.so", *NAMED, "--baseline", "other.so"]
        self.agreed_code(job, 1)
        shard = self.root / "0.csv"
        said = b"the baseline has none of the run's backends"
        self.assertIn(said, shard.read_bytes())
        shard.write_bytes(shard.read_bytes().replace(said, b""))
        self.assertIn("nothing was compared", self.convrig(4, "merge", shard, "--csv", "r.csv"))

    def test_resuming_an_older_run_in_which_only_the_peer_ran(self):
        job = ["run", "--case", CASES, "--plugin", "idle.so", "--relative-to", "cpu-direct"]
        self.convrig(4, *job, "--shard", "0/1", "--csv", "r.csv", **PACED)
        rows, said = self.root / "r.csv", b"only the --relative-to backend ran this case"
        self.assertIn(said, rows.read_bytes())
        rows.write_bytes(rows.read_bytes().replace(said, b""))
        self.convrig(4, *job, "--shard", "0/1", "--csv", "r.csv", "--resume", **PACED)
        self.convrig(4, "merge", "r.csv", "--csv", "all.csv")


unittest.main()
