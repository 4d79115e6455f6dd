"""The worker's buffers as NumPy's arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from .._conv import Unsupported
from .._kernel import Unavailable
from .tensors import TYPE_NAMES, HostMemory, TensorSpec, import_framework


class NumPy:
    tensor_name = "numpy.ndarray"

    def __init__(self) -> None:
        self.numpy = import_framework("numpy")
        self.tensor_type = self.numpy.ndarray

    def library_with_openmp(self) -> int | None:
        return None

    def start(self, threads: int, device: int) -> None:
        """Its BLAS follows OMP_NUM_THREADS, which the program has set."""

    def use_stream(self, stream: int) -> None:
        """The host has none."""

    def release(self) -> None:
        """It keeps no memory for itself."""

    def dtype(self, name: str) -> Any:
        if name in ("bf16", "e4m3", "e5m2"):
            try:
                import_framework("ml_dtypes")  # which adds the type to NumPy
            except Unavailable as error:
                raise Unsupported(f"NumPy needs ml_dtypes for {name}: {error}") from error
        return self.numpy.dtype(TYPE_NAMES[name])

    def view(self, address: int, spec: TensorSpec) -> Any:
        memory = HostMemory.from_address(address)
        return self.numpy.frombuffer(memory, spec.dtype, math.prod(spec.shape)).reshape(spec.shape)

    def address(self, tensor: Any) -> int:
        return int(tensor.ctypes.data)

    def copy(self, target: Any, source: Any) -> None:
        target[...] = source

    def misplaced(self, tensor: Any) -> str | None:
        return None

    def spoil(self, tensor: Any, poison: float) -> None:
        if tensor.flags.writeable:
            tensor.fill(poison)

    def find_overrun(self, call: Callable[[], Any]) -> str | None:
        """NumPy checks its own indices."""
        return None
