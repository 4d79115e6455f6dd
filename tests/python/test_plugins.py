"""--plugin FILE.py, wherever a shared library works."""

import os
import shutil
import subprocess
import unittest

from kernels import CASE, OTHER_CASE, PluginTest

RIGHT = """
    @kernel()
    def mine(x, w, bias, conv):
        return plain(x, w, bias, conv)
"""


class Faults(PluginTest):
    def fault(self, statement, *options):
        """It strikes in the first case, on line 8, and the second case must pass."""
        self.write(f"""
            @kernel()
            def mine(x, w, bias, conv):
                if bias is not None:
                    {statement}
                return plain(x, w, bias, conv)
        """)
        first, second = self.verify(1, "--case", OTHER_CASE, *options)
        self.assertEqual(second["status"], "pass")
        return f"{first['status']}: {first['detail']}"

    def test_an_exception_has_the_users_lines_alone(self):
        detail = self.fault("np.concatenate([x, bias])")
        self.assertRegex(detail, r"^error: ValueError: all the input .*, at k.py:8 in mine \(`np")
        self.assertNotIn("calls.py", detail)

    def test_a_segfault_names_its_line(self):
        self.assertRegex(self.fault("ctypes.string_at(8)"), "^crash: .*null pointer.*at k.py:8")

    def test_a_write_to_an_input(self):
        self.assertRegex(self.fault("w[1] = 0"), "wrote to the input w, at byte offset 1..* k.py:8")

    def test_a_read_past_an_input(self):
        detail = self.fault("np.lib.stride_tricks.as_strided(x, [x.size + 1], [4]).sum()")
        self.assertIn("read past the end of x", detail)

    def test_an_exit(self):
        self.assertRegex(self.fault("sys.exit(3)"), "^error: SystemExit: 3")
        self.assertRegex(self.fault("os._exit(3)"), "^crash: the worker exited with code 3")
        self.assertRegex(self.fault("os.abort()"), "^crash: .*Aborted.*k.py:8")

    def test_compiling_is_no_timeout_but_a_hang_is(self):
        self.write("""
            compiled = []
            @kernel()
            def mine(x, w, bias, conv):
                time.sleep(0 if compiled else 1.5)
                compiled.append(True)
                while bias is None:
                    pass
                return plain(x, w, bias, conv)
        """)
        rows = self.verify(1, "--case", OTHER_CASE, "--case", CASE + " ", "--timeout=1")
        self.assertEqual([row["status"] for row in rows], ["pass", "timeout", "pass"])


class Interface(PluginTest):
    def test_what_conv_holds(self):
        self.write("""
            @kernel(name="my.k-1", takes=["bias", "groups", "relu", "3d", "scale"], layout="nhwc")
            def mine(x, w, bias, conv, scale):
                print(x.shape, w.shape, bias, scale, conv)
                conv.padding
        """)
        case = (
            "{input: [2, 6, 9, 8], filter: [4, 3, 3, 2], groups: 2, stride: [2, 1], "
            "pad: [0, 1, 2, 3], dilation: [1, 2], activation: relu}"
        )
        backend = "--backend=my.k-1:tile=64,id=007,ratio=0.5,fast,mode=a b"
        (row,) = self.rows(4, "verify", "--plugin=k.py", "--case", case, backend)
        self.assertEqual(row["status"], "unsupported")
        self.assertIn("sides differ", row["detail"])
        for text in (
            "(2, 9, 8, 6) (4, 3, 2, 3) None None",
            "input_shape=(2, 6, 9, 8), filter_shape=(4, 3, 3, 2), output_shape=(2, 4, 4, 11)",
            "stride=(2, 1), dilation=(1, 2), pad=((0, 1), (2, 3)), groups=2",
            "activation='relu'",
            "{'tile': 64, 'id': '007', 'ratio': 0.5, 'fast': True, 'mode': 'a b'}",
        ):
            self.assertIn(text, self.output)

    def test_gradients_and_types(self):
        self.write("""
            settings = dict(dtypes=[np.float32, "f16", "bf16"], takes=["f32_output"])
            @kernel(direction="backward_data", **settings)
            def data(dy, w, conv, out):
                out[...] = np.einsum("nkhw,kc->nchw", dy.astype("f4"), w[..., 0, 0].astype("f4"))
            @kernel(direction="backward_weights", **settings)
            def weights(x, dy, conv):
                dw = np.einsum("nchw,nkhw->kc", x.astype("f4"), dy.astype("f4"))[..., None, None]
                return dw.astype("f4" if conv.output_dtype == "f32" else x.dtype)
        """)
        wide = OTHER_CASE.replace("}", ", output_dtype: f32}")
        rows = self.rows(
            *(0, "verify", "--plugin=k.py", "--case", OTHER_CASE, "--case", wide),
            *("--direction=backward_data,backward_weights", "--dtype=f16,bf16"),
        )
        self.assertEqual(sum(row["status"] == "pass" for row in rows), 8)

    def test_the_kernels_of_a_file(self):
        self.write(RIGHT + "    other = kernel(name='other')(plain)", "helper.py")
        self.write("""
            from helper import other
            assert "torch" not in sys.modules
            for tile in (4, 8):
                kernel(name=f"tile-{tile}")(plain)
        """)
        self.assertEqual([row["backend"] for row in self.verify(0)], ["tile-4", "tile-8", "other"])

    def test_a_file_in_a_package_or_named_like_a_module(self):
        self.write("", "my ops/ops/__init__.py")
        self.write("", "my ops/ops/base.py")
        self.write("from .base import plain\nkernel()(plain)", "my ops/ops/conv.py")
        self.write("import json; json.dumps(1)\nkernel()(plain)", "json.py")
        for path in ("my ops/ops/conv.py", "json.py"):
            self.convrig(0, "verify", "--plugin", path, "--case", CASE)

    def test_a_file_as_windows_saves_it(self):
        self.write(RIGHT)
        path = self.root / "k.py"
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        self.convrig(0, "verify", "--case", CASE, "--plugin", path.rename(self.root / "K.PY"))

    def test_a_plugin_keeps_the_name_of_a_later_built_in_backend(self):
        self.write("kernel(name='torch')(plain)")
        self.assertEqual(self.verify(0, "--backend=torch")[0]["algorithm"], "")

    def test_files_that_cannot_be_loaded(self):
        for body, message in {
            "def f(:": "SyntaxError: invalid syntax (k.py, line 4)",
            "import absent": "No module named 'absent', at k.py:4 in <module>",
            "": "it has no kernel",
            "kernel(dtypes=['f23'])(plain)": "the kernel 'plain': unknown dtype 'f23'; the choices",
            "kernel(takes=['rleu'])(plain)": "'rleu'; the choices are bias, relu",
            "kernel(math=['tf33'])(plain)": "unknown math 'tf33'",
            "kernel(only='2d')(plain)": "the choices are 3d, transposed, bias, scale",
            "kernel(takes='u8_output')(plain)": "needs a parameter named `scale`, after `conv`",
            "kernel(device='gpu')(plain)": "the choices are 'cpu' and 'cuda'",
            "kernel()(plain); kernel()(plain)": "two of its kernels are named 'plain'",
            "convrig.verify(kernel()(plain), 'smoke')": 'under `if __name__ == "__main__":`',
            "kernel()(lambda x, w: 0)": "must start with (x, w, bias, conv) for forward",
            "kernel()(lambda x, w, conv, bias: 0)": "must start with (x, w, bias, conv)",
            "os.abort()": "it crashed while loading",
        }.items():
            with self.subTest(body):
                self.write(body)
                self.assertIn(message, self.convrig(2, "verify", "smoke", "--plugin=k.py"))

    def test_torch_compile_gets_every_shape(self):
        self.write("""
            import torch
            def compiler(graph, examples):
                return lambda *inputs: [(examples[0].shape[3] < 12) * y for y in graph(*inputs)]
            product = torch.compile(lambda x, w: x * w, backend=compiler, dynamic=False)
            convrig.kernel(lambda x, w, bias, conv: product(x, w), name="compiled")
        """)
        cases = (f"--case={{input: [1, 1, 1, {n}], filter: [1, 1, 1, 1]}}" for n in range(1, 13))
        rows = self.rows(1, "verify", "--plugin=k.py", *cases)
        self.assertEqual([row["status"] for row in rows], ["pass"] * 11 + ["fail"])

    def test_without_python(self):
        self.write(RIGHT)
        absent = {"CONVRIG_PYTHON": "no-such-python"}
        self.assertIn("there is no no-such-python", self.convrig(0, "backends", **absent))
        self.convrig(0, "verify", "--case", CASE, "--backend=cpu-direct", **absent)
        self.convrig(4, "verify", "--case", CASE, "--backend=torch", **absent)
        self.assertIn("install Python", self.convrig(4, "fuzz", "--plugin=k.py", **absent))

    def test_one_interpreter_serves_case_after_case(self):
        self.write("""
            @kernel()
            def mine(x, w, bias, conv):
                open(f"{os.getpid()}.pid", "w").close()
                return plain(x, w, bias, conv)
        """)
        self.verify(0, "--case", OTHER_CASE)
        (pid,) = (int(path.stem) for path in self.root.glob("*.pid"))
        self.assertRaises(ProcessLookupError, os.kill, pid, 0)


class Kinds(PluginTest):
    """3D and transposed cases."""

    DEEP = "{input: [2, 3, 4, 5, 6], filter: [7, 3, 1, 1, 1]}"
    UP = "{input: [2, 3, 5, 6], filter: [3, 7, 1, 1], transposed: true}"

    def test_what_conv_holds(self):
        self.write("""
            def show(x, w, bias, conv, out):
                print(x.shape, w.shape, out.shape, conv)
                raise convrig.Unsupported
            for layout in ("nchw", "nhwc", "nc1hwc0"):
                kernel(name=layout, layout=layout, takes=["groups", "3d", "transposed"])(show)
        """)
        case = (
            "{input: [2, 18, 3, 4, 5], filter: [18, 7, 2, 3, 1], groups: 2, stride: [3, 2, 1], "
            "pad: [0, 1, 2, 3, 1, 0], dilation: [1, 2, 4], transposed: true, "
            "output_padding: [2, 1, 3]}"
        )
        output = self.convrig(4, "verify", "--plugin=k.py", "--case", case)
        for text in (
            "(2, 18, 3, 4, 5) (18, 7, 2, 3, 1) (2, 14, 9, 7, 7)",
            "(2, 3, 4, 5, 18) (18, 2, 3, 1, 7) (2, 9, 7, 7, 14)",
            "(2, 3, 2, 4, 5, 16) (6, 2, 16, 16) (2, 9, 1, 7, 7, 16)",
            "input_shape=(2, 18, 3, 4, 5), filter_shape=(18, 7, 2, 3, 1), "
            "output_shape=(2, 14, 9, 7, 7), stride=(3, 2, 1), dilation=(1, 2, 4), "
            "pad=((0, 1), (2, 3), (1, 0))",
            "transposed=True, output_padding=(2, 1, 3)",
        ):
            self.assertIn(text, output)

    def test_only(self):
        self.write("""
            @kernel(only="3d")
            def nchw(x, w, bias, conv):
                assert x.shape == conv.input_shape and len(conv.padding) == 3
                return np.einsum("ncdhw,kctrs->nkdhw", x, w)
            @kernel(only="3d", layout="nhwc", direction="backward_weights")
            def nhwc(x, dy, conv, out):
                out[:, 0, 0, 0, :] = np.einsum("ndhwc,ndhwk->kc", x, dy)
            @kernel(only="3d", layout="nc1hwc0", direction="backward_data")
            def blocked(dy, w, conv):
                return np.einsum("ndbhwk,abkc->ndahwc", dy, w)
            @kernel(only="transposed")
            def up(x, w, bias, conv):
                return np.einsum("nchw,ckrs->nkhw", x, w)
            kernel(name="old")(plain)
        """)
        rows = self.rows(
            *(0, "verify", "--plugin=k.py", "--direction=forward,backward_data,backward_weights"),
            *(f"--case={case}" for case in (OTHER_CASE, self.DEEP, self.UP)),
        )
        passed = [(r["backend"], r["d"], r["transposed"]) for r in rows if r["status"] == "pass"]
        wanted = [(name, d, 0) for name in ("nchw", "nhwc", "blocked") for d in (1, 4)]
        self.assertCountEqual(passed, [*wanted, ("up", 1, 1), ("old", 1, 0)])

    def test_a_kernel_that_lacks_only_is_told_so(self):
        self.write("""
            @kernel(takes=["3d"])
            def deep(x, w, bias, conv):
                return np.einsum("ncdhw,kctrs->nkdhw", x, w)
            kernel(name="up", takes=["transposed"], only=["3d"])(lambda x, w, bias, conv: x + 0)
        """)
        deep, up = self.rows(1, "verify", "--plugin=k.py", "--case", OTHER_CASE)
        self.assertRegex(deep["detail"], r'^ValueError.*case is not 3D.* only=\["3d"\]')
        self.assertRegex(up["detail"], r'the shape.*not transposed.* only=\["3d", "transposed"\]')


class Commands(PluginTest):
    def test_fuzz_shrinks_and_explains(self):
        self.write("""
            @kernel()
            def mine(x, w, bias, conv):
                y = plain(x, w, bias, conv)
                return -y if conv.stride[1] > 1 else y
        """)
        output = self.convrig(1, "fuzz", "--plugin=k.py", "--cases=12", "--junit=j.xml")
        self.assertIn("- {input: [1, 1, 1, 1], filter: [1, 1, 1, 1], stride: [1, 2]", output)
        self.assertIn("--plugin k.py --backend mine", output)
        self.assertIn("<failure", (self.root / "j.xml").read_text())

    def test_undeclared_math_is_spelt_as_python(self):
        self.write("""
            @kernel()
            def mine(x, w, bias, conv):
                return plain((x.view("i4") & ~0x1FFF).view("f4"), w, bias, conv)
        """)
        self.assertIn('does not declare math=["tf32"]', self.verify(1)[0]["detail"])

    def test_a_kept_baseline_has_its_own_helpers_and_data(self):
        self.write("version = open(__file__[:-2] + 'txt').read()", "src/parts/helper.py")
        (self.root / "src/parts/helper.txt").write_text("old")
        self.write(
            "from parts.helper import version\nprint('is', version)\nkernel()(plain)", "src/k.py"
        )
        self.write("", "src/lazy.py")
        with open(self.root / "src/k.py", "a") as file:
            file.write("\ndef later():\n    import lazy")
        self.convrig(0, "keep", "--plugin=src/k.py", "--out=first")
        shutil.move(self.root / "first", self.root / "kept")
        self.assertEqual(len(list(self.root.glob("kept/**/lazy.py"))), 1)
        # No speed is asserted, so no change may count.
        run = ("run", "--plugin=src/k.py", "--case", CASE, "--budget=0.2", "--threshold=100000")
        (same,) = self.rows(0, *run, "--baseline=kept")
        self.assertEqual(same["code"], same["baseline_code"])
        (self.root / "src/parts/helper.txt").write_text("new")
        (changed,) = self.rows(0, *run, "--baseline=kept")
        self.assertNotEqual(changed["code"], changed["baseline_code"])
        self.assertEqual(changed["baseline_code"], same["baseline_code"])
        self.assertGreater(changed["baseline_rounds"], 0)
        self.assertRegex(self.output, "(?s)is new.*is old")

    def test_a_baseline_is_timed_if_what_it_reads_or_links_differs(self):
        def compile_library(folder, name, source, *flags):
            command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", f"lib{name}.so", *flags]
            subprocess.run(command, input=source, text=True, cwd=self.root / folder, check=True)

        def is_timed():
            run = ("run", "--plugin=new/k.py", "--baseline=old/k.py", "--case", CASE)
            (row,) = self.rows(0, *run, "--budget=0.01", "--threshold=100000")
            return bool(row["baseline_rounds"])

        source = """
            library = ctypes.CDLL(__file__[:-4] + "libouter.so")
            @kernel()
            def mine(x, w, bias, conv):
                open(__file__[:-4] + "tiles.txt").close()
                return plain(x, w, bias, conv)
        """
        self.write(source, "old/k.py")
        (self.root / "old/tiles.txt").write_text("4")
        compile_library("old", "inner", "int n = 1;")
        link = ("-L.", "-linner", "-Wl,-rpath,$ORIGIN")
        compile_library("old", "outer", "extern int n; int f(void) { return n; }", *link)
        shutil.copytree(self.root / "old", self.root / "new")
        self.assertFalse(is_timed())
        (self.root / "new/tiles.txt").write_text("8")
        self.assertTrue(is_timed())
        (self.root / "new/tiles.txt").write_text("4")
        compile_library("new", "inner", "int n = 2;")
        self.assertTrue(is_timed())

    def test_a_baseline_has_its_own_environment(self):
        self.write("print('side', os.environ.get('SIDE'))\nkernel()(plain)")
        output = self.convrig(
            *(0, "run", "--plugin=k.py", "--case", CASE, "--baseline-env=SIDE=old"),
            *("--budget=0.2", "--threshold=100000"),
        )
        self.assertRegex(output, "(?s)side None.*side old")


if __name__ == "__main__":
    unittest.main()
