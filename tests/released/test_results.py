"""Result files that the release wrote: compared, reported, merged and resumed."""

import re
import shutil
import unittest

from released import DATA, TIMED, ReleasedTest, read_csv, table

RUN = [*TIMED, "--plugin=kernels.so", "--backend=nchw", "--backend=blocked"]
SHARDS = ["shard-0.csv", "shard-1.csv", "shard-2.csv"]
SUMMARIES = ["--markdown=summary.md", "--junit=junit.xml"]


def in_released_order(text):
    """The release wrote "4 slower, 2 known failures, 4 passed", which read as ten rows. Each count
    still has its words, but the slower rows now follow those that they are among."""
    return re.sub(r"((?:\d+ known failures?, )?\d+ passed) \((\d+ slower)\)", r"\2, \1", text)


class Results(ReleasedTest):
    def setUp(self):
        super().setUp()
        for path in (DATA / "results").iterdir():
            shutil.copy(path, self.root)

    def assert_summaries(self, name, code, *arguments):
        printed = self.convrig(code, *arguments, *SUMMARIES)
        files = [(self.root / file).read_text() for file in ("summary.md", "junit.xml")]
        self.assert_as_released(f"{name}.txt", in_released_order("\n".join([printed, *files])))

    def test_compare(self):
        for old in ("old.csv", "old-excel.csv", "old-excel-semicolon.csv"):
            shutil.copy(self.root / old, self.root / "first.csv")
            self.assert_summaries("compare", 3, "compare", "first.csv", "new.csv", "--csv=r.csv")
            self.assert_rows_as_released("compare.csv", read_csv(self.root / "r.csv"))
        self.assert_summaries("compare-same", 0, "compare", "old.csv", "old.csv")
        self.assert_summaries(
            "compare-control", 3, "compare", "old.csv", "new.csv", "--control=nchw"
        )
        self.assert_summaries("compare-failed", 1, "compare", "old.csv", "failed.csv")

    def test_report(self):
        self.assert_summaries("report", 0, "report", "old.csv", "new.csv", "--html=page.html")
        page = (self.root / "page.html").read_text()
        for text in ("old-build", "new-build", "any backend"):
            self.assertIn(text, page)
        self.assert_summaries("report-nights", 0, "report", DATA / "nightly/runs")

    def test_merge(self):
        self.assert_summaries("merge", 0, "merge", *SHARDS, "--csv=r.csv")
        self.assert_rows_as_released("merge.csv", read_csv(self.root / "r.csv"))
        self.assert_summaries("merge-missing", 4, "merge", *SHARDS[1:], "--csv=part.csv")

    def claim_the_present_build(self, code, *names):
        """The plug-in's hash depends on the compiler, so the stored rows are given today's."""
        for path in (self.root / name for name in names):
            stored = read_csv(path)[0]["code"]
            path.write_bytes(path.read_bytes().replace(stored.encode(), code.encode()))

    def assert_keeps(self, stored, rows, changed=()):
        columns = [column for column in stored[0] if column not in changed]
        kept = table(rows, columns).splitlines()
        for line in table(stored, columns).splitlines():
            self.assertIn(line, kept)

    def test_its_shards_merge_with_one_made_now(self):
        self.build_plugin()
        self.convrig(0, *RUN, "--shard=1/3", "--csv=now.csv", **self.virtual_clock())
        self.claim_the_present_build(read_csv(self.root / "now.csv")[0]["code"], *SHARDS)
        rows = self.rows(0, "merge", "shard-0.csv", "now.csv", "shard-2.csv")
        self.assertEqual(len(rows), 8)
        for name in ("shard-0.csv", "shard-2.csv"):
            self.assert_keeps(read_csv(self.root / name), rows, changed=["run_id", "started"])

    def test_its_interrupted_run_resumes(self):
        self.build_plugin(cost=2000)
        clock, resume = self.virtual_clock(), [*RUN, "--csv=interrupted.csv", "--resume"]
        self.assertIn("rebuilt", self.convrig(2, *resume, **clock))

        fresh = self.rows(0, *RUN, "--filter=a", **clock)
        # This also makes it newer than interrupted.csv, as the interruption left it.
        self.claim_the_present_build(fresh[0]["code"], "interrupted.csv.partial")
        stored = read_csv(self.root / "interrupted.csv.partial")
        self.convrig(0, *resume, **clock)
        rows = read_csv(self.root / "interrupted.csv")
        self.assert_keeps(stored, rows)
        self.assertEqual([float(row["median_us"]) for row in rows], [1000] * 4 + [2000] * 4)
        self.assertEqual({row["run_id"] for row in rows}, {stored[0]["run_id"]})
        self.assertFalse((self.root / "interrupted.csv.partial").exists())


if __name__ == "__main__":
    unittest.main()
