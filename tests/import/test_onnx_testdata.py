"""ONNX's own tests of its convolutions, as an oracle for the importer and the reference.

Debian's libonnx-testdata installs them, and onnx's wheels hold them too. They are imported as one
model, since starting Python for each would take most of the time.
"""

import csv
import json
import re
import sys
import unittest
from pathlib import Path

import numpy as np
import onnx
from importing import ImportTest, model_of
from onnx import numpy_helper

PLACES = [
    Path(onnx.__file__).parent / "backend/test/data",
    Path("/usr/share/libonnx-testdata/data"),
]
DATA = next((place for place in PLACES if any(place.glob("node/test_conv*"))), None)
INTEGER_TESTS = {
    path.name: path
    for pattern in ("node/test_*convinteger*", "node/test_qlinearconv*")
    for path in (DATA.glob(pattern) if DATA else [])
}


def in_our_form(x, w, x_zero, w_zero, y):
    """Weights less their zero point may need nine bits. So each input channel stands three times,
    with a third of the weight."""
    centred = w.astype(int) - np.reshape(w_zero, (-1, 1, 1, 1))
    thirds = [(centred + i) // 3 for i in range(3)]
    return {
        "x": np.concatenate([x] * 3, axis=1),
        "w": np.concatenate(thirds, axis=1).astype(np.int8),
        "y": y,
    }, {"input": int(x_zero)}


def integer_case(folder):
    """Its config and tensors."""
    data = folder / "test_data_set_0"
    paths = [*sorted(data.glob("input_*.pb")), data / "output_0.pb"]
    *inputs, y = (numpy_helper.to_array(onnx.load_tensor(str(path))) for path in paths)
    (node,) = onnx.load(str(folder / "model.onnx")).graph.node
    if node.op_type == "ConvInteger":
        x, w, x_zero, w_zero = [*inputs, 0][:4]
        case, (tensors, zero_point) = {}, in_our_form(x, w, x_zero, w_zero, y)
    else:
        x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero = inputs
        case, (tensors, zero_point) = {"output_dtype": "u8"}, in_our_form(x, w, x_zero, w_zero, y)
        tensors["scale"] = np.broadcast_to(x_scale * w_scale / y_scale, len(w))
        zero_point["output"] = int(y_zero)
    case |= {each.name: list(each.ints) for each in node.attribute}
    case |= {"input": tensors["x"].shape, "filter": tensors["w"].shape, "zero_point": zero_point}
    return json.dumps({"cases": [case | {"name": folder.name, "dtype": "u8"}]}), tensors


def stored_tensors(folder, graph):
    """Under the names that an exchange folder gives them."""

    def load(name):
        return numpy_helper.to_array(onnx.load_tensor(str(folder / f"test_data_set_0/{name}.pb")))

    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    fed = [value.name for value in graph.input if value.name not in arrays]
    arrays |= {name: load(f"input_{index}") for index, name in enumerate(fed)}
    inputs = {role: arrays[name] for role, name in zip(("x", "w", "bias"), graph.node[0].input)}
    return inputs | {"y": load("output_0")}


def joined(graphs):
    """Each gets a batch of its own, so that equal layers stay apart."""
    whole = model_of([], [], 11)
    for batch, (prefix, graph) in enumerate(graphs.items(), 1):
        graph.input[0].type.tensor_type.shape.dim[0].dim_value = batch
        for value in [*graph.input, *graph.initializer]:
            value.name = prefix + value.name
        for node in graph.node:
            node.name = prefix
            node.input[:] = [prefix + name for name in node.input]
            node.output[:] = [prefix + name for name in node.output]
        for part in ("node", "input", "initializer"):
            getattr(whole.graph, part).extend(getattr(graph, part))
    return whole


class TestData(ImportTest):
    def judged(self, code, folder):
        self.convrig(code, "check", folder, "--layout", "nchw", "--csv", f"{folder}.csv")
        with open(self.root / f"{folder}.csv", newline="", encoding="utf-8") as file:
            return {row["case"]: row["status"] for row in csv.DictReader(file)}

    def write_folder(self, path, config, tensors):
        folder = self.root / path
        folder.mkdir(parents=True)
        (folder / "case.yaml").write_text(config, encoding="utf-8")
        for name, array in tensors.items():
            np.save(folder / name, array)

    def test_stored_outputs_are_right_and_spoilt_ones_wrong(self):
        folders = {path.name: path for path in DATA.glob("*/test_*[cC]onv*")}
        graphs = {name: onnx.load(str(path / "model.onnx")).graph for name, path in folders.items()}
        tests = {
            name: stored_tensors(folders[name], graph)
            for name, graph in graphs.items()
            if graph.node[0].op_type in ("Conv", "ConvTranspose")
        }
        self.assertGreater(len(tests), 40)
        graphs = {
            name: graph
            for name, graph in graphs.items()
            if len(graph.node) == 1 and name not in INTEGER_TESTS
        }
        config = self.convrig(0, "import", self.save(joined(graphs)), "--verbose")
        self.assertEqual(set(graphs) & set(self.errors.split()), set(graphs) - set(tests))

        head = config[: config.index("  - {")]
        for name, tensors in tests.items():
            (line,) = re.findall(rf"  - {{name: {name},.*", config)
            own = head + re.sub(r"input: \[\d+", f"input: [{len(tensors['x'])}", line)
            self.write_folder(f"right/{name}", own, tensors)
            spoilt = tensors["y"].copy()
            spoilt.flat[-1] += np.abs(spoilt).max() / 100
            self.write_folder(f"spoilt/{name}", own, tensors | {"y": spoilt})
        self.assertEqual(self.judged(0, "right"), dict.fromkeys(tests, "pass"))
        self.assertEqual(self.judged(1, "spoilt"), dict.fromkeys(tests, "fail"))

    def test_stored_integers_are_right_and_ones_that_are_off_by_one_wrong(self):
        self.assertGreater(len(INTEGER_TESTS), 2)
        for name, folder in INTEGER_TESTS.items():
            config, tensors = integer_case(folder)
            self.write_folder(f"right/{name}", config, tensors)
            spoilt = tensors["y"].copy()
            spoilt.flat[-1] ^= 1
            self.write_folder(f"spoilt/{name}", config, tensors | {"y": spoilt})
        self.assertEqual(self.judged(0, "right"), dict.fromkeys(INTEGER_TESTS, "pass"))
        self.assertEqual(self.judged(1, "spoilt"), dict.fromkeys(INTEGER_TESTS, "fail"))

    def test_a_file_as_it_is(self):
        (row,) = self.imported(DATA / "pytorch-converted/test_Conv2d_groups/model.onnx")
        self.assertEqual([row[name] for name in ("c", "k", "groups", "bias")], list("4621"))


if __name__ == "__main__":
    if not DATA:
        print(f"skipped: there is no {PLACES[-1]}")
        sys.exit(77)
    unittest.main()
