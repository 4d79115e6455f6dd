"""Finds writes past the end of the tensors that a kernel allocates, which no guard page covers."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from typing import Any

FACTORIES = ("empty", "zeros", "ones", "full")
BAND_BYTES, BAND_VALUE = 4096, 0xA5


def add_band(tensor: Any) -> Any:
    """Its storage grows, and the tensor stays as it is."""
    import torch

    storage = tensor.untyped_storage()
    size = storage.nbytes()
    storage.resize_(size + BAND_BYTES)
    band = torch.empty(0, dtype=torch.uint8, device=tensor.device)
    return band.set_(storage, size, (BAND_BYTES,)).fill_(BAND_VALUE)


def dispatch(mode: Any, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
    kwargs = kwargs or {}
    result = function(*args, **kwargs)
    words = function.overloadpacket.__name__.split("_")  # as in new_empty and zeros_like
    outs = [kwargs[each.name] for each in function._schema.arguments if each.is_out]
    if outs or "resize" in words:
        # These may have grown a tensor into its band.
        grown = [each.untyped_storage().data_ptr() for each in outs or args[:1]]
        mode.made = [(s, b) for s, b in mode.made if b.untyped_storage().data_ptr() not in grown]
    elif function.namespace == "aten" and set(words) & set(FACTORIES) and result.numel():
        mode.made += [] if result.is_meta else [(result.shape, add_band(result))]
    return result


@functools.cache
def mode_class() -> Any:
    from torch.utils._python_dispatch import TorchDispatchMode

    made: Any = type("Bands", (TorchDispatchMode,), {})
    made.__torch_dispatch__ = dispatch  # in the class's body, it would import all of Dynamo
    return made


def find_overrun(call: Callable[[], Any]) -> str | None:
    """PyTorch may take other paths while it is watched, so the call's result is not used."""
    mode = mode_class()()
    mode.made = []
    with contextlib.suppress(Exception), mode:
        call()
    for shape, band in mode.made:
        if (band != BAND_VALUE).any():
            return f"wrote past the end of a tensor that it allocated, of shape {list(shape)}"
    return None
