"""Recognises an activation by the values that its nodes give, since exporters decompose each in
many ways."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import onnx

from .fold import Array
from .graphs import attributes_of
from .links import Links

MOST_NODES = 16
LARGEST_ALPHA = 16
# The far points tell a ReLU from a Clip with a high bound.
POINTS = np.array([-1, *np.arange(-8, 8, 1 / 8), -1e2, -1e4, -1e9, 1e2, 1e4, 1e9])

erf = np.vectorize(math.erf)


def sigmoid(x: Array) -> Array:
    return (1 + np.tanh(x / 2)) / 2


def gelu(x: Array, approximate: bytes = b"none") -> Array:
    if approximate == b"tanh":
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return x / 2 * (1 + erf(x / math.sqrt(2)))


def clip(x: Array, low: Array = None, high: Array = None, **older: float) -> Array:
    low = older.get("min", -np.inf) if low is None else low
    return np.clip(x, low, older.get("max", np.inf) if high is None else high)


def leaky_relu(x: Array, alpha: float = 0.01) -> Array:
    return np.where(x < 0, alpha * x, x)


# Each takes a node's inputs, and its attributes by name.
OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Clip": clip,
    "Div": np.divide,
    "Erf": erf,
    "Gelu": gelu,
    "HardSigmoid": lambda x, alpha=0.2, beta=0.5: np.clip(alpha * x + beta, 0, 1),
    "HardSwish": lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
    "LeakyRelu": leaky_relu,
    "Max": np.maximum,
    "Min": np.minimum,
    "Mish": lambda x: x * np.tanh(np.logaddexp(0, x)),
    "Mul": np.multiply,
    "PRelu": leaky_relu,
    "Pow": np.power,
    "Relu": lambda x: np.maximum(x, 0),
    "Sigmoid": sigmoid,
    "Softplus": lambda x: np.logaddexp(0, x),
    "Sqrt": np.sqrt,
    "Swish": lambda x, alpha=1: x * sigmoid(alpha * x),
    "Tanh": np.tanh,
}
KNOWN = {
    "relu": OPERATORS["Relu"](POINTS),
    "relu6": clip(POINTS, 0, 6),
    "sigmoid": sigmoid(POINTS),
    "tanh": np.tanh(POINTS),
    "silu": OPERATORS["Swish"](POINTS),
    "gelu": gelu(POINTS),
    "gelu_tanh": gelu(POINTS, b"tanh"),
    "hardswish": OPERATORS["HardSwish"](POINTS),
    "mish": OPERATORS["Mish"](POINTS),
}


class Activation(NamedTuple):
    name: str
    alpha: float = 0


def identify(outputs: Array, element_type: int = onnx.TensorProto.FLOAT) -> Activation | None:
    """The nearest to these outputs for POINTS, if rounded constants explain the difference."""
    candidates = {Activation(name): values for name, values in KNOWN.items()}
    alpha = float(-outputs[0])
    if alpha != 1 and abs(alpha) <= LARGEST_ALPHA:
        candidates[Activation("leaky_relu", alpha)] = leaky_relu(POINTS, alpha)
    errors = {
        each: np.max(np.abs(outputs - values) / np.maximum(np.abs(values), 1))
        for each, values in candidates.items()
    }
    nearest = min(errors, key=errors.__getitem__)
    allowed = 1e-4 if element_type == onnx.TensorProto.FLOAT else 4e-3
    return nearest if errors[nearest] <= allowed else None


def of_operator(operator: str, parameters: list[float]) -> Activation | None:
    """As ONNX Runtime's FusedConv states one."""
    return identify(OPERATORS[operator](POINTS, *parameters)) if operator in OPERATORS else None


def scalar(links: Links, name: str) -> Array | None:
    value = links.constant(name)
    root = links.producers.get(links.source_of(name))
    if value is None and root is not None and root.op_type == "Sqrt":
        square = links.constant(root.input[0])
        value = None if square is None else np.sqrt(square)
    return value.item() if value is not None and value.size == 1 else None


def evaluate(links: Links, node: onnx.NodeProto, computed: dict[str, Array]) -> Array | None:
    """None unless it needs only what is computed, and scalars."""
    if node.domain not in ("", "com.microsoft") or node.op_type not in OPERATORS:
        return None
    inputs = [computed[name] if name in computed else scalar(links, name) for name in node.input]
    if any(name and value is None for name, value in zip(node.input, inputs)):
        return None
    if len(inputs) > (3 if node.op_type == "Clip" else 2):
        return None
    try:
        return OPERATORS[node.op_type](*inputs, **attributes_of(node))
    except TypeError:  # an attribute of an old opset
        return None


@np.errstate(all="ignore")
def find_activation(links: Links, start: str, element_type: int) -> tuple[Activation, str] | None:
    """The longest that follows `start` and whose steps nothing else needs, and its output."""
    computed, found = {start: POINTS}, None
    for _ in range(MOST_NODES):
        waiting = [
            (name, node)
            for name in computed
            for node in links.users[name]
            if not computed.keys() & node.output
        ]
        needed = {name for name, _ in waiting} | (links.exported & computed.keys())
        last = next(reversed(computed))
        if last != start and needed <= {last}:
            activation = identify(computed[last], element_type)
            found = (activation, last) if activation else found
        for _, node in waiting:
            if (outputs := evaluate(links, node, computed)) is not None:
                computed[node.output[0]] = outputs
                break
        else:
            break
    return found
