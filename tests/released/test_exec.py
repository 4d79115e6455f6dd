"""Commands that were written for the release's --exec."""

import shlex
import sys
import unittest

from released import DATA, KEY, ReleasedTest, describe_folder, table

SCRIPT = shlex.join([sys.executable, str(DATA / "programs/script.py")]) + " {dir}"
COPY = 'cp -r {dir} "$(mktemp -d -p seen)/folder"'
WORDS = {
    "layout": {"nc1hwc0"},
    "bias": {"true", "false"},
    "activation": {"none", "relu"},
    "dtype": {"f32", "f16", "bf16"},
    "output_dtype": {"f32", "f16", "bf16"},
    "direction": {"forward", "backward_data", "backward_weights"},
}
LISTS = {"input": 4, "filter": 4, "stride": 2, "pad": 4, "dilation": 2}
OTHER_KEYS = {"name", "fill", "seed", "cases", "groups", "count"}


def keys_of(text):
    pairs = (line.strip(" -").partition(":") for line in text.splitlines())
    return [(key, value.strip()) for key, _, value in pairs]


class Exec(ReleasedTest):
    def verify(self, code, command, *arguments):
        (self.root / "seen").mkdir(exist_ok=True)
        arguments = ["verify", "--threads=1", "--exec", command, *arguments]
        return self.rows(code, *arguments, OPENBLAS_NUM_THREADS="1")

    def seen(self):
        lines = set()
        for folder in self.root.glob("seen/*/folder"):
            case = dict(keys_of((folder / "case.yaml").read_text()))
            names = [case[key] for key in ("name", "dtype", "direction", "fill", "layout")]
            if not case["fill"].startswith("mostly-zero"):  # fills that have been added since
                lines.add(f"{' '.join(names)}: {describe_folder(folder)}\n")
        return "".join(sorted(lines))

    def test_a_script_gets_the_same_folders_and_verdicts(self):
        rows = self.verify(1, f"{COPY}; {SCRIPT}", "script.yaml", "--layout=nchw")
        self.assert_as_released("exec-statuses.csv", table(rows, [*KEY, "status"]))
        self.assert_as_released("exec-passes.txt", self.seen())

    def test_folders_are_the_same_in_every_layout_and_format(self):
        for options in ([], ["--layout=nhwc"], ["--layout=nchw", "--format=raw"]):
            cases = ["shapes.yaml", "--filter=uneven", "--filter=line"]
            self.verify(4, f"{COPY}; exit 77", *cases, *options)
        self.assert_as_released("exec-layouts.txt", self.seen())

    def test_a_command_meets_no_new_kind_of_case(self):
        command = "cat {dir}/case.yaml >> seen.yaml; exit 77"
        # These groups only vary the sizes, and would take most of the time.
        groups = ("limit", "tail", "cover", "sequence", "real")
        self.verify(4, command, "smoke", "edge", *(f"--exclude={group}/*" for group in groups))
        self.rows(4, "fuzz", "--cases=100", "--threads=1", "--exec", command)
        seen = set(keys_of((self.root / "seen.yaml").read_text()))
        self.assertEqual({key for key, _ in seen}, {*WORDS, *LISTS, *OTHER_KEYS})
        for key, value in seen:
            if key in WORDS:
                self.assertIn(value, WORDS[key])
            if key in LISTS:
                self.assertEqual(len(value.split(",")), LISTS[key], f"{key}: {value}")


if __name__ == "__main__":
    unittest.main()
