"""Answers for a model that asks for values which were not computed."""

from __future__ import annotations

import collections
import os
import sys
import traceback

from .._worker.sources import is_users

MOST_TESTS_ON_A_LINE = 1000


def users_line() -> str:
    """Empty while weights are drawn, which has no bearing on any layer."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        if frame.f_globals.get("__name__") == "torch.nn.init":
            return ""
        if is_users(path := frame.f_code.co_filename):
            return f"{os.path.basename(path)}:{line}"
    return "a library's line"


class Guesses:
    def __init__(self) -> None:
        self.lines: dict[str, None] = {}
        self.before_layers: list[str] = []
        self.true_lines: set[str] = set()
        self.tests: collections.Counter[str] = collections.Counter()
        self.last_test = ""

    def note(self) -> None:
        if line := users_line():
            self.lines[line] = None

    def note_layer(self) -> None:
        self.before_layers = list(self.lines)

    def truth(self) -> bool:
        """False at first, since most tests look for trouble, such as a NaN."""
        self.note()
        line = self.last_test = users_line()
        self.tests[line] += bool(line)
        if self.tests[line] > MOST_TESTS_ON_A_LINE:
            raise RuntimeError("a loop waits for values that are not computed")
        return line in self.true_lines

    def revise(self) -> bool:
        """Makes the last test true from now on. False if there is none, or if it already was."""
        if not self.last_test or self.last_test in self.true_lines:
            return False
        self.true_lines.add(self.last_test)
        self.tests.clear()
        return True
