"""Every convolution of ONNX's own test data, as Debian's libonnx-testdata installs it.

They are imported as one model, since starting Python for each would take most of the time.
"""

import sys
import unittest
from pathlib import Path

import onnx
from importing import ImportTest, model_of

DATA = Path("/usr/share/libonnx-testdata/data")


def sizes_in(path):
    return list(onnx.load_tensor(str(path)).dims)


def joined(graphs):
    whole = model_of([], [], 11)
    for prefix, graph in graphs.items():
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
    def test_each_has_the_sizes_of_its_stored_tensors_or_is_named(self):
        folders = {path.name: path for path in DATA.glob("*/test_*[cC]onv*")}
        graphs = {name: onnx.load(str(path / "model.onnx")).graph for name, path in folders.items()}
        self.assertGreater(len(graphs), 40)
        rows = self.imported(joined(graphs), "--verbose")
        named = self.errors.split()
        taken = 0
        for name, folder in folders.items():
            x, y = (sizes_in(folder / f"test_data_set_0/{end}_0.pb") for end in ("input", "output"))
            if graphs[name].node[0].op_type != "Conv" or len(x) == 5:
                self.assertIn(name, named)
                continue
            taken += 1
            self.assertNotIn(name, named)
            wanted = [
                size for dims in (x, y) for size in [*dims[:2], 1][: 6 - len(dims)] + dims[2:]
            ]
            own = [row for row in rows if row["case"] == name]
            found = [[int(row[size]) for size in "nchwnkpq"] for row in own or rows]
            self.assertIn(wanted, found, name)
        self.assertEqual(sum(int(row["count"]) for row in rows), taken)

    def test_a_file_as_it_is(self):
        (row,) = self.imported(DATA / "pytorch-converted/test_Conv2d_groups/model.onnx")
        self.assertEqual([row[name] for name in ("c", "k", "groups", "bias")], list("4621"))


if __name__ == "__main__":
    if not DATA.is_dir():
        print(f"skipped: there is no {DATA}")
        sys.exit(77)
    unittest.main()
