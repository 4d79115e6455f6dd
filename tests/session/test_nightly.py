"""`convrig nightly` from an installed tree, on the virtual clock."""

import csv
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from made_up import page_data, steps_in
from scratch import SOURCE, ScratchTest

BUILD = Path(os.environ["CONVRIG"]).parents[1]
CASE = "{name: a, input: [2, 2, 4, 4], filter: [2, 2, 3, 3]}"
PLUGIN, FOLDER = "it's mine.so", "my $nights"


def compile_library(source, output, *flags):
    command = ["cc", "-shared", "-fPIC", f"-I{SOURCE}/include", SOURCE / "tests/plugins" / source]
    subprocess.run([*command, *flags, "-o", output], check=True)


class Nightly(ScratchTest):
    @classmethod
    def setUpClass(cls):
        tree = tempfile.TemporaryDirectory()
        cls.addClassCleanup(tree.cleanup)
        install = ["cmake", "--install", BUILD, "--prefix", tree.name]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        compile_library("virtual_clock.c", f"{tree.name}/clock.so")
        variables = mock.patch.dict(
            os.environ,
            CONVRIG=f"{tree.name}/bin/convrig",
            LD_PRELOAD=f"{tree.name}/clock.so",
            ASAN_OPTIONS=os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        )
        variables.start()
        cls.addClassCleanup(variables.stop)

    def night(self, code, label, cost, *options, flags=()):
        compile_library("paced.c", self.root / PLUGIN, f"-DCOST={cost}", *flags)
        job = ["--case", CASE, "--plugin", PLUGIN, "--rounds=6", "--dir", FOLDER, "--label", label]
        self.output = self.convrig(code, "nightly", *job, *options)
        with open(max((self.root / FOLDER).glob("runs/*")), newline="") as file:
            return next(csv.DictReader(file))

    def read(self, name):
        return (self.root / FOLDER / name).read_text()

    def test_two_percent_is_slower_and_every_report_says_how_to_repeat_it(self):
        first = self.night(0, "old `build`", 1000)
        self.assertEqual((first["median_us"], first["baseline_rounds"]), ("1000", ""))
        self.assertIn("its baseline old `build`", self.output)
        stored = self.night(3, "<new>", 1020, "--seed=7")
        data = page_data(self.root / FOLDER / "report.html")
        on_page = dict(zip(data["columns"], data["rows"][0]))
        junit = ElementTree.fromstring(self.read("junit.xml")).find(".//failure").text
        markdown = self.read("summary.md")
        for text in (
            self.output,
            junit,
            markdown,
            f"{on_page['baseline_label']} {on_page['label']}",
        ):
            self.assertRegex(text, "old `build`.*<new>")
        commands = {
            *(re.search("reproduce: (.*)", text)[1] for text in (self.output, junit)),
            re.search("^    (.*)", markdown, re.MULTILINE)[1],
            on_page["reproduce"],
            stored["reproduce"],
        }
        (command,) = commands
        again = subprocess.run(command, shell=True, cwd=self.root, capture_output=True, text=True)
        self.assertEqual(again.returncode, 3, again.stderr)
        self.assertIn("+2.0% in time", again.stdout)
        self.assertEqual(steps_in(data), [(0, "<new>")])

    def test_a_slowdown_that_is_accepted_as_it_arrives_is_recorded(self):
        self.night(0, "one", 1000)
        accepted = self.night(0, "two", 1500, "--accept", "--markdown=own.md")
        self.assertEqual([accepted[name] for name in ("baseline_ratio", "accepted")], ["1.5", "1"])
        self.assertNotIn("<failure", self.read("junit.xml"))
        self.assertIn("1 passed (1 accepted)", self.read("summary.md"))
        self.assertEqual((self.root / "own.md").read_text(), self.read("summary.md"))
        self.assertEqual(self.night(0, "three", 1500)["baseline_label"], "two")
        data = page_data(self.root / FOLDER / "report.html")
        self.assertEqual(steps_in(data), [(0, "two")])
        self.assertEqual(data["series"][0]["marks"][-1]["carried"], 1.5)

    def test_accept_is_the_way_out_of_a_broken_baseline(self):
        self.night(0, "one", 1000)
        module = next((self.root / FOLDER).glob("baselines/*/plug-ins/*/module.so"))
        compile_library("paced.c", module, "-DCRASHES=-1")
        self.night(4, "two", 1000)
        self.night(0, "three", 1000, "--accept")
        self.assertNotIn("<error", self.read("junit.xml"))
        next((self.root / FOLDER).glob("baselines/*2/plug-ins/*/module.so")).write_text("")
        self.assertEqual(self.night(2, "four", 1000)["label"], "three")
        self.assertEqual(self.night(0, "five", 1000, "--accept")["label"], "five")
        renamed = self.night(0, "six", 1000, "--accept", flags=['-DNAME="other"'])
        self.assertEqual(renamed["verdict"], "new")
        self.assertEqual(self.night(0, "seven", 1000, flags=['-DNAME="other"'])["verdict"], "same")

    def test_an_unsure_night_says_what_it_may_hide(self):
        self.night(0, "one", 1000)
        self.assertNotIn("may hide", self.output)
        self.assertEqual(self.night(0, "two", 1005, "--budget=0.001")["verdict"], "unsure")
        self.assertIn("an unsure row may hide up to +0.5%", self.output)

    def test_a_night_that_tunes_prints_its_winners_once(self):
        compile_library("tunable.c", self.root / PLUGIN)
        job = ["--case", CASE, "--plugin", PLUGIN, "--backend=mine:best={1,2}", "--dispatch=t.h"]
        self.assertEqual(self.convrig(0, "nightly", *job).count("a winner on 1 of 1 layer"), 1)
        self.assertIn('"best=2"', (self.root / "t.h").read_text())

    def test_usage(self):
        text = self.convrig(0, "nightly", "--help")
        for option in ("--accept", "--shards", "--known-failures", "--threshold", "--markdown"):
            self.assertIn(f"\n  {option} ", text)
        self.assertNotIn("\n  --resume ", text)
        for words, options in [
            ("name what to run", []),
            ("does not take --baseline", ["--baseline=x"]),
            ("--dir is empty", ["--backend=cpu", "--dir="]),
            ("--sbatch goes with --shards", ["--backend=cpu", "--sbatch", "--gpus=1"]),
            ("more than the 1 case", ["--backend=cpu", "--shards=2"]),
            ("would differ from one shard", ["--backend=cpu", "--shards=2", "--seed=random"]),
        ]:
            self.assertIn(words, self.convrig(2, "nightly", "--case", CASE, *options))


unittest.main()
