"""`merge` on shards that are whole, missing, repeated, cut off and mismatched."""

import unittest

from made_up import night, row, write
from scratch import ScratchTest


class Merge(ScratchTest):
    def shard(self, index, name=None, rows=2, day=None, **cells):
        facts = {"shard": index, "shards": 3, "job": "j1", "job_rows": 6, "shard_rows": 2}
        facts |= night(index if day is None else day) | {"host": f"node{index}", "label": "v1"}
        made = [row(f"case{2 * index + i}", **facts | cells) for i in range(rows)]
        return write(self.root / (name or f"{index}.csv"), made).name

    def merge(self, code, *paths):
        return self.convrig(code, "merge", *paths, "--csv", "r.csv")

    def test_whole_shards_make_one_run(self):
        output = self.merge(0, self.shard(2, mine="kept"), self.shard(0), self.shard(1))
        self.assertNotIn("Note", output)
        self.assertEqual(self.column("case"), [f"case{i}" for i in range(6)])
        self.assertEqual(set(self.column("run_id")), {night(0)["run_id"]})
        self.assertEqual(set(self.column("started")), {night(0)["started"]})
        self.assertEqual(self.column("host")[::2], ["node0", "node1", "node2"])
        self.assertEqual(self.column("mine")[::2], ["", "", "kept"])

    def test_the_exit_code_is_the_runs(self):
        self.merge(1, self.shard(0), self.shard(1, status="fail"), self.shard(2))
        self.merge(3, self.shard(0), self.shard(1, verdict="slower"), self.shard(2))
        dead = self.shard(1, status="unavailable", detail="no GPU")
        self.assertEqual(self.merge(4, self.shard(0), dead, self.shard(2)).count("no GPU"), 1)

    def test_missing_and_incomplete_shards_are_named_and_the_rest_written(self):
        output = self.merge(4, self.shard(1, rows=1))
        self.assertIn("missing: shards 0, 2 of 3", output)
        self.assertIn("shard 1 is incomplete: 1.csv has 1 of its 2 rows", output)
        self.assertEqual(self.column("case"), ["case2"])
        cut = self.root / self.shard(2)
        cut.write_bytes(cut.read_bytes()[:-20])
        self.assertIn("2.csv:3: the last row is cut off", self.merge(4, self.shard(0), cut.name))
        self.assertEqual(len(self.column("case")), 3)

    def test_a_shard_without_cases_is_not_missing(self):
        self.merge(0, self.shard(0, job_rows=4), self.shard(1, job_rows=4))

    def test_a_rerun_replaces_its_shard_even_in_a_merged_file(self):
        first = [self.shard(0), self.shard(1, status="crash"), self.shard(2)]
        output = self.merge(0, self.shard(1, "again.csv", day=5, us=7), *first)
        self.assertIn("shard 1 is repeated: the later run in again.csv replaces", output)
        self.merge(0, "r.csv", *first)
        self.assertEqual(self.column("median_us")[::2], ["100", "7", "100"])
        self.merge(0, "r.csv", self.shard(0, "third.csv", day=6, us=8))
        self.assertEqual(self.column("median_us")[::2], ["8", "7", "100"])
        self.assertEqual(set(self.column("started")), {night(0)["started"]})

    def test_an_incomplete_rerun_loses_nothing(self):
        self.merge(0, *map(self.shard, range(3)))
        cut = self.shard(1, "cut.csv", rows=1, day=5, us=7)
        self.assertIn("earlier but complete run in r.csv", self.merge(0, "r.csv", cut))
        self.assertEqual(self.column("median_us"), ["100"] * 6)
        self.shard(0, "r.csv")
        self.assertIn("would destroy", self.merge(4, "r.csv", cut))
        self.assertEqual(self.column("case"), ["case0", "case1"])

    def test_what_left_a_shard_undone_leaves_the_run_undone(self):
        first = self.shard(0), self.shard(1)
        self.assertIn(
            "baseline that could not", self.merge(4, *first, self.shard(2, verdict="unsure"))
        )
        self.merge(0, *first, self.shard(2, status="unavailable", named=0))
        self.merge(0, *first, self.shard(2, status="unsupported", named=1))
        idle = self.shard(2, status="unsupported", named=1, backend="idle")
        self.assertIn("idle took no case", self.merge(4, *first, idle))
        self.convrig(4, "merge", *first, "--junit", "j.xml")
        self.assertRegex(
            (self.root / "j.xml").read_text(), r"<error .*Not done.*\nmissing: shard 2"
        )

    def test_a_resumed_shard_replaces_its_beginning(self):
        whole = [self.shard(i) for i in range(3)]
        self.assertIn("the same run", self.merge(0, *whole, self.shard(1, "start.csv", rows=1)))
        self.assertEqual(len(self.column("case")), 6)

    def test_mismatched_shards_write_nothing(self):
        for cells, cause in [
            ({"job": "j2"}, "0.csv and 1.csv were run with different cases"),
            ({"job": "j2", "seed": 1}, "different seeds"),
            ({"shards": 4}, "0.csv is one of 3, but 1.csv one of 4"),
            ({"shard": "", "shards": ""}, "1.csv:2: this row is not from a run with --shard"),
            ({"shard_rows": 1}, "more than its 1 rows"),
        ]:
            self.assertIn(cause, self.merge(2, self.shard(0), self.shard(1, **cells)))
        self.assertFalse((self.root / "r.csv").exists())

    def test_real_shards(self):
        case = "{input: [-1, 2, 5, 5], filter: [2, 2, 3, 3], sweep: {batch: [1, 2, 3]}}"
        job = ["verify", "--case", case, "--backend", "cpu-im2col"]
        self.convrig(0, *job, "--csv", "r.csv")
        whole = sorted(self.column("case"))
        paths = [f"{i}.csv" for i in range(2)]
        for i, path in enumerate(paths):
            self.convrig(0, *job, "--shard", f"{i}/{len(paths)}", "--csv", path)
        self.merge(0, *paths)
        self.assertEqual(sorted(self.column("case")), whole)
        self.assertIn("missing", self.merge(4, *paths[1:]))

    def test_another_build_is_pointed_out(self):
        output = self.merge(4, *(self.shard(i, code=f"c{i // 2}") for i in range(3)))
        self.assertIn("different code for mine: 'c0' in 0.csv, but 'c1' in 2.csv", output)


unittest.main()
