"""Rewrites the generated part of the edge suite: python3 scripts/edge_suite configs/edge.yaml"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

from cover import covering_shapes
from layers import IN_ALL_TYPES, IN_F32, VOLUMES_IN_F32
from rare import rare_shapes
from rare_volumes import rare_volume_shapes
from sequences import sequence, volume_sequence
from shape import Shape
from volumes import volume_shapes

MARK = "  # scripts/edge_suite writes the rest of this file.\n"
SEED = 1
# One case of a path in so many is repeated with a ReLU. So are others, with an f32 output, with a
# whole epilogue and requantised.
VARIED_ONE_IN = 16
ACTIVATIONS = ("silu", "relu6", "gelu", "hardswish", "leaky_relu", "relu")
REQUANTISED = (
    "dtype: u8, output_dtype: u8, zero_point: {input: 119, output: 31}",
    "dtype: s8, output_dtype: s8, zero_point: {input: -9, output: 5}",
)
# Faults of state and data seldom depend on the exact shape, so most shapes get only a few trials.
ALL_TRIALS_ONE_IN = {"array": 3, "rare": 12}
MOST_MACS_FOR_ALL_TRIALS = 1_500_000
FEW_CALLS = 3


def sequence_lines() -> Iterator[str]:
    yield ""
    yield "  # One thing changes from case to case, and back, within a type and a direction."
    for direction in ("forward", "backward_data", "backward_weights"):
        for dtype in ("f32", "f16", "bf16"):
            for name, shape in sequence(direction):
                yield shape.line(f"sequence/{name}", f"dtype: {dtype}", f"direction: {direction}")
            for name, shape in volume_sequence():
                keys = f"dtype: {dtype}", f"direction: {direction}", "trials: few"
                yield shape.line(f"sequence/{name}", *keys)


def cover_lines(title: str, shapes: list[tuple[str, Shape]]) -> Iterator[str]:
    yield f"\n  # {title}, cheapest first."
    counts: Counter[str] = Counter()
    for path, shape in sorted(dict.fromkeys(shapes), key=lambda case: case[1].cost(FEW_CALLS)):
        counts[path] += 1
        name, few = f"cover/{path}/{counts[path]}", "trials: few"
        one_in = ALL_TRIALS_ONE_IN["rare" if "rare" in path else "array"]
        gets_all = counts[path] % one_in == 1 and shape.macs < MOST_MACS_FOR_ALL_TRIALS
        yield shape.line(name, *[few] * (not gets_all))
        if counts[path] % VARIED_ONE_IN == VARIED_ONE_IN // 2:
            yield shape.line(f"{name}-relu", "activation: relu", "direction: forward", few)
        if counts[path] % VARIED_ONE_IN == VARIED_ONE_IN * 3 // 4:
            yield shape.line(f"{name}-f32-output", "dtype: [f16, bf16], output_dtype: f32", few)
        turn = counts[path] // VARIED_ONE_IN
        scaled = "scale: true", "direction: forward", few
        if counts[path] % VARIED_ONE_IN == VARIED_ONE_IN // 4:
            fused = f"residual: true, activation: {ACTIVATIONS[turn % len(ACTIVATIONS)]}"
            yield shape.line(f"{name}-fused", "dtype: [f32, f16, bf16]", fused, *scaled)
        if counts[path] % VARIED_ONE_IN == VARIED_ONE_IN // 8:
            yield shape.line(f"{name}-int8", REQUANTISED[turn % len(REQUANTISED)], *scaled)


def layer_lines() -> Iterator[str]:
    yield "\n  # Layers of real size, cheapest first."
    for name, shape in sorted((IN_ALL_TYPES | IN_F32).items(), key=lambda case: case[1].cost()):
        yield shape.line(f"real/{name}", *["dtype: f32"] * (name in IN_F32))
        if name in ("3x3-stride", "1x1-deep", "depthwise"):
            yield shape.line(f"real/{name}-relu", "activation: relu", "direction: forward")
    for name, shape in sorted(VOLUMES_IN_F32.items(), key=lambda case: case[1].cost()):
        yield shape.line(f"real/{name}", "dtype: f32")


def main() -> None:
    suite = Path(sys.argv[1])
    by_hand = suite.read_text().partition(MARK)[0]
    random = Random(SEED)
    plain = [*covering_shapes(random), *rare_shapes(random)]
    volumes = [*volume_shapes(Random(SEED)), *rare_volume_shapes(Random(SEED))]
    lines = [
        *sequence_lines(),
        *cover_lines("The covering array and the rare shapes", plain),
        *cover_lines("The covering arrays and the rare shapes of 3D and transposed", volumes),
        *layer_lines(),
    ]
    suite.write_text(by_hand + MARK + "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
