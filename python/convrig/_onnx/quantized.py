"""The types and zero points of QLinearConv, ConvInteger and convolutions between QDQ nodes."""

from __future__ import annotations

from typing import Any, NamedTuple

import onnx

from .activations import Activation
from .epilogue import Epilogue, Fuser
from .graphs import all_nodes
from .links import input_of, is_operator

Row = dict[str, Any]

# By number, since older versions of onnx have no names for fp8.
INTEGERS = {2: "u8", 3: "s8"}
FP8 = {17: "e4m3", 18: "e4m3", 19: "e5m2", 20: "e5m2"}
FNUZ = (18, 20)
MIDDLE = {"u8": 128, "s8": 0}

# ONNX Runtime's operators, each with a standard one of the same shape and the inputs of that.
STAND_INS = {
    "QuantizeLinear": ("QuantizeLinear", slice(None)),
    "DequantizeLinear": ("DequantizeLinear", slice(None)),
    "QLinearAdd": ("Add", slice(0, 4, 3)),
    "QLinearMul": ("Mul", slice(0, 4, 3)),
    "QLinearConcat": ("Concat", slice(2, None, 3)),
    "QLinearSigmoid": ("Sigmoid", slice(1)),
    "QLinearLeakyRelu": ("LeakyRelu", slice(1)),
    "QLinearAveragePool": ("AveragePool", slice(1)),
    "QLinearGlobalAveragePool": ("GlobalAveragePool", slice(1)),
}


class Quantized(NamedTuple):
    element_type: int
    zero_point: str  # the value's name, or empty


def use_standard_operators(graph: onnx.GraphProto) -> None:
    """Inference would otherwise stop at the first sum of a quantised network."""
    for node in all_nodes(graph):
        channels_last = any(each.name == "channels_last" and each.i for each in node.attribute)
        if node.domain == "com.microsoft" and node.op_type in STAND_INS and not channels_last:
            node.op_type, inputs = STAND_INS[node.op_type]
            node.domain = ""
            node.input[:] = node.input[inputs]


def zero_point_of(fuser: Fuser, tensor: Quantized) -> int | None:
    """None unless it is one constant for the whole tensor."""
    if not tensor.zero_point:
        return 0
    values = fuser.links.constant(tensor.zero_point)
    known = values is not None and values.size and values.min() == values.max()
    return int(values.min()) if values is not None and known else None


def set_zero_point(row: Row, fuser: Fuser, side: str, tensor: Quantized) -> None:
    value = zero_point_of(fuser, tensor)
    if value is None:
        row["notes"].append("took the middle of the type for a zero point that is not one constant")
    row[f"zero_point_{side}"] = MIDDLE[INTEGERS[tensor.element_type]] if value is None else value


def set_inputs(row: Row, fuser: Fuser, x: Quantized, w: Quantized) -> bool:
    """False if convrig has no such pair of types."""
    if x.element_type in FP8 and w.element_type == x.element_type:
        row["dtype"] = FP8[x.element_type]
        if x.element_type in FNUZ:
            row["notes"].append("took OCP's fp8 for the FNUZ kind")
        return True
    if x.element_type not in INTEGERS or w.element_type not in INTEGERS:
        return False
    row["dtype"] = INTEGERS[x.element_type]
    set_zero_point(row, fuser, "input", x)
    if INTEGERS[w.element_type] == "u8":
        row["notes"].append("took s8 for u8 weights")
    if zero_point_of(fuser, w) != MIDDLE[INTEGERS[w.element_type]]:
        row["notes"].append("dropped the weights' zero point")
    return True


def set_output(row: Row, fuser: Fuser, y: Quantized) -> None:
    row["output_dtype"] = INTEGERS[y.element_type]
    set_zero_point(row, fuser, "output", y)


def read_integer_operator(
    row: Row, fuser: Fuser, node: onnx.NodeProto, fuse: bool
) -> Epilogue | None:
    """None if convrig lacks its types."""

    def operand(name: str, zero_point: int) -> Quantized:
        return Quantized(fuser.values[name].element_type, input_of(node, zero_point))

    output = node.output[0]
    if node.op_type == "QLinearConv":
        x, w, y = operand(node.input[0], 2), operand(node.input[3], 5), operand(node.input[7], 7)
        if not {x.element_type, w.element_type, y.element_type} <= INTEGERS.keys():
            return None
        set_inputs(row, fuser, x, w)
        set_output(row, fuser, y)
        return Epilogue(output, scale=True)
    if not set_inputs(row, fuser, operand(node.input[0], 2), operand(node.input[1], 3)):
        return None
    cast = fuser.links.only_user(output)
    if not fuse or cast is None or not is_operator(cast, "Cast"):
        return Epilogue(output)
    if fuser.values[cast.output[0]].element_type != onnx.TensorProto.FLOAT:
        return Epilogue(output)
    row["output_dtype"] = "f32"
    epilogue = fuser.follow(cast.output[0])
    epilogue.scale = True
    return epilogue


def dequantized(fuser: Fuser, name: str) -> Quantized | None:
    node = fuser.links.producers.get(name)
    if node is None or not is_operator(node, "DequantizeLinear"):
        return None
    return Quantized(fuser.values[node.input[0]].element_type, input_of(node, 2))


def requantized(fuser: Fuser, name: str) -> Quantized | None:
    """Some exporters give each user of a value its own QuantizeLinear."""
    users = fuser.links.users[name]
    if name in fuser.links.exported or not all(is_operator(n, "QuantizeLinear") for n in users):
        return None
    each = [Quantized(fuser.values[n.output[0]].element_type, input_of(n, 2)) for n in users]
    kinds = {(y.element_type, zero_point_of(fuser, y)) for y in each}
    return each[0] if len(kinds) == 1 else None


def fit_to_8_bit_output(row: Row, epilogue: Epilogue) -> None:
    """convrig's epilogue works in the output's steps, and the model's in real numbers."""
    if epilogue.residual_sum:
        row["notes"].append("gave the residual the output's type, scale and zero point")
    name = epilogue.activation.name if epilogue.activation else "relu"
    if name == "relu6":
        epilogue.activation = Activation("relu")
        row["notes"].append("took relu and the 8-bit output's saturation for relu6")
    elif name not in ("relu", "leaky_relu"):
        row["notes"].append("moved the 8-bit output's scale before the activation")


def read_qdq(row: Row, fuser: Fuser, node: onnx.NodeProto, fuse: bool) -> Epilogue | None:
    """None if it is a convolution of floats."""
    x, w = dequantized(fuser, node.input[0]), dequantized(fuser, node.input[1])
    float_type = row["dtype"]
    if x is None or w is None:
        return None
    if not set_inputs(row, fuser, x, w):
        row["notes"].append("kept in floating point, for quantised types that convrig lacks")
        return None
    epilogue = fuser.follow(node.output[0])
    y = requantized(fuser, epilogue.output)
    clips = not epilogue.activation or epilogue.activation.name in ("relu", "relu6", "leaky_relu")
    if not fuse and not (y and clips):
        epilogue, y = Epilogue(node.output[0]), None
    epilogue.scale = True
    if y and y.element_type in INTEGERS and x.element_type in INTEGERS:
        set_output(row, fuser, y)
        fit_to_8_bit_output(row, epilogue)
        return epilogue
    row["output_dtype"] = "f32" if x.element_type in INTEGERS else float_type
    if y or row["output_dtype"] != float_type:
        row["notes"].append(f"took {row['output_dtype']} for an output that convrig lacks")
    return epilogue
