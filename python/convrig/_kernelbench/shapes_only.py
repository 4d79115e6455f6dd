"""Computes small tensors, such as a model's constants, and only the shapes of large ones.

A large tensor, and whatever is made from one, is hollow: a single 1, broadcast to its shape. The
meta device gives that shape. Meta tensors themselves would not do, because they cannot be mixed
with real ones, read or printed.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

from .guesses import Guesses

MOST_ELEMENTS = 1 << 14
READERS = (torch.Tensor.tolist, torch.Tensor.numpy, torch.Tensor.__array__)
aten = torch.ops.aten
DENSE_VIEWS = (aten.as_strided.default, aten.view_as_complex.default, aten.view.dtype)


def tensors_in(values: Any) -> list[Any]:
    return [each for each in tree_leaves(values) if isinstance(each, torch.Tensor)]


def to_meta(tensor: Any) -> Any:
    return torch.empty(tensor.shape, dtype=tensor.dtype, device="meta")


def call_on_meta(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    args, kwargs = tree_map_only(torch.Tensor, to_meta, (args, kwargs))
    if any(each.name == "device" and each.kwarg_only for each in function._schema.arguments):
        kwargs = {**kwargs, "device": torch.device("meta")}
    return function(*args, **kwargs)


def sample_of(tensor: Any) -> Any:
    return torch.ones([min(size, 8) for size in tensor.shape], dtype=tensor.dtype)


def written_by(function: Any, args: Any, kwargs: dict[str, Any]) -> list[Any]:
    parameters = function._schema.arguments
    given = dict(zip((each.name for each in parameters), args)) | kwargs
    return tensors_in(
        [
            given.get(each.name)
            for each in parameters
            if each.alias_info and each.alias_info.is_write
        ]
    )


def only_changes_the_view(function: Any) -> bool:
    """A hollow tensor has these as any other does, but for those that need dense memory."""
    is_view = function.is_view or torch.Tag.inplace_view in function.tags
    return is_view and function not in DENSE_VIEWS


def needs_values(function: Any, error: RuntimeError) -> bool:
    """Another library's operator has no tags, and says so only in its error."""
    tags = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
    return bool(tags & set(function.tags)) or "data-dependent" in str(error)


class ShapesOnly(TorchDispatchMode):  # type: ignore[misc]
    def __init__(self, guesses: Guesses) -> None:
        super().__init__()
        self.guesses = guesses
        # By address. They are kept, so that no real tensor gets that address later.
        self.hollow_storages: dict[int, Any] = {}

    def is_hollow(self, tensor: Any) -> bool:
        return tensor.numel() > MOST_ELEMENTS or (
            tensor.numel() > 0 and tensor.untyped_storage().data_ptr() in self.hollow_storages
        )

    def mark_hollow(self, tensor: Any) -> Any:
        storage = tensor.untyped_storage()
        self.hollow_storages[storage.data_ptr()] = storage
        return tensor

    def hollow_like(self, tensor: Any) -> Any:
        return self.mark_hollow(torch.ones((), dtype=tensor.dtype).expand(tensor.shape))

    def __torch_dispatch__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        # In inference mode, those that are made of other operators come whole.
        if torch.is_inference_mode_enabled():
            with self:
                if (result := function.decompose(*args, **kwargs)) is not NotImplemented:
                    return result
        if function.overloadpacket in (aten.convolution, aten._convolution):
            self.guesses.note_layer()
        # Or OnHost would move the meta tensors to the host too.
        with torch._C.DisableTorchFunction():
            if only_changes_the_view(function):
                return function(*args, **kwargs)
            if any(map(self.is_hollow, tensors_in((args, kwargs)))):
                return self.call_on_hollow(function, args, kwargs)
            return self.call_on_real(function, args, kwargs)

    def call_on_real(self, function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if function._schema.is_mutable:
            return function(*args, **kwargs)
        try:
            shapes = call_on_meta(function, args, kwargs)
        except Exception:  # it needs the values, or the real call will say what is wrong
            shapes = None
        if any(each.numel() > MOST_ELEMENTS for each in tensors_in(shapes)):
            return tree_map_only(torch.Tensor, self.hollow_like, shapes)
        return function(*args, **kwargs)

    def call_on_hollow(self, function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if written := [self.mark_hollow(each) for each in written_by(function, args, kwargs)]:
            if function._schema.name.endswith("_"):
                return args[0] if function._schema.returns else None
            if any(each.is_out for each in function._schema.arguments):
                return self.fill_outs(written, function, args, kwargs)
        if function is aten.index.Tensor:
            args = (args[0], [each for index in args[1] for each in self.positions_in(index)])
        try:
            result = call_on_meta(function, args, kwargs)
        except RuntimeError as error:
            if not needs_values(function, error):
                raise
            result = self.guess(function, args, kwargs)
        return tree_map_only(torch.Tensor, self.hollow_like, result)

    def fill_outs(self, outs: list[Any], function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """An `out` may come empty, for the operator to resize."""
        for out, shape in zip(outs, tensors_in(call_on_meta(function, args, kwargs))):
            if out.shape != shape.shape:
                out.set_(self.hollow_like(shape))
        return outs[0] if len(outs) == 1 else tuple(outs)

    def positions_in(self, index: Any) -> list[Any]:
        """A mask as lists of positions, whose length the meta device cannot know."""
        if index is None or index.dtype != torch.bool:
            return [index]
        if not self.is_hollow(index):
            return list(index.nonzero(as_tuple=True))
        return list(self.guess(aten.nonzero.default, (index,), {}).unbind(1))

    def guess(self, function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """For an operator that reads values. A number is 1, and a mask keeps everything."""
        self.guesses.note()
        first, name = args[0], function.overloadpacket.__name__
        if name == "nonzero":
            return torch.empty(first.numel(), first.dim(), dtype=torch.long, device="meta")
        if name == "masked_select":
            return (to_meta(first) * to_meta(args[1])).flatten()
        args, kwargs = tree_map_only(torch.Tensor, sample_of, (args, kwargs))
        result = function(*args, **kwargs)
        return self.guesses.truth() if isinstance(result, bool) else result


class HollowMethods(TorchFunctionMode):  # type: ignore[misc]
    """For the methods that look at a tensor's memory without calling an operator."""

    def __init__(self, shapes: ShapesOnly) -> None:
        super().__init__()
        self.shapes = shapes

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is torch.Tensor.is_contiguous and self.shapes.is_hollow(args[0]):
            return True
        if function in READERS and self.shapes.is_hollow(args[0]):
            self.shapes.guesses.note()
        return function(*args, **(kwargs or {}))


@contextlib.contextmanager
def shapes_only(guesses: Guesses) -> Iterator[None]:
    with ShapesOnly(guesses) as mode, HollowMethods(mode):
        yield
