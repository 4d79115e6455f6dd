"""Finds the shape of every value: onnx's inference, helped along until nothing more is learnt."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
import onnx
from onnx import numpy_helper, shape_inference

from .fold import Array, array_of, evaluate
from .graphs import ModelError, all_graphs, all_nodes, subgraphs
from .inputs import InputSizes, is_open, set_named_sizes
from .same import has_same_padding, state_pads


class Value(NamedTuple):
    element_type: int = 0
    shape: tuple[int | None, ...] | None = None

    def is_known(self) -> bool:
        return self.shape is not None and None not in self.shape


class Values(dict[str, Value]):
    def __missing__(self, name: str) -> Value:
        return Value()


def value_of(info: onnx.ValueInfoProto) -> Value:
    kind = info.type.tensor_type
    shape = tuple(None if is_open(dim) else dim.dim_value for dim in kind.shape.dim)
    return Value(kind.elem_type, shape if kind.HasField("shape") else None)


def run_inference(model: onnx.ModelProto) -> Values:
    try:
        inferred = shape_inference.infer_shapes(model)
    except (shape_inference.InferenceError, onnx.checker.ValidationError, RuntimeError) as error:
        raise ModelError(f"shape inference failed: {str(error).strip()}") from error
    values = Values()
    for graph in all_graphs(inferred.graph):
        for info in [*graph.output, *graph.input, *graph.value_info]:
            if values[info.name].shape is None:
                values[info.name] = value_of(info)
        for tensor in graph.initializer:
            values[tensor.name] = Value(tensor.data_type, tuple(tensor.dims))
    return values


def take_stated_shapes(model: onnx.ModelProto, sizes: InputSizes) -> Values:
    """They may be stale, so they are put back only where inference finds nothing."""
    stated = Values()
    for graph in all_graphs(model.graph):
        own_inputs = [] if graph is model.graph else list(graph.input)
        for info in [*graph.value_info, *graph.output, *own_inputs]:
            set_named_sizes(info, sizes.named)
            if info.type.HasField("tensor_type"):
                stated[info.name] = Value() if sizes.changed else value_of(info)
                info.type.tensor_type.ClearField("shape")
        del graph.value_info[:]
        for sparse in graph.sparse_initializer:
            stated[sparse.values.name] = Value(sparse.values.data_type, tuple(sparse.dims))
            graph.input.append(onnx.ValueInfoProto(name=sparse.values.name))
            declare(graph, sparse.values.name, stated[sparse.values.name])
        del graph.sparse_initializer[:]
    return stated


def declare(graph: onnx.GraphProto, name: str, value: Value) -> None:
    info = onnx.helper.make_tensor_value_info(name, value.element_type, value.shape)
    present = [each for each in [*graph.input, *graph.output] if each.name == name]
    (present[0] if present else graph.value_info.add()).CopyFrom(info)


def fold_sizes(graph: onnx.GraphProto, values: Values, outer: dict[str, Array]) -> bool:
    """Replaces the nodes that it can compute by constants. True if there were any."""
    arrays = {tensor.name: array_of(tensor) for tensor in graph.initializer}
    known = {name: array for name, array in {**outer, **arrays}.items() if array is not None}
    changed = False
    for node in graph.node:
        result = evaluate(node, known, values[node.input[0]].shape if node.input else None)
        if result is not None:
            known[node.output[0]] = result
            if node.op_type != "Constant" or node.attribute[0].name != "value":
                tensor = numpy_helper.from_array(np.asarray(result))
                node.CopyFrom(onnx.helper.make_node("Constant", [], node.output, value=tensor))
                changed = True
        for inner in subgraphs(node):
            changed |= fold_sizes(inner, values, known)

        # Inference does not look outside a subgraph for constants.
        for index, name in enumerate(node.input):
            if name in outer and outer[name].size:
                node.input[index] = f"{name}#{node.output[0]}#{index}"
                graph.initializer.append(numpy_helper.from_array(outer[name], node.input[index]))
                changed = True
    return changed


def use_stated_shapes(graph: onnx.GraphProto, values: Values, stated: Values) -> bool:
    """For outputs of operators that onnx does not know, and for what a loop carries."""
    changed = False
    for node in graph.node:
        places = [
            (graph, name, stated.pop(name)) for name in node.output if stated[name].is_known()
        ]
        for inner in subgraphs(node):
            changed |= use_stated_shapes(inner, values, stated)
            for index, info in enumerate(inner.input):
                carried = node.op_type == "Loop" and 2 <= index < len(node.input)
                first = values[node.input[index]] if carried else Value()
                if info.name in stated and (first.is_known() or stated[info.name].is_known()):
                    declared = stated.pop(info.name)
                    places.append((inner, info.name, first if first.is_known() else declared))
        for place, name, value in places:
            if not values[name].is_known() and value.element_type:
                declare(place, name, value)
                changed = True
    return changed


def state_same_pads(graph: onnx.GraphProto, values: Values) -> bool:
    """For each node whose weights have become known. True if there were any."""
    nodes = filter(has_same_padding, all_nodes(graph))
    ready = [node for node in nodes if values[node.input[1]].is_known()]
    for node in ready:
        state_pads(node, [size or 0 for size in (values[node.input[1]].shape or ())[2:]])
    return bool(ready)


def infer(model: onnx.ModelProto, sizes: InputSizes, wanted: list[str]) -> Values:
    stated = take_stated_shapes(model, sizes)
    while True:
        values = run_inference(model)
        if state_same_pads(model.graph, values):
            continue
        if all(values[name].is_known() for name in wanted):
            return values
        if not fold_sizes(model.graph, values, {}) and not use_stated_shapes(
            model.graph, values, stated
        ):
            return values


def after_failed_reshapes(graph: onnx.GraphProto, values: Values) -> dict[str, str]:
    """Inference does not notice a Reshape to fixed sizes that no longer fit. This maps each value
    that depends on one to that node's name."""
    culprits: dict[str, str] = {}
    for node in all_nodes(graph):
        culprit = next((culprits[name] for name in node.input if name in culprits), None)
        if node.op_type == "Reshape" and not culprit:
            ends = [values[name] for name in [*node.input[:1], *node.output]]
            counts = {math.prod(filter(None, end.shape or ())) for end in ends if end.is_known()}
            culprit = node.name if len(counts) > 1 else None
        if culprit:
            culprits.update(dict.fromkeys(node.output, culprit))
    return culprits
