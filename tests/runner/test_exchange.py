"""export, check and --exec, with NumPy as the outside oracle."""

import shlex
import shutil
import sys
import unittest

import numpy as np
import oracle
from scratch import SOURCE, ScratchTest

CASE = "{name: a, input: [2, 5, 4, 6], filter: [3, 5, 2, 3], pad: [0, 1, 2, 0], bias: true}"
ORACLE = shlex.join([sys.executable, "-B", oracle.__file__])


class ExchangeTest(ScratchTest):
    def export(self, *arguments, out="cases"):
        self.convrig(0, "export", *arguments, "--out", out)
        return sorted((self.root / out).iterdir())

    def solved(self, dtype="f32", layout="nchw", fill="real"):
        out = f"{dtype}-{layout}"
        self.export("--case", CASE, "--dtype", dtype, "--layout", layout, out=out)
        folder = self.root / out / f"a.{dtype}.forward.{fill}"
        oracle.write_output(folder)
        return folder

    def own_dump(self, case, **tensors):
        folder = self.root / "dump"
        folder.mkdir(exist_ok=True)
        (folder / "case.yaml").write_text(f"cases: [{case}]")
        for name, values in tensors.items():
            np.save(folder / name, values)
        return folder


class Export(ExchangeTest):
    def test_numpy_agrees_and_passes_in_every_layout(self):
        for layout in ("nc1hwc0", "nchw", "nhwc"):
            for folder in self.export("smoke", "--layout", layout, out=layout):
                expected = np.load(folder / "expected.npy")
                error = np.abs(expected - oracle.exact_output(folder)).max()
                self.assertLessEqual(error, 1e-13 * np.abs(expected).max())
                oracle.write_output(folder)
            self.convrig(0, "check", layout, "--csv=r.csv")
            self.assertEqual(self.column("status"), ["pass"] * 15)
            self.assertEqual(set(self.column("detail")), {""})

    def test_numpy_agrees_on_gradients_and_relu(self):
        case = (
            "{input: [2, 36, 9, 7], filter: [22, 18, 2, 3], groups: 2, stride: [3, 2], bias: true,"
            " pad: [0, 1, 2, 3], dilation: [1, 2], activation: relu, dtype: [f32, f16],"
            " direction: [forward, backward_data, backward_weights], output_dtype: f32}"
        )
        for layout in ("nc1hwc0", "nchw", "nhwc"):
            folders = self.export("--case", case, "--layout", layout, out=layout)
            self.assertEqual(sum(f.name.endswith("forward.exact-negated") for f in folders), 2)
            for folder in folders:
                expected = np.load(folder / "expected.npy")
                error = np.abs(expected - oracle.exact_output(folder)).max()
                self.assertLessEqual(error, 1e-13 * np.abs(expected).max())
                oracle.write_output(folder)
            self.assertNotIn("your own", self.convrig(0, "check", layout, "--csv=r.csv"))
            self.assertEqual(self.column("status"), ["pass"] * 6)

    def test_raw_files_hold_the_same_words(self):
        folder = self.solved("bf16", "nc1hwc0")
        self.export("--case", CASE, "--dtype=bf16", "--format=raw", "--no-expected")
        raw = self.root / "cases" / folder.name
        files = sorted(path.name for path in raw.iterdir())
        self.assertEqual(files, ["bias.bin", "case.yaml", "w.bin", "x.bin"])
        words = {n: (np.load(folder / f"{n}.npy").view("<u4") >> 16).astype("<u2") for n in "xy"}
        self.assertEqual((raw / "x.bin").read_bytes(), words["x"].tobytes())
        (raw / "y.bin").write_bytes(words["y"].tobytes())
        self.convrig(0, "check", raw)
        (raw / "y.bin").write_bytes(words["y"].tobytes()[:-2])
        self.assertIn("y.bin: it is cut off", self.convrig(2, "check", raw))

    def test_any_name_stays_inside_and_comes_back(self):
        names = ["../../up", "-rf", 'a "b"\\\n\u2028', "卷积 1", "x" * 400, "A", "a", "a"]
        arguments = []
        for name in names:
            escaped = name.encode("unicode_escape").decode().replace('"', '\\"')
            arguments += ["--case", CASE.replace("name: a", f'name: "{escaped}"')]
        folders = self.export(*arguments)
        self.assertEqual([path.name for path in self.root.iterdir()], ["cases"])
        found = [oracle.read_case(folder)[0]["name"] for folder in folders]
        self.assertEqual(sorted(found), sorted(names * 3))
        self.convrig(0, "plan", *(folder / "case.yaml" for folder in folders))

    def test_exporting_again_overwrites_nothing(self):
        folder = self.solved()
        before = (folder / "y.npy").read_bytes()
        again = ["export", "--case", CASE, "--layout=nchw", "--out", folder.parent]
        self.assertIn("1 of them already had an output", self.convrig(0, *again))
        self.assertIn("holds something else", self.convrig(2, *again, "--seed=1"))
        self.assertEqual((folder / "y.npy").read_bytes(), before)


class Check(ExchangeTest):
    def test_every_way_that_numpy_writes(self):
        for dtype, wider in (("f16", ["f2", "f4", "f8"]), ("f32", ["f4", "f8"]), ("bf16", ["f8"])):
            folder = self.solved(dtype, "nc1hwc0")
            tensors = {name: np.load(folder / f"{name}.npy") for name in ("x", "w", "bias", "y")}
            forms = [lambda a, t=order + kind: a.astype(t) for kind in wider for order in "<>"]
            forms += [
                np.asfortranarray,
                np.squeeze,
                lambda a: np.asfortranarray(a[None, ..., None]),
            ]
            if dtype == "bf16":
                forms += [
                    lambda a, t=kind: (a.view("u4") >> 16).astype("u2").view(t)
                    for kind in ("u2", "i2", "V2")
                ]
            for index, form in enumerate(forms):
                for name, values in tensors.items():
                    with open(folder / f"{name}.npy", "wb") as file:
                        np.lib.format.write_array(file, form(values), version=(1 + index % 3, 0))
                self.assertNotIn("your own", self.convrig(0, "check", folder))

    def test_bad_files_are_named_with_the_cause(self):
        folder = self.solved("f16")
        y, good = np.load(folder / "y.npy"), (folder / "y.npy").read_bytes()
        for values, cause in (
            (y.transpose(0, 2, 3, 1), "its shape is [2, 4, 6, 3], but the case needs [2, 3, 4, 6]"),
            (y.astype("f4") * 1.0001, "which f16 cannot hold"),
            (y.astype("i4"), "it holds int32"),
            (np.array([None]), "not a plain number"),
        ):
            np.save(folder / "y.npy", values)
            self.assertIn(cause, self.convrig(2, "check", folder))
        for length in (0, 3, 9, 60, 128, len(good) - 1):
            (folder / "y.npy").write_bytes(good[:length])
            self.assertRegex(self.convrig(2, "check", folder), r"y\.npy: .*cut off")

    def test_a_missing_output_is_never_a_pass(self):
        folder = self.solved()
        self.assertIn("y.npy is missing", self.convrig(4, "check", folder.parent, "--csv=r.csv"))
        self.assertEqual(self.column("status"), ["skipped"])
        (folder / "w.npy").unlink()
        self.assertIn("the input w.npy", self.convrig(2, "check", folder))
        self.assertIn("nowhere: No such file", self.convrig(2, "check", "nowhere"))

    def test_a_kernel_may_decline_a_case(self):
        folders = self.export("--case", CASE, "--dtype=f32,f16", "--layout=nchw")
        declined = [folder for folder in folders if ".f16." in folder.name]
        for folder in set(folders) - set(declined):
            oracle.write_output(folder)
            (folder / "unsupported.txt").touch()  # left from an earlier kernel
        (declined[-1] / "unsupported.txt").write_text("no halves\r\nyet", encoding="utf-16")
        self.convrig(0, "check", "cases", "--csv=r.csv")
        self.assertEqual(self.column("status"), ["unsupported", "pass"])
        self.assertEqual(self.column("detail"), ["no halves", ""])
        self.assertIn("Nothing ran", self.convrig(4, "check", *declined))
        oracle.write_output(declined[0])
        self.assertIn("has an output in another folder", self.convrig(1, "check", "cases"))

    def test_one_wrong_element_fails_whatever_expected_says(self):
        folder = self.solved(fill="exact")
        y = np.load(folder / "y.npy")
        y[1, 2, 3, 4] = np.nextafter(y[1, 2, 3, 4], np.float32(99))
        np.save(folder / "y.npy", y)
        np.save(folder / "expected.npy", y.astype("f8"))
        output = self.convrig(1, "check", folder)
        self.assertIn("y[1,2,3,4] (element ", output)
        self.assertNotIn("ties", output)
        self.assertIn(f"check {folder}", output)

    def test_math_is_declared_on_the_command_line(self):
        folder = self.solved()
        cut = self.root / "cut"
        shutil.copytree(folder, cut)
        for name in "xw":
            words = np.load(cut / f"{name}.npy").view("u4")
            np.save(cut / f"{name}.npy", (words & 0xFFFFE000).view("f4"))
        oracle.write_output(cut)
        shutil.copy(cut / "y.npy", folder)
        self.assertIn("would pass as TF32 (--math tf32)", self.convrig(1, "check", folder))
        self.convrig(0, "check", folder, "--math=tf32,late_bias")

    def test_loose_math_passes_nothing_that_it_cannot_judge(self):
        case = "{input: [1, 2304, 1, 1], filter: [4, 2304, 1, 1], dtype: bf16}"
        for folder in self.export("--case", case, "--layout=nchw"):
            oracle.write_output(folder)
        output = self.convrig(4, "check", "cases", "--math=narrow_sum")
        self.assertIn("export again with --math narrow_sum", output)
        for folder in self.export("--case", case, "--layout=nchw", "--math=narrow_sum"):
            oracle.write_output(folder)
        self.convrig(0, "check", "cases", "--math=narrow_sum")

        x, w = (np.load(folder / f"{name}.npy") for name in "xw")
        dump = self.own_dump(case, x=x, w=w, y=np.zeros(4, "f4"))
        self.assertIn("would pass zeros", self.convrig(4, "check", dump, "--math=narrow_sum"))

    def test_own_tensors_that_share_a_sign(self):
        x = np.full((1, 4096, 1, 1), 0.1, "f4")
        w = np.full((2, 4096, 1, 1), 0.7, "f4")
        w[1, 2048:] *= -1
        serial = np.cumsum(x * w, axis=1, dtype="f4")[:, -1].reshape(1, 2, 1, 1)
        case = "{input: [1, 4096, 1, 1], filter: [2, 4096, 1, 1]}"
        self.assertIn("widened", self.convrig(0, "check", self.own_dump(case, x=x, w=w, y=serial)))
        self.convrig(1, "check", self.own_dump(case, y=serial - np.float32(0.07)))

    def test_own_gradients_that_share_a_sign(self):
        x, dy = np.full((4096, 1, 1, 1), 0.1, "f4"), np.full((4096, 2, 1, 1), 0.7, "f4")
        dy[2048:, 1] *= -1
        serial = np.cumsum(x * dy, axis=0, dtype="f4")[-1].reshape(2, 1, 1, 1)
        case = "{input: [4096, 1, 1, 1], filter: [2, 1, 1, 1], direction: backward_weights}"
        self.convrig(0, "check", self.own_dump(case, x=x, dy=dy, dw=serial))
        self.convrig(1, "check", self.own_dump(case, dw=serial - np.float32(0.07)))

        x, dy = np.ones((1, 1, 1, 1 << 17), "f4"), np.ones((1, 1, 1, 1 << 17), "f4")
        dy[..., 1 << 16 : -1] = -1
        case = "{input: [1, 1, 1, 131072], filter: [1, 1, 1, 1], direction: backward_weights}"
        dump = self.own_dump(case, x=x, dy=dy, dw=np.full(1, 2, "f4"))
        self.assertIn(
            "on sums this long the bound would pass zeros", self.convrig(4, "check", dump)
        )

    def test_flushed_subnormals_pass_only_where_declared(self):
        x, w = np.ones((1, 2, 1, 4), "f4"), np.full((1, 2, 1, 1), 2.0**20, "f4")
        x[..., 1:] = 2.0**-130
        exact = (x * w).sum(axis=1, keepdims=True)
        case = "{input: [1, 2, 1, 4], filter: [1, 2, 1, 1], dtype: bf16}"
        self.convrig(0, "check", self.own_dump(case, x=x, w=w, y=exact))
        dump = self.own_dump(case, y=np.where(exact > 1, exact, 0))
        self.assertIn("as flushed subnormals (--math flush)", self.convrig(1, "check", dump))
        self.convrig(0, "check", dump, "--math=flush")
        # The declaration excuses no more than the subnormals' own products.
        dump = self.own_dump(case, y=np.where(exact > 1, exact, 4 * exact))
        self.convrig(1, "check", dump, "--math=flush")

    def test_own_dumps_that_cannot_be_judged(self):
        case = "{input: [1, 3, 2, 2], filter: [16, 3, 1, 1]}"
        x, w = np.ones((1, 1, 2, 2, 16), "f4"), np.zeros((1, 1, 16, 16), "f4")
        output = self.convrig(2, "check", self.own_dump(case, x=x, w=w, y=x))
        self.assertIn("round the channels up in case.yaml, from 3 to 16", output)
        self.assertIn("only finite", self.convrig(2, "check", self.own_dump(case, x=x * np.inf)))
        folder = self.own_dump(case, x=x * 0, bias=w[0, 0, 0])
        self.assertIn("add `bias: true`", self.convrig(2, "check", folder))

    def test_stored_folders_still_get_the_strict_rules(self):
        output = self.convrig(0, "check", SOURCE / "tests/data/format-1")
        self.assertNotIn("your own", output)


class Exec(ExchangeTest):
    def verify(self, code, command, *arguments, **environment):
        arguments = ["--case", CASE, "--exec", command, "--csv=r.csv", *arguments]
        return self.convrig(code, "verify", *arguments, **environment)

    def test_the_folder_is_one_word_however_it_is_quoted(self):
        awkward = self.root / "a b'\"$(touch x);*"
        awkward.mkdir()
        for word in ("{dir}", '"{dir}"', "'{dir}'"):
            command = f"test ! -e {word}/expected.npy && {ORACLE} {word}"
            self.verify(0, command, TMPDIR=str(awkward))
        self.assertEqual(list(awkward.iterdir()), [])
        self.assertFalse((self.root / "x").exists())

    def test_what_a_command_may_do_wrong(self):
        for code, command, status, detail in (
            (4, "exit 77 # {dir}", "unsupported", "77"),
            (1, "true {dir}", "error", "wrote no y.npy"),
            (1, "echo one; echo oops >&2; false {dir}", "error", "code 1: oops"),
            (1, "kill -SEGV $$ # {dir}", "crash", "signal 11"),
            (1, "sleep 100; true {dir}", "timeout", "within 1 s"),
            (1, "cp {dir}/w.npy {dir}/y.npy", "error", "y.npy: its shape is"),
        ):
            self.verify(code, command, "--timeout=1")
            self.assertEqual(self.column("status"), [status])
            self.assertIn(detail, self.column("detail")[0])
        self.assertIn("must have {dir}", self.verify(2, "true"))

    def test_failures_that_name_the_folder_are_grouped(self):
        output = self.verify(1, "echo no {dir}/a or {dir}/b; false", "--dtype=f32,f16")
        self.assertIn("2 error: the command exited with code 1: no /", output)

    def test_a_command_may_decline_as_for_check(self):
        self.verify(4, "echo too small > {dir}/unsupported.txt")
        self.assertEqual(self.column("status"), ["unsupported"])
        self.assertIn("too small", self.column("detail")[0])

    def test_run_says_that_it_timed_nothing(self):
        run = "run", "--case", CASE, "--exec", ORACLE + " {dir}", "--trials=few"
        self.assertIn("This run timed nothing: exec was not timed", self.convrig(0, *run))

    def test_fuzz_and_shrink(self):
        self.convrig(0, "fuzz", "--cases=3", "--layout=nhwc", "--exec", ORACLE + " {dir}")
        forgets_bias = f"sed -i 's/bias: true/bias: false/' {{dir}}/case.yaml; {ORACLE} {{dir}}"
        output = self.verify(1, forgets_bias, "--shrink")
        self.assertIn("{input: [1, 1, 1, 1], filter: [1, 1, 1, 1], bias: true, dtype: f32}", output)


if __name__ == "__main__":
    unittest.main()
