"""The program's commands as functions. Their keywords are its options."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from ._arguments import Arguments, Backends, Cases, Option
from ._program import Error, program
from ._results import Results
from ._worker import plugin_file

SECONDS_TO_STOP = 10


def verify(kernels: Backends, cases: Cases = (), /, **options: Option) -> Results:
    """Compares kernels with the reference: `verify(mine, "edge", dtype="f32", shrink=True)`.

    kernels: a kernel, a backend's name, a plug-in's path, or a list of those.
    cases: a suite's name, a config's path, a dict in a config's keys, or a list of those.
    options: as in `convrig verify --help`, with `_` for `-`. A list repeats one.
    """
    return run_command("verify", kernels, cases, options)


def run(kernels: Backends, cases: Cases = (), /, **options: Option) -> Results:
    """Verifies, then times what passed: `run(mine, "resnet50", relative_to="torch")`.

    It takes what `verify` does. `baseline` may be a kernel too. To tune:
    `run(mine, "resnet50", backend="mine:kt={4,8},qt={8,16}", dispatch="tuned.json")`.
    """
    return run_command("run", kernels, cases, options)


def fuzz(kernels: Backends, /, **options: Option) -> Results:
    """Verifies generated shapes, and shrinks what fails: `fuzz(mine, seconds=60)`."""
    return run_command("fuzz", kernels, (), options)


def run_command(name: str, kernels: Backends, cases: Cases, options: dict[str, Option]) -> Results:
    if plugin_file.is_loading:
        raise Error(
            f"the file calls convrig.{name} as it is loaded; put the call under "
            '`if __name__ == "__main__":`'
        )
    with tempfile.TemporaryDirectory(prefix="convrig-") as folder:
        rows = Path(str(options.pop("rows", None) or Path(folder, "rows.jsonl")))
        arguments = Arguments(Path(folder), kernels, cases, options)
        code, text, errors = call_program([name, f"--rows={rows}", *arguments.words])
        if code == 2 or code < 0 or not (text and rows.exists()):
            raise Error(
                arguments.error_in_python(errors) or f"the program ended with status {code}"
            )
        sys.stderr.write(errors)  # which has what the kernels printed
        lines = rows.read_bytes().splitlines()
        return Results([json.loads(line) for line in lines], code, arguments.in_python(text))


def call_program(words: list[str]) -> tuple[int, str, str]:
    # In a session of its own, so that it gets Ctrl-C once, from here, as it does in a notebook.
    with subprocess.Popen(
        ["convrig", *words],
        executable=program(),
        env={**os.environ, "CONVRIG_PYTHON": sys.executable},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            text, errors = process.communicate()
        except BaseException:
            process.send_signal(signal.SIGINT)
            with contextlib.suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
                process.communicate(timeout=SECONDS_TO_STOP)
            process.kill()
            raise
    return process.returncode, text, errors
