"""From a function's arguments to the program's, and back for the commands that it prints."""

from __future__ import annotations

import dataclasses
import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Union

from ._conv import parse_value
from ._kernel import Kernel, kernel, word_of
from ._program import Error

Backend = Union[Callable[..., Any], str, "os.PathLike[str]"]
Backends = Union[Backend, Iterable[Backend]]
Config = Union[Mapping[str, Any], str, "os.PathLike[str]"]
Cases = Union[Config, Iterable[Config]]
Option = object


def items_of(value: object) -> list[Any]:
    is_list = isinstance(value, Iterable) and not isinstance(value, (str, Mapping, type))
    return list(value) if is_list and not callable(value) else [value]  # type: ignore[call-overload]


def to_json(value: object) -> str:
    def plain(other: Any) -> Any:
        is_array = hasattr(other, "tolist") and not isinstance(other, type)
        return other.tolist() if is_array else word_of(other)

    return json.dumps(value, default=plain, ensure_ascii=False)


def as_kernel(function: Callable[..., Any]) -> Kernel:
    return function if isinstance(function, Kernel) else kernel(function)


class Arguments:
    """Writes the files that the words name into `folder`."""

    def __init__(
        self, folder: Path, backends: Backends, cases: Cases, options: Mapping[str, Option]
    ) -> None:
        self.folder = folder
        self.words: list[str] = []
        cases = items_of(cases)
        given = [as_kernel(each) if callable(each) else each for each in items_of(backends)]
        if not given:
            raise Error("the list of kernels is empty")
        if any(map(callable, cases)):
            raise Error("the kernels come first, and then the cases")
        self.kernels = [each for each in given if isinstance(each, Kernel)]
        peer = options.get("relative_to")
        self.peers = [peer] if isinstance(peer, Kernel) and peer not in self.kernels else []
        self.add_backends(given, items_of(options.get("backend") or []))
        for name, values in options.items():
            for value in items_of(values):
                self.add_option(name, value)
        self.add_cases(cases)

    def write_plugin(self, kernels: list[Kernel]) -> Path:
        from ._transfer import plugin_source

        path = self.folder / f"kernels_{len(self.words)}.py"
        path.write_text(plugin_source(kernels))
        return path

    def add_backends(self, backends: list[Any], named_by_keyword: list[str]) -> None:
        if self.kernels or self.peers:
            self.words.append(f"--plugin={self.write_plugin(self.kernels + self.peers)}")
        names = [each for each in backends if isinstance(each, str)] + named_by_keyword
        with_options = {name.partition(":")[0] for name in names}
        for each in backends:
            if isinstance(each, Kernel):
                self.words += [] if each.name in with_options else [f"--backend={each.name}"]
            elif isinstance(each, os.PathLike) or str(each).endswith((".py", ".so")):
                self.words += [f"--plugin={os.fspath(each)}", "--all-plugins"]
            else:
                self.words.append(f"--backend={each}")

    def add_option(self, name: str, value: Any) -> None:
        option = "--" + name.replace("_", "-")
        if value is None or isinstance(value, bool):
            self.words += [option] if value else []
        elif name == "baseline" and callable(value):
            earlier = as_kernel(value)
            if len(self.kernels) == 1:  # a baseline is paired by its name
                earlier = dataclasses.replace(earlier, name=self.kernels[0].name)
            self.words.append(f"{option}={self.write_plugin([earlier])}")
        elif isinstance(value, Kernel):
            self.words.append(f"{option}={value.name}")
        elif isinstance(value, Mapping) and name == "case":
            self.words.append(f"{option}={to_json(dict(value))}")
        elif isinstance(value, Mapping) and name == "set":
            self.words.append(f"{option}={to_json(dict(value))[1:-1]}")
        elif isinstance(value, Mapping):
            self.words += [f"{option}={key}={each}" for key, each in value.items()]
        else:
            self.words.append(f"{option}={word_of(value)}")

    def add_cases(self, configs: list[Any]) -> None:
        self.words += [
            "--",
            *(os.fspath(each) for each in configs if not isinstance(each, Mapping)),
        ]
        dicts = [dict(each) for each in configs if isinstance(each, Mapping)]
        # One with `cases` is a whole config.
        documents = [each for each in dicts if "cases" in each]
        if bare := [each for each in dicts if "cases" not in each]:
            documents.append({"cases": bare})
        if documents:
            path = self.folder / "cases.yaml"
            path.write_text("\n---\n".join(map(to_json, documents)), encoding="utf-8")
            self.words.append(str(path))

    def error_in_python(self, message: str) -> str:
        """Without the temporary files, and with keywords for options."""
        folder = re.escape(str(self.folder))
        message = re.sub(
            rf"{folder}/cases.yaml[:0-9]* |cannot load the \S+ {folder}\S+ ", "", message
        )
        message = re.sub(r"(?<![\w-])--([a-z-]+)", lambda m: m[1].replace("-", "_"), message)
        return message.strip().removeprefix("convrig: ")

    def in_python(self, text: str) -> str:
        """A command that names a temporary plug-in becomes a call, which will still work."""

        def as_call(match: re.Match[str]) -> str:
            if str(self.folder) not in match[2]:
                return match[0]
            _, command, *words = shlex.split(match[2])
            options: dict[str, list[Any]] = {}
            for option, value in zip(words[::2], words[1::2]):
                options.setdefault(option[2:].replace("-", "_"), []).append(parse_value(value))
            del options["plugin"]
            name = options["backend"][0].partition(":")[0]
            if options["backend"] == [name]:
                del options["backend"]
            keywords = (f"{k}={v[0] if len(v) == 1 else v!r}" for k, v in options.items())
            return f"{match[1]}convrig.{command}({name}, {', '.join(keywords)})"

        return re.sub(r"^( +reproduce: )(.*)$", as_call, text, flags=re.MULTILINE)
