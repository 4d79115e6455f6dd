"""The worker's buffers as PyTorch's tensors, on the host and on a GPU."""

from __future__ import annotations

import ctypes
import importlib
import math
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .._kernel import Unavailable
from .tensors import TYPE_NAMES, HostMemory, TensorSpec, import_framework
from .torch_overruns import find_overrun

DYNAMO_LIMITS = ("cache_size_limit", "accumulated_cache_size_limit")


class Torch:
    tensor_name = "torch.Tensor"

    def __init__(self) -> None:
        self.torch = import_framework("torch")
        self.tensor_type = self.torch.Tensor
        self.device = self.torch.device("cpu")
        self.weak_storage = importlib.import_module(
            "torch.multiprocessing.reductions"
        ).StorageWeakRef
        self.earlier_weights: dict[int, tuple[list[Any], int]] = {}

    def library_with_openmp(self) -> int | None:
        return ctypes.CDLL(self.torch._C.__file__)._handle

    def start(self, threads: int, device: int) -> None:
        if self.torch.get_num_threads() != threads:
            self.torch.set_num_threads(threads)
        # Past these, torch.compile would leave new shapes uncompiled, and so untested.
        for limit in DYNAMO_LIMITS if "torch._dynamo" in sys.modules else ():
            setattr(self.torch._dynamo.config, limit, 1 << 30)

    def use_stream(self, stream: int) -> None:
        """The host has none."""

    def release(self) -> None:
        """It keeps no memory for itself."""

    def dtype(self, name: str) -> Any:
        return getattr(self.torch, TYPE_NAMES[name])

    def view(self, address: int, spec: TensorSpec) -> Any:
        tensor = self.wrap(address, spec)
        if spec.name in ("w", "bias", "scale"):
            self.set_version(tensor, address)
        return tensor

    def set_version(self, tensor: Any, address: int) -> None:
        """While a kernel holds an earlier tensor at this address, PyTorch could change the values
        there only in place, which raises the version. Caches of weights rely on that."""
        storages, version = self.earlier_weights.get(address, ([], 0))
        while storages and storages[-1].expired():
            storages.pop()
        version = version + 1 if storages else 0
        for _ in range(version):
            self.torch.autograd.graph.increment_version(tensor)
        storages.append(self.weak_storage(tensor.untyped_storage()))
        self.earlier_weights[address] = (storages, version)

    def wrap(self, address: int, spec: TensorSpec) -> Any:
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
        if tensor.is_quantized:
            return "quantised; return its int_repr()"
        return None if tensor.layout == self.torch.strided else f"not dense, but {tensor.layout}"

    def spoil(self, tensor: Any, poison: float) -> None:
        if all(stride or size == 1 for stride, size in zip(tensor.stride(), tensor.shape)):
            with self.torch.inference_mode(tensor.is_inference()):
                tensor.detach().fill_(poison)

    def find_overrun(self, call: Callable[[], Any]) -> str | None:
        # Watching could stop torch.compile from compiling the kernel's later calls.
        if "torch._dynamo" in sys.modules and self.torch._dynamo.utils.counters["stats"]:
            return None
        return find_overrun(call)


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

    def wrap(self, address: int, spec: TensorSpec) -> Any:
        # As bytes, since the interface has no word for bf16.
        size = math.prod(spec.shape) * spec.dtype.itemsize
        interface = {"shape": (size,), "typestr": "|u1", "data": (address, False), "version": 2}
        memory = SimpleNamespace(__cuda_array_interface__=interface)
        return self.torch.as_tensor(memory, device=self.device).view(spec.dtype).view(spec.shape)

    def copy(self, target: Any, source: Any) -> None:
        self.torch.cuda.set_stream(self.stream)  # the kernel may have left another one current
        super().copy(target, source)
