"""Imports a model as a user would, and reads the result back through `plan --csv`."""

import csv
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import onnx
from onnx import TensorProto, helper

SHAPE = "n c h w k r s stride_h stride_w pad_t pad_b pad_l pad_r dil_h dil_w groups".split()  # noqa: SIM905
SHAPE_3D = [*SHAPE, "d", "t", "stride_d", "pad_front", "pad_back", "dil_d"]


class ImportTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)

    def convrig(self, code, *arguments, program=None, **environment):
        result = subprocess.run(
            [program or os.environ["CONVRIG"], *map(str, arguments)],
            cwd=self.root,
            env=os.environ | environment,
            capture_output=True,
            encoding="utf-8",
        )
        self.assertEqual(result.returncode, code, result.stdout + result.stderr)
        self.errors = result.stderr
        return result.stdout

    def save(self, model):
        (self.root / "model").write_bytes(model.SerializeToString())
        return "model"

    def plan(self, *arguments):
        self.convrig(0, "plan", *arguments, "--csv", "plan.csv")
        with open(self.root / "plan.csv", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def imported(self, source, *options):
        """The rows of the plan. `self.errors` holds what the import said."""
        path = self.save(source) if isinstance(source, onnx.ModelProto) else source
        config, errors = self.convrig(0, "import", path, *options), self.errors
        (self.root / "model.yaml").write_text(config, encoding="utf-8")
        rows, self.errors = self.plan("model.yaml"), errors
        return rows

    def refused(self, model, *options, code=2):
        self.assertEqual(self.convrig(code, "import", self.save(model), *options), "")
        return self.errors


def columns(rows, names):
    return [" ".join(row[name] for name in names.split()) for row in rows]


def tensor(name, shape, element_type=TensorProto.FLOAT):
    return helper.make_tensor_value_info(name, element_type, shape)


def model_of(nodes, inputs, opset=13, functions=(), **graph_fields):
    graph = helper.make_graph(nodes, "g", inputs, [], **graph_fields)
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("local", 1)]
    model = helper.make_model(graph, opset_imports=opsets)
    model.functions.extend(functions)
    return model
