"""The conversions of include/convrig/eight_bit.h against ml_dtypes."""

import ctypes
import os
import subprocess
import unittest

import ml_dtypes
import numpy as np
from scratch import SOURCE, ScratchTest

TYPES = {"e4m3": ml_dtypes.float8_e4m3fn, "e5m2": ml_dtypes.float8_e5m2}
LOOPS = """
void widen_TYPE(const uint8_t *from, float *to, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = convrig_TYPE_to_f32(from[i]);
}

void narrow_TYPE(const float *from, uint8_t *to, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = convrig_f32_to_TYPE(from[i]);
}
"""


def every_value(kind):
    size = np.dtype(kind).itemsize
    return np.arange(1 << 8 * size).astype(f"u{size}").view(kind)


def around_ties(kind):
    """The f32 values within two steps of each value and each tie, the tie that overflows too, and
    of the ends of f32's own ranges."""
    values = every_value(kind)[:128].astype("f4")
    values = values[np.isfinite(values)]
    values = np.append(values, 2 * values[-1] - values[-2])
    marks = np.concatenate([values, (values[1:] + values[:-1]) / 2]).view("u4")
    ends = np.array([0x00800000, 0x7F800000, 0x7FC00000, 0x7FFFFFFF], "u4")
    bits = (np.concatenate([marks, ends])[:, None] + np.arange(-2, 3)).astype("u4").ravel()
    return np.concatenate([bits, bits ^ np.uint32(1 << 31)]).view("f4")


class Fp8(ScratchTest):
    def convert(self, function, values, kind):
        result = np.empty(len(values), kind)
        pointers = (ctypes.c_void_p(each.ctypes.data) for each in (values, result))
        getattr(self.library, function)(*pointers, len(values))
        return result

    def assert_same(self, got, wanted):
        """Bit for bit, but for the payloads of NaNs."""
        is_nan, bits = np.isnan(wanted), f"u{got.itemsize}"
        np.testing.assert_array_equal(np.isnan(got), is_nan)
        np.testing.assert_array_equal(got.view(bits)[~is_nan], wanted.view(bits)[~is_nan])

    @np.errstate(all="ignore")
    def test_widening_and_narrowing(self):
        loops = "".join(LOOPS.replace("TYPE", name) for name in TYPES)
        (self.root / "fp8.c").write_text(f"#include <convrig/eight_bit.h>\n{loops}")
        compiler = [os.environ.get("CC", "cc"), "-O2", "-shared", "-fPIC", f"-I{SOURCE}/include"]
        subprocess.run([*compiler, "fp8.c", "-o", "fp8.so", "-lm"], cwd=self.root, check=True)
        self.library = ctypes.CDLL(str(self.root / "fp8.so"))
        halves = [every_value(kind).astype("f4") for kind in (np.float16, ml_dtypes.bfloat16)]
        for name, kind in TYPES.items():
            with self.subTest(name):
                narrow, wide = every_value(kind), np.concatenate([*halves, around_ties(kind)])
                self.assert_same(self.convert(f"widen_{name}", narrow, "f4"), narrow.astype("f4"))
                self.assert_same(self.convert(f"narrow_{name}", wide, kind), wide.astype(kind))


if __name__ == "__main__":
    unittest.main()
