"""The sdist and the wheel, installed away from the checkout."""

import os
import re
import shutil
import subprocess
import unittest

from scratch import SOURCE, ScratchTest

# What the manylinux standard says that every machine has.
EVERYWHERE = r"lib(c|m|dl|rt|pthread|mvec|z|gcc_s|stdc\+\+)\.so"


class Wheel(ScratchTest):
    def call(self, *words, code=0, **environment):
        clean = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "CONVRIG_PYTHON")}
        done = subprocess.run(
            words,
            cwd=self.root,
            env=clean | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(done.returncode, code, done.stdout)
        return done.stdout

    def test_it_installs_and_runs_with_no_tools(self):
        # This tests the packaging, and optimising the kernels again would take minutes.
        settings = ["CONVRIG_CUDA=OFF", "CMAKE_C_FLAGS_RELEASE=-O0"]
        self.call(SOURCE / "scripts/wheel.sh", "dist", *(f"-Ccmake.define.{s}" for s in settings))
        (wheel,) = self.root.glob("dist/convrig-*-py3-none-manylinux*.whl")
        self.call("python3", "-m", "venv", "an env")
        tools = self.root / "an env/bin"
        self.call(tools / "python", "-m", "pip", "install", "--no-compile", wheel)
        (package,) = self.root.glob("an env/lib/*/site-packages/convrig")
        self.assertIn(
            "Apache License", next(package.parent.glob("convrig-*/*/LICENSE")).read_text()
        )

        binaries = [package / "bin/convrig", package / "lib/convrig/convrig-worker"]
        needed = re.findall(r"(\S+) => (.*)", self.call("ldd", *binaries, *package.rglob("*.so")))
        self.assertIn("libopenblas", str(needed))
        for name, place in needed:
            self.assertTrue("/convrig.libs/" in place or re.match(EVERYWHERE, name), place)

        def with_no_path(*words):
            return self.call(tools / words[0], *words[1:], PATH="/absent")

        manual = re.search("manual starts at (.*)", with_no_path("convrig", "--help"))[1]
        self.assertTrue((package / "share/convrig/docs/recipes.md").samefile(manual))
        self.assertTrue((package / "share/convrig/README.md").exists())
        self.assertTrue(package.samefile(with_no_path("convrig", "--prefix").strip()))

        output = with_no_path("convrig", "run", "smoke", "--filter=stem", "--dtype=f32")
        self.assertRegex(output, "cpu-im2col +pass")
        if (SOURCE / "build/onednn").exists():
            self.assertRegex(output, "onednn +pass")
        example = shutil.copy(package / "share/convrig/examples/numpy_5d.py", self.root)
        self.assertIn("6 passed", with_no_path("convrig", "verify", "smoke", "--plugin", example))
        script = "import convrig, numpy_5d; convrig.verify(numpy_5d.convolve, 'smoke').assert_ok()"
        with_no_path("python", "-c", script)

        include = with_no_path("python", "-c", "import convrig; print(convrig.get_include())")
        source = package / "share/convrig/examples/plain_nchw.c"
        self.call("cc", "-O2", "-shared", "-fPIC", "-I", include.strip(), source, "-o", "a.so")
        with_no_path("python", "-m", "convrig", "verify", "smoke", "--plugin=a.so")

        night = ["nightly", "smoke", "--filter=stem", "--dtype=f32", "--backend=cpu-im2col"]
        for _ in range(2):
            output = with_no_path("convrig", *night, "--plugin=a.so", "--plugin", example)
        self.assertEqual(output.count("so the baseline was not timed"), 3)
        self.assertTrue((self.root / "results/nightly/report.html").exists())
        self.assertTrue((package / "share/convrig/slurm.sh").exists())

    def test_missing_dependencies_are_named_with_their_command(self):
        output = self.call(
            *("cmake", "-S", SOURCE, "-B", "b", "-DCONVRIG_TESTS=OFF"),
            code=1,
            PKG_CONFIG_LIBDIR="/absent",
        )
        self.assertIn("sudo apt install libyaml-dev libopenblas-dev libhwloc-dev libelf", output)
        output = self.call(
            *(shutil.which("cmake"), "-S", SOURCE, "-B", "c"), code=1, PATH="/absent"
        )
        self.assertIn("sudo apt install gcc g++ pkg-config", output)


if __name__ == "__main__":
    unittest.main()
