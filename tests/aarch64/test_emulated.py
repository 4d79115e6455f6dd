"""The build for aarch64, under qemu-user. scripts/test-aarch64.sh sets that up."""

import re
import subprocess
import unittest

from scratch import SOURCE, ScratchTest

KERNEL = SOURCE / "tests/plugins/magic.c"
CASE = "--case={input: [1, 2, 5, 5], filter: [3, 2, 3, 3]}"
QUICKLY = ["--trials=few", "--threads=2", "--csv=r.csv"]
DIRECTIONS = ["forward", "backward_data", "backward_weights"]
# Grace and other servers run with such pages.
LARGE_PAGES = {"QEMU_PAGESIZE": "65536"}


def line_of(mark):
    lines = KERNEL.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"LINE {mark} " in line)


class Emulated(ScratchTest):
    def compile(self, output, *arguments):
        includes = [f"-I{SOURCE}/include", f"-I{SOURCE}/harness"]
        command = ["aarch64-linux-gnu-gcc", "-O2", "-g", *includes, "-o", output, *arguments]
        subprocess.run(command, cwd=self.root, check=True)

    def passed(self, column):
        rows = zip(self.column(column), self.column("status"))
        return {value for value, status in rows if status == "pass"}

    def test_cpu_passes_smoke_in_every_type_and_direction(self):
        directions = "--direction=" + ",".join(DIRECTIONS)
        self.convrig(0, "verify", "smoke", "--backend=cpu", directions, *QUICKLY)
        self.assertEqual(set(self.column("status")), {"pass"})
        self.assertEqual(self.passed("direction"), set(DIRECTIONS))
        self.assertEqual(self.passed("dtype"), {"f32", "f16", "bf16", "s8", "u8", "e4m3", "e5m2"})

    def test_the_other_backends_pass_smoke_with_large_pages(self):
        backends = ["cpu-direct", "cpu-im2col", "cpu-winograd:transform=always"]
        options = [f"--backend={name}" for name in backends]
        self.convrig(0, "verify", "smoke", *options, *QUICKLY, **LARGE_PAGES)
        self.assertEqual(self.passed("backend"), set(backends))

    def test_the_kernels_are_neons(self):
        cases = ["verify", "smoke", "--filter=plain", "--filter=int8", "--backend=cpu:tune=off"]
        for processor, integers in {
            "neoverse-n1": "in s16",
            "max,sve=off,pauth=off": "with I8MM",
        }.items():
            with self.subTest(processor):
                self.convrig(0, *cases, *QUICKLY, QEMU_CPU=processor)
                self.assertEqual(len(self.column("algorithm")), 5)
                for dtype, algorithm in zip(self.column("dtype"), self.column("algorithm")):
                    self.assertIn(
                        f"neon {integers}" if dtype in ("s8", "u8") else "neon", algorithm
                    )

    def test_a_run_times_the_kernel_and_measures_the_roof(self):
        self.convrig(0, "run", CASE, "--backend=cpu-direct", "--rounds=6", *QUICKLY)
        self.assertGreater(float(self.column("gflops")[0]), 0)

    def test_a_crash_has_its_cause_and_source_line(self):
        self.compile("magic.so", "-shared", "-fPIC", KERNEL)
        for crash, cause in {"one-past": "past the end of y", "null": "a null pointer"}.items():
            with self.subTest(crash):
                kernel = ["--plugin=magic.so", f"--backend=magic:{crash}"]
                self.convrig(1, "verify", CASE, *kernel, *QUICKLY, **LARGE_PAGES)
                self.assertRegex(self.column("detail")[0], f"{cause}.*magic.c:{line_of(crash)}")

    def test_a_traced_kernel_guides_the_fuzzer(self):
        self.compile(
            "magic.so", "-shared", "-fPIC", "-fsanitize-coverage=trace-pc,trace-cmp", KERNEL
        )
        kernel = ["--plugin=magic.so", "--backend=magic:only-odd-sizes"]
        output = self.convrig(0, "fuzz", *kernel, "--cases=1", "--verbose", "--csv=r.csv")
        self.assertEqual(self.column("status"), ["pass"])
        reached, blocks = map(int, re.findall(r"reached (\d+) of its (\d+)", output)[0])
        self.assertTrue(0 < reached < blocks, output)

    def test_a_read_is_told_from_a_write(self):
        sources = ["tests/aarch64/fault_records.c", "harness/runner/worker/fault_context.c"]
        self.compile("records", "-D_GNU_SOURCE", *(SOURCE / path for path in sources))
        output = subprocess.check_output(["qemu-aarch64", self.root / "records"], text=True)
        self.assertEqual(output.split(), ["read", "write", "unknown", "unknown"])


if __name__ == "__main__":
    unittest.main()
