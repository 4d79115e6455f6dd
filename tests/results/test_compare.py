"""`compare`, and through it the reader of results."""

import csv
import unittest

from made_up import night, row, write
from scratch import ScratchTest


class Compare(ScratchTest):
    def compare(self, code, old, new, *options):
        write(self.root / "old.csv", old)
        write(self.root / "new.csv", new)
        return self.convrig(code, "compare", "old.csv", "new.csv", "--csv", "r.csv", *options)

    def test_a_verdict_needs_the_threshold_and_separate_intervals(self):
        old = [row(c=c) for c in range(1, 6)]
        times = [(109, 0.01), (112, 0.01), (112, 0.2), (80, 0.01), (80, 0.3)]
        new = [row(c=c, us=us, spread=spread) for c, (us, spread) in enumerate(times, 1)]
        self.assertIn("weaker evidence", self.compare(3, old, new))
        self.assertEqual(self.column("verdict"), ["same", "slower", "unsure", "faster", "unsure"])
        self.assertEqual(self.column("baseline_ratio"), ["1.09", "1.12", "1.12", "0.8", "0.8"])
        self.assertAlmostEqual(float(self.column("baseline_low")[1]), 112 * 0.99 / 101, 5)
        self.assertEqual(self.column("baseline_us"), ["100"] * 5)
        self.compare(0, old, new, "--threshold", "15")

    def test_an_interval_that_misses_its_median_is_not_trusted(self):
        self.assertIn("medians alone", self.compare(3, [row()], [row(median_us=120)]))

    def test_rows_pair_by_problem_and_then_by_name_and_threads(self):
        old = [row("a", us=100), row("b", us=200), row("a", us=400, threads=1), row("c", c=1)]
        new = [row("b", us=200), row("a", us=400, threads=1), row("a"), row("renamed", c=1)]
        self.compare(0, old, new)
        self.assertEqual(self.column("baseline_ratio"), ["1"] * 4)

    def test_added_and_lost_rows_are_listed(self):
        old = [row("kept"), row("gone", c=1), row("refused", c=2), row("bad", c=3, status="fail")]
        new = [row("kept"), row("refused", c=2, status="unsupported"), row("added", c=4)]
        output = self.compare(3, old, [each | night(1) for each in new])
        self.assertEqual(self.column("case"), ["kept", "refused", "added", "gone"])
        self.assertEqual(self.column("verdict"), ["same", "lost", "new", "lost"])
        self.assertEqual(self.column("label"), ["commit1"] * 4)
        self.assertEqual(self.column("median_us")[3], "")
        self.assertRegex(output, r"net/gone +f32 +mine +lost")
        self.assertRegex(output, r"net/added +f32 +mine +new")

    def test_exit_codes(self):
        old = [row(), row(c=1)]
        self.compare(1, old, [row(us=200), row(c=1, status="crash")])
        self.compare(0, old, [row(), row(c=1, status="fail", known="an old fault")])
        self.compare(4, old, [row(), row(c=1, status="skipped")])
        self.assertIn("no times", self.compare(4, old, [row(us=None), row(c=1, us=None)]))

    def test_a_control_cancels_drift(self):
        old = [row(c=c, backend=name) for c in (1, 2) for name in ("mine", "vendor")] + [row(c=3)]
        new = [row(c=1, us=150), row(c=1, backend="vendor", us=150), row(c=2, us=200)]
        new += [row(c=2, backend="vendor", us=150), row(c=3, us=150)]
        self.assertIn("no time for 1 row", self.compare(3, old, new, "--control", "vendor"))
        self.assertEqual(self.column("verdict"), ["same", "same", "slower", "same", "same"])
        self.assertIn("did you mean 'vendor'", self.compare(2, old, new, "--control", "vendr"))

    def test_unlike_conditions_are_named(self):
        output = self.compare(0, [row()], [row(device="Other", threads=4, versions="lib 2")])
        for words in ["device: 'Some CPU' in old.csv, but 'Other'", "threads: '2'", "'lib 2'"]:
            self.assertIn(words, output)

    def test_a_spreadsheets_copy_gives_the_same_rows(self):
        old = [row("'=a", us=1.234, note="x;y", extra=-2.5), row("b", c=1, us=1234.5, label="1.2")]
        self.compare(0, old, old)
        plain = (self.root / "r.csv").read_bytes()
        self.assertEqual(self.column("case")[0], "'=a")
        self.assertEqual(self.column("extra")[0], "-2.5")
        self.compare(0, old, old, "--csv-style", "excel-semicolon")
        with open(self.root / "r.csv", encoding="utf-8-sig", newline="") as file:
            lines = list(csv.reader(file, delimiter=";"))
        self.assertIn("1,234", lines[1])
        with open(self.root / "sheet.csv", "w", encoding="utf-16", newline="") as file:
            writer = csv.writer(file, delimiter=";", quoting=csv.QUOTE_ALL)
            writer.writerows([["Monday's run"], [], *(line[::-1] for line in lines), ["", ""]])
        self.convrig(0, "compare", "sheet.csv", "new.csv", "--csv", "r.csv")
        self.assertEqual((self.root / "r.csv").read_bytes(), plain)

    def test_a_word_for_an_empty_cell_is_an_empty_cell(self):
        empty = [row("NA", label="", baseline_us=""), row("b", c=1, label="x", baseline_us="")]
        self.compare(0, empty, empty)
        plain = (self.root / "r.csv").read_bytes()
        for word in ("NA", "NaN", "nan", "#N/A"):
            rows = [{key: word if cell == "" else cell for key, cell in r.items()} for r in empty]
            self.compare(0, rows, rows)
            self.assertEqual((self.root / "r.csv").read_bytes(), plain)
        self.compare(0, [row(label="NA")], [row(label="NA")])
        self.assertEqual(self.column("label"), ["NA"])

    def test_bad_input_is_named(self):
        self.assertIn(
            "new.csv:2: column 'median_us'", self.compare(2, [row()], [row(median_us="x")])
        )
        self.assertIn("newer than", self.compare(2, [row()], [row(format=2)]))
        no_stride = {name: cell for name, cell in row().items() if name != "stride_h"}
        self.assertIn("no column 'stride_h'", self.compare(2, [no_stride], [row()]))
        whole = write(self.root / "old.csv", [row(), row(c=1)]).read_bytes()
        (self.root / "new.csv").write_bytes(whole[:-30])
        output = self.convrig(2, "compare", "old.csv", "new.csv")
        self.assertIn("new.csv:3: the last row is cut off", output)
        self.convrig(2, "compare", "old.csv", "old.csv", "--html", "./old.csv")
        self.assertEqual((self.root / "old.csv").read_bytes(), whole)

    def test_a_real_run_reads_back(self):
        case = "{input: [1, 2, 5, 5], filter: [2, 1, 3, 3], groups: 2, name: '=x,\"y\"'}"
        self.convrig(0, "run", "--case", case, "--backend", "cpu-im2col", "--csv", "run.csv")
        self.convrig(0, "compare", "run.csv", "run.csv", "--csv", "r.csv")
        self.assertEqual(self.column("baseline_ratio"), ["1"])
        self.assertEqual(self.column("case"), ['\'=x,"y"'])


unittest.main()
