"""Runs convrig on what the release left in tests/data/format-1, and compares the answers."""

import csv
import hashlib
import io
import os
import shlex
import shutil
import subprocess

import numpy as np
from scratch import SOURCE, ScratchTest

DATA = SOURCE / "tests/data/format-1"
CLOCK = SOURCE / "tests/plugins/virtual_clock.c"
# regenerate.py sets it, while the program under test is the release.
RECORDING = "CONVRIG_RECORD" in os.environ

KEY = ["case", "dtype", "direction", "backend"]
TIMED = ["run", "batches.yaml", "--threads=1", "--rounds=6"]


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def read_csv(path):
    return parse_csv(path.read_text(encoding="utf-8"))


def table(rows, columns):
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows({column: row[column] for column in columns} for row in rows)
    return text.getvalue()


def digest(data):
    return hashlib.sha256(data).hexdigest()[:8]


def describe_file(path):
    """A hash of the values of an array with its type and shape, or of another file's bytes."""
    if path.suffix != ".npy":
        return f"{path.name}={digest(path.read_bytes())}"
    array = np.load(path)
    return f"{path.name}={digest(f'{array.dtype.str}{array.shape}'.encode() + array.tobytes())}"


def describe_folder(folder):
    return " ".join(map(describe_file, sorted(folder.iterdir())))


class ReleasedTest(ScratchTest):
    maxDiff = None

    def setUp(self):
        super().setUp()
        shutil.copytree(DATA / "inputs", self.root, dirs_exist_ok=True)

    def cc(self, *arguments):
        compiler = shlex.split(os.environ.get("CC", "cc"))
        subprocess.run([*compiler, *map(str, arguments)], cwd=self.root, check=True)

    def build_library(self, path, cost):
        (self.root / "cost.c").write_text(f"int library_cost(void) {{ return {cost}; }}\n")
        self.cc("-shared", "-fPIC", "cost.c", "-o", path)

    def build_plugin(self, *flags, path="kernels.so", cost=1000, headers=DATA / "include"):
        """On the virtual clock, a call takes the `cost` of libcost.so in microseconds."""
        self.build_library("libcost.so", cost)
        source = [f"-I{headers}", *flags, DATA / "programs/kernels.c"]
        library = ["-L.", "-lcost", f"-Wl,--enable-new-dtags,-rpath,{self.root}"]
        self.cc("-shared", "-fPIC", *source, *library, "-lm", "-o", path)

    def virtual_clock(self):
        """The environment in which a plug-in says how long its calls take."""
        self.cc("-shared", "-fPIC", CLOCK, "-o", "clock.so")
        sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return {"LD_PRELOAD": str(self.root / "clock.so"), "ASAN_OPTIONS": sanitizer}

    def rows(self, code, *arguments, **environment):
        self.convrig(code, *arguments, "--csv=r.csv", **environment)
        return read_csv(self.root / "r.csv")

    def released_answer(self, name, text):
        path = DATA / "answers" / name
        if RECORDING and not path.exists():
            path.write_text(text, encoding="utf-8")
        return path.read_text(encoding="utf-8")

    def assert_as_released(self, name, text):
        released = self.released_answer(name, text)
        self.assertEqual(released.splitlines(), text.splitlines(), f"answers/{name}")

    def assert_rows_as_released(self, name, rows):
        """In all the columns that the release wrote. Later versions may add some."""
        released = parse_csv(self.released_answer(name, table(rows, list(rows[0]))))
        self.assert_as_released(name, table(rows, list(released[0])))
