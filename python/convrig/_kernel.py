"""The decorator that makes a function a backend."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, overload

from ._conv import Conv

DEVICES = ("cpu", "cuda")
FRAMEWORKS = ("torch", "numpy")
ACTIVATIONS = (
    *("relu", "relu6", "leaky_relu", "sigmoid", "tanh", "silu", "gelu", "gelu_tanh", "hardswish"),
    "mish",
)
OUTPUTS = ("f32_output", "f16_output", "s8_output", "u8_output")
NAMED_INPUTS = ("scale", "residual")
ONLY_WORDS = ("3d", "transposed", "bias", *NAMED_INPUTS, *ACTIVATIONS, *OUTPUTS)
ARGUMENTS = {
    "forward": ("x", "w", "bias", "conv"),
    "backward_data": ("dy", "w", "conv"),
    "backward_weights": ("x", "dy", "conv"),
}
# A file that is loaded as a plug-in has a list under this name, for the kernels that it makes.
KERNELS_MADE = "__convrig_kernels__"


class Unavailable(Exception):
    """The machine lacks what a kernel needs."""


class Plan(NamedTuple):
    math: tuple[str, ...]
    algorithm: str = ""


@dataclass(frozen=True, eq=False)
class Kernel:
    """A function with what it takes. Calling this calls the function."""

    function: Callable[..., Any]
    name: str
    layout: str
    dtypes: tuple[str, ...]
    device: str
    framework: str
    takes: tuple[str, ...]
    directions: tuple[str, ...]
    math: tuple[str, ...]
    only: tuple[str, ...] = ()

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __repr__(self) -> str:
        return f"<convrig kernel {self.name}>"

    def plan(self, conv: Conv) -> Plan:
        return Plan(self.math)

    def parameters(self) -> Mapping[str, inspect.Parameter]:
        try:
            return inspect.signature(getattr(self.function, "forward", self.function)).parameters
        except ValueError:  # a compiled function may have no signature
            return {}

    def has_parameter(self, name: str) -> bool:
        return name in self.parameters()

    def named_inputs(self) -> list[str]:
        """Those that it takes, and those that the function cannot be called without."""
        needed = [name for name, each in self.parameters().items() if each.default is each.empty]
        taken = self.takes if "forward" in self.directions else ()
        return [name for name in NAMED_INPUTS if name in taken or name in needed]


def check_signature(made: Kernel) -> None:
    for direction in set(made.directions) & ARGUMENTS.keys():
        wanted = ARGUMENTS[direction]
        try:
            signature = inspect.signature(made.function, follow_wrapped=False)
            given = signature.bind_partial(*wanted).arguments
        except ValueError:
            return
        except TypeError:
            given = {"conv": None}
        if given.get("conv", "conv") != "conv":
            raise TypeError(
                f"{made.name}{signature} must start with ({', '.join(wanted)}) for {direction}"
            )


def check_named_inputs(made: Kernel) -> None:
    parameters = made.parameters().values()
    if not parameters or any(each.kind is each.VAR_KEYWORD for each in parameters):
        return
    for name in NAMED_INPUTS if "forward" in made.directions else ():
        if name in made.takes and not made.has_parameter(name):
            raise TypeError(
                f"{made.name} takes cases with a {name}, so it needs a parameter named `{name}`, "
                "after `conv`"
            )


def word_of(value: object) -> str:
    """Also for torch.float16, np.float16 and their like, whose names the program knows."""
    return value.__name__ if isinstance(value, type) else str(value)


def words_of(value: object) -> tuple[str, ...]:
    if isinstance(value, Iterable) and not isinstance(value, (str, type)):
        return tuple(map(word_of, value))
    return tuple(word.strip() for word in word_of(value).split(",") if word.strip())


def tell_plugin_file(made: Kernel) -> None:
    """So that a kernel that is made in a loop counts, and one in an imported file does not."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    frame.f_globals.get(KERNELS_MADE, []).append(made)


@overload
def kernel(
    function: Callable[..., Any],
    /,
    *,
    name: str | None = ...,
    layout: str = ...,
    dtypes: object = ...,
    device: str = ...,
    framework: str = ...,
    takes: Iterable[str] = ...,
    only: Iterable[str] = ...,
    direction: str = ...,
    math: Iterable[str] = ...,
) -> Kernel: ...


@overload
def kernel(
    *,
    name: str | None = ...,
    layout: str = ...,
    dtypes: object = ...,
    device: str = ...,
    framework: str = ...,
    takes: Iterable[str] = ...,
    only: Iterable[str] = ...,
    direction: str = ...,
    math: Iterable[str] = ...,
) -> Callable[[Callable[..., Any]], Kernel]: ...


def kernel(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str | None = None,
    layout: str = "nchw",
    dtypes: object = ("f32",),
    device: str = "cpu",
    framework: str = "torch",
    takes: Iterable[str] = ("bias", "groups"),
    only: Iterable[str] = (),
    direction: str = "forward",
    math: Iterable[str] = (),
) -> Kernel | Callable[[Callable[..., Any]], Kernel]:
    """Makes a backend of `f(x, w, bias, conv)`, or of a gradient, `f(dy, w, conv)` or
    `f(x, dy, conv)`. It returns its output, or fills a parameter named `out`.

    layout: "nchw", "nhwc" or "nc1hwc0".
    dtypes: of "f32", "f16", "bf16", "s8", "u8", "e4m3" and "e5m2".
    device: "cpu" or "cuda".
    framework: "torch" or "numpy".
    takes: of "bias", "groups", "3d", "transposed", "scale", "residual", "zero_points", activations
        such as "silu", and outputs such as "u8_output". It gets no case that needs another, and
        every case that needs fewer. `scale` and `residual` are passed by name, or as None.
    only: what every case must have, which it then takes too; of activations or outputs, any one.
        Other cases are declined, but with "3d", a 2D case comes with a depth of 1.
    direction: "forward", "backward_data" or "backward_weights".
    math: of "tf32", "late_bias", "narrow_sum", "transform", "unordered", "approx", "fp8_sum"
        and "flush".
    """
    if device not in DEVICES:
        raise ValueError(f"device is {device!r}, and the choices are 'cpu' and 'cuda'")
    if framework not in FRAMEWORKS:
        raise ValueError(f"framework is {framework!r}, and the choices are 'torch' and 'numpy'")
    if (framework, device) == ("numpy", "cuda"):
        raise ValueError("NumPy has no arrays on a GPU; use framework='torch'")
    kinds = tuple(word.lower() for word in words_of(only))
    if not set(kinds) <= set(ONLY_WORDS):
        raise ValueError(f"only is {only!r}, and the choices are {', '.join(ONLY_WORDS)}")
    features = tuple(word.lower() for word in words_of(takes)) + kinds
    if {"s8_output", "u8_output"} & set(features):
        features += ("scale",)  # which such an output always has

    def decorate(function: Callable[..., Any]) -> Kernel:
        if not callable(function):
            raise TypeError(f"kernel takes a function, and keywords such as name={function!r}")
        own_name = getattr(function, "__name__", type(function).__name__).strip("<>")
        made = Kernel(
            function.function if isinstance(function, Kernel) else function,
            name or (function.name if isinstance(function, Kernel) else own_name),
            layout,
            words_of(dtypes),
            device,
            framework,
            features,
            words_of(direction),
            words_of(math),
            kinds,
        )
        check_signature(made)
        check_named_inputs(made)
        tell_plugin_file(made)
        return made

    return decorate if function is None else decorate(function)
