"""`convrig import model.py`. PyTorch takes seconds to start, so most files are traced in here."""

import contextlib
import io
import itertools
import os
import resource
import subprocess
import sys
import textwrap
import unittest

from scratch import ScratchTest

from convrig._kernelbench.model_file import NotAModel, find_layers
from convrig._worker.errors import describe

# The input alone would take 69 GB.
LARGE = """
import torch
from torch import nn
from torch.nn import functional as F
from sizes import CHANNELS

DEVICE = torch.device("cuda:0")
TAPS = torch.tensor([3, 1, 2]).tolist()
OFFSET = torch.randn(64, CHANNELS, 256, 256, 256, device=DEVICE)

class Model(nn.Module):
    def __init__(self, k):
        super().__init__()
        self.down = nn.Conv3d(CHANNELS, k, TAPS, stride=(1, 2, 2), padding=(1, 0, 0), bias=False)
        self.up = nn.ConvTranspose2d(k, 6, 4, 2, (1, 0), (1, 0), groups=2)
        self.taps = nn.Parameter(torch.randn(6, 5, 3))

    def forward(self, x, labels):
        x = self.down(x.add_(OFFSET)).relu_().amax(2)
        print("mean", f"{x.mean():.2f}")
        x = self.up(x).flatten(2)
        for _ in range(2):
            y = F.conv_transpose1d(x, self.taps, stride=3, padding=2, output_padding=1)
        return y[labels > 4].sum().item()

def get_inputs():
    return [torch.rand(OFFSET.shape).cuda(), torch.randint(0, 9, (64,), device="cuda")]

def get_init_inputs():
    return [8]

if __name__ == "__main__":
    raise SystemExit("it was run as a script")
"""

TEMPLATE = """\
import numpy as np, torch
from torch import nn
from torch.nn import functional as F
class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.last = nn.Conv2d(3, 8, 3), nn.Conv2d(8, 512, 3)
        {setup}
    def forward(self, x):
        x = self.first(x)
{between}
        return self.last(x)
def get_inputs(): return [torch.rand(4, 3, 258, 258)]
def get_init_inputs(): return []
"""
SAME = [4, 8, 256, 256]


class Command(ScratchTest):
    def test_a_large_model_as_windows_saves_it(self):
        (self.root / "my models").mkdir()
        (self.root / "my models/sizes.py").write_text("CHANNELS = 16")
        path = self.root / "my models/1_Model.py"
        path.write_bytes(b"\xef\xbb\xbf" + LARGE.replace("\n", "\r\n").encode())
        done = subprocess.run(
            [os.environ["CONVRIG"], "import", path], capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 2 << 20)
        self.assertRegex(done.stderr, "mean 1.00\n.*guessed.* at 1_Model.py:20\n")
        (self.root / "model.yaml").write_text(done.stdout)
        self.convrig(0, "plan", "model.yaml", "--csv=r.csv")
        names = "case transposed n c d h w k o p q groups bias count"
        self.assertEqual(
            [" ".join(row) for row in zip(*map(self.column, names.split()))],
            [
                "down 0 64 16 256 256 256 8 256 128 128 1 0 1",
                "up 1 64 8 1 128 128 6 1 257 258 2 1 1",
                "conv 1 64 6 1 1 66306 5 1 1 198915 1 0 2",
            ],
        )

    def test_fuse(self):
        between = "        x = F.leaky_relu_(self.norm(x) + torch.ones(x.shape), 0.2)"
        text = TEMPLATE.format(setup="self.norm = nn.BatchNorm2d(8)", between=between)
        (self.root / "model.py").write_text(text)
        command = [os.environ["CONVRIG"], "import", self.root / "model.py", "--fuse"]
        (self.root / "model.yaml").write_bytes(subprocess.check_output(command))
        self.convrig(0, "plan", "model.yaml", "--csv=r.csv")
        rows = zip(*map(self.column, ("scale", "residual", "activation", "alpha")))
        self.assertEqual([" ".join(row) for row in rows], ["1 1 leaky_relu 0.2", "0 0 none 0"])

    def test_a_file_that_raises(self):
        (self.root / "model").write_text("import sys\nsys.exit(77)\ndef get_inputs(): pass")
        self.assertIn("to run it, add --from kernelbench", self.convrig(2, "import", "model"))
        output = self.convrig(2, "import", "model", "--from=kernelbench")
        self.assertIn("model: SystemExit: 77, at model:2", output)

    def test_without_pytorch(self):
        (self.root / "model.py").write_text(LARGE)
        (self.root / "torch.py").write_text("raise ImportError")
        output = self.convrig(4, "import", "model.py", PYTHONPATH=str(self.root))
        self.assertIn("cannot import it; run `pip install torch`", output)

    def test_the_help_says_that_the_file_is_run(self):
        self.assertIn("it runs a .py file", self.convrig(0, "import", "--help"))


class Tracing(ScratchTest):
    numbers = itertools.count()

    def trace(self, text):
        path = self.root / f"model_{next(self.numbers)}.py"
        path.write_text(text)
        self.addCleanup(setattr, sys, "argv", sys.argv)
        with contextlib.redirect_stderr(io.StringIO()) as errors:
            cases = list(find_layers(str(path)).cases.values())
        self.errors = errors.getvalue()
        return cases

    def last_input(self, between, setup=""):
        """`between` starts on line 11."""
        text = TEMPLATE.format(setup=setup, between=textwrap.indent(between, " " * 8))
        return self.trace(text)[-1]["input"]

    def test_small_tensors_have_their_values(self):
        for between, setup, shape in (
            (
                "x = x[: int(self.n.sum())]",
                "self.n = torch.linspace(0, 1, 5).cuda()",
                [2, *SAME[1:]],
            ),
            ("x = x[self.mask.to(x.device)]", "self.mask = torch.arange(4) > 0", [3, *SAME[1:]]),
            ("x = x[..., : torch.tensor(x.shape).numpy()[1]]", "", [4, 8, 256, 8]),
        ):
            with self.subTest(between):
                self.assertEqual(self.last_input(between, setup), shape)
                self.assertEqual(self.errors, "")

    def test_operations_that_need_no_values(self):
        for between, setup in (
            ("x[x > 0] = 0; x[:, 0] += 1; x.clamp_(0, 1).unsqueeze_(0).squeeze_(0)", ""),
            ("x = torch.min(x, torch.tensor(1.0)).cpu().to('cuda', torch.float32)", ""),
            ("x = self.norm(x); torch.cuda.synchronize()", "self.norm = nn.BatchNorm2d(8).to(0)"),
            ("with torch.device('cuda'): x = x + torch.ones(8, 1, 1)", ""),
            ("x = torch.add(x, 1, out=torch.empty(0))", ""),
            ("x = x.mT.contiguous().view(4, -1).reshape(x.shape); assert x.is_contiguous()", ""),
            ("x = x.view(torch.int16).view(x.dtype).as_strided(x.shape, (1, 2, 3, 4))", ""),
            ("with torch.inference_mode(): x = F.max_pool2d(x.repeat(1, 1, 2, 2), 2)", ""),
            ("x = self.lazy(x)", "self.lazy = nn.LazyConv2d(8, 17, padding=8)"),
            ("x = x * self.rnn(x[:, 0, :2])[0].sum()", "self.rnn = nn.LSTM(256, 32)"),
            ("x = x + self.w[0, 0]", "self.w = nn.Parameter(torch.Tensor(1 << 20, 1 << 20))"),
            ("x = x + self.w", "self.w = torch.from_numpy(np.ones((256, 256), 'f4'))"),
            ("", "nn.init.trunc_normal_(self.last.weight, std=0.02)"),
            ("x = self.f(x)", "self.f = torch.compile(lambda x: x + 1)"),
        ):
            with self.subTest(between):
                self.assertEqual(self.last_input(between, setup), SAME)
                self.assertEqual(self.errors, "")

    def test_a_guess_before_a_layer_is_named(self):
        for between in (
            "x = x / x.max().item()",
            "if x.isnan().any(): raise ValueError",
            "assert x.isfinite().all()",
            "assert torch.allclose(x, x)",
            "while not x.abs().max() < 1: x = x / 2",
            "x = x[x.mean((1, 2, 3)) > 0]",
            "x = x.masked_select(x > 0).view(x.shape)",
            "x = x * len(x.unique()) * len(x.nonzero())",
            "x = x * x.mean((1, 2, 3)).tolist()[0]",
            "x = torch.from_numpy(x.numpy())",
            "total = torch.zeros(()); total += x.sum(); x = x * float(total)",
        ):
            with self.subTest(between):
                self.assertEqual(self.last_input(between), SAME)
                self.assertRegex(self.errors, r"guessed.* at model_\d+.py:11$")

    def test_errors_have_the_users_line(self):
        for between in ("x = x.view(7, -1)", "x = x + torch.ones(3)", "assert x.any() and False"):
            with self.subTest(between):
                try:
                    self.fail(self.last_input(between))
                except (RuntimeError, AssertionError) as error:
                    self.assertRegex(describe(error), r"at model_\d+.py:11 in forward")

    def test_a_file_in_another_form(self):
        text = TEMPLATE.format(setup="", between="")
        for old, new, message in (
            ("class Model", "class Net", "does not define Model;"),
            ("def get_", "def make_", "does not define get_inputs or get_init_inputs;"),
            ("return []", "pass", r"get_init_inputs\(\) must return a list .* returned None"),
        ):
            with self.subTest(new), self.assertRaisesRegex(NotAModel, message):
                self.trace(text.replace(old, new))


if __name__ == "__main__":
    unittest.main()
