"""Sweeps of a backend's options, on the virtual clock."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from made_up import HOSTILE, night, row, write
from scratch import SOURCE, ScratchTest

PLUGIN = ["-shared", "-fPIC", f"-I{SOURCE}/include", SOURCE / "tests/plugins/tunable.c"]
CASES = """defaults: {input: [-1, 2, 4, 4], filter: [2, 2, 3, 3]}
cases: [{name: a, batch: 2}, {name: b, batch: 3, count: 2}, {name: c, batch: 4}]"""
SWEEP = "--backend=mine:best={2,3,4},add={0,100}"
PEER = "--relative-to=theirs:best=3,add=250"
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic"]


class Tuning(ScratchTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.built = Path(folder.name)
        clock = ["-shared", "-fPIC", SOURCE / "tests/plugins/virtual_clock.c"]
        subprocess.run(["cc", *clock, "-o", cls.built / "clock.so"], check=True)
        subprocess.run(["cc", *PLUGIN, "-o", cls.built / "k.so"], check=True)

    def setUp(self):
        super().setUp()
        (self.root / "c.yaml").write_text(CASES)
        shutil.copy(self.built / "k.so", self.root)
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        self.clock = {"LD_PRELOAD": str(self.built / "clock.so"), "ASAN_OPTIONS": sanitizer}

    def use(self, code, *arguments, command="run"):
        usual = ["c.yaml", "--plugin=k.so", "--threads=1", "--trials=few", "--csv=r.csv"]
        return self.convrig(code, command, *usual, *arguments, **self.clock)

    def rows(self):
        with open(self.root / "r.csv", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def marked(self, word):
        return [(each["case"], each["backend"]) for each in self.rows() if each["tuning"] == word]

    def entries(self):
        return json.loads((self.root / "t.json").read_text(encoding="utf-8"))["entries"]

    def cc(self, *arguments):
        subprocess.run(arguments, cwd=self.root, check=True)

    def test_the_winners_and_their_total(self):
        output = self.use(0, SWEEP, PEER, "--dispatch=t.json", "--dispatch=t.h", "--markdown=s.md")
        winners = [(case, f"mine:best={n},add=0") for n, case in enumerate("abc", 2)]
        self.assertEqual(self.marked("winner"), winners)
        samples = {(each["tuning"], each["samples"]) for each in self.rows()}
        self.assertEqual(samples, {("dropped", "6"), ("winner", "21"), ("", "21")})
        self.assertIn("6 combinations, and a winner on 3 of 3 layers", output)
        self.assertRegex(output, r"b +best=3,add=0 +1.00 ms +0% +1.25x +best=3,add=100 takes \+10")
        total = r"best on each layer +3 +4.00 ms +4.00 ms to 4.00 ms +1.38x +1.38x to 1.38x"
        self.assertRegex(output, total)
        self.assertRegex(output, r"best=3,add=0 throughout +3 +4.50 ms .* 1.22x")
        self.assertRegex(output, r"the peer +3 +5.50 ms")
        markdown = (self.root / "s.md").read_text()
        self.assertIn("| `b` | `best=3,add=0` | 1.00 ms | 0% | 1.25x |", markdown)
        self.assertIn("| 4.00 ms | 4.00 ms to 4.00 ms | 1.38x | 1.38x to 1.38x |", markdown)
        found = [(each["problem"]["n"], each["values"], each["winner"]) for each in self.entries()]
        self.assertEqual(found, [(n, {"best": n, "add": 0}, True) for n in (2, 3, 4)])

        table = output[output.index("Tuning mine") : output.index("Summary")]
        self.assertIn(table, self.convrig(0, "report", "r.csv"))
        self.cc("cc", *PLUGIN, "-I.", '-DTUNED_HEADER="t.h"', "-o", "k.so")
        self.use(0, "--backend=mine", "--case={input: [5, 2, 4, 4], filter: [2, 2, 3, 3]}")
        self.assertEqual(self.column("median_us"), ["1000", "1000", "1000", "2250"])

    def test_no_winner_is_named_among_equals(self):
        for sweep in ("add={0,10,500}", "add={0,50,3000},jitter=1500"):
            output = self.use(
                0, f"--backend=mine:best=2,{sweep}", "--filter=a", "--dispatch=t.json"
            )
            self.assertEqual(self.column("tuning"), ["chosen", "swept", "dropped"])
            self.assertEqual(self.column("samples"), ["42", "42", "6"])
            self.assertRegex(output, r"a +- .* too close to call: best=2,add=0.*; best=2,add=[15]0")
            (entry,) = self.entries()
            self.assertEqual((entry["winner"], len(entry["tied"])), (False, 1))

    def test_a_lucky_worker_neither_wins_nor_counts_in_the_total(self):
        output = self.use(0, "--backend=mine:best=2,lucky={100,300}", "--filter=a", PEER)
        self.assertEqual(self.column("median_us"), ["900", "700", "1500"])
        self.assertEqual(self.column("retimed_us"), ["1000", "1000", "1500"])
        self.assertEqual(self.column("tuning"), ["dropped", "chosen", ""])
        self.assertRegex(output, r"best on each layer +1 +1.00 ms .* 1.50x +1.50x to 1.50x")

    def test_combinations_that_fail_or_refuse_cannot_win(self):
        sweep = "--backend=mine:best=3,{wrong=3,crashes=-1,refused=-1,add=100}"
        output = self.use(1, sweep, "--exclude=c")
        expected = [("a", "mine:best=3,wrong=3"), ("b", "mine:best=3,add=100")]
        self.assertEqual(self.marked("winner"), expected)
        self.assertIn("wrong=3 is the fastest on a, where it passed, but it failed 1 other", output)
        known = "[{case: '*', backend: 'mine:*{wrong,crashes}=*', reason: old}]"
        (self.root / "known.yaml").write_text(known)
        self.use(0, sweep, "--known-failures=known.yaml", command="verify")
        self.use(4, "--backend=mine:refused=-1,add={1,2}", "--backend=theirs", command="verify")

    def test_those_dropped_for_one_that_then_fails_come_back(self):
        self.use(1, "--backend=mine:best=2,{late=400,add=200,add=400}", "--filter=a", "--rounds=90")
        self.assertEqual(self.column("status"), ["fail", "pass", "pass"])
        self.assertEqual(self.column("tuning"), ["swept", "winner", "dropped"])

    def test_the_peer_may_share_the_name(self):
        sweep = "--backend=mine:best=2,add={100,200,100}", "--filter=a"
        output = self.use(0, *sweep, "--relative-to=mine:best=2")
        self.assertEqual(self.column("tuning"), ["winner", "dropped", ""])
        self.assertRegex(output, r"best on each layer .* 0.91x")
        output = self.use(0, *sweep, "--relative-to=mine:best=2,add=200")
        self.assertEqual(self.column("tuning"), ["winner", "swept"])
        self.assertRegex(output, r"best on each layer .* 1.09x")

    def test_none_is_dropped_against_a_baseline(self):
        (self.root / "t.h").write_text(
            "typedef struct { int option_best; } tuned_mine_entry;\n"
            "#define TUNED_MINE(problem) &(tuned_mine_entry){2}\n"
        )
        self.cc("cc", *PLUGIN, "-I.", '-DTUNED_HEADER="t.h"', "-o", "old.so")
        self.use(3, "--backend=mine:best={2,4}", "--filter=a", "--baseline=old.so")
        self.assertEqual(self.column("verdict"), ["same", "slower"])
        self.assertEqual(self.column("tuning"), ["winner", "swept"])

    def test_shards_merge_and_a_run_resumes(self):
        sweep = "--backend=mine:best={2,3,4}", PEER, "--rounds=6"
        for shard in (0, 1):
            self.use(0, *sweep, f"--shard={shard}/2", f"--csv={shard}.csv")
        merged = self.convrig(0, "merge", "0.csv", "1.csv", "--dispatch=t.json")
        found = {each["case"]: each["options"] for each in self.entries()}
        self.assertEqual(found, {"a": "best=2", "b": "best=3", "c": "best=4"})
        whole = self.use(0, *sweep)
        lines = (self.root / "r.csv").read_bytes().splitlines(keepends=True)
        (self.root / "r.csv").write_bytes(b"".join(lines[:7]))
        resumed = self.use(0, *sweep, "--resume")
        self.assertIn("which has 4 of the 12 rows", resumed)
        for output in (merged, whole, resumed):
            self.assertRegex(output, r"best on each layer +3 +4.00 ms .* 1.38x")

    def test_verify_and_fuzz_take_lists_too(self):
        output = self.use(1, r"--backend=mine:t=\{4,8},wrong={0,3}", command="verify")
        self.assertEqual(self.column("algorithm")[:2], ["t={4,8},wrong=0", "t={4,8},wrong=3"])
        again = shlex.split(re.search("reproduce: (.*)", output)[1])[1:]
        self.assertIn("0 passed, 1 failed", self.convrig(1, *again, **self.clock))
        fuzz = (
            "fuzz",
            "--backend=cpu-direct:isa={portable,portable},caches={tiny,tiny}",
            "--cases=2",
        )
        self.convrig(0, *fuzz, "--csv=r.csv")
        self.assertEqual(self.column("backend"), ["cpu-direct:isa=portable,caches=tiny"] * 2)

    def test_mistakes_are_named(self):
        mistakes = {
            "make 400 combinations": ["--backend=mine:a={1..20},b={1..20}"],
            "400 combinations in all": ["--backend=mine:a={1..200}", "--backend=theirs:a={1..200}"],
            "in quotes": ["--backend", "mine:best=2", "mine:best=3"],
            "several combinations": ["--backend=mine", "--dispatch=t.h"],
            ".json or .h": [SWEEP, "--dispatch=t.txt"],
            "both name": [SWEEP, "--dispatch=t.json", "--json=t.json"],
        }
        for words, arguments in mistakes.items():
            self.assertIn(words, self.use(2, *arguments))
        self.assertIn("as text", self.use(0, "--backend=mine:x={2}", command="verify"))

    def test_stored_rows_name_a_winner_only_by_their_intervals(self):
        rows = [row("clear", "mine:a", 10), row("clear", "mine:b", 11)]
        rows += [row("noisy", "mine:a", 10, c=8, high_us=157.3), row("noisy", "mine:b", 20, c=8)]
        rows += [row("bare", f"mine:{us}", us, c=4, low_us="", high_us="") for us in (1, 2)]
        write(self.root / "r.csv", rows)
        self.convrig(0, "report", "r.csv", "--dispatch=t.json", "--markdown=s.md")
        self.assertEqual([each["winner"] for each in self.entries()], [True, False, False])
        markdown = (self.root / "s.md").read_text()
        self.assertIn("the worst by 1473%", markdown)
        self.assertIn("were not timed again", markdown)

    def test_the_later_run_counts_where_a_problem_comes_twice(self):
        for index, (a, b) in enumerate([(1, 2), (2, 1)]):
            rows = [row(f"name{index}", "mine:a", a), row(f"name{index}", "mine:b", b)]
            write(self.root / f"runs/{1 - index}.csv", [each | night(index) for each in rows])
        self.convrig(0, "report", "runs", "--dispatch=t.json")
        self.assertEqual([each["options"] for each in self.entries()], ["b"])

    def test_any_text_stays_text_in_a_table(self):
        texts = [*HOSTILE, "*/ ??/ \\", "007"]
        rows = [
            row(text, f"3-x.y:int=1,a-b=2,a_b={i},linux,v={text}{slow}", us, n=i + 1)
            for i, text in enumerate(texts)
            for slow, us in (("", 1), ("!", 2))
        ]
        rows += [row(backend="3_x_y:a", us=1), row(backend="3_x_y:b", us=2)]
        write(self.root / "r.csv", rows)
        self.convrig(0, "report", "r.csv", "--dispatch=t.json", "--dispatch=t.h")
        self.assertEqual([each["values"]["v"] for each in self.entries()[:-1]], texts)
        (self.root / "main.c").write_text(
            '#include "t.h"\n#include "t.h"\n#include <stdio.h>\n'
            "int main(void) {\n"
            "    tuned_3_x_y_shape shape = tuned_3_x_y_table[0].shape;\n"
            "    for (const tuned_3_x_y_entry *found; (found = TUNED_3_X_Y(&shape)); shape.n++)\n"
            '        printf("%d %s\\n", (int)found->option_a_b_2, found->option_v);\n'
            "    return !tuned_3_x_y_2_table[0].option_a;\n}\n"
        )
        self.cc("c++", "-xc++", *STRICT, "-fsyntax-only", "main.c")
        self.cc("cc", "-std=c99", *STRICT, "main.c", "-o", "main")
        printed = subprocess.check_output([self.root / "main"], encoding="utf-8")
        self.assertEqual(printed, "".join(f"{i} {text}\n" for i, text in enumerate(texts)))


unittest.main()
