"""The PyTorch example, both ways that it says to use it."""

import shlex
import subprocess
import sys
import unittest

from scratch import SOURCE, ScratchTest

EXAMPLE = [sys.executable, str(SOURCE / "examples/torch_conv.py")]


class TorchExample(ScratchTest):
    def test_as_a_command(self):
        case = ["smoke", "--filter=uneven", "--dtype=bf16", "--layout=nchw"]
        output = self.convrig(0, "verify", *case, "--exec", shlex.join(EXAMPLE) + " {dir}")
        self.assertIn("1 passed", output)

    def test_on_exported_folders(self):
        self.convrig(0, "export", "smoke", "--layout=nchw", "--out=cases")
        training = ["edge", "--filter=backward/f32-output", "--filter=relu/groups"]
        self.convrig(0, "export", *training, "--layout=nchw", "--out=cases")
        subprocess.run([*EXAMPLE, *(self.root / "cases").iterdir()], check=True)
        self.assertIn("22 passed", self.convrig(0, "check", "cases"))


if __name__ == "__main__":
    unittest.main()
