"""Epilogues and 8-bit types. Each test makes one model, since starting Python takes the time."""

import unittest

import numpy as np
from importing import ImportTest, model_of, tensor
from onnx import TensorProto, helper, numpy_helper

CONSTANTS = {
    "channels": np.ones((2, 1, 1), np.float32),
    "columns": np.ones(2, np.float32),
    "w": np.ones((2, 2, 1, 1), np.float32),
    "w_s8": np.ones((2, 2, 1, 1), np.int8),
    "w_u8": np.ones((2, 2, 1, 1), np.uint8),
    "wide": np.ones((99, 2, 1, 1), np.int8),
    "wide_scale": np.ones(99, np.float32),
    "wide_zeros": np.zeros(99, np.int8),
    "b": np.ones(2, np.int32),
    "u7": np.uint8(7),
    "u128": np.uint8(128),
    "s0": np.int8(0),
    "s-5": np.int8(-5),
}
ATTRIBUTES = {
    "LeakyRelu": dict(alpha=0.2),
    "HardSigmoid": dict(alpha=1 / 6),
    "Cast": dict(to=TensorProto.FLOAT),
    "QLinearAdd": dict(domain="com.microsoft"),
}
SHORT = {"BN": "BatchNormalization", "Q": "QuantizeLinear", "DQ": "DequantizeLinear"}
NORM = "BN y columns columns columns columns"
QDQ = "a = DQ u 0.5 u7; v = DQ w_s8 0.5 s0; y = Conv a v; "


def model_from(programs):
    """A step is `[name =] Operator operand...`, and `_` is the last result. Each program has its
    own inputs x, r and u, whose height keeps equal layers apart, and its name on its nodes."""
    nodes, inputs, constants = [], [], dict(CONSTANTS)
    for height, (name, program) in enumerate(programs.items(), 2):
        names = {each: f"{name}.{each}" for each in "xru"}
        for each in "xru":
            kind = TensorProto.UINT8 if each == "u" else TensorProto.FLOAT
            inputs.append(tensor(names[each], [1, 2, height, 2], kind))
        for index, step in enumerate(program.split(";")):
            result, _, call = step.rpartition("=")
            operator, *operands = call.split()
            constants |= {each: np.float32(each) for each in operands if each[0].isdigit()}
            operands = [names.get(each, each) for each in operands]
            names["_"] = names[result.strip()] = f"{name}.{index}"
            operator = SHORT.get(operator, operator)
            attributes = ATTRIBUTES.get(operator, {})
            nodes.append(helper.make_node(operator, operands, [names["_"]], name, **attributes))
    held = [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()]
    return model_of(nodes, inputs, 14, initializer=held)


def summary(row):
    words = [] if row["dtype"] == "f32" else [row["dtype"], row["output_dtype"]]
    words += [name for name in ("scale", "bias", "residual") if row[name] == "1"]
    numbers = [row[name] for name in ("alpha", "zero_point_input", "zero_point_output")]
    return " ".join(
        each for each in [*words, row["activation"], *numbers] if each not in ("0", "none")
    )


class Fused(ImportTest):
    def expect(self, table, *options, outputs=()):
        model = model_from({name: program for name, (program, _) in table.items()})
        model.graph.output.extend(tensor(name, None) for name in outputs)
        found = {}
        for row in self.imported(model, *options):
            found.setdefault(row["case"].split("-")[0], []).append(summary(row))
        self.assertEqual(
            {name: " | ".join(layers) for name, layers in found.items()},
            {name: expected for name, (_, expected) in table.items()},
        )

    def test_epilogues(self):
        cubic = "Pow y 3; Mul _ 0.044715; Add y _; Mul _ 0.7978846; Tanh _"
        table = {
            "all": (f"{NORM}; Add r _; Relu _", "scale bias residual relu"),
            "affine": ("Mul channels y; Add _ channels", "scale bias"),
            "along_rows": ("Add y columns; Relu _", ""),
            "gate": ("GlobalAveragePool x; Mul y _", ""),
            "broadcast": ("GlobalAveragePool x; Add y _", ""),
            "doubled": ("Add y y", ""),
            "late_sum": ("Relu y; Add _ r", "relu"),
            "late_scale": ("Add y r; Mul _ channels; Relu _", "residual"),
            "shared": (f"n = {NORM}; Relu n; Neg n", "scale bias"),
            "output": ("Relu y", ""),
            "two": ("Conv r w; Add y _; Relu _", "residual relu | "),
            "relu6": ("Clip y 0 6", "relu6"),
            "relu60": ("Clip y 0 60", ""),
            "leaky": ("LeakyRelu y", "leaky_relu 0.2"),
            "sigmoid": ("Sigmoid y; Mul _ r", "sigmoid"),
            "tanh": ("Tanh y", "tanh"),
            "silu": ("Sigmoid y; Mul y _", "silu"),
            "shared_step": ("s = Sigmoid y; Mul y s; Neg s", ""),
            "quick_gelu": ("Mul y 1.702; Sigmoid _; Mul y _", ""),
            "gelu": ("Div y 1.4142135; Erf _; Add _ 1; Mul y _; Mul _ 0.5", "gelu"),
            "gelu_tanh": (f"h = Mul y 0.5; {cubic}; Add 1 _; Mul h _", "gelu_tanh"),
            "hardswish": ("HardSwish y", "hardswish"),
            "hardswish11": ("HardSigmoid y; Mul y _", "hardswish"),
            "hardswish9": ("Add y 3; Clip _ 0 6; Mul y _; Div _ 6", "hardswish"),
            "mish": ("Softplus y; Tanh _; Mul y _", "mish"),
        }
        table = {name: (f"y = Conv x w; {rest}", want) for name, (rest, want) in table.items()}
        table["dynamic"] = (
            "ConvInteger u w_s8 u7; Cast _; Mul _ 0.5; Add _ channels; Relu _",
            "u8 f32 scale bias relu 7",
        )
        table["float_output"] = (QDQ + "Relu y", "u8 f32 scale relu 7")
        table["curved"] = (QDQ + "HardSwish y; Q _ 2 s0", "u8 s8 scale hardswish 7")
        self.expect(table, "--fuse", outputs=["output.0"])
        self.assertIn("scale before the activation: curved\n", self.errors)

    def test_8_bit_types_need_no_option(self):
        linear = "QLinearConv {} 0.5 u7 w_s8 0.5 s0 2 u128"
        table = {
            "plain": ("Conv x w; Relu _", ""),
            "weights_only": ("DQ w_s8 0.5; Conv x _", ""),
            "integer": ("ConvInteger u w_u8 u7 u128; Cast _", "u8 s32 7"),
            "lopsided": ("ConvInteger u w_s8 u7 s-5", "u8 s32 7"),
            "dynamic": ("ReduceMax u; ConvInteger u w_s8 _", "u8 s32 128"),
            "linear": (
                f"{linear.format('u')} b; QLinearAdd _ 2 u7 u 2 u7 2 u7; {linear.format('_')}",
                "u8 u8 scale bias 7 128 | u8 u8 scale 7 128",
            ),
            "qdq": (QDQ + "Q y 2 s-5; Q y 2 s-5", "u8 s8 scale 7 -5"),
            "block": (QDQ + "Add y r; Relu _; Q _ 2", "u8 u8 scale residual relu 7"),
            "clipped": (QDQ + "Clip y 0 6; Q _ 2", "u8 u8 scale relu 7"),
            "float_output": (QDQ + "Relu y", "u8 f32 scale 7"),
            "also_float": (QDQ + "Q y 2; Neg y", "u8 f32 scale 7"),
            "wide": ("a = DQ u 2; DQ wide wide_scale wide_zeros; Conv a _", "u8 f32 scale"),
        }
        self.expect(table)
        for said in [
            "took s8 for u8 weights: integer\n",
            "dropped the weights' zero point: lopsided\n",
            "not one constant: dynamic\n",
            "scale and zero point: block\n",
            "for relu6: clipped\n",
        ]:
            self.assertIn(said, self.errors)


if __name__ == "__main__":
    unittest.main()
