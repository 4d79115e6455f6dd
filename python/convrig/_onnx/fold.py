"""Computes the arithmetic that exporters do on sizes, which onnx's inference does not follow."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from .graphs import MOST_KEPT_ELEMENTS, attributes_of

Array = Any
TYPES = {1: np.float32, 6: np.int32, 7: np.int64, 9: np.bool_, 11: np.float64}


def array_of(tensor: onnx.TensorProto) -> Array | None:
    """None if its values were dropped or are in a file."""
    if tensor.data_type not in TYPES or tensor.data_location == onnx.TensorProto.EXTERNAL:
        return None
    try:
        return numpy_helper.to_array(tensor)
    except ValueError:
        return None


def listed(inputs: list[Array], index: int, attributes: dict[str, Any], name: str) -> Any:
    """Later opsets give as an input what earlier ones gave as an attribute."""
    given = inputs[index] if index < len(inputs) else None
    return attributes.get(name) if given is None else given.tolist()


def axes_of(inputs: list[Array], attributes: dict[str, Any]) -> Any:
    axes = listed(inputs, 1, attributes, "axes")
    return tuple(np.ravel(axes)) if axes is not None else None


def constant(_: list[Array], attributes: dict[str, Any]) -> Array:
    ((name, value),) = attributes.items()
    if name == "value":
        return array_of(value)
    return np.array(value, np.int64 if name.startswith("value_int") else np.float32)


def divide(inputs: list[Array], _: dict[str, Any]) -> Array:
    a, b = inputs
    return (a - np.fmod(a, b)) // b if a.dtype.kind == "i" else a / b


def take_slice(inputs: list[Array], attributes: dict[str, Any]) -> Array:
    starts, ends, axes, steps = (
        listed(inputs, 1 + index, attributes, name)
        for index, name in enumerate(["starts", "ends", "axes", "steps"])
    )
    slices = [slice(None)] * inputs[0].ndim
    for index, axis in enumerate(axes or range(len(starts))):
        slices[axis] = slice(starts[index], ends[index], steps[index] if steps else 1)
    return inputs[0][tuple(slices)]


def reshape(inputs: list[Array], _: dict[str, Any]) -> Array:
    return inputs[0].reshape([size or inputs[0].shape[i] for i, size in enumerate(inputs[1])])


def spread(value: Array, shape: Array) -> Array:
    if math.prod(shape.tolist()) > MOST_KEPT_ELEMENTS:
        return None
    return value * np.ones(shape, value.dtype)


def filled(inputs: list[Array], attributes: dict[str, Any]) -> Array:
    value: Array = array_of(attributes["value"]) if attributes else np.zeros(1, np.float32)
    return spread(value.reshape(()), inputs[0])


def each(function: Any) -> Callable[[list[Array], dict[str, Any]], Array]:
    return lambda inputs, _: function(*inputs)


OPERATORS: dict[str, Callable[[list[Array], dict[str, Any]], Array]] = {
    "Abs": each(np.abs),
    "Add": each(np.add),
    "Cast": lambda x, a: x[0].astype(TYPES[a["to"]]),
    "Ceil": each(np.ceil),
    "Concat": lambda x, a: np.concatenate(x, a["axis"]),
    "Constant": constant,
    "ConstantOfShape": filled,
    "Div": divide,
    "Equal": each(np.equal),
    "Expand": each(spread),
    "Floor": each(np.floor),
    "Gather": lambda x, a: np.take(x[0], x[1], a.get("axis", 0)),
    "Greater": each(np.greater),
    "Identity": each(np.copy),
    "Less": each(np.less),
    "Max": lambda x, _: reduce(np.maximum, x),
    "Min": lambda x, _: reduce(np.minimum, x),
    "Mod": lambda x, a: np.fmod(x[0], x[1]) if a.get("fmod") else np.mod(x[0], x[1]),
    "Mul": each(np.multiply),
    "Neg": each(np.negative),
    "Not": each(np.logical_not),
    "ReduceProd": lambda x, a: np.prod(
        x[0], axes_of(x, a), x[0].dtype, keepdims=bool(a.get("keepdims", 1))
    ),
    "Reshape": reshape,
    "Slice": take_slice,
    "Sqrt": each(np.sqrt),
    "Squeeze": lambda x, a: np.squeeze(x[0], axes_of(x, a)),
    "Sub": each(np.subtract),
    "Transpose": lambda x, a: np.transpose(x[0], a.get("perm")),
    "Unsqueeze": lambda x, a: np.expand_dims(x[0], axes_of(x, a)),
    "Where": each(np.where),
}


def evaluate(node: onnx.NodeProto, values: dict[str, Array], shape: Any) -> Array | None:
    """The node's one output, if it is small and `values` and its input's `shape` settle it."""
    if node.domain or len(node.output) != 1:
        return None
    if node.op_type in ("Shape", "Size") and shape is not None:
        attributes = attributes_of(node)
        sizes = shape[attributes.get("start") : attributes.get("end")]
        if None in sizes:
            return None
        return np.array(sizes, np.int64) if node.op_type == "Shape" else np.prod(sizes, dtype=int)
    if node.op_type not in OPERATORS or any(name and name not in values for name in node.input):
        return None
    try:
        with np.errstate(all="raise"):
            result = OPERATORS[node.op_type](list(map(values.get, node.input)), attributes_of(node))
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        return None  # the sizes that depend on it stay unknown, which is reported
    return None if result is None or np.size(result) > MOST_KEPT_ELEMENTS else np.asarray(result)
