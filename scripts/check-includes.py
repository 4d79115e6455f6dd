#!/usr/bin/env python3
"""Finds circles of quoted includes, among files and among each FOLDER's subfolders.

A source and its header count as one file. Exits 1 if there is a circle.
"""

import argparse
import graphlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

SUFFIXES = {".c", ".h", ".cc", ".cpp", ".hpp", ".cu", ".cuh"}
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"([^"]+)"', re.MULTILINE)

# A source and the header that it includes, both relative to the top-level folder.
Include = tuple[Path, Path]


def read_includes(top: Path) -> Iterator[Include]:
    """Leaves out headers from outside `top`."""
    found = (path for path in top.rglob("*") if path.suffix in SUFFIXES and path.is_file())
    sources = {path.relative_to(top) for path in found}
    for source in sorted(sources):
        for name in INCLUDE.findall((top / source).read_text(encoding="utf-8", errors="replace")):
            # The compiler looks beside the file first.
            for folder in source.parent, Path():
                header = Path(os.path.normpath(folder / name))
                if header in sources:
                    yield source, header
                    break


def file_of(path: Path) -> str:
    return str(path.with_suffix(""))


def subfolder_of(path: Path) -> str:
    """A file that is in no subfolder stands for itself, since a circle can pass through it."""
    return path.parts[0] + "/" if len(path.parts) > 1 else file_of(path)


def find_circles(
    includes: list[Include], node_of: Callable[[Path], str]
) -> Iterator[list[Include]]:
    """Yields circles until removing the first include of each would leave none."""
    graph: dict[str, dict[str, Include]] = {}
    for source, header in includes:
        if node_of(source) != node_of(header):
            graph.setdefault(node_of(source), {}).setdefault(node_of(header), (source, header))
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            # graphlib puts each node before the one that includes it.
            nodes = error.args[1][::-1]
            yield [graph[a][b] for a, b in zip(nodes, nodes[1:])]
            del graph[nodes[0]][nodes[1]]


def describe(top: Path, kind: str, circle: list[Include], node_of: Callable[[Path], str]) -> str:
    names = " -> ".join(node_of(source) for source, _ in [*circle, circle[0]])
    lines = (f"    {top / source} includes {top / header}" for source, header in circle)
    return "\n".join([f"{top}: circle of {kind}: {names}", *lines])


def check(top: Path) -> Iterator[str]:
    includes = list(read_includes(top))
    for circle in find_circles(includes, file_of):
        yield describe(top, "files", circle, file_of)
    for circle in find_circles(includes, subfolder_of):
        if any(len(source.parts) > 1 for source, _ in circle):
            yield describe(top, "folders", circle, subfolder_of)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", metavar="FOLDER", type=Path, nargs="+")
    folders = parser.parse_args().folders
    for top in folders:
        if not top.is_dir():
            parser.error(f"{top} is not a folder")
    circles = [circle for top in folders for circle in check(top)]
    for circle in circles:
        print(circle, file=sys.stderr)
    return 1 if circles else 0


if __name__ == "__main__":
    sys.exit(main())
