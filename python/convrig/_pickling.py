"""Pickles a kernel by value, with the globals that it uses as they are now.

A global that cannot be pickled, such as a lock or a PyTorch operator, is looked up in its own file
instead.
"""

from __future__ import annotations

import contextlib
import ctypes
import importlib
import importlib.util
import io
import os
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle

from ._kernel import Kernel
from ._worker.plugin_file import run_file
from ._worker.sources import is_users

FAILURES = (pickle.PickleError, AttributeError, RuntimeError, TypeError, ValueError)
TRITON_FUNCTIONS = ("JITFunction", "InterpretedFunction")
TRITON_OPTIONS = ("do_not_specialize", "do_not_specialize_on_alignment", "debug", "noinline")


def users_modules() -> Iterator[tuple[str, ModuleType, str]]:
    """Each with its name and its file."""
    for name, module in list(sys.modules.items()):
        path = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(path, str) and is_users(path) and os.path.isfile(path):
            yield name, module, os.path.realpath(path)


class Global(NamedTuple):
    module: str
    path: str
    name: str
    is_kernels_function: bool = False

    def find(self) -> Any:
        is_script = self.module == "__main__"
        module = run_file(Path(self.path)) if is_script else importlib.import_module(self.module)
        value = getattr(module, self.name)
        return value.function if self.is_kernels_function else value


def users_globals() -> dict[int, Global]:
    """By the ids of their values."""
    found: dict[int, Global] = {}
    for module_name, module, path in users_modules():
        for name, value in vars(module).items():
            found.setdefault(id(value), Global(module_name, path, name))
            if type(value) is Kernel:
                found.setdefault(id(value.function), Global(module_name, path, name, True))
    return found


def make_triton_function(function: Any, options: dict[str, Any]) -> Any:
    return importlib.import_module("triton").jit(function, **options)


def load_extension(name: str, path: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, places: dict[int, Global], is_picklable: dict[int, bool]) -> None:
        self.out = io.BytesIO()
        super().__init__(self.out)
        self.places, self.is_picklable = places, is_picklable

    def can_pickle(self, value: Any) -> bool:
        if id(value) not in self.is_picklable:
            self.is_picklable[id(value)] = True  # while it is tried
            try:
                Pickler(self.places, self.is_picklable).dump(value)
            except FAILURES:
                self.is_picklable[id(value)] = False
        return self.is_picklable[id(value)]

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if id(value) in self.places and not self.can_pickle(value):
            return Global.find, (self.places[id(value)],)
        if kind.__name__ in TRITON_FUNCTIONS and kind.__module__.startswith("triton."):
            options = {name: getattr(value, name, None) for name in TRITON_OPTIONS}
            return make_triton_function, (value.fn, {k: v for k, v in options.items() if v})
        if issubclass(kind, ModuleType):
            path = vars(value).get("__file__") or ""
            if path.endswith(".so") and is_users(path):  # PyTorch builds these on no path
                return load_extension, (value.__name__, path)
            name = value.__name__
            if kind is not ModuleType and sys.modules.get(name) is value:
                return importlib.import_module, (name,)  # such as torch.ops
        if issubclass(kind, ctypes.CDLL):
            raise pickle.PicklingError("a ctypes library is valid in one process only")
        return super().reducer_override(value)


def pickle_kernel(kernel: Kernel) -> bytes:
    """Raises one of FAILURES."""
    home = getattr(kernel.function, "__module__", None)
    with contextlib.ExitStack() as undo:
        for name, module, _ in users_modules():
            if name == home and name not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                undo.callback(cloudpickle.unregister_pickle_by_value, module)
        pickler = Pickler(users_globals(), {})
        pickler.dump(kernel)
    return pickler.out.getvalue()
