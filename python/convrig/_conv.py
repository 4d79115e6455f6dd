"""What a kernel is told about its case."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


class Unsupported(Exception):
    """Raised by a kernel to decline a case, with the reason."""


@dataclass(frozen=True)
class Conv:
    """One convolution. Whatever the layout, the shapes here are logical ones. In 3D, every tuple
    has the depth before the height."""

    input_shape: tuple[int, ...]
    """N, C, H, W."""
    filter_shape: tuple[int, ...]
    """K, C / groups, R, S. If transposed, C, K / groups, R, S."""
    output_shape: tuple[int, ...]
    """N, K, P, Q."""
    stride: tuple[int, ...]
    dilation: tuple[int, ...]
    pad: tuple[tuple[int, int], ...]
    """Before and after, for each axis: ((top, bottom), (left, right))."""
    groups: int
    has_bias: bool
    activation: str
    """Its name, or "none"."""
    direction: str
    dtype: str
    output_dtype: str
    transposed: bool
    output_padding: tuple[int, ...]
    threads: int
    options: Mapping[str, Any] = field(hash=False)
    """From `--backend NAME:KEY=VALUE,...`."""
    has_scale: bool = False
    has_residual: bool = False
    alpha: float = 0.0
    """leaky_relu's slope below zero."""
    zero_point_input: int = 0
    zero_point_output: int = 0

    @property
    def padding(self) -> tuple[int, ...]:
        """PyTorch's tuple. Reading it declines a case whose sides differ."""
        before, after = zip(*self.pad)
        if before != after:
            raise Unsupported("the padding's sides differ, so it needs conv.pad, not conv.padding")
        return before


def conv_of(row: Mapping[str, Any], axes: int, threads: int, options: str) -> Conv:
    """From a problem's cells, by the names of the CSV's columns."""

    def spatial(*columns: str) -> tuple[int, ...]:
        return tuple(row[column] for column in columns[-axes:])

    outer, inner = (row["c"], row["k"]) if row["transposed"] else (row["k"], row["c"])
    before, after = spatial("pad_front", "pad_t", "pad_l"), spatial("pad_back", "pad_b", "pad_r")
    return Conv(
        input_shape=(row["n"], row["c"], *spatial("d", "h", "w")),
        filter_shape=(outer, inner // row["groups"], *spatial("t", "r", "s")),
        output_shape=(row["n"], row["k"], *spatial("o", "p", "q")),
        stride=spatial("stride_d", "stride_h", "stride_w"),
        dilation=spatial("dil_d", "dil_h", "dil_w"),
        pad=tuple(zip(before, after)),
        groups=row["groups"],
        has_bias=bool(row["bias"]),
        activation=row["activation"],
        direction=row["direction"],
        dtype=row["dtype"],
        output_dtype=row["output_dtype"],
        transposed=bool(row["transposed"]),
        output_padding=spatial("out_pad_d", "out_pad_h", "out_pad_w"),
        threads=threads,
        options=parse_options(options),
        has_scale=bool(row["scale"]),
        has_residual=bool(row["residual"]),
        alpha=float(row["alpha"]),
        zero_point_input=int(row["zero_point_input"]),
        zero_point_output=int(row["zero_point_output"]),
    )


def parse_options(text: str) -> dict[str, Any]:
    options = {}
    for option in filter(None, map(str.strip, text.split(","))):
        key, equals, value = map(str.strip, option.partition("="))
        options[key] = parse_value(value) if equals else True
    return options


def parse_value(text: str) -> Any:
    """A number or a truth value if it is written as Python would print it, and otherwise text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in (int, float):
        try:
            if str(kind(text)) == text:
                return kind(text)
        except ValueError:
            continue
    return text
