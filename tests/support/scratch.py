"""Runs convrig in a scratch folder."""

import csv
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


class ScratchTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)

    def convrig(self, code, *arguments, **environment):
        result = subprocess.run(
            [os.environ["CONVRIG"], *map(str, arguments)],
            cwd=self.root,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.assertEqual(result.returncode, code, result.stdout)
        return result.stdout

    def column(self, name):
        with open(self.root / "r.csv", newline="", encoding="utf-8") as file:
            return [row[name] for row in csv.DictReader(file)]
