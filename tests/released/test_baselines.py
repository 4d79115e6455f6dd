"""Baselines that the release kept, and the folder of its nightly script."""

import os
import shutil
import subprocess
import unittest

from released import DATA, SOURCE, TIMED, ReleasedTest, read_csv

ONE_CASE = [*TIMED, "--filter=a"]


class Baselines(ReleasedTest):
    def restore(self, name):
        """The stored folders have empty files for binaries. Each gets a build of ABI 1."""
        folder = self.root / name
        shutil.copytree(DATA / name, folder)
        for module in folder.glob("**/plug-ins/*/module.so"):
            self.build_plugin("-DONLY_FIRST", path=module)
        for library in folder.glob("**/libcost.so"):
            self.build_library(library, 1000)
        return folder

    def test_a_kept_plugin_runs_with_its_own_libraries(self):
        self.restore("baseline")
        self.build_plugin("-DONLY_FIRST", cost=1500)
        run = [*ONE_CASE, "--plugin=kernels.so", "--backend=nchw", "--baseline=baseline"]
        (row,) = self.rows(3, *run, **self.virtual_clock())
        self.assertEqual((row["verdict"], float(row["baseline_ratio"])), ("slower", 1.5))

    def test_a_built_in_backend_is_found_in_a_kept_folder_and_in_an_install(self):
        kept = self.restore("baseline") / "built-in/cpu-direct/module.so"
        self.assertTrue(kept.exists())
        self.build_plugin("-DONLY_FIRST", '-DNAME="cpu-direct"', path=kept, cost=10**6)
        installed = self.root / "install/lib/convrig/backends"
        installed.mkdir(parents=True)
        shutil.copy(kept, installed / "cpu-direct.so")
        for baseline in ("baseline", "install"):
            run = [*ONE_CASE, "--backend=cpu-direct", "--baseline", baseline]
            (row,) = self.rows(0, *run, **self.virtual_clock())
            self.assertEqual((row["verdict"], float(row["baseline_us"])), ("faster", 10**6))

    def night(self, code, *arguments):
        script = [SOURCE / "scripts/nightly.sh", "--convrig", os.environ["CONVRIG"]]
        result = subprocess.run(
            [*script, "--dir=nightly", *ONE_CASE[1:], "--plugin=kernels.so", *arguments],
            cwd=self.root,
            env=os.environ | self.virtual_clock(),
            capture_output=True,
            text=True,
        )
        self.assertEqual(result.returncode, code, result.stdout + result.stderr)

    def test_the_nights_go_on(self):
        folder = self.restore("nightly")
        stored = {path: path.read_bytes() for path in folder.glob("runs/*")}
        self.build_plugin("-DONLY_FIRST", cost=1500)
        self.night(3, "--label=third-night")
        (tonight,) = set(folder.glob("runs/*")) - set(stored)
        self.assertEqual([float(row["baseline_ratio"]) for row in read_csv(tonight)], [1.5])
        page = (folder / "report.html").read_text()
        for label in ("first-night", "second-night", "third-night"):
            self.assertIn(label, page)

        self.night(0, "--accept")
        baselines = sorted(path.name for path in folder.glob("baselines/*"))
        self.assertEqual(baselines, ["baseline-00001", "baseline-00002"])
        self.assertEqual(stored, {path: path.read_bytes() for path in stored})


if __name__ == "__main__":
    unittest.main()
