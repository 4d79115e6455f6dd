"""A covering array: few and cheap shapes that have every combination of some features' levels.

A fault in a fast path needs that path's three or four conditions, and one or two of its own. So
besides the 3-way array of all features, each common path has an array of its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from random import Random

from features import FEATURES, Levels, draw_shape
from shape import Shape

Combination = tuple[tuple[str, str], ...]

# From the levels that an array varies: a shape if one fits them, and all its levels.
Draw = Callable[[Levels, Random], tuple[Shape | None, Levels]]
CANDIDATES = 120
# What a case costs besides its work, in multiply-adds.
OVERHEAD = 4_000_000

# A kernel vectorises over the channels, the filters or both. Within a path they are one feature.
ALIGNMENTS = {
    "neither": [("few", "ragged"), ("ragged", "ragged"), ("ragged", "few")],
    "channels": [(count, "ragged") for count in ("16", "32", "64")],
    "filters": [(other, count) for count in ("16", "32", "64") for other in ("few", "ragged")],
    "8": [("8", "8"), ("8", "16"), ("16", "8"), ("8", "32")],
    "16": [("16", "16"), ("16", "32"), ("32", "16"), ("16", "64")],
    "32": [("32", "32"), ("32", "64"), ("64", "32")],
    "64": [("64", "64")],
}
WITHIN_A_PATH = ("pad", "width", "height", "batch", "bias")


@dataclass(frozen=True)
class Path:
    name: str
    filter: str
    stride: str = "1"
    groups: str = "1"
    dilation: str = "1"
    strength: int = 2


PATHS = [
    Path("1x1", "1x1", strength=3),
    Path("3x3", "3x3", strength=3),
    Path("depthwise-3x3", "3x3", groups="depthwise", strength=3),
    Path("1x1-stride", "1x1", "2"),
    Path("3x3-stride", "3x3", "2"),
    Path("3x3-dilation", "3x3", dilation="more"),
    Path("5x5", "5x5"),
    Path("7x7-stride", "7x7", "2"),
    Path("even-stride", "even", "2"),
    Path("row", "row"),
    Path("column", "column"),
    Path("grouped-1x1", "1x1", groups="several"),
    Path("grouped-3x3", "3x3", groups="several"),
    Path("depthwise-3x3-stride", "3x3", "2", "depthwise"),
    Path("depthwise-5x5", "5x5", groups="depthwise"),
    Path("depthwise-5x5-stride", "5x5", "2", "depthwise"),
    Path("depthwise-7x7", "7x7", groups="depthwise"),
]


def combinations_in(levels: Levels, strength: int) -> set[Combination]:
    # A depthwise layer's filters follow from its channels.
    depthwise = levels.get("groups") == "depthwise"
    pairs = sorted(pair for pair in levels.items() if not (depthwise and pair[0] == "filters"))
    return set(combinations(pairs, strength))


def all_combinations(features: dict[str, list[str]], strength: int) -> set[Combination]:
    found: set[Combination] = set()
    for names in combinations(features, strength):
        for levels in product(*(features[name] for name in names)):
            found |= combinations_in(dict(zip(names, levels)), strength)
    return found


def complete(own: Levels, path: Path | None, random: Random) -> Levels:
    if path is None:
        return own
    levels = {key: getattr(path, key) for key in ("filter", "stride", "groups", "dilation")}
    if "alignment" in own:
        levels["channels"], levels["filters"] = random.choice(ALIGNMENTS[own["alignment"]])
    return {name: own.get(name) or levels.get(name, "few") for name in FEATURES}


def draw_in(path: Path | None, own: Levels, random: Random) -> tuple[Shape | None, Levels]:
    levels = complete(own, path, random)
    return draw_shape(levels, random), levels


def cover(
    missing: set[Combination], features: dict[str, list[str]], draw: Draw, random: Random
) -> Iterator[tuple[Shape, Levels]]:
    """Takes, of a few shapes with one missing combination, the one with the most for its cost."""
    order = sorted(missing)
    random.shuffle(order)
    for wanted in order:
        found: list[tuple[float, Shape, Levels, set[Combination]]] = []
        # Some cannot be: a 1x1 filter with padding has at least three rows of output.
        for _ in range(CANDIDATES if wanted in missing else 0):
            own = {name: random.choice(levels) for name, levels in features.items()} | dict(wanted)
            shape, levels = draw(own, random)
            new = combinations_in(own, len(wanted)) & missing
            if shape and wanted in new:
                found.append((len(new) / (shape.cost() + OVERHEAD) ** 0.25, shape, levels, new))
        if found:
            _, shape, levels, new = max(found, key=lambda candidate: candidate[0])
            missing -= new
            yield shape, levels


def covering_shapes(random: Random) -> Iterator[tuple[str, Shape]]:
    """Each with the name of its path, or `mixed`."""
    missing = all_combinations(FEATURES, 3)
    for path in PATHS:
        features = {name: FEATURES[name] for name in WITHIN_A_PATH}
        if path.groups == "depthwise":
            features["channels"] = FEATURES["channels"]
        else:
            features["alignment"] = list(ALIGNMENTS)
        own = all_combinations(features, path.strength)
        for shape, levels in cover(own, features, partial(draw_in, path), random):
            missing -= combinations_in(levels, 3)
            yield path.name, shape
    for shape, _ in cover(missing, FEATURES, partial(draw_in, None), random):
        yield "mixed", shape
