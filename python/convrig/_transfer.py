"""Carries kernels from a test, a script or a notebook to a worker, as a plug-in file."""

from __future__ import annotations

import base64
import contextlib
import dataclasses
import importlib.abc
import importlib.machinery
import importlib.util
import linecache
import os
import pickle
import sys
from typing import Any

from ._kernel import Kernel
from ._pickling import FAILURES, pickle_kernel, users_modules
from ._program import Error
from ._worker.sources import is_users


def pickled(kernel: Kernel) -> bytes:
    try:
        return pickle_kernel(kernel)
    except FAILURES as error:
        raise Error(
            f"the kernel {kernel.name} runs in another process, and uses something that cannot be "
            f"sent there ({error}); create that inside the kernel, or at the top level of a file"
        ) from error


@dataclasses.dataclass
class Surroundings:
    """What the caller's interpreter has, and unpickling may need."""

    path: list[str]
    files: dict[str, str]
    """The user's modules, some of which no path leads to."""
    settings: dict[str, dict[str, Any]]
    """Their plain globals, which a test may have changed since it imported them."""
    homes: list[str]
    """The kernels' modules, whose import may register PyTorch operators."""
    libraries: list[str]
    cells: dict[str, Any]
    """A notebook's sources, for tracebacks and for Triton."""


def is_plain(value: Any) -> bool:
    return (
        all(map(is_plain, value))
        if type(value) is tuple
        else type(value) in (bool, int, float, str)
    )


def surroundings_of(kernels: list[Kernel]) -> Surroundings:
    files = {name: path for name, _, path in users_modules() if name != "__main__"}
    homes = sorted(files.keys() & {getattr(each.function, "__module__", "") for each in kernels})
    torch = sys.modules.get("torch")
    libraries = sorted(filter(is_users, torch.ops.loaded_libraries)) if torch else []
    cells = {k: v for k, v in linecache.cache.items() if len(v) > 1 and not os.path.exists(k)}
    settings = {
        name: {k: v for k, v in vars(sys.modules[name]).items() if is_plain(v) and k[:2] != "__"}
        for name in files
    }
    path = list(map(os.path.abspath, sys.path))
    return Surroundings(path, files, settings, homes, libraries, cells)


class FileFinder(importlib.abc.MetaPathFinder):
    def __init__(self, files: dict[str, str]) -> None:
        self.files = files

    def find_spec(self, name: str, *_: Any, **__: Any) -> importlib.machinery.ModuleSpec | None:
        path = self.files.get(name)
        return importlib.util.spec_from_file_location(name, path) if path else None


def plugin_source(kernels: list[Kernel]) -> str:
    payload = pickle.dumps((surroundings_of(kernels), [pickled(kernel) for kernel in kernels]))
    # The fork server reads these lines, and imports the frameworks once for all workers.
    frameworks = "".join(f"import {name}\n" for name in sorted({k.framework for k in kernels}))
    return (
        f"{frameworks}from convrig._transfer import restore\n"
        f"globals().update(restore({base64.b64encode(payload)!r}))\n"
    )


def restore(payload: bytes) -> dict[str, Kernel]:
    around, kernels = pickle.loads(base64.b64decode(payload))
    sys.path[:] = around.path
    sys.meta_path.append(FileFinder(around.files))
    linecache.cache.update(around.cells)
    for name in around.homes:
        with contextlib.suppress(Exception):  # the kernel itself does not depend on it
            importlib.import_module(name)
    for library in around.libraries:
        sys.modules["torch"].ops.load_library(library)
    restored = {f"kernel_{index}": pickle.loads(each) for index, each in enumerate(kernels)}
    for name in around.settings.keys() & sys.modules.keys():
        vars(sys.modules[name]).update(around.settings[name])
    return restored
