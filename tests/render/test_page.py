"""The page in headless Chromium, used as a reader would."""

import sys
import unittest

from browser import PROGRAM, Browser
from made_up import HOSTILE, against_baseline, night, row, write, write_history
from scratch import ScratchTest


class Page(ScratchTest):
    @classmethod
    def setUpClass(cls):
        cls.page = Browser()
        cls.addClassCleanup(cls.page.close)

    def open(self, *runs, **window):
        for index, rows in enumerate(runs):
            write(self.root / "runs" / f"{index}.csv", [each | night(index) for each in rows])
        self.convrig(0, "report", "runs", "--html", "page.html")
        self.page.open(self.root / "page.html", **window)

    def tearDown(self):
        self.assertEqual(self.page.complaints(), [])
        self.assertNotRegex(self.page.texts("main")[0], r"NaN|undefined|null|Infinity|\[object")
        self.assertTrue(self.page.run("document.documentElement.scrollWidth <= innerWidth"))

    def test_failures_come_first(self):
        slower = [row(f"by{by}", **against_baseline(1 + by / 100)) for by in (5, 9)]
        self.open([row(), *slower, row("bad", status="crash", detail="SIGSEGV in run")])
        self.assertEqual(self.page.texts("h1"), ["1 failed, 3 passed (2 slower)"])
        self.assertEqual(self.page.texts("h1 .bad"), ["1 failed", "2 slower"])
        self.assertEqual(self.page.texts("section:first-of-type .link"), ["bad", "by9", "by5"])
        self.page.click("#findings .link")
        self.assertIn("SIGSEGV in run", self.page.texts("dialog[open] dd"))
        self.page.enter("#filter", "BY5")
        self.assertEqual(self.page.texts("#findings .link"), ["by5"])

    def test_variants_fold_into_their_best(self):
        times = {"mine:a": (10, 40), "mine:b": (30, 20), "theirs": (15, 15)}
        peaks = {"peak_gflops": 100, "peak_gbps": 10}
        rows = [
            row(f"layer{i}", name, us[i], count=i + 1, **peaks)
            for name, us in times.items()
            for i in (0, 1)
        ]
        self.open([*rows, row("only", "theirs"), row(dtype="f16", output_dtype="f16", us=7)])
        self.assertEqual(self.page.texts(".total b"), ["50.0 µs", "45.0 µs"])
        self.assertEqual(self.page.texts(".total p"), ["145 µs for all 3 layers"])
        self.assertEqual(self.page.texts(".variant"), ["a", "b"])
        self.assertEqual(len(self.page.texts("#roofline .point")), 5)
        self.assertIn("100 GFLOP/s · 10.0 GB/s", self.page.texts("#roofline text"))
        self.page.click("#variants")
        self.assertEqual(self.page.texts(".total b"), ["90.0 µs", "70.0 µs", "45.0 µs"])
        self.page.enter("#unit", "time")
        self.assertEqual(self.page.texts(".best .value"), ["10.0 µs", "15.0 µs", "100 µs"])
        self.page.enter("#group", "net · f16")
        self.assertEqual(self.page.texts(".total b"), ["7.00 µs"])

    def test_nothing_is_bold_or_named_in_noise(self):
        rows = [row("clear", "mine:a", 10), row("clear", "mine:b", 12), row("clear", "theirs", 11)]
        rows += [row("noisy", "mine:a", 10, high_us=157.3), row("noisy", "mine:b", 20)]
        self.open([*rows, row("noisy", "theirs", 30)])
        self.page.enter("#unit", "time")
        self.assertEqual(self.page.texts(".best .value"), ["10.0 µs"])
        self.assertEqual(self.page.texts(".variant"), ["a", "no clear winner ±1473%"])
        self.assertEqual(self.page.texts("#winners td.name"), ["clear", "a", "noisy", "–"])
        self.assertEqual(self.page.texts(".interval"), ["19.8 µs to 167 µs", "40.6 µs to 41.4 µs"])
        self.assertNotIn("fastest", self.page.texts(".totals")[0])
        self.assertIn("the worst by 1473%", self.page.texts("#notes")[0])
        self.page.enter("#filter", "noisy")
        self.assertEqual(self.page.texts("#winners td.name"), ["noisy", "–"])

    def test_a_sweep_is_shown_as_it_was_timed_again(self):
        def swept(backend, us, again, tuning=""):
            times = {"retimed_us": again, "retimed_low_us": again, "retimed_high_us": again}
            return row("a", backend, us, tuning=tuning, relative_to="mine", **times)

        hostile = f"mine:{HOSTILE[0]}"
        chosen, dropped = swept(hostile, 7, 10, "winner"), swept("mine:b", 9, "", "dropped")
        self.open([chosen, dropped, swept("mine", 14, 15)], width=360)
        self.assertEqual(self.page.texts(".total b"), ["10.0 µs", "15.0 µs"])
        cells = self.page.texts("#winners td")
        self.assertEqual(
            cells[:5], ["best on each layer", "1", "10.0 us", "10.0 us to 10.0 us", "1.50x"]
        )
        self.assertIn(HOSTILE[0], cells)

    def test_steps_are_marked_by_label(self):
        write_history(self.root / "runs", nights=30, rows=20)
        self.open(width=360, scheme="dark")
        self.assertEqual(self.page.texts("#history .night .link"), ["commit19", "commit10"])
        self.assertIn("accepted: 2 slower", self.page.texts("#history .night")[0])
        self.assertEqual(len(self.page.texts(".card")), 12)
        self.page.click("#cards .more")
        self.assertEqual(len(self.page.texts(".card")), 20)
        self.page.click("#history .night:last-of-type .link")
        self.assertRegex(" ".join(self.page.texts(".card .step")), r"^(commit10 \+[56]\.\d% ?){2}$")
        self.page.click(".card")
        self.assertEqual(len(self.page.texts("dialog[open] .rebased")), 1)

    def test_an_accepted_change_stays_and_a_slower_row_has_its_command(self):
        slower = {"baseline_label": "commit1", "reproduce": HOSTILE[0]}
        self.open(
            [row(**against_baseline(1))],
            [row(**against_baseline(1.5), accepted=1)],
            [row(**against_baseline(1, "b1"))],
            [row(**against_baseline(1.2, "b1"), **slower)],
        )
        self.assertIn("commit1 → commit3", self.page.texts(".finding")[0])
        self.assertEqual(self.page.texts(".finding .command"), [HOSTILE[0]])
        self.assertIn("accepted: 1 slower, by +50.0%", self.page.texts(".night")[1])
        heights = self.page.run(
            "[...document.querySelectorAll('.card circle')].map((dot) => dot.cy.baseVal.value)"
        )
        self.assertTrue(heights[0] > heights[1] == heights[2] > heights[3], heights)

    def test_untimed_and_bare_rows(self):
        self.open([{"case": "a", "backend": "b", "status": "pass"}])
        self.assertIn("Nothing was timed", self.page.texts("#findings")[0])
        self.assertEqual(self.page.texts("section:not([hidden]) h2"), ["Failures and regressions"])
        self.open([{"case": "a", "backend": "b", "status": "pass", "median_us": 5}])
        self.assertEqual(self.page.texts(".value"), ["5.00 µs"])

    def test_names_stay_text(self):
        def rows(status):
            columns = ["suite", "device", "host", "detail", "algorithm", "dtype", "versions"]
            return [row(x, x, status=status, **dict.fromkeys(columns, x)) for x in HOSTILE]

        self.open(rows("pass"), rows("fail")[:4] + rows("pass")[4:], width=360)
        self.assertEqual(self.page.texts("#findings .link"), [f"{x}/{x}" for x in HOSTILE[:4]])
        for index, name in enumerate(HOSTILE, 1):
            self.page.click(f".card:nth-child({index})")
            self.assertIn(name, self.page.texts("dialog dd"))
            self.page.click("dialog .control")
        self.assertEqual(self.page.run("[document.scripts.length, document.images.length]"), [2, 0])
        self.assertIsNone(self.page.run("window.hacked"))


if not PROGRAM:
    print("skipped: Chromium is not installed")
    sys.exit(77)
unittest.main()
