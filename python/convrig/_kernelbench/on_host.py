"""Keeps every tensor on the host, so that a file which was written for a GPU runs without one."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._device import _device_constructors

CUDA_CALLS = ("synchronize", "set_device")


class OnHost(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = dict(kwargs or {})
        if function in (torch.Tensor.cuda, torch.Tensor.pin_memory):
            return args[0]
        if function in (torch.Tensor.to, torch._C._nn._parse_to):  # the second is Module.to's
            at = int(function is torch.Tensor.to)
            if args[at:] and isinstance(args[at], (str, int, torch.device)):
                args = (*args[:at], "cpu", *args[at + 1 :])
        # A constructor would take the default device, which the file may have set.
        if "device" in kwargs or function in _device_constructors():
            kwargs["device"] = "cpu"
        kwargs.pop("pin_memory", None)
        return function(*args, **kwargs)


@contextlib.contextmanager
def on_host() -> Iterator[None]:
    """The calls of CUDA stay replaced, as the process ends with the tracing."""
    for name in CUDA_CALLS:
        setattr(torch.cuda, name, lambda *_, **__: None)
    with OnHost():
        yield
