"""Gives the model's inputs their sizes: from --input-shape, and 1 for an open batch."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import onnx

from .graphs import ModelError, all_nodes, text_of


@dataclass
class InputSizes:
    named: dict[str, int] = field(default_factory=dict)
    changed: bool = False  # a size that the model had fixed, so the sizes that it states are stale


def is_open(dim: onnx.TensorShapeProto.Dimension) -> bool:
    """Some exporters write 0 or -1 for an unknown size."""
    return bool(dim.dim_value <= 0)


def has_open_sizes(info: onnx.ValueInfoProto) -> bool:
    kind = info.type.tensor_type
    return info.type.HasField("tensor_type") and (
        not kind.HasField("shape") or any(map(is_open, kind.shape.dim))
    )


def describe(info: onnx.ValueInfoProto) -> str:
    dims = info.type.tensor_type.shape.dim
    sizes = [text_of(dim.dim_param) or "?" if is_open(dim) else str(dim.dim_value) for dim in dims]
    return f"{text_of(info.name)}={','.join(sizes) or 'SIZES'}"


def find_input(graph: onnx.GraphProto, name: str, weights: set[str]) -> onnx.ValueInfoProto:
    found = [info for info in graph.input if info.name == name]
    if not name:
        found = [info for info in graph.input if info.name not in weights]
        found = [info for info in found if has_open_sizes(info)] or found
    if len(found) == 1:
        return found[0]
    cause = f"there is no input '{name}'" if name else "say which input, as NAME=SIZES"
    inputs = [describe(info) for info in graph.input if info.name not in weights]
    raise ModelError(f"--input-shape: {cause}; the inputs are {' '.join(inputs)}")


def set_shape(info: onnx.ValueInfoProto, text: str, result: InputSizes) -> None:
    words = re.split(r"\s*[,x×]\s*", text.strip("[]() "))
    if not all(re.fullmatch("0*[1-9][0-9]{0,17}", word) for word in words):
        raise ModelError(f"--input-shape: '{text}' is not sizes from 1, such as 1,3,224,224")
    dims = info.type.tensor_type.shape.dim
    if not dims:
        dims.extend(onnx.TensorShapeProto.Dimension() for _ in words)
    if len(dims) != len(words):
        raise ModelError(
            f"--input-shape: '{text}' has {len(words)} sizes, but the input is {describe(info)}"
        )
    for dim, size in zip(dims, map(int, words)):
        result.changed |= not is_open(dim) and dim.dim_value != size
        if dim.dim_param:
            result.named[dim.dim_param] = size
        dim.dim_value = size


def set_named_sizes(info: onnx.ValueInfoProto, named: dict[str, int]) -> None:
    for dim in info.type.tensor_type.shape.dim:
        if dim.dim_param in named:
            dim.dim_value = named[dim.dim_param]
        elif dim.HasField("dim_value") and is_open(dim):
            dim.ClearField("dim_value")


def set_input_sizes(graph: onnx.GraphProto, input_shapes: list[str]) -> InputSizes:
    weights = {
        name for node in all_nodes(graph) if "Conv" in node.op_type for name in node.input[1:]
    }
    result = InputSizes()
    for option in input_shapes:
        name, _, sizes = option.rpartition("=")
        set_shape(find_input(graph, name, weights), sizes, result)

    for info in graph.input:
        dims = list(info.type.tensor_type.shape.dim)
        batch = [dim for dim in dims if "batch" in text_of(dim.dim_param).lower()] or dims[:1]
        for dim in batch if info.name not in weights else []:
            if is_open(dim):
                dim.dim_value = result.named.setdefault(dim.dim_param, 1) if dim.dim_param else 1
    for info in graph.input:
        set_named_sizes(info, result.named)
    return result
