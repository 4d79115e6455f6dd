"""The convolutions of a PyTorch model, as cases."""

from __future__ import annotations

import collections
import contextlib
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from ._dataflow import Dataflow, Step, Value
from ._fusion import epilogue_after
from ._worker.tensors import TYPE_NAMES

DTYPES = {f"torch.{name}": ours for ours, name in TYPE_NAMES.items() if ours != "s32"}
QUANTIZED = re.compile(r"conv(?:_transpose)?[123]d(_add)?(_relu)?")
QUANTIZED_DTYPES = {"torch.quint8": "u8", "torch.qint8": "s8"}
SETTINGS = ("stride", "padding", "dilation", "transpose", "output_padding", "groups")
COMPOSITES = {"pad", "_convolution_mode"}
COMPOSITES |= {f"conv{kind}{axes}d" for kind in ("", "_transpose") for axes in (1, 2, 3)}


def from_torch(model: Any, example_input: Any, *, fuse: bool = False) -> list[dict[str, Any]]:
    """Calls the model once, in eval mode, and returns its distinct convolutions as dicts in a
    config's keys, with counts. It warns of any that a config cannot state.

    example_input: a tensor, a tuple of the model's arguments, or a dict of its keywords. With the
    model and the input on the `meta` device, nothing is computed.
    fuse: a case also has the batch norm, the add and the activation that follow its convolution.
    """
    layers = trace(model, example_input, fuse)
    for kind, names in layers.left_out.items():
        warnings.warn(f"left out, as {kind}: {', '.join(names)}", stacklevel=2)
    if not layers.cases and not layers.left_out:
        warnings.warn("the model ran none of PyTorch's convolutions", stacklevel=2)
    return list(layers.cases.values())


def trace(model: Any, example_input: Any, fuse: bool) -> Layers:
    import torch
    from torch.utils._python_dispatch import TorchDispatchMode

    layers = Layers(Dataflow() if fuse else None)

    class Watcher(TorchDispatchMode):  # type: ignore[misc]
        def __torch_dispatch__(
            self, function: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            # In inference mode these come whole, and not as the operators that they are made of.
            if function.namespace == "aten" and function.overloadpacket.__name__ in COMPOSITES:
                with self:
                    return function.decompose(*args, **(kwargs or {}))
            result = function(*args, **(kwargs or {}))
            layers.see(function, args, kwargs or {}, result)
            return result

    model = getattr(model, "_orig_mod", model)  # from under torch.compile
    keywords = example_input if isinstance(example_input, Mapping) else {}
    arguments = example_input if isinstance(example_input, (tuple, list)) else (example_input,)
    if arguments and all(isinstance(each, int) for each in arguments):
        raise TypeError(f"from_torch takes an input, such as torch.empty({list(arguments)})")
    with torch.no_grad(), watched(model, layers.names), Watcher():
        output = model(*(() if keywords else arguments), **keywords)
    layers.finish()
    del output  # only now, so that it counted as a use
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
    def __init__(self, flow: Dataflow | None) -> None:
        self.flow = flow
        self.calls: list[tuple[str, dict[str, Any], Value | None]] = []
        self.names = [""]
        self.cases: dict[str, dict[str, Any]] = {}
        self.left_out: dict[str, list[str]] = collections.defaultdict(list)
        self.uses_of_name: collections.Counter[str] = collections.Counter()
        self.last_padded: Any = None
        self.last_pad: list[int] = []

    def see(self, function: Any, arguments: Any, keywords: Any, result: Any) -> None:
        operator = function.overloadpacket.__name__
        if self.flow:
            self.flow.see(function, arguments, keywords, result)
        # PyTorch pads by a separate step where the sides differ.
        if operator == "constant_pad_nd" and min(arguments[1]) >= 0 and not any(arguments[2:]):
            self.last_padded, self.last_pad = result, list(arguments[1])
        elif operator in ("convolution", "_convolution"):
            flow = self.flow if result.is_floating_point() else None
            self.add(*arguments[:9], output=flow.value_of(result) if flow else None)
        elif function.namespace == "quantized" and (match := QUANTIZED.fullmatch(operator)):
            self.add_quantized(arguments, result, adds=bool(match[1]), has_relu=bool(match[2]))

    def add_quantized(self, arguments: Any, y: Any, adds: bool, has_relu: bool) -> None:
        """Such an operator is fused already. Its packed weights hold the settings."""
        x, packed = arguments[0], arguments[2 if adds else 1]
        w, bias = packed.unpack()
        settings = [getattr(packed, name)() for name in SETTINGS]
        if x.dim() == 3:  # it is packed as 2D
            w, settings = w[:, :, 0], [v[1:] if isinstance(v, list) else v for v in settings]
        keys: dict[str, Any] = {
            "dtype": QUANTIZED_DTYPES[str(x.dtype)],
            "output_dtype": QUANTIZED_DTYPES[str(y.dtype)],
            "zero_point": {"input": x.q_zero_point(), "output": y.q_zero_point()},
        }
        keys |= {"residual": True} if adds else {}
        keys |= {"activation": "relu"} if has_relu else {}
        self.add(x, w, bias, *settings, **keys)

    def add(
        self, x: Any, w: Any, bias: Any, *settings: Any, output: Value | None = None, **keys: Any
    ) -> None:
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
        self.calls.append((name, case | keys, output))

    def finish(self) -> None:
        """Only the end of the model shows what else uses an output."""
        if self.flow:
            self.flow.finish()
        claimed: set[Step] = set()
        for name, case, output in self.calls:
            self.count(name, case | epilogue_after(output, claimed) if output else case)

    def count(self, name: str, case: dict[str, Any]) -> None:
        key = repr(case)
        if key not in self.cases:
            self.uses_of_name[name] += 1
            uses = self.uses_of_name[name]
            self.cases[key] = {"name": f"{name}.{uses}" if uses > 1 else name, **case, "count": 0}
        self.cases[key]["count"] += 1
