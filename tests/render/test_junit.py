"""JUnit XML as a parser reads it, and how summaries reach their files."""

import unittest
from xml.etree import ElementTree

from made_up import HOSTILE, against_baseline, row, write
from scratch import ScratchTest


class Junit(ScratchTest):
    def tree(self, rows):
        self.convrig(0, "report", write(self.root / "r.csv", rows), "--junit", "j.xml")
        return ElementTree.parse(self.root / "j.xml").getroot()

    def test_each_row_is_a_test(self):
        kinds = [
            (row(), None),
            (row(us=None), None),
            (row(known="mended since"), None),
            (row(verdict="unsure", baseline_ratio=1.02), None),
            (row(status="fail", detail="logic: all"), "failure"),
            (row(**against_baseline(1.2)), "failure"),
            (row(status="unsupported", verdict="lost"), "failure"),
            (row(status="crash"), "error"),
            (row(status="fail", known="an old fault"), "skipped"),
            (row(status="unsupported"), "skipped"),
            (row(status="from the future", suite="other"), "skipped"),
        ]
        root = self.tree([each for each, _ in kinds])
        tests = list(root.iter("testcase"))
        self.assertEqual([t[0].tag if len(t) else None for t in tests], [k for _, k in kinds])
        counts = [root.get(name) for name in ("tests", "failures", "errors", "skipped")]
        self.assertEqual(counts, ["11", "3", "1", "3"])
        self.assertEqual([suite.get("tests") for suite in root], ["10", "1"])
        self.assertEqual(len({(t.get("classname"), t.get("name")) for t in tests}), 11)
        self.assertIn("+20.0%", tests[5][0].get("message"))
        self.assertIn("--case '{input: [1, 16, 8, 8], filter: [16, 16, 3, 3]", tests[4][0].text)

    def test_names_stay_text(self):
        names = [*HOSTILE, "a\nb\tc"]
        root = self.tree(
            [row(name, name, status="fail", suite=name, detail=name) for name in names]
        )
        for name, test in zip(names, root.iter("testcase"), strict=True):
            self.assertEqual(test.get("name"), f"{name} [f32]")
            self.assertEqual(test[0].get("message"), f"fail: {name}")
        test = self.tree([row("\x1b\uffff")]).find(".//testcase")
        self.assertEqual(test.get("name"), "\\x1b\ufffd [f32]")

    def test_a_job_that_was_not_done_is_an_error(self):
        root = self.tree([row(), row(backend="gpu", status="unavailable", detail="no card")])
        self.assertEqual((root.get("tests"), root.get("errors")), ("3", "1"))
        self.assertIn("gpu is unavailable on box: no card", root.find(".//error").text)
        job = ["verify", "smoke", "--direction", "backward_data", "--backend", "cpu-winograd"]
        self.convrig(4, *job, "--junit", "j.xml")
        self.assertEqual(ElementTree.parse(self.root / "j.xml").getroot().get("errors"), "1")

    def test_outputs(self):
        write(self.root / "r.csv", [row()])
        (self.root / "real.xml").write_text("old")
        (self.root / "link.xml").symlink_to("real.xml")
        output = self.convrig(4, "report", "r.csv", "--html", "no/page", "--junit", "link.xml")
        self.assertIn("cannot write no/page", output)
        self.assertIn("<testsuites", (self.root / "real.xml").read_text())
        self.assertIn("<testsuites", self.convrig(0, "report", "r.csv", "--junit", "/dev/fd/1"))


unittest.main()
