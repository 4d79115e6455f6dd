"""Loads a model without its weights and with its functions written out, and walks its graphs."""

from __future__ import annotations

import contextlib
import itertools
import math
import os
from collections.abc import Iterator
from typing import Any

import onnx
from google.protobuf.message import DecodeError
from onnx import external_data_helper

# Larger tensors are weights. Only smaller ones can hold sizes.
MOST_KEPT_ELEMENTS = 64
BYTE_TYPES = (onnx.TensorProto.INT8, onnx.TensorProto.UINT8)
MOST_NODES = 200_000
DEEPEST_NESTING = 64


class ModelError(Exception):
    """A fault in the model or the options, in words for the user."""


def text_of(name: str | bytes) -> str:
    """Protobuf gives bytes for what is not UTF-8."""
    return (name.decode(errors="replace") if isinstance(name, bytes) else name).replace("\0", " ")


def attributes_of(node: onnx.NodeProto) -> dict[str, Any]:
    return {
        each.name: onnx.helper.get_attribute_value(each) for each in node.attribute if each.type
    }


def subgraphs(node: onnx.NodeProto) -> Iterator[onnx.GraphProto]:
    for attribute in node.attribute:
        if attribute.HasField("g"):
            yield attribute.g
        yield from attribute.graphs


def all_graphs(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    yield graph
    for node in graph.node:
        for inner in subgraphs(node):
            yield from all_graphs(inner)


def all_nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    """In the order in which they run."""
    for node in graph.node:
        for inner in subgraphs(node):
            yield from all_nodes(inner)
        yield node


def drop_weights(graph: onnx.GraphProto | onnx.FunctionProto, folder: str) -> None:
    tensors = list(getattr(graph, "initializer", []))
    for node in graph.node:
        tensors += [each.t for each in node.attribute if each.HasField("t")]
        for inner in subgraphs(node):
            drop_weights(inner, folder)
    for tensor in tensors:
        may_be_zero_points = len(tensor.dims) == 1 and tensor.data_type in BYTE_TYPES
        if math.prod(tensor.dims) > MOST_KEPT_ELEMENTS and not may_be_zero_points:
            tensor.CopyFrom(
                onnx.TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type)
            )
        elif tensor.data_location == onnx.TensorProto.EXTERNAL:
            # Its file may be absent, and the error for that differs with the version of onnx.
            with contextlib.suppress(Exception):
                external_data_helper.load_external_data_for_tensor(tensor, folder)
                tensor.data_location = onnx.TensorProto.DEFAULT


class Flattener:
    """Replaces each call by its function's nodes, and gives every value a name of its own."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self.functions = {
            (each.domain, each.name, getattr(each, "overload", "")): each
            for each in model.functions
        }
        self.serials = itertools.count()

    def function_of(self, node: onnx.NodeProto) -> onnx.FunctionProto | None:
        return self.functions.get((node.domain, node.op_type, getattr(node, "overload", "")))

    def fresh(self, name: str, names: dict[str, str]) -> str:
        return names.setdefault(name, f"{text_of(name)}#{next(self.serials)}") if name else ""

    def check_size(self, body: Any, depth: int, sizes: dict[int, int]) -> int:
        """Counts the nodes before any is copied, because calls within calls multiply."""
        if depth > DEEPEST_NESTING:
            raise ModelError(f"functions nest more than {DEEPEST_NESTING} deep, which is the limit")
        total = len(body.node)
        for node in body.node:
            total += sum(self.check_size(inner, depth + 1, sizes) for inner in subgraphs(node))
            if (function := self.function_of(node)) is not None:
                if id(function) not in sizes:
                    sizes[id(function)] = self.check_size(function, depth + 1, sizes)
                total += sizes[id(function)]
        if total > MOST_NODES:
            raise ModelError(f"there are more than {MOST_NODES} nodes, which is the limit")
        return total

    def rewrite_graph(
        self, graph: onnx.GraphProto, names: dict[str, str], bound: dict[str, Any], label: str
    ) -> None:
        nodes = list(self.rewrite_nodes(graph.node, names, bound, label))
        del graph.node[:]
        graph.node.extend(nodes)
        for info in [*graph.output, *graph.value_info]:
            info.name = names.get(info.name, text_of(info.name))

    def rewrite_subgraph(
        self, graph: onnx.GraphProto, outer: dict[str, str], bound: dict[str, Any], label: str
    ) -> None:
        own: dict[str, str] = {}
        for value in [*graph.input, *graph.initializer]:
            value.name = self.fresh(value.name, own)
        for node in graph.node:
            for name in node.output:
                self.fresh(name, own)
        self.rewrite_graph(graph, {**outer, **own}, bound, label)

    def rewrite_nodes(
        self, nodes: Any, names: dict[str, str], bound: dict[str, Any], label: str
    ) -> Iterator[onnx.NodeProto]:
        for source in nodes:
            node = onnx.NodeProto()
            node.CopyFrom(source)
            node.domain = "" if source.domain == "ai.onnx" else text_of(source.domain)
            node.name = label + text_of(source.name or "".join(map(text_of, source.output[:1])))
            node.input[:] = [names.get(name, text_of(name)) for name in source.input]
            node.output[:] = [names.get(name, text_of(name)) for name in source.output]
            for inner in subgraphs(node):
                self.rewrite_subgraph(inner, names, bound, label)
            bind_attributes(node, bound)
            function = self.function_of(source)
            yield from [node] if function is None else self.write_out(node, function)

    def write_out(self, call: onnx.NodeProto, function: Any) -> Iterator[onnx.NodeProto]:
        names = dict(itertools.zip_longest(function.input, call.input, fillvalue=""))
        for inner, outer in zip(function.output, call.output):
            if outer:
                names.setdefault(inner, outer)
        for node in function.node:
            for name in node.output:
                self.fresh(name, names)
        given = [*getattr(function, "attribute_proto", []), *call.attribute]
        bound = {each.name: each for each in given}
        yield from self.rewrite_nodes(function.node, names, bound, call.name + "/")


def bind_attributes(node: onnx.NodeProto, bound: dict[str, Any]) -> None:
    """Within a function an attribute may stand for one of the call's, which may be absent."""
    for index in reversed(range(len(node.attribute))):
        attribute = node.attribute[index]
        name, reference = attribute.name, attribute.ref_attr_name
        if reference in bound:
            attribute.CopyFrom(bound[reference])
            attribute.name = name
        elif reference:
            del node.attribute[index]


def flatten(model: onnx.ModelProto) -> None:
    flattener = Flattener(model)
    flattener.check_size(model.graph, 0, {})
    flattener.rewrite_graph(model.graph, {}, {}, "")

    versions = {node.domain: 1 for node in all_nodes(model.graph)}
    for opset in [*(o for f in model.functions for o in f.opset_import), *model.opset_import]:
        versions["" if opset.domain == "ai.onnx" else text_of(opset.domain)] = opset.version
    del model.functions[:]
    del model.opset_import[:]
    model.opset_import.extend(onnx.helper.make_opsetid(*each) for each in versions.items())


def load(path: str) -> onnx.ModelProto:
    model = onnx.ModelProto()
    try:
        with open(path, "rb") as file:
            model.ParseFromString(file.read())
    except OSError as error:
        raise ModelError(error.strerror) from error
    except DecodeError as error:
        raise ModelError("it is not an ONNX model, or it is cut off or damaged") from error
    if not model.HasField("graph") or not model.opset_import:
        raise ModelError("it is not an ONNX model, or it is cut off: it has no graph or no opset")
    drop_weights(model.graph, os.path.dirname(path))
    for function in model.functions:
        drop_weights(function, os.path.dirname(path))
    flatten(model)

    # An input with an initialiser is a weight, as all were before IR version 4.
    weights = {tensor.name for tensor in model.graph.initializer}
    for index in reversed(range(len(model.graph.input))):
        if model.graph.input[index].name in weights:
            del model.graph.input[index]
    model.ir_version = max(model.ir_version, 4)
    return model
