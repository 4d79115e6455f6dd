"""Carries kernels from a test, a script or a notebook to a worker, as a plug-in file.

A kernel goes by value, with the globals that it uses as they are now. One that uses something that
cannot be pickled is looked up in its own file instead.
"""

from __future__ import annotations

import base64
import contextlib
import ctypes
import dataclasses
import importlib.abc
import importlib.machinery
import importlib.util
import io
import linecache
import os
import pickle
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from ._commands import Error
from ._kernel import Kernel
from ._worker.plugin_file import run_file
from ._worker.sources import is_users

TRITON_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")


def make_triton_function(function: Any, options: dict[str, Any]) -> Any:
    return importlib.import_module("triton").jit(function, **options)


def load_extension(name: str, path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind.__module__.startswith("triton.") and kind.__name__ in (
            "JITFunction",
            "InterpretedFunction",
        ):
            options = {name: getattr(value, name, None) for name in TRITON_OPTIONS}
            return make_triton_function, (value.fn, {k: v for k, v in options.items() if v})
        # PyTorch builds extensions in a folder that is on no path.
        path = getattr(value, "__file__", None) if kind is ModuleType else None
        if path and path.endswith(".so") and is_users(path):
            return load_extension, (value.__name__, path)
        if isinstance(value, ctypes.CDLL):
            raise pickle.PicklingError("a ctypes library is valid in one process only")
        return super().reducer_override(value)


def home_of(kernel: Kernel) -> ModuleType | None:
    """The user's module that defines it."""
    module = sys.modules.get(getattr(kernel.function, "__module__", None) or "")
    return module if is_users(getattr(module, "__file__", None) or "") else None


def by_value(kernel: Kernel) -> bytes:
    home = home_of(kernel)
    with contextlib.ExitStack() as stack:
        if home and home.__name__ not in cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(home)
            stack.callback(cloudpickle.unregister_pickle_by_value, home)
        out = io.BytesIO()
        Pickler(out).dump(kernel)
    return out.getvalue()


class FromFile:
    """Unpickles as the kernel that a file has under a name."""

    def __init__(self, path: str, variable: str, kernel: Kernel) -> None:
        fields = {k: v for k, v in vars(kernel).items() if k != "function"}
        self.arguments = (os.path.realpath(path), variable, fields)

    def __reduce__(self) -> tuple[Any, ...]:
        return kernel_from_file, self.arguments


def kernel_from_file(path: str, variable: str, fields: dict[str, Any]) -> Kernel:
    found = getattr(run_file(Path(path)), variable)
    return Kernel(found.function if isinstance(found, Kernel) else found, **fields)


def pickled(kernel: Kernel) -> bytes:
    try:
        return by_value(kernel)
    except (pickle.PicklingError, AttributeError, RuntimeError, TypeError, ValueError) as error:
        cause = error
    for module in list(sys.modules.values()):
        names = getattr(module, "__dict__", {})
        path = names.get("__file__")
        if isinstance(path, str) and is_users(path):
            for variable, value in names.items():
                if (value.function if isinstance(value, Kernel) else value) is kernel.function:
                    return pickle.dumps(FromFile(path, variable, kernel))
    raise Error(
        f"the kernel {kernel.name} runs in another process, and uses something that cannot be sent "
        f"there ({cause}); create that inside the kernel, or define the kernel at the top level "
        "of a file"
    )


@dataclasses.dataclass
class Surroundings:
    """What the caller's interpreter has, and unpickling may need."""

    path: list[str]
    files: dict[str, str]
    """The user's modules, some of which no path leads to."""
    homes: list[str]
    """The kernels' modules, whose import may register PyTorch operators."""
    libraries: list[str]
    cells: dict[str, Any]
    """A notebook's sources, for tracebacks and for Triton."""


def surroundings_of(kernels: list[Kernel]) -> Surroundings:
    files = {}
    for name, module in list(sys.modules.items()):
        path = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(path, str) and is_users(path) and os.path.isfile(path) and name != "__main__":
            files[name] = os.path.abspath(path)
    homes = [home.__name__ for home in map(home_of, kernels) if home and home.__name__ in files]
    torch = sys.modules.get("torch")
    libraries = sorted(filter(is_users, torch.ops.loaded_libraries)) if torch else []
    cells = {k: v for k, v in linecache.cache.items() if len(v) > 1 and not os.path.exists(k)}
    return Surroundings(list(map(os.path.abspath, sys.path)), files, homes, libraries, cells)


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
    return {f"kernel_{index}": pickle.loads(each) for index, each in enumerate(kernels)}
