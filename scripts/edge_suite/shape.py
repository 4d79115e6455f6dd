"""One convolution, and its line in a config."""

from __future__ import annotations

from dataclasses import dataclass
from math import prod

# Where the harness turns to the few trials of a large case.
SMALL_MACS = 1 << 22


@dataclass(frozen=True)
class Axis:
    size: int
    filter: int = 3
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0
    spare: int = 0  # last windows that a transposed case has as output padding, not as input

    @property
    def slack(self) -> int:
        """How far the window can move."""
        return self.size + self.before + self.after - (self.filter - 1) * self.dilation - 1

    @property
    def output(self) -> int:
        return self.slack // self.stride + 1 - self.spare

    @property
    def unread(self) -> int:
        return self.slack - (self.output - 1) * self.stride


NO_DEPTH = Axis(1, 1)


@dataclass(frozen=True)
class Shape:
    batch: int
    channels: int  # in one group, as the filters are
    filters: int
    height: Axis
    width: Axis
    groups: int = 1
    bias: bool = False
    depth: Axis = NO_DEPTH
    transposed: bool = False  # the case is then the mirror of this convolution

    @property
    def axes(self) -> list[Axis]:
        return [self.depth, self.height, self.width][self.depth == NO_DEPTH :]

    @property
    def macs(self) -> int:
        plane = prod(axis.output * axis.filter for axis in self.axes)
        return self.batch * self.groups * self.channels * self.filters * plane

    def cost(self, calls: int = 0) -> int:
        """Roughly what so many calls take, or all its trials, in scalar multiply-adds."""
        outputs = self.batch * self.groups * self.filters * prod(axis.output for axis in self.axes)
        inputs = self.batch * self.groups * self.channels * prod(axis.size for axis in self.axes)
        calls = calls or (20 if self.macs <= SMALL_MACS else 7)
        return calls * (self.macs + 20 * outputs + 5 * inputs)

    def line(self, name: str, *more: str) -> str:
        axes, k = self.axes, self.groups * self.filters
        sizes = [self.groups * self.channels, *(axis.size for axis in axes)]
        if self.transposed:
            sizes = [k, *(axis.output for axis in axes)]
        keys = [
            f"name: {name}",
            *(["transposed: true"] if self.transposed else []),
            f"input: {[self.batch, *sizes]}",
            f"filter: {[k, self.channels, *(axis.filter for axis in axes)]}",
            *setting("stride", [axis.stride for axis in axes], 1),
            *setting("dilation", [axis.dilation for axis in axes], 1),
            *setting("pad", [side for axis in axes for side in (axis.before, axis.after)], 0),
            *setting("output_padding", [axis.unread * self.transposed for axis in axes], 0),
            *setting("groups", [self.groups], 1),
            *(["bias: true"] if self.bias else []),
            *more,
        ]
        return "  - {" + ", ".join(keys) + "}"


def setting(key: str, values: list[int], default: int) -> list[str]:
    if len(set(values)) > 1:
        return [f"{key}: {values}"]
    return [] if values[0] == default else [f"{key}: {values[0]}"]
