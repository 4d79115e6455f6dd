"""The convolutions of a PyTorch model, as cases."""

from __future__ import annotations

import collections
import contextlib
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from ._worker.tensors import TYPE_NAMES

DTYPES = {f"torch.{name}": ours for ours, name in TYPE_NAMES.items() if ours != "s32"}
COMPOSITES = {"pad", "_convolution_mode"}
COMPOSITES |= {f"conv{kind}{axes}d" for kind in ("", "_transpose") for axes in (1, 2, 3)}


def from_torch(model: Any, example_input: Any) -> list[dict[str, Any]]:
    """Calls the model once, in eval mode, and returns its distinct convolutions as dicts in a
    config's keys, with counts. It warns of any that a config cannot state.

    example_input: a tensor, a tuple of the model's arguments, or a dict of its keywords. With the
    model and the input on the `meta` device, nothing is computed.
    """
    layers = trace(model, example_input)
    for kind, names in layers.left_out.items():
        warnings.warn(f"left out, as {kind}: {', '.join(names)}", stacklevel=2)
    if not layers.cases and not layers.left_out:
        warnings.warn("the model ran none of PyTorch's convolutions", stacklevel=2)
    return list(layers.cases.values())


def trace(model: Any, example_input: Any) -> Layers:
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode

    layers = Layers()

    class Watcher(TorchDispatchMode):  # type: ignore[misc]
        def __torch_dispatch__(
            self, function: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            # In inference mode these come whole, and not as the operators that they are made of.
            if function.overloadpacket.__name__ in COMPOSITES:
                with self:
                    return function.decompose(*args, **(kwargs or {}))
            result = function(*args, **(kwargs or {}))
            layers.see(function.overloadpacket.__name__, args, result)
            return result

    model = getattr(model, "_orig_mod", model)  # from under torch.compile
    keywords = example_input if isinstance(example_input, Mapping) else {}
    arguments = example_input if isinstance(example_input, (tuple, list)) else (example_input,)
    if arguments and all(isinstance(each, int) for each in arguments):
        raise TypeError(f"from_torch takes an input, such as torch.empty({list(arguments)})")
    with torch.no_grad(), watched(model, layers.names), Watcher():
        model(*(() if keywords else arguments), **keywords)
    return layers


@contextlib.contextmanager
def watched(model: Any, names: list[str]) -> Iterator[None]:
    """Puts the model in eval mode, and keeps the names of the modules that are running."""
    import torch

    with contextlib.ExitStack() as undo:
        for name, module in model.named_modules() if isinstance(model, torch.nn.Module) else ():
            if hasattr(module, "training"):  # a frozen one has no mode
                undo.callback(setattr, module, "training", module.training)
                module.training = False
            if not isinstance(module, torch.jit.ScriptModule):
                enter = module.register_forward_pre_hook(lambda *_, n=name: names.append(n))
                leave = module.register_forward_hook(lambda *_: names.__delitem__(-1))
                undo.callback(enter.remove)
                undo.callback(leave.remove)
        yield


class Layers:
    def __init__(self) -> None:
        self.names = [""]
        self.cases: dict[str, dict[str, Any]] = {}
        self.left_out: dict[str, list[str]] = collections.defaultdict(list)
        self.uses_of_name: collections.Counter[str] = collections.Counter()
        self.last_padded: Any = None
        self.last_pad: list[int] = []

    def see(self, operator: str, arguments: tuple[Any, ...], result: Any) -> None:
        # PyTorch pads by a separate step where the sides differ.
        if operator == "constant_pad_nd" and min(arguments[1]) >= 0 and not any(arguments[2:]):
            self.last_padded, self.last_pad = result, list(arguments[1])
        elif operator in ("convolution", "_convolution"):
            self.add(*arguments[:9])

    def add(self, x: Any, w: Any, bias: Any, *settings: Any) -> None:
        stride, padding, dilation, transposed, output_padding, groups = settings
        name, axes = self.names[-1] or "conv", x.dim() - 2
        if x.is_complex() or not x.numel():
            self.left_out["complex" if x.is_complex() else "empty"].append(name)
            return

        def each_axis(values: list[int]) -> list[int]:
            return list(values) * int(axes // len(values))

        shape = list(x.shape)
        pad = [side for amount in each_axis(padding) for side in (amount, amount)]
        if x is self.last_padded and not transposed and not any(self.last_pad[2 * axes :]):
            for index, amount in enumerate(self.last_pad[: 2 * axes]):  # from the last axis
                axis = axes - 1 - index // 2
                pad[2 * axis + index % 2] += amount
                shape[2 + axis] -= amount
        case = {
            "input": shape,
            "filter": list(w.shape),
            "stride": each_axis(stride),
            "pad": pad if axes > 1 else {"left": pad[0], "right": pad[1]},
            "dilation": each_axis(dilation),
            "groups": groups,
            "bias": bias is not None,
            "dtype": DTYPES.get(str(x.dtype), "f32"),
        }
        if transposed:
            case |= {"transposed": True, "output_padding": each_axis(output_padding)}
        key = repr(case)
        if key not in self.cases:
            self.uses_of_name[name] += 1
            uses = self.uses_of_name[name]
            self.cases[key] = {"name": f"{name}.{uses}" if uses > 1 else name, **case, "count": 0}
        self.cases[key]["count"] += 1
