"""Runs main() of one of this package's modules, for the C program: _launch.py MODULE ARGUMENT...

The package is loaded from this folder, so that it is the one that was built with the program.
"""

import importlib
import importlib.util
import os
import sys


def main() -> None:
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if entry != os.path.realpath(folder)]
    spec = importlib.util.spec_from_file_location("convrig", os.path.join(folder, "__init__.py"))
    assert spec and spec.loader
    sys.modules["convrig"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["convrig"])
    sys.exit(importlib.import_module("convrig." + sys.argv.pop(1)).main())


if __name__ == "__main__":
    if sys.version_info < (3, 9):  # noqa: UP036
        sys.exit("convrig needs Python 3.9 or later; name one in CONVRIG_PYTHON")
    main()
