"""One row of the shape table for each convolution, with the reason if it must be left out."""

from __future__ import annotations

import sys

import onnx

from .activations import of_operator
from .epilogue import Epilogue, Fuser
from .graphs import ModelError, all_nodes, attributes_of, text_of
from .inputs import describe, has_open_sizes, set_input_sizes
from .links import Links, input_of, is_operator
from .quantized import Row, read_integer_operator, read_qdq, use_standard_operators
from .shapes import Values, after_failed_reshapes, infer

ATTRIBUTES = [
    *("kernel_shape", "strides", "pads", "dilations", "group", "output_padding", "output_shape")
]
COLUMNS = [
    *("name", "transposed", "input", "filter", *ATTRIBUTES),
    *("auto_pad", "scale", "bias", "residual", "activation", "alpha", "dtype", "output_dtype"),
    *("zero_point_input", "zero_point_output", "left_out", "notes"),
]
TYPES = {
    onnx.TensorProto.FLOAT: "f32",
    onnx.TensorProto.FLOAT16: "f16",
    onnx.TensorProto.BFLOAT16: "bf16",
}
OTHER_TYPE = "a type that convrig lacks"
UNKNOWN_SIZES = "sizes that shape inference cannot find"
# Which inputs of each operator are the weights and the bias.
OPERANDS = {"Conv": (1, 2), "ConvTranspose": (1, 2), "ConvInteger": (1, 4), "QLinearConv": (3, 8)}
INTEGER_OPERATORS = ("ConvInteger", "QLinearConv")


def weights_of(node: onnx.NodeProto) -> str:
    return input_of(node, OPERANDS[node.op_type][0])


def read_fused_conv(row: Row, node: onnx.NodeProto) -> None:
    attributes = attributes_of(node)
    row["residual"], row["activation"] = any(node.input[3:]), "none"
    if operator := text_of(attributes.get("activation", "")):
        activation = of_operator(operator, attributes.get("activation_params", []))
        if activation:
            row["activation"], row["alpha"] = activation
        else:
            row["left_out"] = "an activation that convrig lacks"


def name_of(node: onnx.NodeProto) -> str:
    """PyTorch's newer exporter only numbers its nodes, but names the weights after the module."""
    name, weights = text_of(node.name), input_of(node, 1)
    if name.startswith("node_") and weights.endswith(".weight"):
        return weights.removesuffix(".weight")
    return name


def start_row(node: onnx.NodeProto) -> Row:
    """What the node says by itself. ONNX Runtime's FusedConv becomes a Conv, for the inference."""
    row: Row = {"name": name_of(node), "notes": []}
    operator = text_of(node.op_type)
    if (node.domain, operator) == ("com.microsoft", "FusedConv"):
        read_fused_conv(row, node)
        node.domain, node.op_type = "", "Conv"
        del node.input[3:]
    elif node.domain or operator not in OPERANDS:
        row["left_out"] = "the operator " + f"{node.domain}.{operator}".lstrip(".")
    elif not weights_of(node):
        raise ModelError(f"the convolution '{node.name}' has no weights")
    return row


def add_sizes(row: Row, node: onnx.NodeProto, values: Values) -> None:
    x, w = values[node.input[0]], values[weights_of(node)]
    attributes = attributes_of(node)
    element_type = x.element_type or w.element_type
    if len(w.shape or x.shape or ()) > 5:
        row["left_out"] = "more than three spatial axes"
    elif element_type and element_type not in TYPES and node.op_type not in INTEGER_OPERATORS:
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
        row["bias"] = bool(input_of(node, OPERANDS[node.op_type][1]))
        row["dtype"] = TYPES.get(element_type)
        if row["transposed"] and attributes.get("output_shape"):
            attributes.pop("pads", None)  # ONNX ignores them then, where a config would not
        for name in ATTRIBUTES:
            row[name] = attributes.get(name, "") if attributes.get(name) != [] else ""
        row["auto_pad"] = text_of(attributes.get("auto_pad", ""))


def add_epilogue(row: Row, node: onnx.NodeProto, fuser: Fuser, fuse: bool) -> None:
    if node.op_type in INTEGER_OPERATORS:
        epilogue = read_integer_operator(row, fuser, node, fuse)
        if not epilogue:
            row["left_out"] = OTHER_TYPE
            return
    else:
        plain = fuser.follow if fuse else Epilogue
        epilogue = read_qdq(row, fuser, node, fuse) or plain(node.output[0])
    fuser.sums_taken.add(epilogue.residual_sum)
    row["scale"], row["residual"] = epilogue.scale, bool(epilogue.residual_sum)
    row["bias"] |= epilogue.bias
    if epilogue.activation:
        row["activation"], row["alpha"] = epilogue.activation


def wanted_values(graph: onnx.GraphProto, layers: list[onnx.NodeProto], fuse: bool) -> list[str]:
    """Those whose shapes the rows depend on."""
    names = [name for node in layers for name in (node.input[0], weights_of(node))]
    nodes = list(all_nodes(graph))
    if fuse or any(is_operator(node, "DequantizeLinear") for node in nodes):
        names += [name for n in nodes if is_operator(n, "Add", "Sum", "Mul") for name in n.input]
    return names


def is_convolution(node: onnx.NodeProto) -> bool:
    return "Conv" in text_of(node.op_type).replace("Convert", "")


def find_layers(model: onnx.ModelProto, input_shapes: list[str], fuse: bool) -> list[Row]:
    use_standard_operators(model.graph)
    sizes = set_input_sizes(model.graph, input_shapes)
    layers = [(node, start_row(node)) for node in all_nodes(model.graph) if is_convolution(node)]
    plain = [(node, row) for node, row in layers if "left_out" not in row]
    values = infer(model, sizes, wanted_values(model.graph, [node for node, _ in plain], fuse))
    fuser = Fuser(Links(model.graph), values)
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
        # A FusedConv has stated its own.
        if "left_out" not in row and "activation" not in row:
            add_epilogue(row, node, fuser, fuse)
    guessed = [
        repr(node.name)
        for node, row in plain
        if "input" in row and not (values[node.input[0]].shape or [1])[0]
    ]
    if guessed:
        print(f"convrig: took 1 for the unknown batch of: {', '.join(guessed)}", file=sys.stderr)
    return [{**row, "notes": "|".join(dict.fromkeys(row["notes"]))} for _, row in layers]
