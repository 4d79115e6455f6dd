"""Which operator of a PyTorch model used which tensor. It keeps no tensor alive."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

ALIASES = ("alias", "detach")


@dataclass(eq=False)
class Value:
    """A tensor, until an operator writes to it."""

    shape: tuple[int, ...]
    dtype: Any
    users: list[Step] = field(default_factory=list)
    is_kept: bool = False
    """The model returned it or stored it."""


@dataclass(eq=False)
class Step:
    """One call, with values in place of its tensors."""

    function: Any
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]
    inputs: list[Value]
    output: Value
    order: int

    @property
    def name(self) -> str:
        """The same for the form that works in place."""
        return str(self.function.overloadpacket.__name__).strip("_")


class Dataflow:
    def __init__(self) -> None:
        from torch.utils.weak import WeakIdKeyDictionary

        self.values = WeakIdKeyDictionary()
        self.steps = 0

    def value_of(self, tensor: Any) -> Value:
        value: Value = self.values.setdefault(tensor, Value(tuple(tensor.shape), tensor.dtype))
        return value

    def see(self, function: Any, arguments: Any, keywords: Any, result: Any) -> None:
        import torch
        from torch.utils._pytree import tree_leaves, tree_map_only

        if function.overloadpacket.__name__ in ALIASES:
            self.values[result] = self.value_of(arguments[0])
            return
        given = tree_map_only(torch.Tensor, self.value_of, (arguments, keywords))
        inputs = [each for each in tree_leaves(given) if isinstance(each, Value)]
        results = [each for each in tree_leaves(result) if isinstance(each, torch.Tensor)]
        for tensor in results:
            self.values.pop(tensor, None)
        output = self.value_of(results[0]) if results else Value((), None)
        step = Step(function, given[0], given[1], inputs, output, self.steps)
        self.steps += 1
        for value in set(inputs):
            value.users.append(step)

    def finish(self) -> None:
        """To be called while the model's output is alive."""
        for value in self.values.values():
            value.is_kept = True
