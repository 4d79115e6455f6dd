"""`fuzz` on kernels that are traced, that refuse most shapes, or that report their algorithm."""

import csv
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from scratch import SOURCE, ScratchTest

KERNEL = SOURCE / "tests/plugins/magic.c"
TRACED = "-fsanitize-coverage=trace-pc,trace-cmp"
BUILDS = {
    "plain": ["gcc", "-O2", "-g"],
    "traced": ["gcc", "-O2", "-g", TRACED],
    "no-symbols": ["gcc", "-O0", "-fno-plt", TRACED],
}
CLANG = shutil.which("clang-14") or shutil.which("clang")
if CLANG:
    EVERYTHING = "trace-pc-guard,pc-table,trace-cmp,trace-div,trace-gep,indirect-calls,no-prune"
    BUILDS["clang"] = [CLANG, "-O2", "-g", "-fsanitize=fuzzer-no-link"]
    BUILDS["clang-guards"] = [CLANG, "-O1", "-g", f"-fsanitize-coverage={EVERYTHING}"]
# tests/benchmarks/fuzzing.py has the others too.
FAULTS = ["threshold", "remainder-and-threshold", "switch", "pixels", "gemm-depth", "macs", "chain"]
SHAPE = "n c h w k r s stride_h stride_w pad_t pad_b pad_l pad_r dil_h dil_w groups"


def line_of(mark):
    lines = KERNEL.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"LINE {mark} " in line)


def unreached_lines(output):
    ranges = re.findall(r"never reached: .*magic\.c:(\d+)-?(\d*)", output)
    return {line for first, last in ranges for line in range(int(first), int(last or first) + 1)}


class Fuzz(ScratchTest):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.plugins = Path(folder.name)
        for name, command in BUILDS.items():
            options = ["-shared", "-fPIC", f"-I{SOURCE}/include", "-o", cls.plugins / f"{name}.so"]
            subprocess.run([*command, *options, KERNEL], check=True)

    def use(self, code, command, build, variant, *options):
        plugin = ["--plugin", self.plugins / f"{build}.so", f"--backend=magic:{variant}"]
        return self.convrig(code, command, *plugin, "--threads=1", "--csv=r.csv", *options)

    def shapes(self):
        with open(self.root / "r.csv", newline="", encoding="utf-8") as file:
            return [{key: int(row[key]) for key in SHAPE.split()} for row in csv.DictReader(file)]

    def test_tracing_finds_faults_that_blind_shapes_miss(self):
        self.use(0, "fuzz", "plain", "any-fault", "--cases=80")
        for fault in FAULTS:
            with self.subTest(fault):
                output = self.use(1, "fuzz", "traced", fault, "--cases=80", "--fail-fast")
                self.assertIn("the smallest case that fails", output)
                self.assertEqual(self.column("status")[-1], "fail")

    def test_a_failed_probe_counts_though_its_case_passes(self):
        """The kernel is wrong on its first call with such a shape, and that call is a probe."""
        self.use(1, "fuzz", "traced", "once", "--cases=150", "--fail-fast")
        self.assertEqual(self.shapes()[-1]["c"], 1187)

    def test_it_lists_the_lines_that_never_ran(self):
        for build in ["traced", *(["clang", "clang-guards"] if CLANG else [])]:
            with self.subTest(build):
                output = self.use(1, "fuzz", build, "equal", "--fail-fast", "--verbose")
                reached, blocks = map(int, re.findall(r"reached (\d+) of its (\d+)", output)[0])
                self.assertTrue(0 < reached < blocks, output)
                lines = unreached_lines(output)
                self.assertLessEqual({line_of("unreachable"), line_of("memset")}, lines)
                self.assertFalse({line_of("reached"), line_of("wrong")} & lines, output)
        output = self.use(0, "fuzz", "no-symbols", "right", "--cases=2")
        self.assertRegex(output, r"reached \d+ of its \d+ .*\n.*build it with -g")

    def test_a_traced_kernel_needs_no_runtime(self):
        case = "--case={input: [1, 2, 5, 5], filter: [3, 2, 3, 3]}"
        for build in BUILDS:
            self.use(0, "verify", build, "right", case, "--in-process")

    def test_a_crash_has_its_source_line(self):
        case = "--case={input: [1, 2, 5, 5], filter: [3, 2, 3, 3]}"
        for build in ["plain", *(["clang"] if CLANG else [])]:
            for crash in ["overrun", "one-past", "memset", "inlined", "null"]:
                with self.subTest(build=build, crash=crash):
                    self.use(1, "verify", build, crash, case)
                    self.assertIn(f"magic.c:{line_of(crash)})", self.column("detail")[0])
        self.use(1, "verify", "no-symbols", "overrun", case)
        self.assertRegex(self.column("detail")[0], r"wrote past the end of y.*exact fill\)$")

    def test_refused_shapes_are_not_cases(self):
        for variant in ["only-3x3", "only-aligned", "only-depthwise"]:
            with self.subTest(variant):
                self.use(0, "fuzz", "plain", variant, "--cases=15")
                self.assertEqual(self.column("status"), ["pass"] * 15)
                self.assertEqual(len({str(shape) for shape in self.shapes()}), 15)

    def test_tracing_finds_the_shapes_that_prepare_takes(self):
        self.use(4, "fuzz", "plain", "only-odd-sizes", "--cases=3")
        self.assertEqual(self.column("status"), ["unsupported"] * 3)
        self.use(0, "fuzz", "traced", "only-odd-sizes", "--cases=3")
        self.assertEqual(self.column("status"), ["pass"] * 3)

    def test_it_ends_when_the_shapes_run_out(self):
        self.assertIn("Stopped after 1 case,", self.use(0, "fuzz", "traced", "only-one"))

    def test_a_rare_algorithm_gets_more_cases(self):
        def rare_cases(variant):
            self.use(0, "fuzz", "plain", variant, "--cases=100")
            return sum(
                each["r"] != each["s"] and each["groups"] > 1 and each["stride_h"] > 1
                for each in self.shapes()
            )

        self.assertGreater(rare_cases("reports"), 1.5 * rare_cases("silent"))
        self.assertTrue(any(each["n"] >= 8 and each["w"] % 14 == 0 for each in self.shapes()))

    def test_a_seed_gives_the_same_cases(self):
        runs = []
        for seed in [1, 1, 2]:
            self.use(0, "fuzz", "traced", "right", "--cases=20", f"--seed={seed}")
            runs.append(self.shapes())
        self.assertEqual(runs[0], runs[1])
        self.assertNotEqual(runs[0], runs[2])


unittest.main()
