"""Finding and starting the C program."""

from __future__ import annotations

import os
import signal
import sys
from pathlib import Path

PACKAGE = Path(os.path.abspath(__file__)).parent


class Error(Exception):
    """A command could not start, as for an unknown option or a bad case."""


def prefix() -> Path:
    """A wheel has the installed tree in the package. Any other has it as lib/convrig/python/."""
    for folder in (PACKAGE, PACKAGE.parent.parent.parent.parent):
        if (folder / "lib/convrig/convrig-worker").exists():
            return folder
    raise FileNotFoundError(
        f"{PACKAGE} has no compiled program; run `pip install .` in the checkout, or put "
        "build/release/lib/convrig/python on PYTHONPATH"
    )


def program() -> str:
    return str(prefix() / "bin/convrig")


def get_include() -> str:
    """The folder to give a compiler with -I, for `#include <convrig/backend.h>`."""
    return str(prefix() / "include")


def main() -> None:
    """The `convrig` command. Kernels run in the Python that it was installed for."""
    os.environ["CONVRIG_PYTHON"] = os.environ.get("CONVRIG_PYTHON") or sys.executable
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # The program prints this name in the commands that repeat a failure.
    name = sys.argv[0] if os.access(sys.argv[0], os.X_OK) else program()
    os.execv(program(), [name, *sys.argv[1:]])
