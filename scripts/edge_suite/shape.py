"""One convolution, and its line in a config."""

from __future__ import annotations

from dataclasses import dataclass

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

    @property
    def output(self) -> int:
        reach = (self.filter - 1) * self.dilation + 1
        return (self.size + self.before + self.after - reach) // self.stride + 1


@dataclass(frozen=True)
class Shape:
    batch: int
    channels: int  # in one group, as the filters are
    filters: int
    height: Axis
    width: Axis
    groups: int = 1
    bias: bool = False

    @property
    def macs(self) -> int:
        plane = self.height.output * self.width.output * self.height.filter * self.width.filter
        return self.batch * self.groups * self.channels * self.filters * plane

    def cost(self, calls: int = 0) -> int:
        """Roughly what so many calls take, or all its trials, in scalar multiply-adds."""
        outputs = self.batch * self.groups * self.filters * self.height.output * self.width.output
        inputs = self.batch * self.groups * self.channels * self.height.size * self.width.size
        calls = calls or (20 if self.macs <= SMALL_MACS else 7)
        return calls * (self.macs + 20 * outputs + 5 * inputs)

    def line(self, name: str, *more: str) -> str:
        h, w = self.height, self.width
        keys = [
            f"name: {name}",
            f"input: {[self.batch, self.groups * self.channels, h.size, w.size]}",
            f"filter: {[self.groups * self.filters, self.channels, h.filter, w.filter]}",
            *setting("stride", [h.stride, w.stride], 1),
            *setting("dilation", [h.dilation, w.dilation], 1),
            *setting("pad", [h.before, h.after, w.before, w.after], 0),
            *setting("groups", [self.groups], 1),
            *(["bias: true"] if self.bias else []),
            *more,
        ]
        return "  - {" + ", ".join(keys) + "}"


def setting(key: str, values: list[int], default: int) -> list[str]:
    if len(set(values)) > 1:
        return [f"{key}: {values}"]
    return [] if values[0] == default else [f"{key}: {values[0]}"]
