"""What the worker needs of a framework. Its buffers become tensors with no copy."""

from __future__ import annotations

import ctypes
import importlib
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from .._kernel import Unavailable

TYPE_NAMES = {
    "f32": "float32",
    "f16": "float16",
    "bf16": "bfloat16",
    "s8": "int8",
    "u8": "uint8",
    "s32": "int32",
    "e4m3": "float8_e4m3fn",
    "e5m2": "float8_e5m2",
}
# Each view says how much of it is real.
HostMemory = ctypes.c_char * (1 << 46)


class TensorSpec(NamedTuple):
    name: str
    dtype: Any
    shape: tuple[int, ...]


class Framework(Protocol):
    tensor_type: Any
    tensor_name: str

    def library_with_openmp(self) -> int | None: ...
    def start(self, threads: int, device: int) -> None: ...
    def use_stream(self, stream: int) -> None: ...
    def release(self) -> None: ...
    def dtype(self, name: str) -> Any: ...
    def view(self, address: int, spec: TensorSpec) -> Any: ...
    def address(self, tensor: Any) -> int: ...
    def copy(self, target: Any, source: Any) -> None: ...

    def misplaced(self, tensor: Any) -> str | None:
        """Why the tensor is not a dense one in this memory."""

    def spoil(self, tensor: Any, poison: float) -> None:
        """Fills it, unless it is a constant that was only broadcast."""

    def find_overrun(self, call: Callable[[], Any]) -> str | None:
        """Makes the call, and describes a write past a tensor that it has allocated."""


def import_framework(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except (ImportError, OSError) as error:
        raise Unavailable(
            f"{sys.executable} cannot import {name} ({error}); install it, or name another "
            "Python in CONVRIG_PYTHON"
        ) from error
