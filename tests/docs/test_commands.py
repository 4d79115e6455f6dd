"""Runs the manual's blocks as they are written, from an installed tree whose suites are cut short.

The README and the recipes run first, in one folder. Every other page starts with the files that
they leave there.
"""

import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import manual
import yaml
from scratch import SOURCE, ScratchTest

CASES_KEPT, SIDE = 2, 8


def cut_short(suite):
    """Keeps a suite's first cases and the one that the manual names, on one small image."""
    with open(suite) as file:
        config = next(yaml.load_all(file, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    named = [case for case in config["cases"][CASES_KEPT:] if case.get("name") == "stem"]
    config["cases"] = config["cases"][:CASES_KEPT] + named
    for case in config["cases"]:
        if "input" in case and "filter" in case:
            _, channels, *sides = case["input"]
            largest = max(SIDE, *case["filter"][2:])
            case["input"] = [1, channels, *(min(side, largest) for side in sides)]
    suite.write_text(yaml.safe_dump(config))


class Commands(ScratchTest):
    def setUp(self):
        super().setUp()
        self.prefix = self.root / "the tree"
        manual.install(self.prefix)
        for suite in self.prefix.glob("share/convrig/configs/*.yaml"):
            cut_short(suite)
        tools = [self.prefix / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        self.environment = os.environ | {
            "PATH": os.pathsep.join(map(str, tools)),
            "PYTHONPATH": str(self.prefix / "lib/convrig/python"),
            "LD_LIBRARY_PATH": str(SOURCE / "build/onednn/lib"),
        }
        for name in ("CONVRIG", "CONVRIG_PYTHON", "GITHUB_STEP_SUMMARY"):
            self.environment.pop(name, None)

    def run_block(self, block, folder):
        """Returns whether there was anything to run."""
        if "file" in block.marks:
            (folder / block.marks["file"]).write_text(block.text)
            return False
        if "not-run" in block.marks:
            return False
        if "onednn" in block.text and any(self.prefix.glob("lib/convrig/backends/onednn.missing")):
            self.skipTest("oneDNN is not built; run scripts/install-onednn.sh")
        code = int(block.marks.get("exit", 0))
        # Under -e alone, an earlier command's failure could stand in for the last one's.
        *earlier, last = block.text.replace("\\\n", "").splitlines() if code else [block.text]
        script = "\n".join([*earlier, f"{last} && exit 100 || test $? = {code}" if code else last])
        commands = {
            "sh": ["bash", "-euo", "pipefail", "-c", script],
            "python": ["python3", "-c", block.text],
            "yaml": ["convrig", "plan", "/dev/stdin"],
        }
        if block.language not in commands:
            return False
        start = sum(os.times()[2:4])
        done = subprocess.run(
            commands[block.language],
            cwd=folder,
            env=self.environment,
            input=block.text if block.language == "yaml" else "",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        print(f"{block.place} took {sum(os.times()[2:4]) - start:.1f} CPU seconds")
        self.assertEqual(done.returncode, 0, f"\n{block.text}\n{done.stdout}")
        return True

    def test_every_block_runs(self):
        pages = manual.pages(self.prefix / "share/convrig")
        start = self.root / "start"
        start.mkdir()
        ran = 0
        for page in pages:
            folder = start if page in pages[:2] else self.root / page.stem
            if folder != start:
                folder.mkdir()
                for file in filter(Path.is_file, start.iterdir()):
                    shutil.copy(file, folder)
            for block in manual.blocks(page):
                with self.subTest(block.place):
                    ran += self.run_block(block, folder)
        self.assertGreater(ran, 20)

    def test_a_wrong_block_fails(self):
        for language, marks, text in [
            ("sh", {}, "convrig plan smoke --absent | cat\ntrue\n"),
            ("sh", {"exit": "2"}, "convrig plan smoke\n"),
            ("sh", {"exit": "2"}, "convrig plan absent\nconvrig plan absent\n"),
            ("python", {}, "import convrig\nconvrig.absent()\n"),
            ("yaml", {}, "- {absent: 1}\n"),
        ]:
            with self.subTest(text), self.assertRaises(AssertionError):
                self.run_block(manual.Block("a wrong block", language, marks, text), self.root)


if __name__ == "__main__":
    unittest.main()
