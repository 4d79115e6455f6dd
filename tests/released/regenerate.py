"""Makes the release's files in tests/data/format-1 again, and records its answers to the tests.

    python3 tests/released/regenerate.py CHECKOUT PROGRAM [--answers]

CHECKOUT holds the release's commit, and PROGRAM is the convrig that was built from it. After adding
a test, give --answers, which leaves the stored files as they are. Never record a later program.
"""

import argparse
import csv
import io
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "support"))

from released import DATA, TIMED, ReleasedTest  # noqa: E402
from test_results import RUN  # noqa: E402

RELEASE = "3405ceb9865a5902a32f05644da2fccd770a3387"
MACHINE = {"host": "node-1", "device": "A CPU", "versions": "convrig 0.1.0"}


def scrub(path):
    """Replaces the cells that name this machine, and leaves every other byte."""
    text = path.read_bytes().decode()
    delimiter = ";" if "semicolon" in path.name else ","
    for row in csv.DictReader(io.StringIO(text), delimiter=delimiter):
        for column, value in MACHINE.items():
            cell = re.escape(row[column])
            pattern = f'(?<={delimiter})("{cell}"|{cell})(?={delimiter})'
            text = re.sub(pattern, value, text)
        for file in re.findall(r"(/[^;]*) h\w+", f"{row['loaded']};{row['baseline_loaded']}"):
            text = text.replace(file, f"/kernels/{Path(file).name}")
    path.write_bytes(text.encode())


def store(folder):
    """Copies a folder, with empty files for the plug-in's binaries and without other libraries."""
    shutil.rmtree(DATA / folder.name, ignore_errors=True)
    for path in filter(Path.is_file, folder.rglob("*")):
        copy = DATA / path.relative_to(folder.parent)
        is_binary = ".so" in path.suffixes
        if is_binary and path.name not in ("module.so", "libcost.so"):
            continue
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(b"" if is_binary else path.read_bytes())
        if ".csv" in path.suffixes:
            scrub(copy)


class Maker(ReleasedTest):
    def results(self):
        (self.root / "results").mkdir()
        clock = self.virtual_clock()
        self.build_plugin()
        old = [*RUN, "--label=old-build"]
        self.convrig(0, *old, "--csv=results/old.csv", **clock)
        for style in ("excel", "excel-semicolon"):
            styled = [f"--csv=results/old-{style}.csv", f"--csv-style={style}"]
            self.convrig(0, *old, *styled, **clock)
        for index in range(3):
            shard = [f"--shard={index}/3", f"--csv=results/shard-{index}.csv"]
            self.convrig(0, *RUN, *shard, **clock)
        self.interrupt(clock)

        self.build_plugin("-DWRONG=3", "-DREFUSED=4", cost=1300)
        new = [*RUN, "--label=new-build", "--known-failures=known.yaml"]
        self.convrig(0, *new, "--csv=results/new.csv", **clock)
        self.convrig(1, *RUN, "--csv=results/failed.csv", **clock)
        store(self.root / "results")

    def interrupt(self, clock):
        """Rows go to a .partial file where the CSV exists. The third case hangs."""
        earlier = self.root / "results/interrupted.csv"
        partial = self.root / "results/interrupted.csv.partial"
        shutil.copy(self.root / "results/old.csv", earlier)
        run = subprocess.Popen(
            [os.environ["CONVRIG"], *RUN, f"--csv={earlier}"],
            cwd=self.root,
            env=os.environ | clock | {"HANGING_BATCH": "4"},
            stdout=subprocess.DEVNULL,
        )
        while run.poll() is None:
            time.sleep(0.1)
            if partial.exists() and partial.read_bytes().count(b"\n") == 5:
                run.terminate()
                run.wait()

    def baseline(self):
        self.build_plugin("-DONLY_FIRST")
        backends = ["--plugin=kernels.so", "--all-plugins", "--backend=cpu-direct"]
        self.convrig(0, "keep", *backends, "--label=old-build", "--out=baseline")
        store(self.root / "baseline")

    def nightly(self, checkout):
        script = [checkout / "scripts/nightly.sh", "--convrig", os.environ["CONVRIG"]]
        run = [*script, "--dir=nightly", *TIMED[1:], "--filter=a", "--plugin=kernels.so"]
        environment = os.environ | self.virtual_clock()
        for label, cost in [("first-night", 1000), ("second-night", 1020)]:
            self.build_plugin("-DONLY_FIRST", cost=cost)
            subprocess.run([*run, "--label", label], cwd=self.root, env=environment, check=True)
        # Every night writes these anew, and reads none of them.
        for name in ("report.html", "junit.xml", "summary.md"):
            (self.root / "nightly" / name).unlink()
        store(self.root / "nightly")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=lambda path: Path(path).resolve())
    parser.add_argument("program", type=os.path.abspath)
    parser.add_argument("--answers", action="store_true")
    given = parser.parse_args()
    commit = subprocess.check_output(["git", "-C", given.checkout, "rev-parse", "HEAD"], text=True)
    if commit.strip() != RELEASE:
        parser.error(f"{given.checkout} is not at {RELEASE}")
    os.environ["CONVRIG"] = given.program

    if not given.answers:
        (DATA / "include/convrig").mkdir(parents=True, exist_ok=True)
        for header in ("backend.h", "half.h", "layout.h"):
            shutil.copy(given.checkout / "include/convrig" / header, DATA / "include/convrig")
        maker = Maker()
        maker.setUp()
        maker.results()
        maker.baseline()
        maker.nightly(given.checkout)
        maker.doCleanups()

    shutil.rmtree(DATA / "answers", ignore_errors=True)
    (DATA / "answers").mkdir()
    environment = os.environ | {"CONVRIG_RECORD": "1", "PYTHONPATH": str(HERE.parent / "support")}
    tests = [sys.executable, "-B", "-m", "unittest", "discover", HERE]
    sys.exit(subprocess.run(tests, env=environment).returncode)


if __name__ == "__main__":
    main()
