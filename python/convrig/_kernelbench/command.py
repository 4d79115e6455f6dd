"""Runs a model's file, and writes its convolutions as a shape table. `convrig import` runs it.

It exits with 2 after writing the cause in place of the table, and with 77 if PyTorch is missing.
"""

from __future__ import annotations

import argparse
import csv
import os
import sys
from typing import Any, TextIO

from .._from_torch import Layers
from .._worker.errors import describe

try:
    from .model_file import NotAModel, find_layers
except (ImportError, OSError):
    sys.exit(77)

COLUMNS = [
    *("name", "input", "filter", "stride", "pads", "dilation", "groups", "transposed"),
    *("output_padding", "bias", "dtype", "count", "left_out", "scale", "residual", "activation"),
    *("alpha", "output_dtype", "zero_point_input", "zero_point_output"),
]


def row_of(case: dict[str, Any]) -> dict[str, Any]:
    """A cell cannot hold a mapping, so this writes ONNX's `pads`, which has a form for 1D."""
    row = dict(case)
    pad = row.pop("pad")
    row |= {f"zero_point_{side}": value for side, value in row.pop("zero_point", {}).items()}
    sides = list(pad.values()) if isinstance(pad, dict) else pad
    return {**row, "pads": sides[::2] + sides[1::2]}


def write_table(layers: Layers, out: TextIO) -> None:
    table = csv.DictWriter(out, COLUMNS, quoting=csv.QUOTE_ALL)
    table.writeheader()
    table.writerows(map(row_of, layers.cases.values()))
    for reason, names in layers.left_out.items():
        table.writerows({"name": name, "left_out": reason} for name in names)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--out-fd", type=int, default=1)
    parser.add_argument("--fuse", action="store_true")
    arguments = parser.parse_args()
    with open(arguments.out_fd, "w", encoding="utf-8", errors="replace", newline="") as out:
        try:
            layers = find_layers(os.path.abspath(arguments.model), arguments.fuse)
        except BaseException as error:  # the file may call sys.exit
            out.write(str(error) if isinstance(error, NotAModel) else describe(error))
            return 2
        write_table(layers, out)
    return 0
