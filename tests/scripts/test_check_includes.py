"""scripts/check-includes.py, on small trees with planted circles."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/check-includes.py"


class CheckIncludesTest(unittest.TestCase):
    def check(self, code, tree, folders=("top",)):
        """`tree` gives the headers that each file includes. Returns what the script printed."""
        with tempfile.TemporaryDirectory() as root:
            for name, headers in tree.items():
                path = Path(root, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text("".join(f'#include "{header}"\n' for header in headers))
            result = subprocess.run(
                [sys.executable, SCRIPT, *folders], cwd=root, capture_output=True, encoding="utf-8"
            )
        self.assertEqual(result.returncode, code, result.stderr)
        return result.stderr

    def test_includes_in_one_direction_pass(self):
        tree = {
            "top/a/x.c": ["a/x.h", "y.h", "b/z.h", "elsewhere.h"],
            "top/a/x.h": [],
            "top/a/y.h": ["b/z.h"],
            "top/b/z.h": [],
        }
        self.assertEqual(self.check(0, tree), "")

    def test_a_source_and_its_header_are_one_file(self):
        for source, header in ("c", "h"), ("cpp", "h"), ("cu", "cuh"):
            with self.subTest(source):
                tree = {
                    f"top/a/x.{source}": [f"a/y.{header}"],
                    f"top/a/x.{header}": [],
                    f"top/a/y.{header}": [f"a/x.{header}"],
                }
                self.assertEqual(
                    self.check(1, tree),
                    "top: circle of files: a/x -> a/y -> a/x\n"
                    f"    top/a/x.{source} includes top/a/y.{header}\n"
                    f"    top/a/y.{header} includes top/a/x.{header}\n",
                )

    def test_a_long_circle_is_named_in_order_and_once(self):
        printed = self.check(1, {"top/x.h": ["y.h"], "top/y.h": ["z.h"], "top/z.h": ["x.h"]})
        self.assertIn("circle of files: x -> y -> z -> x\n", printed)
        self.assertEqual(printed.count("circle"), 1)

    def test_folders_can_circle_where_files_do_not(self):
        tree = {
            "top/a/x.c": ["b/deep/y.h"],
            "top/a/w.h": [],
            "top/b/deep/y.h": [],
            "top/b/z.c": ["../a/w.h"],
        }
        printed = self.check(1, tree)
        self.assertIn("circle of folders: a/ -> b/ -> a/\n", printed)
        self.assertNotIn("circle of files", printed)

    def test_a_circle_of_folders_can_pass_through_a_file_in_none(self):
        tree = {"top/a/x.c": ["all.h"], "top/all.h": ["b/y.h"], "top/b/y.h": ["a/z.h"]}
        printed = self.check(1, tree | {"top/a/z.h": []})
        self.assertIn("circle of folders: a/ -> all -> b/ -> a/\n", printed)

    def test_the_header_beside_a_file_comes_first(self):
        self.check(0, {"top/a/x.h": ["y.h"], "top/a/y.h": [], "top/y.h": ["a/x.h"]})

    def test_every_circle_of_every_folder_is_named(self):
        tree = {
            "one/x.h": ["y.h", "z.h"],
            "one/y.h": ["x.h"],
            "one/z.h": ["x.h"],
            "two/x.h": ["y.h"],
            "two/y.h": ["x.h"],
        }
        printed = self.check(1, tree, ("one", "two"))
        self.assertIn("one: circle of files: x -> y -> x\n", printed)
        self.assertIn("one: circle of files: x -> z -> x\n", printed)
        self.assertIn("two: circle of files: x -> y -> x\n", printed)

    def test_a_missing_folder_is_an_error(self):
        self.assertIn("top is not a folder", self.check(2, {}))


if __name__ == "__main__":
    unittest.main()
