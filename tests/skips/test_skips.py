"""What CTest shows for tests that pass, fail and skip, in a small project of their own."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RULES = Path(__file__).resolve().with_name("AddTest.cmake")
NO_AVX = "this processor lacks avx512"
NO_GPU = "no GPU: the NVIDIA driver sees none"
PASSED, FAILED = ("Passed", "Passed"), ("Failed", "Failed")
ALLOWED, FORBIDDEN = ("Skipped", "Skipped"), ("Skipped", "Failed")


def cmocka(*cases):
    return [os.environ["PLANTED"], *cases]


def python(*bodies, options=("-v",)):
    cases = "".join(f" def test_{i}(self): {body}\n" for i, body in enumerate(bodies))
    script = f"import unittest\nclass T(unittest.TestCase):\n{cases}unittest.main()"
    return [sys.executable, "-c", script, *options]


def whole(reason):
    return ["sh", "-c", f"echo 'skipped: {reason}' && exit 77"]


# The command, and what CTest shows without and with CONVRIG_STRICT_SKIPS.
TESTS = {
    "passes": (cmocka("pass"), PASSED),
    "fails": (cmocka("pass", "fail"), FAILED),
    "bare": (cmocka("pass", "bare", "pass"), FORBIDDEN),
    "software": (cmocka("there is no nvcc"), FORBIDDEN),
    "hardware": (cmocka("pass", NO_AVX), ALLOWED),
    "hardware-then-passes": (cmocka(NO_AVX, "pass"), ALLOWED),
    "hardware-then-bare": (cmocka(NO_AVX, "bare"), FORBIDDEN),
    "bare-then-hardware": (cmocka("bare", NO_AVX), FORBIDDEN),
    "skips-then-fails": (cmocka(NO_AVX, "fail"), FAILED),
    "fails-then-skips": (cmocka("fail", NO_AVX), FAILED),
    "fails-then-exits": (cmocka("fail", "exit"), FAILED),
    "skips-then-dies": (["sh", "-c", '"$@" && kill $$', "sh", *cmocka(NO_AVX)], FAILED),
    "gpu-missing": (whole(NO_GPU), ALLOWED),
    "gpu-old": (whole("wgmma needs compute capability 9.0, and the GPU has 8.0"), ALLOWED),
    "gpu-broken": (whole("cudaSetDevice: out of memory"), FORBIDDEN),
    "emu-missing": (whole(NO_GPU), FORBIDDEN),
    "silent": (["sh", "-c", "exit 77"], FORBIDDEN),
    "python-passes": (python("pass"), PASSED),
    "python-software": (python("pass", "self.skipTest('no torch')"), FORBIDDEN),
    "python-hardware": (python(f"self.skipTest('{NO_AVX}')"), ALLOWED),
    "python-quiet": (python("self.skipTest('no torch')", options=()), FORBIDDEN),
    "python-fails": (python("self.fail()", f"self.skipTest('{NO_AVX}')"), FAILED),
}


class Skips(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)

    def run_here(self, *command, **environment):
        return subprocess.run(
            command, cwd=self.root, env=os.environ | environment, capture_output=True, text=True
        )

    def configure(self, *lines):
        head = ["cmake_minimum_required(VERSION 3.22)", "project(p NONE)", "enable_testing()"]
        lines = [*head, f'include("{RULES}")', *lines, "convrig_check_tests()"]
        (self.root / "CMakeLists.txt").write_text("\n".join(lines))
        return self.run_here(os.environ["CMAKE"], "-G", "Ninja", ".")

    def shown(self, strict):
        output = self.run_here(os.environ["CTEST"], CONVRIG_STRICT_SKIPS=strict).stdout
        return dict(re.findall(r"Test +#\d+: (\S+) \.+[ *]+(\w+)", output))

    def test_results_and_reasons(self):
        lines = ['add_skipped_test(stand-in "it needs CUTLASS")']
        wanted = {"stand-in": FORBIDDEN}
        for name, (command, results) in TESTS.items():
            words = " ".join(f"[[{word}]]" for word in command)
            lines.append(f"convrig_add_test({name} {words})")
            wanted[name] = results
        configured = self.configure(*lines)
        self.assertEqual(configured.returncode, 0, configured.stderr)

        lenient, strict = self.shown(""), self.shown("1")
        self.assertEqual({name: (lenient[name], strict[name]) for name in lenient}, wanted)
        log = (self.root / "Testing/Temporary/LastTest.log").read_text().splitlines()
        for line in [
            "SKIPPED bare (obey): no reason given",
            "SKIPPED software (obey): there is no nvcc",
            f"SKIPPED hardware (obey) for hardware: {NO_AVX}",
            f"SKIPPED gpu-missing for hardware: {NO_GPU}",
            "SKIPPED python-software (test_1): no torch",
            "SKIPPED stand-in: it needs CUTLASS",
        ]:
            self.assertEqual(log.count(line), 1, line)

    def test_a_bare_add_test_is_refused(self):
        result = self.configure("convrig_add_test(a true)", "add_test(NAME b COMMAND true)")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("not add_test: b\n", result.stderr)


if __name__ == "__main__":
    unittest.main()
