"""The manual as it is installed, and its blocks of code.

Every `sh` and `python` block is run, and every `yaml` block is read as a config. Words after the
language change that:

    file=NAME     The block is saved under that name, for later commands.
    exit=N        Its last command exits with N.
    not-run=WHY   It needs what a test lacks, such as a GPU. Only its options are checked.
"""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    marks: dict
    text: str


def install(prefix):
    """Installs the build elsewhere and moves it to `prefix`, as a user may."""
    build = Path(os.environ["CONVRIG"]).parents[1]
    first = prefix.with_name("first")
    subprocess.run(
        ["cmake", "--install", build, "--prefix", first], check=True, stdout=subprocess.PIPE
    )
    first.rename(prefix)


def pages(root):
    """Those that a reader starts with come first."""
    first = [root / "README.md", root / "docs/recipes.md"]
    return first + sorted(set(root.glob("docs/*.md")) - set(first))


def blocks(page):
    text = page.read_text()
    for found in FENCE.finditer(text):
        indent, heading, body = found.groups()
        language, *marks = heading.split() or [""]
        line = text.count("\n", 0, found.start()) + 1
        body = re.sub(f"(?m)^{indent}", "", body)
        yield Block(f"{page.name}:{line}", language, dict(m.split("=") for m in marks), body)


def prose(page):
    return FENCE.sub("", page.read_text())
