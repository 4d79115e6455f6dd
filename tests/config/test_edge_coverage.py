"""The edge suite has every combination that its generator aims for. The features are worked
out here from the planned sizes, with nothing from the generator."""

import csv
import unittest
from itertools import combinations, product

from scratch import ScratchTest

COUNTS = ["few", "ragged", 8, 16, 32, 64]
LEVELS = {
    "channels": COUNTS,
    "filters": COUNTS,
    "groups": ["one", "several", "depthwise"],
    "filter": ["1x1", "3x3", "5x5", "7x7", "even", "row", "column"],
    "stride": [1, 2, "more", "unequal"],
    "dilated": [False, True],
    "pad": ["none", "even", "uneven"],
    "width": ["narrow", 4, 16, "ragged", "wide"],
    "height": ["low", "odd", "even"],
    "batch": ["one", "few", "many"],
    "bias": [False, True],
}
SIZES = [
    "n",
    "c",
    "h",
    "w",
    "k",
    "r",
    "s",
    "p",
    "q",
    "stride_h",
    "stride_w",
    "pad_t",
    "pad_b",
    "pad_l",
    "pad_r",
    "dil_h",
    "dil_w",
    "groups",
    "bias",
]
DIRECTIONS = ["forward", "backward_data", "backward_weights"]
ALL_SIZES = [*SIZES, "d", "o", "t", "stride_d", "dil_d", "pad_back", "out_pad_d", "out_pad_w"]
# By whether a case is 3D, and whether it is transposed.
RARE = {
    (True, False): {
        "a stem of over 256 taps": lambda z: z.c == 3 and z.t * z.r * z.s > 256,
        "many depth tiles": lambda z: z.o > 64 and z.t == 3 and z.c % 16 == 0,
        "padded dilation": lambda z: z.o > z.pad_back == z.dil_d > 1 and z.c % 16 == 0,
        "an unread slice": lambda z: z.t == 1 and z.d == 2 * z.o and z.c % 16 == 0,
        "a long odd sum": lambda z: z.n * z.o % 2 and z.n * z.o * z.p * z.q > 4096 and z.c % 8 == 0,
        "a tail at the guard page": lambda z: z.groups == z.c == 35 and z.d * z.h * z.w % 32 == 0,
    },
    (False, True): {
        "a vocoder's odd stride": lambda z: z.h == 1 and z.s == 2 * z.stride_w == 10,
        "16x16 at stride 8": lambda z: z.r == z.s == 2 * z.stride_w == 16,
        "output padding past the stride": lambda z: z.out_pad_w >= z.stride_w and z.c % 16 == 0,
    },
    (True, True): {
        "overlap in the depth alone": lambda z: z.t > z.stride_d and z.s == z.stride_w == 2,
        "output padding in the depth alone": lambda z: z.out_pad_d > z.out_pad_w,
        "a large batch": lambda z: z.n > 16 and z.c % 16 == 0,
    },
}


def count_level(count):
    multiples = [level for level in (64, 32, 16, 8) if count % level == 0]
    return multiples[0] if multiples else "few" if count < 4 else "ragged"


def filter_level(r, s):
    if r == s:
        return "even" if r % 2 == 0 else f"{r}x{s}"
    return "row" if r == 1 else "column" if s == 1 else None


def width_level(q):
    if q % 4 == 0:
        return 16 if q % 16 == 0 else 4
    return "narrow" if q < 8 else "wide" if q > 64 else "ragged"


def features_of(row):
    z = type("Sizes", (), {key: int(row[key]) for key in SIZES})
    depthwise = 1 < z.groups == z.c
    uneven = z.pad_t != z.pad_b or z.pad_l != z.pad_r
    return {
        "channels": count_level(z.c if depthwise else z.c // z.groups),
        "filters": None if depthwise else count_level(z.k // z.groups),
        "groups": "depthwise" if depthwise else "several" if z.groups > 1 else "one",
        "filter": filter_level(z.r, z.s),
        "stride": "unequal"
        if z.stride_h != z.stride_w
        else "more"
        if z.stride_h > 2
        else z.stride_h,
        "dilated": z.dil_h * z.dil_w > 1,
        "pad": "uneven" if uneven else "even" if z.pad_t + z.pad_l else "none",
        "width": width_level(z.q),
        "height": "low" if z.p < 3 else "odd" if z.p % 2 else "even",
        "batch": "one" if z.n == 1 else "few" if z.n < 4 else "many",
        "bias": bool(z.bias),
    }


def has_depth(row):
    sizes, pads = ("d", "t", "stride_d", "dil_d"), ("pad_front", "pad_back")
    return any(row[key] != "1" for key in sizes) or any(row[key] != "0" for key in pads)


def volume_features_of(row):
    """Sizes are those of the window's positions, which a transposed case has as its input."""
    transposed = row["transposed"] == "1"
    depth = int(row["d" if transposed else "o"])
    return features_of(row | {"p": row["h"], "q": row["w"]} if transposed else row) | {
        "depth": "one" if depth == 1 else "few" if depth < 4 else "more",
        "taps": "x".join(row[key] for key in "trs"),
        "output_padding": row["out_pad_h"] != "0" or row["out_pad_w"] != "0",
    }


def can_be(wanted, direction):
    if wanted.get("groups") == "depthwise" and "filters" in wanted:
        return False
    # One row with padding on both sides gives three, unless a stride skips some.
    padded_1x1 = {"filter": "1x1", "pad": "even", "height": "low", "stride": 1}
    return not padded_1x1.items() <= wanted.items() and (
        direction == "forward" or not wanted.get("bias")
    )


def macs(row):
    n, c, k, r, s, p, q, groups = (
        int(row[key]) for key in ["n", "c", "k", "r", "s", "p", "q", "groups"]
    )
    return n * c * k * r * s * p * q // groups


class Coverage(ScratchTest):
    def rows_by_kind(self, is_3d=False, transposed=False):
        self.convrig(0, "plan", "edge", "--csv=r.csv")
        found = {kind: [] for kind in product(("f32", "f16", "bf16"), DIRECTIONS)}
        with open(self.root / "r.csv", newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                if (has_depth(row), row["transposed"] == "1") != (is_3d, transposed):
                    continue
                # Many kernels take none of these.
                is_bare = row["activation"] == "none" and row["scale"] == "0"
                if is_bare and row["output_dtype"] == row["dtype"]:
                    found[row["dtype"], row["direction"]].append(row)
        return found

    def assert_covers(self, cases, levels, strength, direction, path):
        cases = [case for case in cases if path.items() <= case.items()]
        for names in combinations(levels, strength):
            seen = {tuple(case[name] for name in names) for case in cases}
            for values in product(*(levels[name] for name in names)):
                wanted = path | dict(zip(names, values))
                if values not in seen and can_be(wanted, direction):
                    self.fail(f"no {direction} case has {wanted}")

    def test_every_three_features_meet_in_every_type_and_direction(self):
        for (_, direction), rows in self.rows_by_kind().items():
            self.assert_covers(list(map(features_of, rows)), LEVELS, 3, direction, {})

    def test_the_commonest_paths_have_every_three_of_the_rest(self):
        cases = list(map(features_of, self.rows_by_kind()["f16", "forward"]))
        rest = {name: LEVELS[name] for name in ("pad", "width", "height", "batch", "bias")}
        for case in cases:
            both = [case["channels"], case["filters"] or case["channels"]]
            case["alignment"] = min(both) if all(isinstance(n, int) for n in both) else "ragged"
        rest["alignment"] = ["ragged", 8, 16, 32, 64]
        for size, groups in [("1x1", "one"), ("3x3", "one"), ("3x3", "depthwise")]:
            path = {"filter": size, "groups": groups, "stride": 1, "dilated": False}
            self.assert_covers(cases, rest, 3, "forward", path)
        for size, groups in [("1x1", "one"), ("3x3", "one"), ("7x7", "one"), ("5x5", "depthwise")]:
            path = {"filter": size, "groups": groups, "stride": 2, "dilated": False}
            self.assert_covers(cases, rest, 2, "forward", path)

    def test_the_commonest_3d_and_transposed_paths_have_every_three_of_the_rest(self):
        rest = {name: LEVELS[name] for name in ("width", "height", "bias")}
        rest["batch"] = ["one", "few"]
        cases = list(map(volume_features_of, self.rows_by_kind(is_3d=True)["f16", "forward"]))
        in_3d = rest | {"depth": ["one", "few", "more"], "width": LEVELS["width"][:-1]}
        self.assert_covers(cases, in_3d, 3, "forward", {"taps": "3x3x3", "stride": 1})
        cases = list(map(volume_features_of, self.rows_by_kind(transposed=True)["f16", "forward"]))
        rest["output_padding"] = [False, True]
        for taps in ("1x2x2", "1x3x3", "1x4x4"):
            self.assert_covers(cases, rest, 3, "forward", {"taps": taps, "stride": 2})

    def test_3d_and_transposed_layers_have_their_rare_shapes(self):
        for (is_3d, transposed), traits in RARE.items():
            rows = self.rows_by_kind(is_3d, transposed)["bf16", "backward_weights"]
            cases = [type("Sizes", (), {k: int(row[k]) for k in ALL_SIZES}) for row in rows]
            for name, has in traits.items():
                self.assertTrue(any(map(has, cases)), f"no case has {name}")

    def test_layers_of_real_size_come_last(self):
        for (dtype, _), rows in self.rows_by_kind().items():
            sizes = [macs(row) for row in rows]
            self.assertGreater(max(sizes), 2**28 if dtype == "f32" else 2**25)
            self.assertLess(max(sizes[: len(sizes) * 3 // 4]), 1e7)

    def test_padded_cases_follow_one_another_with_only_the_channels_changed(self):
        for rows in self.rows_by_kind().values():
            shapes = [[row[key] for key in SIZES if key != "c"] for row in rows]
            self.assertTrue(
                any(
                    shapes[i - 1] == shapes[i] == shapes[i + 1]
                    and rows[i]["pad_t"] != "0"
                    and int(rows[i - 1]["c"]) == int(rows[i + 1]["c"]) < int(rows[i]["c"]) / 16
                    for i in range(1, len(rows) - 1)
                )
            )


if __name__ == "__main__":
    unittest.main()
