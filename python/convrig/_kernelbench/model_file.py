"""Builds the model that a file defines, and calls it on the file's inputs."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from .._from_torch import Layers, trace
from .._worker import plugin_file
from .guesses import Guesses
from .on_host import on_host
from .shapes_only import shapes_only

NAMES = ("Model", "get_inputs", "get_init_inputs")


class NotAModel(Exception):
    """The file is not in KernelBench's form."""


def arguments_from(names: Mapping[str, Any], function: str) -> Any:
    arguments = names[function]()
    if not isinstance(arguments, (list, tuple, Mapping)):
        kind = "None" if arguments is None else f"a {type(arguments).__name__}"
        raise NotAModel(f"{function}() must return a list of arguments, but returned {kind}")
    return arguments


def build(path: str) -> tuple[Any, Any]:
    if not os.access(path, os.R_OK):
        raise NotAModel("there is no such file, or it cannot be read")
    sys.argv = [path]
    names = vars(plugin_file.run_file(Path(path)))
    if missing := [name for name in NAMES if not callable(names.get(name))]:
        raise NotAModel(
            f"it does not define {' or '.join(missing)}; a model's file needs a class Model, "
            "get_init_inputs() for its arguments, and get_inputs() for its inputs"
        )
    settings, make = arguments_from(names, "get_init_inputs"), names["Model"]
    model = make(**settings) if isinstance(settings, Mapping) else make(*settings)
    return model, arguments_from(names, "get_inputs")


def trace_until_it_runs(model: Any, inputs: Any, guesses: Guesses, fuse: bool) -> Layers:
    """A wrong guess may fail an assertion, so the other answer is then tried."""
    while True:
        try:
            return trace(model, inputs, fuse)
        except Exception:
            if not guesses.revise():
                raise


def find_layers(path: str, fuse: bool = False) -> Layers:
    os.environ["TORCHDYNAMO_DISABLE"] = "1"  # which makes torch.compile do nothing
    torch.manual_seed(0)
    guesses = Guesses()
    with on_host(), shapes_only(guesses):
        layers = trace_until_it_runs(*build(path), guesses, fuse)
    if guesses.before_layers:
        print(
            "convrig: later layers may depend on values that were guessed, and not computed, at "
            + ", ".join(guesses.before_layers),
            file=sys.stderr,
        )
    return layers
