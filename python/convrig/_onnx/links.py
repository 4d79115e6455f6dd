"""Which node makes each value and which use it, and the values that the model fixes."""

from __future__ import annotations

from collections import defaultdict

import numpy as np
import onnx
from onnx import numpy_helper

from .fold import Array
from .graphs import all_graphs, all_nodes, attributes_of, subgraphs

COPIES = ("Identity", "Cast", "CastLike")


def is_operator(node: onnx.NodeProto | None, *operators: str) -> bool:
    return node is not None and not node.domain and node.op_type in operators


def input_of(node: onnx.NodeProto, index: int) -> str:
    """Empty for an optional one that is absent."""
    return str(node.input[index]) if index < len(node.input) else ""


def numbers_in(tensor: onnx.TensorProto) -> Array | None:
    """None if its values were dropped or are in a file."""
    if tensor.data_location == onnx.TensorProto.EXTERNAL:
        return None
    try:
        return numpy_helper.to_array(tensor).astype(np.float64)
    except (LookupError, TypeError, ValueError):
        return None


class Links:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.producers = {name: node for node in all_nodes(graph) for name in node.output if name}
        self.users: dict[str, list[onnx.NodeProto]] = defaultdict(list)
        # These are needed outside the graph that makes them.
        self.exported: set[str] = set()
        self.initializers: dict[str, onnx.TensorProto] = {}
        for each in all_graphs(graph):
            self.initializers.update({tensor.name: tensor for tensor in each.initializer})
            self.exported.update(info.name for info in each.output)
            own = {name for node in each.node for name in node.output}
            for node in each.node:
                used = set(node.input[:1] if is_operator(node, "CastLike") else node.input)
                self.exported.update(used - own)
                for name in used:
                    self.users[name].append(node)
        self.fixed = {"", *self.initializers}
        for node in all_nodes(graph):
            if self.fixed.issuperset(node.input) and not list(subgraphs(node)):
                self.fixed.update(node.output)

    def only_user(self, name: str) -> onnx.NodeProto | None:
        users = self.users[name]
        alone = len(users) == 1 and name not in self.exported and len(users[0].output) == 1
        return users[0] if alone else None

    def source_of(self, name: str) -> str:
        """The value that this one is a copy of."""
        seen = set()
        while is_operator(self.producers.get(name), *COPIES) and name not in seen:
            seen.add(name)
            name = self.producers[name].input[0]
        return name

    def constant(self, name: str) -> Array | None:
        name = self.source_of(name)
        if name in self.initializers:
            return numbers_in(self.initializers[name])
        if not is_operator(self.producers.get(name), "Constant"):
            return None
        ((kind, value),) = attributes_of(self.producers[name]).items()
        if kind == "value":
            return numbers_in(value)
        return np.array(value, np.float64) if "float" in kind or "int" in kind else None
