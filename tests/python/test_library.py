"""verify, run and their results, with kernels from a test, a script and a notebook."""

import csv
import json
import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
import unittest
from pathlib import Path

import numpy as np
from kernels import CASE, PluginTest, plain

import convrig

SMALL = {"name": "007", "input": [1, 4, 6, 8], "filter": (4, 4, 3, 3), "pad": np.int64(1)}
SIGN = 1
on_numpy = convrig.kernel(framework="numpy")


@on_numpy
def mine(x, w, bias, conv):
    return SIGN * conv.options.get("sign", 1) * plain(x, w, bias, conv)


class Library(PluginTest):
    def test_rows_are_the_csvs_with_numbers_as_numbers(self):
        label = '=1+1 "é"\\\n'
        results = convrig.run(
            [mine, "cpu-direct"], [SMALL], rounds=6, csv=self.root / "r.csv", label=label
        )
        self.assertTrue(results.ok and results)
        with open(self.root / "r.csv", newline="", encoding="utf-8") as file:
            stored = list(csv.DictReader(file))
        row = results.rows[0]
        self.assertEqual(list(row), list(stored[0]))
        self.assertEqual([each["backend"] for each in results.rows], ["mine", "cpu-direct"])
        self.assertEqual((row["case"], row["label"]), ("007", label))
        self.assertEqual((row["n"], row["seed"], row["speedup"]), (1, 2019, None))
        self.assertEqual(row["median_us"], float(stored[0]["median_us"]))
        frame = results.to_pandas()
        self.assertEqual(list(frame.dtypes[["k", "gflops", "speedup"]]), [int, float, float])
        self.assertRegex(repr(results), r"007 +f32 +mine +pass")

    def test_a_failure_is_explained_with_a_call_that_repeats_it(self):
        results = convrig.verify(mine, {**SMALL, "name": "<b>"}, backend="mine:sign=-1")
        self.assertFalse(results.ok or results)
        self.assertEqual(results.exit_code, 1)
        with self.assertRaisesRegex(AssertionError, "^mine:sign=-1 failed 1 of") as caught:
            results.assert_ok()
        call = str(caught.exception).partition("reproduce: ")[2].partition("\n")[0]
        self.assertEqual(eval(call).rows[0]["detail"], results.rows[0]["detail"])
        self.assertIn("&lt;b&gt;", results._repr_html_())
        self.assertNotIn("<b>", results._repr_html_())

    def test_options_are_tuned(self):
        @on_numpy
        def naps(x, w, bias, conv):
            time.sleep(conv.options["ms"] / 1000)
            return conv.options["sign"] * plain(x, w, bias, conv)

        table = self.root / "t.json"
        sweep = "naps:ms={0,20},sign={1,-1}"
        results = convrig.run(naps, SMALL, backend=sweep, trials="few", rounds=9, dispatch=table)
        self.assertEqual([row["status"] for row in results.rows], ["pass", "fail"] * 2)
        (entry,) = json.loads(table.read_text())["entries"]
        self.assertEqual(entry["values"], {"ms": 0, "sign": 1})
        self.assertEqual(results.winners, results.rows[: entry["winner"]])

    def test_nothing_run_is_not_ok(self):
        results = convrig.verify(mine, SMALL, dtype=np.float16)
        self.assertRaisesRegex(AssertionError, "does not take f16", results.assert_ok)

    def test_takes_is_a_keyword(self):
        deep = {"input": [1, 1, 2, 2, 2], "filter": [1, 1, 2, 1, 1], "transposed": True}
        for takes, status in ((["3d"], "unsupported"), (["3d", "transposed"], "error")):
            results = convrig.verify("exec", deep, exec="false {dir}", takes=takes)
            self.assertEqual(results.rows[0]["status"], status)

    def test_bad_arguments(self):
        self.assertRaisesRegex(
            convrig.Error, "'seeed'; did you mean 'seed'", convrig.verify, mine, "smoke", seeed=1
        )
        self.assertRaisesRegex(
            convrig.Error, "^unknown key 'strid'", convrig.verify, mine, {"strid": 1}
        )
        self.assertRaisesRegex(convrig.Error, "smoke", convrig.verify, mine, "smoek")
        self.assertRaisesRegex(convrig.Error, "is empty", convrig.verify, [], "smoke")
        self.assertRaisesRegex(convrig.Error, "come first", convrig.verify, "smoke", mine)

    def test_a_helpers_changed_setting_goes_too(self):
        self.write("SIGN = 1\ndef conv(*arguments): return SIGN * plain(*arguments)", "helper.py")
        self.write(f"""
            import helper
            helper.SIGN = -1
            assert not convrig.verify(kernel()(lambda *a: helper.conv(*a)), case={CASE!r})
        """)
        self.python("k.py")

    def test_a_peer_may_be_a_kernel(self):
        results = convrig.run(mine, SMALL, relative_to=on_numpy(plain), rounds=6)
        self.assertEqual([row["backend"] for row in results.rows], ["mine", "plain"])
        self.assertGreater(results.rows[0]["speedup"], 0)

    def test_closures_and_globals_go_as_they_are_now(self):
        global SIGN
        factor = -1

        @on_numpy
        def local(x, w, bias, conv):
            return factor * mine(x, w, bias, conv)

        self.assertFalse(convrig.verify(local, case=CASE).ok)
        SIGN = -1
        self.addCleanup(globals().update, SIGN=1)
        convrig.verify(local, case=CASE).assert_ok()

    def test_a_baseline_may_be_a_kernel(self):
        results = convrig.run(mine, SMALL, baseline=on_numpy(plain), budget=0.2, threshold=100000)
        self.assertGreater(results.rows[0]["baseline_rounds"], 0)

    def test_fuzz(self):
        results = convrig.fuzz(mine, cases=5)
        self.assertEqual([row["status"] for row in results.rows], ["pass"] * 5)

    def test_what_cannot_be_sent(self):
        lock = threading.Lock()
        locked = on_numpy(lambda *arguments: lock and plain(*arguments))
        self.assertRaisesRegex(convrig.Error, "cannot be sent", convrig.verify, locked, SMALL)

    def test_the_version_is_the_programs(self):
        self.assertEqual(self.convrig(0, "--version").split(), ["convrig", convrig.__version__])

    def python(self, *arguments):
        done = subprocess.run(
            [sys.executable, *arguments], cwd=self.root, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_importing_it_imports_no_framework(self):
        self.python("-c", "import convrig, sys; assert not {'numpy', 'torch'} & set(sys.modules)")

    def test_a_script_whose_kernel_cannot_be_pickled(self):
        self.write(f"""
            libc = ctypes.CDLL(None)
            @kernel()
            def mine(x, w, bias, conv):
                return libc.abs(-1) * plain(x, w, bias, conv)
            if __name__ == "__main__":
                convrig.verify(mine, case={CASE!r}).assert_ok()
        """)
        self.python("k.py")

    def test_a_pytorch_operator_under_pytest(self):
        self.write(
            f"""
            import torch
            @torch.library.custom_op("mine::conv", mutates_args=())
            def operator(x: torch.Tensor, w: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
                return torch.conv2d(x, w, bias, 1, 1)
            def test_it():
                def mine(x, w, bias, conv):
                    assert conv.stride == (1, 1)
                    assert torch.backends.mkldnn.enabled
                    return torch.maximum(operator(x, w, bias), torch.ops.mine.conv(x, w, bias))
                convrig.verify(mine, case={CASE!r}).assert_ok()
            """,
            "tests/test_it.py",
        )
        self.python("-m", "pytest", "--import-mode=importlib", "tests")

    def test_a_triton_kernel_in_a_notebook(self):
        cell = textwrap.dedent("""
            import convrig, torch, triton, triton.language as tl
            @triton.jit
            def product(a, b):
                return a * b
            @triton.autotune([triton.Config({"BLOCK": 8})], key=[])
            @triton.jit
            def scale(x, w, y, count, BLOCK: tl.constexpr):
                at = tl.arange(0, BLOCK)
                tl.store(y + at, product(tl.load(x + at, at < count), tl.load(w)), at < count)
            @convrig.kernel()
            def mine(x, w, bias, conv, out):
                scale[(1,)](x, w, out, x.numel())
            case = dict(input=[1, 1, 2, 3], filter=[1, 1, 1, 1], trials="few")
            convrig.verify(mine, case).assert_ok()
        """)
        # As IPython runs a cell: its source is in no file.
        self.python(
            "-c",
            "import linecache, os, sys; os.environ['TRITON_INTERPRET'] = '1'; cell = sys.argv[1]\n"
            "linecache.cache['/no/1.py'] = (len(cell), None, cell.splitlines(True), '/no/1.py')\n"
            "exec(compile(cell, '/no/1.py', 'exec'))",
            cell,
        )

    def test_ctrl_c_stops_a_hanging_kernel_and_leaves_nothing(self):
        self.write(f"""
            @kernel()
            def mine(x, w, bias, conv):
                os.symlink(str(os.getpid()), "pid")
                time.sleep(1000)
            try:
                convrig.verify(mine, case={CASE!r})
            except KeyboardInterrupt:
                sys.exit(7)
        """)
        (self.root / "tmp").mkdir()
        environment = os.environ | {"TMPDIR": str(self.root / "tmp")}
        with subprocess.Popen(
            [sys.executable, "k.py"],
            cwd=self.root,
            env=environment,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as caller:
            while not (self.root / "pid").is_symlink() and caller.poll() is None:
                time.sleep(0.05)
            caller.send_signal(signal.SIGINT)
        self.assertEqual(caller.returncode, 7)
        self.assertFalse(Path("/proc", os.readlink(self.root / "pid")).exists())
        self.assertEqual(list((self.root / "tmp").iterdir()), [])


if __name__ == "__main__":
    unittest.main()
