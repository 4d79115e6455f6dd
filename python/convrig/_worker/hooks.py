"""The functions that the worker's C library calls. See runner/worker/python_hooks.h."""

from __future__ import annotations

import contextlib
import ctypes
import faulthandler
import functools
import json
import os
import sys
from collections.abc import Callable
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

from .._conv import Unsupported
from .._kernel import FRAMEWORKS, Kernel, Unavailable
from . import allocator
from .calls import Calls, WrongOutput
from .cases import advice_on_kind, conv_for, shapes_for
from .errors import describe
from .numpy_tensors import NumPy
from .plugin_file import load_kernels
from .sources import Sources
from .tensors import Framework, TensorSpec
from .torch_tensors import Torch, TorchOnCuda

OK, UNSUPPORTED, UNAVAILABLE, ERROR, WRONG_OUTPUT = range(5)

FUNCTIONS = {
    "load": CFUNCTYPE(c_int, c_char_p, c_size_t, c_int),
    "prepare": CFUNCTYPE(c_int, c_char_p),
    "bind": CFUNCTYPE(c_int, POINTER(c_void_p), c_void_p, c_bool),
    "run": CFUNCTYPE(c_int),
    "fetch": CFUNCTYPE(c_int, c_bool),
    "release": CFUNCTYPE(c_int),
    "list_files": CFUNCTYPE(c_int, c_int),
}


class Hooks(ctypes.Structure):
    _fields_ = (
        *FUNCTIONS.items(),
        *((name, c_char_p) for name in ("name", "layout", "dtypes", "directions", "takes")),
        ("on_device", c_bool),
        ("returns_output", c_bool),
        ("library", c_void_p),
        ("math", c_char_p),
        ("message", c_char_p),
    )


def encode(*words: str) -> bytes:
    return ",".join(words).encode(errors="backslashreplace")


@functools.cache
def framework_for(kernel: Kernel) -> Framework:
    if kernel.framework == "numpy":
        return NumPy()
    return TorchOnCuda() if kernel.device == "cuda" else Torch()


class Worker:
    kernel: Kernel
    calls: Calls
    sources: Sources

    def __init__(self, report_imports: int) -> None:
        self.report_imports = report_imports
        self.kernels: list[Kernel] | None = None
        self.hooks = Hooks(
            **{name: kind(self.guarded(getattr(self, name))) for name, kind in FUNCTIONS.items()}
        )
        allocator.keep_freed_memory()

    def guarded(self, function: Callable[..., None]) -> Callable[..., int]:
        def call(*arguments: Any) -> int:
            try:
                function(*arguments)
            except BaseException as error:
                return self.fail(error)
            return OK

        return call

    def fail(self, error: BaseException) -> int:
        statuses = {Unsupported: UNSUPPORTED, Unavailable: UNAVAILABLE, WrongOutput: WRONG_OUTPUT}
        status = next((code for kind, code in statuses.items() if isinstance(error, kind)), ERROR)
        message = describe(error) if status == ERROR else str(error) or "it gave no reason"
        # Otherwise a kernel could decline just the values that it gets wrong.
        if status == UNSUPPORTED and hasattr(self, "calls") and self.calls.has_returned:
            status, message = ERROR, f"declined a case that it had already run: {message}"
        elif status in (ERROR, WRONG_OUTPUT) and hasattr(self, "calls"):
            message += advice_on_kind(self.kernel, self.calls.conv)
        self.hooks.message = encode(message)
        return status

    def load(self, path: bytes, index: int, traceback: int) -> None:
        if traceback >= 0:
            faulthandler.enable(os.dup(traceback))
        if self.kernels is None:
            self.sources = Sources(os.fsdecode(path))
            self.kernels = load_kernels(os.fsdecode(path))
        if index >= len(self.kernels):
            self.hooks.name = None
            return
        kernel = self.kernel = self.kernels[index]
        self.hooks.name = encode(kernel.name)
        self.hooks.layout = encode(kernel.layout)
        self.hooks.dtypes = encode(*kernel.dtypes)
        self.hooks.directions = encode(*kernel.directions)
        self.hooks.takes = encode(*kernel.takes)
        self.hooks.math = encode(*kernel.math)
        self.hooks.on_device = kernel.device == "cuda"
        self.hooks.returns_output = not kernel.has_parameter("out")
        with contextlib.suppress(Unavailable):  # which `prepare` reports
            self.hooks.library = framework_for(kernel).library_with_openmp()
        with contextlib.suppress(BlockingIOError):
            imported = " ".join(name for name in FRAMEWORKS if name in sys.modules)
            os.write(self.report_imports, f"{imported} ".encode())

    def prepare(self, description: bytes) -> None:
        text, _, options = os.fsdecode(description).partition("\n")
        case = json.loads(text)
        conv = conv_for(self.kernel, case, options)
        framework = framework_for(self.kernel)
        framework.start(case["threads"], case["device"])
        specs = [
            each and TensorSpec(each["name"], framework.dtype(each["dtype"]), shape)
            for each, shape in zip(case["tensors"], shapes_for(self.kernel, case))
        ]
        plan = self.kernel.plan(conv)
        self.calls = Calls(self.kernel, conv, framework, specs)
        self.hooks.math = encode(*plan.math)
        self.hooks.message = encode(plan.algorithm)

    def bind(self, addresses: Any, stream: int | None, timed: bool) -> None:
        allocator.poison_new_memory(not timed and self.kernel.device == "cpu")
        self.calls.bind(addresses, stream or 0, timed)

    def run(self) -> None:
        self.calls.run()

    def fetch(self, again: bool) -> None:
        self.calls.fetch(again)

    def release(self) -> None:
        del self.calls
        framework_for(self.kernel).release()
        allocator.poison_new_memory(False)

    def list_files(self, fd: int) -> None:
        with open(fd, "wb", closefd=False) as out:
            out.writelines(os.fsencode(path) + b"\0" for path in self.sources.paths())
