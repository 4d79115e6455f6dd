"""One row of the shape table for each convolution, with the reason if it must be left out."""

from __future__ import annotations

import sys
from typing import Any

import onnx

from .graphs import ModelError, all_nodes, attributes_of, text_of
from .inputs import describe, has_open_sizes, set_input_sizes
from .shapes import Values, after_failed_reshapes, infer

ATTRIBUTES = [
    *("kernel_shape", "strides", "pads", "dilations", "group", "output_padding", "output_shape")
]
COLUMNS = [
    *("name", "transposed", "input", "filter", *ATTRIBUTES),
    *("auto_pad", "bias", "activation", "dtype", "left_out"),
]
TYPES = {
    onnx.TensorProto.FLOAT: "f32",
    onnx.TensorProto.FLOAT16: "f16",
    onnx.TensorProto.BFLOAT16: "bf16",
}
OTHER_TYPE = "a type that convrig lacks"
UNKNOWN_SIZES = "sizes that shape inference cannot find"

Row = dict[str, Any]


def start_row(node: onnx.NodeProto) -> Row:
    """What the node says by itself. ONNX Runtime's FusedConv becomes a Conv, for the inference."""
    row: Row = {"name": node.name}
    operator = text_of(node.op_type)
    if (node.domain, operator) == ("com.microsoft", "FusedConv"):
        row["activation"] = text_of(attributes_of(node).get("activation", ""))
        if any(node.input[3:]):
            row["left_out"] = "a fused sum"
        node.domain, node.op_type = "", "Conv"
        del node.input[3:]
    elif "Integer" in operator or "QLinear" in operator:
        row["left_out"] = OTHER_TYPE
    elif node.domain or operator not in ("Conv", "ConvTranspose"):
        row["left_out"] = "the operator " + f"{node.domain}.{operator}".lstrip(".")
    elif len(node.input) < 2:
        raise ModelError(f"the convolution '{node.name}' has no weights")
    return row


def add_sizes(row: Row, node: onnx.NodeProto, values: Values) -> None:
    x, w = values[node.input[0]], values[node.input[1]]
    attributes = attributes_of(node)
    element_type = x.element_type or w.element_type
    if len(w.shape or x.shape or ()) > 5:
        row["left_out"] = "more than three spatial axes"
    elif element_type and element_type not in TYPES:
        row["left_out"] = OTHER_TYPE
    elif not w.is_known() or not w.shape or not x.shape or None in x.shape[2:] or not element_type:
        row["left_out"] = UNKNOWN_SIZES
    elif min(len(x.shape), len(w.shape)) < 3:
        raise ModelError(f"the convolution '{node.name}' has fewer than three axes")
    else:
        row["transposed"] = node.op_type == "ConvTranspose"
        channels = w.shape[0] if row["transposed"] else w.shape[1] * attributes.get("group", 1)
        row["input"] = [x.shape[0] or 1, x.shape[1] or channels, *x.shape[2:]]
        row["filter"] = list(w.shape)
        row["bias"] = any(node.input[2:])
        row["dtype"] = TYPES[element_type]
        if row["transposed"] and attributes.get("output_shape"):
            attributes.pop("pads", None)  # ONNX ignores them then, where a config would not
        for name in ATTRIBUTES:
            row[name] = attributes.get(name, "") if attributes.get(name) != [] else ""
        row["auto_pad"] = text_of(attributes.get("auto_pad", ""))


def is_convolution(node: onnx.NodeProto) -> bool:
    return "Conv" in text_of(node.op_type).replace("Convert", "")


def find_layers(model: onnx.ModelProto, input_shapes: list[str]) -> list[Row]:
    sizes = set_input_sizes(model.graph, input_shapes)
    layers = [(node, start_row(node)) for node in all_nodes(model.graph) if is_convolution(node)]
    plain = [(node, row) for node, row in layers if "left_out" not in row]
    values = infer(model, sizes, [name for node, _ in plain for name in node.input[:2]])
    culprits = after_failed_reshapes(model.graph, values)
    open_inputs = [describe(info) for info in model.graph.input if has_open_sizes(info)]
    for node, row in plain:
        if node.input[0] in culprits:
            raise ModelError(
                f"the fixed sizes of the Reshape '{culprits[node.input[0]]}' do not fit this "
                "input; export the model for these sizes, or with dynamic axes"
            )
        add_sizes(row, node, values)
        if row.get("left_out") == UNKNOWN_SIZES and open_inputs:
            options = " ".join(f"--input-shape {each}" for each in open_inputs)
            raise ModelError(
                f"the sizes of '{node.name}' are unknown; fill in the numbers in {options}"
            )
    guessed = [
        repr(node.name)
        for node, row in plain
        if "input" in row and not (values[node.input[0]].shape or [1])[0]
    ]
    if guessed:
        print(f"convrig: took 1 for the unknown batch of: {', '.join(guessed)}", file=sys.stderr)
    return [row for _, row in layers]
