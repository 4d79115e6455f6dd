"""Small models made here, one for each way in which a convolution can stand in a graph."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

import numpy as np
from importing import ImportTest, columns, model_of, tensor
from onnx import AttributeProto, TensorProto, helper, numpy_helper

node = helper.make_node


def weights(name, *shape, dtype=np.float32):
    return numpy_helper.from_array(np.zeros(shape, dtype), name)


def integers(name, *values):
    return numpy_helper.from_array(np.array(values, np.int64), name)


def one_layer(shape):
    conv = node("Conv", ["x", "w"], ["y"], "only")
    return model_of([conv], [tensor("x", shape)], initializer=[weights("w", 4, 3, 3, 3)])


class Onnx(ImportTest):
    def test_attributes(self):
        layers = {
            "pads": dict(pads=[1, 2, 3, 4], strides=[2, 1], dilations=[1, 2], kernel_shape=[3, 2]),
            "upper": dict(auto_pad="SAME_UPPER", strides=[2, 1]),
            "lower": dict(auto_pad="SAME_LOWER", strides=[2, 1]),
            "valid": dict(auto_pad="VALID"),
            "same as valid": dict(auto_pad="NOTSET"),
        }
        nodes = [node("Conv", ["x", "w", ""], [k], k, **v) for k, v in layers.items()]
        nodes.append(node("Conv", ["x", "g", "b"], ["grouped"], group=2))
        nodes.append(node("Conv", ["line", "l"], ["y"], '卷积, "1D"', pads=[1, 2], strides=[3]))
        inputs = [tensor("x", [2, 4, 8, 9]), tensor("line", [1, 4, 20])]
        held = [weights("w", 6, 4, 3, 2), weights("g", 6, 2, 1, 1), weights("b", 6)]
        rows = self.imported(
            model_of(nodes, inputs, 11, initializer=[*held, weights("l", 5, 4, 3)])
        )
        self.assertEqual(
            columns(rows, "case n h w r s pad_t pad_b pad_l pad_r p q groups bias count"),
            [
                "pads 2 8 9 3 2 1 3 2 4 5 13 1 0 1",
                "upper 2 8 9 3 2 0 1 0 1 4 9 1 0 1",
                "lower 2 8 9 3 2 1 0 1 0 4 9 1 0 1",
                "valid 2 8 9 3 2 0 0 0 0 6 8 1 0 2",
                "grouped 2 8 9 1 1 0 0 0 0 8 9 2 1 1",
                '卷积, "1D" 1 1 20 1 3 0 0 1 2 1 7 1 0 1',
            ],
        )

    def test_numbered_nodes_are_named_after_their_module(self):
        names = {"node_Conv_7": "layer1.0.weight", "node_conv2d_1": "val_3", "own": "fc.weight"}
        nodes = [node("Conv", ["x", w], [name], name) for name, w in names.items()]
        held = [weights(w, k, 3, 1, 1) for k, w in enumerate(names.values(), 1)]
        rows = self.imported(model_of(nodes, [tensor("x", [1, 3, 4, 4])], initializer=held))
        self.assertEqual(columns(rows, "case"), ["layer1.0", "node_conv2d_1", "own"])

    def test_transposed_and_3d_attributes(self):
        steps = dict(strides=[2, 3, 1], dilations=[1, 1, 2])
        layers = {
            "pads": dict(pads=[1, 0, 2, 0, 1, 3], output_padding=[1, 2, 0], group=2),
            "upper": dict(auto_pad="SAME_UPPER", output_padding=[0, 2, 0]),
            "lower": dict(auto_pad="SAME_LOWER"),
            "sized": dict(output_shape=[8, 15, 7], pads=[1] * 6),
        }
        nodes = [node("ConvTranspose", ["x", "w"], [k], k, **steps, **v) for k, v in layers.items()]
        nodes.append(node("Conv", ["pads", "w"], ["after"], pads=[0, 1, 2, 3, 4, 5], group=2))
        nodes.append(node("Conv", ["upper", "w"], ["after upper"]))
        inputs, held = [tensor("x", [2, "C", 4, 5, 6])], [weights("w", 4, 3, 3, 2, 3)]
        rows = self.imported(model_of(nodes, inputs, 11, initializer=held))
        sides = "pad_front pad_back pad_t pad_b pad_l pad_r"
        self.assertEqual(
            columns(rows, f"case transposed c k {sides} o p q"),
            [
                "pads 1 4 6 1 0 0 1 2 3 9 15 5",
                "upper 1 4 3 0 1 0 1 2 2 8 15 6",
                "lower 1 4 3 1 0 0 0 2 2 8 14 6",
                "sized 1 4 3 1 0 0 0 2 1 8 15 7",
                "after 0 6 4 0 3 1 4 2 5 10 19 10",
                "after upper 0 3 4 0 0 0 0 0 0 6 14 4",
            ],
        )

    def test_types_fusions_and_what_is_left_out(self):
        types = ["FLOAT16", "BFLOAT16", "DOUBLE", "FLOAT"]
        inputs = [tensor(t + e, [1, 1, 3, 3], getattr(TensorProto, t)) for t in types for e in "xw"]
        inputs.append(tensor("4d", [1, 1, 3, 3, 3, 3]))
        plain, fused = ["FLOATx", "FLOATw"], dict(domain="com.microsoft")
        leaky = dict(activation="LeakyRelu", activation_params=[0.25])
        nodes = [node("Conv", [t + "x", t + "w"], [t]) for t in types[:3]] + [
            node("FusedConv", plain, ["relu"], activation="Relu", **fused),
            node("FusedConv", plain, ["hard"], activation="HardSigmoid", **fused),
            node("FusedConv", [*plain, "", "relu"], ["sum"], **fused),
            node("FusedConv", plain, ["leaky"], **leaky, **fused),
            node("ConvTranspose", plain, ["up"], output_shape=[5, 6]),
            node("Conv", ["4d", "4d"], ["deep"]),
            node("Conv", plain, ["cropped"], pads=[1, 0, -1, 0]),
            node("Conv", plain, ["blocked"], domain="local"),
            node("Conv", ["blocked", "FLOATw"], ["unknown"]),
        ]
        rows = self.imported(model_of(nodes, inputs))
        self.assertEqual(
            columns(rows, "dtype residual activation alpha"),
            [
                "f16 0 none 0",
                "bf16 0 none 0",
                "f32 0 relu 0",
                "f32 1 none 0",
                "f32 0 leaky_relu 0.25",
            ],
        )
        for said in [
            "1 layer (a type that convrig lacks): DOUBLE",
            "(an activation that convrig lacks): hard",
            "(3D or transposed, with sizes that do not fit): case 'up': output_shape asks for 6",
            "(more than three spatial axes): deep",
            "(a crop, or negative padding): cropped",
            "(the operator local.Conv): blocked",
            "(sizes that shape inference cannot find): unknown",
        ]:
            self.assertIn(said, self.errors)

    def test_weights_of_every_kind(self):
        absent = TensorProto(name="absent", dims=[7, 3, 1, 1], data_type=TensorProto.FLOAT)
        absent.data_location = TensorProto.EXTERNAL
        absent.external_data.add(key="location", value="gone.bin")
        nodes = [
            node("Constant", [], ["constant"], value=weights("", 50, 3, 1, 1)),
            node("Cast", ["half"], ["cast"], to=TensorProto.FLOAT),
        ]
        kinds = ["held", "constant", "fed", "absent", "cast"]
        nodes += [node("Conv", ["x", kind], ["y" + kind]) for kind in kinds]
        held = [weights("held", 40, 3, 1, 1), absent, weights("half", 8, 3, 1, 1, dtype=np.float16)]
        inputs = [tensor("x", [1, 3, 5, 5]), tensor("fed", [6, 3, 1, 1]), tensor("held", None)]
        rows = self.imported(model_of(nodes, inputs, initializer=held))
        self.assertEqual(columns(rows, "k"), ["40", "50", "6", "7", "8"])

    def test_open_sizes(self):
        self.assertEqual(columns(self.imported(one_layer([-1, 3, 8, 9])), "n h w"), ["1 8 9"])
        model = one_layer(["batch", 3, "height", None])
        self.assertIn("--input-shape x=1,3,height,?", self.refused(model))
        rows = self.imported(model, "--input-shape", "x=4,3,10,11")
        self.assertEqual(columns(rows, "n h w"), ["4 10 11"])
        self.assertIn("the inputs are x=batch,3,", self.refused(model, "--input-shape", "z=1"))
        self.assertIn("has 2 sizes", self.refused(model, "--input-shape", "5,5"))

    def test_sizes_that_the_graph_computes(self):
        nodes = [
            node("Shape", ["x"], ["shape"]),
            node("Slice", ["shape", "one", "two"], ["channels"]),
            node("Div", ["channels", "two"], ["half"]),
            node("Slice", ["x", "zero", "half", "one"], ["front"]),
            node("Conv", ["front", "w"], ["y"]),
            node("Mystery", ["y"], ["stated"], domain="local"),
            node("Conv", ["stated", "w"], ["z"]),
            node("Reshape", ["x", "fixed"], ["shuffled"]),
            node("Conv", ["shuffled", "w"], ["last"]),
        ]
        held = [integers("zero", 0), integers("one", 1), integers("two", 2)]
        held += [weights("w", 3, 3, 3, 3), integers("fixed", 2, 3, 8, 8)]
        stated = [tensor("stated", ["N", 3, 5, 5]), tensor("front", [1, 3, 99, 99])]
        model = model_of(nodes, [tensor("x", ["N", 6, 8, 8])], initializer=held, value_info=stated)
        rows = self.imported(model)
        self.assertEqual(columns(rows, "n c h"), ["1 3 8", "1 3 5", "2 3 8"])
        self.assertIn("Reshape 'shuffled'", self.refused(model, "--input-shape", "1x6x9x9"))

    def test_a_batch_that_depends_on_the_data(self):
        nodes = [
            node("Gather", ["x", "chosen"], ["boxes"]),
            node("Conv", ["boxes", "w"], ["total"]),
        ]
        model = model_of(nodes, [tensor("x", [9, 3, 8, 8])], initializer=[weights("w", 4, 3, 3, 3)])
        model.graph.node.insert(0, node("Unique", ["picks"], ["chosen"]))
        model.graph.input.append(tensor("picks", [5], TensorProto.INT64))
        self.assertEqual(columns(self.imported(model), "case n h"), ["total 1 8"])
        self.assertIn("took 1 for the unknown batch of: 'total'", self.errors)

    def test_subgraphs_and_functions(self):
        def branch(w):
            nodes = [node("Reshape", ["x", "sizes"], ["t"]), node("Conv", ["t", w], ["y"], w)]
            return helper.make_graph(nodes, w, [], [tensor("y", None)])

        flag = tensor("go", [], TensorProto.BOOL)
        body = helper.make_graph(
            [node("Conv", ["state", "w3"], ["next"], "looped", pads=[1] * 4)],
            "body",
            [tensor("i", [], TensorProto.INT64), flag, tensor("state", None)],
            [flag, tensor("next", None)],
        )
        conv = node("Conv", ["a", "b", "c"], ["out"], "conv")
        conv.attribute.add(name="strides", ref_attr_name="step", type=AttributeProto.INTS)
        twice = [
            node("Layer", ["a", "b"], ["t"], "first", domain="local", step=[2, 2]),
            node("Layer", ["t", "b"], ["out"], "second", domain="local"),
        ]
        opsets = [helper.make_opsetid("", 13), helper.make_opsetid("local", 1)]
        functions = [
            helper.make_function("local", "Layer", list("abc"), ["out"], [conv], opsets, ["step"]),
            helper.make_function("local", "Block", list("ab"), ["out"], twice, opsets),
        ]
        nodes = [
            node("If", ["go"], ["chosen"], then_branch=branch("w1"), else_branch=branch("w2")),
            node("Loop", ["", "go", "x"], ["final"], body=body),
            node("Block", ["x", "w3"], ["blocked"], "block", domain="local"),
            node("Conv", ["blocked", "w1"], ["after"]),
        ]
        held = [weights(f"w{r}", 3, 3, r, r) for r in (1, 2, 3)] + [integers("sizes", 1, 3, 4, -1)]
        inputs = [tensor("x", ["N", 3, 16, 16]), flag]
        rows = self.imported(model_of(nodes, inputs, functions=functions, initializer=held))
        self.assertCountEqual(
            columns(rows, "case h w r stride_h bias"),
            [
                "w1 4 64 1 1 0",
                "w2 4 64 2 1 0",
                "looped 16 16 3 1 0",
                "block/first/conv 16 16 3 2 0",
                "block/second/conv 7 7 3 1 0",
                "after 5 5 1 1 0",
            ],
        )

    def test_functions_that_multiply(self):
        def calls(index):
            return [node(f"f{index}", ["a"], ["b"], domain="local")] * 10

        functions = [
            helper.make_function("local", f"f{i}", ["a"], ["b"], calls(i + 1), [])
            for i in range(30)
        ]
        model = model_of(calls(0), [tensor("a", [1])], functions=functions)
        self.assertIn("nodes, which is the limit", self.refused(model))

    def test_faulty_models(self):
        said = self.refused(one_layer([1, 5, 8, 8]))
        self.assertIn("model: case 'only': the filter has 3 input channels", said)
        (self.root / "cut").write_bytes((self.root / "model").read_bytes()[:100])
        self.convrig(2, "import", "cut")
        self.assertIn("cut off", self.errors)

    def test_a_python_without_onnx(self):
        (self.root / "onnx.py").write_text("raise ImportError")
        self.convrig(4, "import", self.save(one_layer([1, 3, 8, 8])), PYTHONPATH=str(self.root))
        self.assertIn("`pip install onnx` or `apt install python3-onnx`", self.errors)

    def test_an_installed_tree_that_was_moved(self):
        build = Path(os.environ["CONVRIG"]).parents[1]
        install = [os.environ["CMAKE"], "--install", build, "--prefix", self.root / "first"]
        subprocess.run(install, check=True, capture_output=True)
        moved = shutil.move(self.root / "first", self.root / "a second")
        self.assertFalse((moved / "lib/convrig/python/convrig").is_symlink())
        model = self.save(one_layer([1, 3, 8, 8]))
        self.assertIn("only", self.convrig(0, "import", model, program=moved / "bin/convrig"))


if __name__ == "__main__":
    unittest.main()
