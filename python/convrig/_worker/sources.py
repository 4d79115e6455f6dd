"""The files that a kernel's code comes from, for a row's `code` hash and for `convrig keep`."""

from __future__ import annotations

import ast
import contextlib
import functools
import glob
import os
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any

from .._program import PACKAGE, prefix
from .plugin_file import import_root

SITE_FOLDERS = tuple(f"{path}/" for path in (*site.getsitepackages(), site.getusersitepackages()))
INSTALLED = (*SITE_FOLDERS, f"{sysconfig.get_path('stdlib')}/", f"{PACKAGE}/", "<frozen ")


def is_users(path: str) -> bool:
    return not path.startswith(INSTALLED)


@functools.cache
def records_in(folder: str) -> dict[str, str]:
    """By the package's name. A record has a hash of each of its files, so it can stand for all."""
    records = glob.glob(f"{glob.escape(folder)}*.dist-info/RECORD")
    return {Path(record).parent.name.split("-")[0].lower(): record for record in records}


def file_standing_for(module: str, path: str) -> str | None:
    package = module.partition(".")[0]
    folder = next((folder for folder in SITE_FOLDERS if path.startswith(folder)), None)
    if package == "convrig" or not (folder or is_users(path)):
        return None
    if not folder:
        return os.path.realpath(path)
    # Without a record, a package's top and its compiled parts must do.
    is_telling = module == package or path.endswith(".so")
    return records_in(folder).get(package.lower(), path if is_telling else None)


@functools.cache
def files_imported_by(path: str, root: str) -> list[str]:
    """Those under the root, even if only a function that has not run yet imports them."""
    found = []
    for node in ast.walk(ast.parse(Path(path).read_bytes())):
        if not isinstance(node, (ast.Import, ast.ImportFrom)):
            continue
        level, module = getattr(node, "level", 0), getattr(node, "module", None) or ""
        for alias in node.names:
            place = Path(path).parents[level - 1] if level else Path(root)
            for part in filter(None, f"{module}.{alias.name}".split(".")):
                found += [place / f"{part}.py", place / part / "__init__.py"]
                place /= part
    return [str(each) for each in found if os.path.isfile(each)]


def mapped_libraries(root: str) -> list[str]:
    """The user's, under the root. Python hears nothing of what the loader brings in."""
    with open("/proc/self/maps", "rb") as maps:
        paths = [os.fsdecode(line.split(None, 5)[-1].rstrip(b"\n")) for line in maps]
    # An environment, or convrig itself, may lie under the root.
    folders = (f"{sys.prefix}/lib", f"{sys.base_prefix}/lib", f"{prefix()}/lib/convrig")
    others = tuple(f"{os.path.realpath(folder)}/" for folder in folders)
    paths = [path for path in paths if path.startswith(root) and not path.startswith(others)]
    return [path for path in paths if ".so" in path and is_users(path) and os.path.isfile(path)]


class Sources:
    def __init__(self, plugin: str) -> None:
        self.root = f"{import_root(Path(plugin))}/"
        self.found: dict[str, None] = {}
        # What Python starts with, such as the hooks of .pth files, is no part of a kernel.
        self.modules_seen = {name for name in sys.modules if name.startswith("_")}
        self.libraries_seen = mapped_libraries(self.root)
        sys.addaudithook(self.note_event)

    def note_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Notes the libraries that are loaded, and what is read from the plug-in's folder, such as
        the sources of an extension or a table of tile sizes."""
        if event not in ("open", "ctypes.dlopen"):
            return
        if not isinstance(arguments[0], (str, os.PathLike)):
            return
        path = os.path.realpath(arguments[0])
        is_read = event == "open" and arguments[2] & os.O_ACCMODE == os.O_RDONLY
        wanted = event == "ctypes.dlopen" or (is_read and path.startswith(self.root))
        if wanted and is_users(path) and not path.endswith(".pyc") and os.path.isfile(path):
            self.found[path] = None

    def paths(self) -> list[str]:
        self.found |= dict.fromkeys(
            path for path in mapped_libraries(self.root) if path not in self.libraries_seen
        )
        for name in sorted(sys.modules.keys() - self.modules_seen):
            self.modules_seen.add(name)
            # Not getattr, on which a lazy module would import more.
            path = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            has_file = isinstance(path, str) and name != "__main__" and os.path.isfile(path)
            if has_file and (standing := file_standing_for(name, str(path))):
                self.found[standing] = None
        paths = list(self.found)
        for path in paths:  # which grows
            if path.startswith(self.root) and path.endswith(".py") and is_users(path):
                with contextlib.suppress(OSError, SyntaxError, ValueError):
                    paths += [
                        new
                        for new in dict.fromkeys(files_imported_by(path, self.root))
                        if new not in paths
                    ]
        return paths
