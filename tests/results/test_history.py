"""What `report` makes of many runs, as seen in the data inside the page."""

import math
import random
import unittest

from made_up import against_baseline, night, page_data, row, steps_in, write, write_history
from scratch import ScratchTest


class History(ScratchTest):
    def draw(self, code=0, operands=("runs",)):
        self.output = self.convrig(code, "report", *operands, "--html", "page.html")
        self.data = page_data(self.root / "page.html")

    def nights(self, *runs):
        for index, rows in enumerate(runs):
            # The names run backwards, since the order must come from the dates.
            write(self.root / "runs" / f"{999 - index}.csv", [each | night(index) for each in rows])
        self.draw()

    def latest(self, column):
        return [cells[self.data["columns"].index(column)] for cells in self.data["rows"]]

    def lengths(self):
        return [len(series["runs"]) for series in self.data["series"]]

    def test_planted_steps_are_found_and_nothing_else(self):
        for baseline in (True, False):
            write_history(self.root / "runs", nights=90, rows=40, baseline=baseline)
            self.draw()
            self.assertEqual(steps_in(self.data), [(i, "commit30") for i in (0, 10, 20, 30)])

    def test_one_night_is_enough_against_a_baseline(self):
        ratios = [1, 1.01, 1.06, 1, 0.99, 1, 1.07]
        self.nights([row()], *([row(**against_baseline(ratio))] for ratio in ratios))
        self.assertEqual(steps_in(self.data), [(0, "commit3"), (0, "commit4"), (0, "commit7")])

    def test_unsure_nights_set_no_level_but_date_a_step(self):
        def rows(ratios, unsure):
            cells = (
                {"verdict": "unsure", "baseline_low": 0.9, "baseline_high": 1.2} if unsure else {}
            )
            return [row(c=c, **against_baseline(x) | cells) for c, x in enumerate(ratios, 1)]

        runs = [(1, 1), (1, 1), (1.15, 1.01), (1.04, 1.07), (1.05, 1.09), (1, 1.08)]
        self.nights(*(rows(ratios, 2 <= index <= 4) for index, ratios in enumerate(runs)))
        self.assertEqual(steps_in(self.data), [(1, "commit3")])

    def test_a_step_after_only_unsure_nights_is_found(self):
        unsure = {"verdict": "unsure", "baseline_low": 0.95, "baseline_high": 1.13}
        self.nights(
            [row(**against_baseline(1.029) | unsure), row(c=1, **against_baseline(1.02))],
            [row(**against_baseline(0.98) | unsure), row(c=1, **against_baseline(1.025))],
            [row(**against_baseline(6.1)), row(c=1, **against_baseline(2))],
        )
        self.assertEqual(steps_in(self.data), [(0, "commit2"), (1, "commit2")])
        self.assertEqual([run["unsure"] for run in self.data["runs"]], [1, 1, 0])

    def test_a_second_step_needs_intervals_that_are_apart(self):
        def run(ratio, low, high, **cells):
            interval = {"baseline_low": low, "baseline_high": high}
            return [row(**against_baseline(ratio) | interval, **cells)]

        same = run(1, 1, 1)
        for last, steps in [
            (run(3.16, 2.95, 3.39, accepted=1), [2]),
            (run(2, 1.9, 2.1), [2, 3]),
            (run(6, 5.5, 6.5), [2, 3]),
        ]:
            self.nights(same, same, run(3.75, 2.95, 4.76), last)
            self.assertEqual(steps_in(self.data), [(0, f"commit{index}") for index in steps])

    def test_a_new_baseline_is_no_step_but_hides_none(self):
        runs = [(1, "a"), (1.2, "a"), (1, "b"), (1, "b"), (1.1, "c")]
        self.nights(*([row(**against_baseline(*each))] for each in runs))
        self.assertEqual(steps_in(self.data), [(0, "commit1"), (0, "commit4")])

    def marks(self, kind):
        (series,) = self.data["series"]
        return {mark["at"]: mark[kind] for mark in series["marks"] if mark.get(kind)}

    def test_a_change_that_is_accepted_as_it_arrives_stays(self):
        def run(ratio, baseline, **cells):
            return [row(**against_baseline(ratio, baseline), **cells)]

        runs = [run(1, "a"), run(1.1, "a"), run(1.32, "a", accepted=1)]
        self.nights(*runs)
        self.assertEqual(steps_in(self.data), [(0, "commit1"), (0, "commit2")])
        self.assertEqual(
            (self.marks("accepted"), self.latest("finding")), ({2: 1.32}, ["accepted"])
        )
        # The last night has gone back to the baseline before.
        self.nights(*runs, run(1, "b"), run(0.5, "b", accepted=1), run(1, "c"), run(0.5, "b"))
        self.assertEqual(self.marks("accepted"), {2: 1.32, 4: 0.5})
        self.assertEqual(self.marks("carried"), {3: 1.32, 5: 0.66, 6: 1.32})

    def test_what_an_earlier_release_accepted_stays_too(self):
        runs = [(1, "a"), (1.2, "a"), (1, "b")]
        self.nights(*([row(**against_baseline(*each))] for each in runs))
        self.assertEqual((self.marks("accepted"), self.marks("carried")), ({1: 1.2}, {2: 1.2}))
        # It timed the night of an --accept against itself, so only the stored times have stepped.
        runs = [(100, "a")] * 6 + [(150, "b")] * 6
        self.nights(*([row(us=us, code=code, **against_baseline(1, code))] for us, code in runs))
        self.assertEqual((self.marks("step"), self.marks("carried")), ({6: 1.5}, {6: 1.5}))

    def test_a_small_change_with_a_verdict_is_a_step(self):
        slower = {"verdict": "slower"}
        runs = [(1, {}), (1.003, {}), (1.02, slower), (1.021, slower), (1, {}), (1.015, {})]
        self.nights(*([row(**against_baseline(ratio) | cells)] for ratio, cells in runs))
        self.assertEqual(steps_in(self.data), [(0, "commit2"), (0, "commit4")])

    def test_stored_times_must_last_and_stand_out(self):
        chance = random.Random(2)

        def rows(index):
            noisy = [row(c=c, us=100 * 2 ** chance.random()) for c in range(3, 100)]
            spiky = [row(k=k, us=200 if chance.random() < 0.2 else 100) for k in range(17, 100)]
            calm = 100 * math.exp(chance.gauss(0, 0.01))
            step = row(c=1, us=calm * (1.2 if index >= 20 else 1))
            return [step, row(c=2, us=calm * (2 if index in (9, 10, 39) else 1)), *noisy, *spiky]

        self.nights(*map(rows, range(40)))
        self.assertEqual(steps_in(self.data), [(0, "commit20")])

    def test_setups_and_names_keep_their_own_series(self):
        rows = [row(), row(), row("alias"), row(suite="other"), row(threads=1), row(host="b")]
        self.nights(rows, rows, rows, rows)
        self.assertEqual(self.lengths(), [4] * 6)

    def test_hosts_that_never_return_share_a_series(self):
        self.nights(*([row(host=f"runner{i}")] for i in range(4)))
        self.assertEqual(self.lengths(), [4])

    def test_a_night_without_times_stays_in_its_series(self):
        dead, cold = row(status="unavailable", device=""), row(cache="cold")
        self.nights([dead], [cold], [row(status="fail")], [cold])
        self.assertEqual((self.lengths(), self.latest("status")), ([4], ["pass"]))
        self.assertEqual([run["undone"] for run in self.data["runs"]], [1, 0, 0, 0])

    def test_the_latest_rows(self):
        a, b, c = row("a"), row("b"), row("c")
        removed = row("removed", status="fail")
        self.nights([a, b, c, removed], [a, b, c], [row("b", us=5)], [row("a", us=None)])
        self.assertEqual(self.latest("case"), ["b", "a", "c"])
        self.assertEqual(self.latest("median_us"), [5, 100, 100])

    def test_an_interrupted_run_is_not_taken_for_a_whole_one(self):
        self.nights([row(job_rows=3)])
        self.assertEqual(self.data["notes"], ["runs/999.csv is incomplete: it has 1 of its 3 rows"])

    def test_a_retired_host_does_not_linger(self):
        self.nights([row(host="old", status="fail")], *[[row()]] * 16)
        self.assertEqual(self.latest("host"), ["box"])

    def test_other_files_are_passed_over_and_damaged_ones_named(self):
        self.nights([row()], [row()], [row(), row(c=1)])
        runs = self.root / "runs"
        whole = (runs / "997.csv").read_bytes()
        self.convrig(0, "plan", "smoke", "--csv", "runs/plan.csv")
        (runs / "prices.csv").write_text("fruit,price\napple,1\n")
        (runs / "996.csv.partial").write_bytes(whole[:-9])
        (runs / "copy.csv").write_bytes((runs / "999.csv").read_bytes())
        (runs / "997.csv").write_bytes(whole[:-30])
        (runs / "zeros.csv").write_bytes(bytes(100))
        self.draw()
        self.assertEqual(self.lengths(), [3])
        self.assertEqual(len(self.data["notes"]), 2)
        for words in ["997.csv:3: the last row is cut off", "zeros.csv is not text"]:
            self.assertIn(words, self.output)
            self.assertIn(words, " ".join(self.data["notes"]))
        self.draw(4, ["runs/999.csv", "runs/zeros.csv"])
        self.assertIn(
            "no column 'backend'", self.convrig(2, "report", "runs/plan.csv", "--html", "x")
        )


unittest.main()
