"""Writes an ONNX model's convolutions as a shape table. `convrig import` runs it.

It exits with 2 after writing the cause in place of the table, and with 77 if onnx is missing.
"""

import argparse
import csv
import sys

try:
    from .graphs import ModelError, load
    from .layers import COLUMNS, find_layers
except ImportError:
    sys.exit(77)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--input-shape", action="append", default=[], metavar="[NAME=]SIZES")
    parser.add_argument("--fuse", action="store_true")
    parser.add_argument("--out-fd", type=int, default=1)
    arguments = parser.parse_args()
    with open(arguments.out_fd, "w", encoding="utf-8", errors="replace", newline="") as out:
        try:
            rows = find_layers(load(arguments.model), arguments.input_shape, arguments.fuse)
        except ModelError as error:
            out.write(str(error))
            return 2
        except (LookupError, TypeError, ValueError) as error:
            out.write(f"the model does not follow the ONNX specification ({error!r})")
            return 2
        table = csv.DictWriter(out, COLUMNS, quoting=csv.QUOTE_ALL)
        table.writeheader()
        table.writerows(rows)
    return 0
