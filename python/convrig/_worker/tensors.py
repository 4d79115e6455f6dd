"""The worker's buffers as each framework's tensors, with no copy."""

from __future__ import annotations

import ctypes
import functools
import importlib
import math
import sys
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol

from .._conv import Unsupported
from .._kernel import Kernel, Unavailable

TYPE_NAMES = {"f32": "float32", "f16": "float16", "bf16": "bfloat16"}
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

    def spoil(self, tensor: Any) -> None:
        """Fills it with NaN, unless it is a constant that was only broadcast."""


def import_framework(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except (ImportError, OSError) as error:
        raise Unavailable(
            f"{sys.executable} cannot import {name} ({error}); install it, or name another "
            "Python in CONVRIG_PYTHON"
        ) from error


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
        if name == "bf16":
            try:
                import_framework("ml_dtypes")  # which adds the type to NumPy
            except Unavailable as error:
                raise Unsupported(f"NumPy needs ml_dtypes for bf16: {error}") from error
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

    def spoil(self, tensor: Any) -> None:
        if tensor.flags.writeable:
            tensor.fill(math.nan)


class Torch:
    tensor_name = "torch.Tensor"

    def __init__(self) -> None:
        self.torch = import_framework("torch")
        self.tensor_type = self.torch.Tensor
        self.device = self.torch.device("cpu")

    def library_with_openmp(self) -> int | None:
        return ctypes.CDLL(self.torch._C.__file__)._handle

    def start(self, threads: int, device: int) -> None:
        if self.torch.get_num_threads() != threads:
            self.torch.set_num_threads(threads)

    def use_stream(self, stream: int) -> None:
        """The host has none."""

    def release(self) -> None:
        """It keeps no memory for itself."""

    def dtype(self, name: str) -> Any:
        return getattr(self.torch, TYPE_NAMES[name])

    def view(self, address: int, spec: TensorSpec) -> Any:
        memory = HostMemory.from_address(address)
        flat = self.torch.frombuffer(memory, dtype=spec.dtype, count=math.prod(spec.shape))
        return flat.view(spec.shape)

    def address(self, tensor: Any) -> int:
        return int(tensor.data_ptr())

    def copy(self, target: Any, source: Any) -> None:
        target.copy_(source.detach())

    def misplaced(self, tensor: Any) -> str | None:
        if tensor.device != self.device:
            return f"on {tensor.device}, and not on {self.device}"
        return None if tensor.layout == self.torch.strided else f"not dense, but {tensor.layout}"

    def spoil(self, tensor: Any) -> None:
        if all(stride or size == 1 for stride, size in zip(tensor.stride(), tensor.shape)):
            with self.torch.inference_mode(tensor.is_inference()):
                tensor.detach().fill_(math.nan)


class TorchOnCuda(Torch):
    def start(self, threads: int, device: int) -> None:
        super().start(threads, device)
        import_framework("numpy")  # without which PyTorch cannot view device memory
        if not self.torch.cuda.is_available():
            raise Unavailable(f"PyTorch {self.torch.__version__} finds no usable GPU")
        self.device = self.torch.device("cuda", device)
        self.torch.cuda.set_device(self.device)

    def use_stream(self, stream: int) -> None:
        self.stream = self.torch.cuda.ExternalStream(stream, self.device)
        self.torch.cuda.set_stream(self.stream)

    def release(self) -> None:
        self.torch.cuda.empty_cache()  # or the next case might seem not to fit

    def view(self, address: int, spec: TensorSpec) -> Any:
        # As bytes, since the interface has no word for bf16.
        size = math.prod(spec.shape) * spec.dtype.itemsize
        interface = {"shape": (size,), "typestr": "|u1", "data": (address, False), "version": 2}
        memory = SimpleNamespace(__cuda_array_interface__=interface)
        return self.torch.as_tensor(memory, device=self.device).view(spec.dtype).view(spec.shape)

    def copy(self, target: Any, source: Any) -> None:
        self.torch.cuda.set_stream(self.stream)  # the kernel may have left another one current
        super().copy(target, source)


@functools.cache
def framework_for(kernel: Kernel) -> Framework:
    if kernel.framework == "numpy":
        return NumPy()
    return TorchOnCuda() if kernel.device == "cuda" else Torch()
