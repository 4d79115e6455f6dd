"""What a person at a terminal sees of a run, and what a script sees."""

import contextlib
import os
import pty
import re
import subprocess
import unittest

from scratch import SOURCE, ScratchTest

CASES = "cases: [{name: a, input: [-1, 2, 4, 4], filter: [2, 2, 3, 3], sweep: {batch: %s}}]"


class Terminal(ScratchTest):
    def build(self, *flags, cases=60):
        (self.root / "c.yaml").write_text(CASES % list(range(1, cases + 1)))
        sources = [SOURCE / f"tests/plugins/{name}.c" for name in ("paced", "virtual_clock")]
        command = ["cc", "-shared", "-fPIC", f"-I{SOURCE}/include", "-Wl,-Bsymbolic", *sources]
        subprocess.run([*command, *flags, "-o", self.root / "k.so"], check=True)
        return "verify", "c.yaml", "--plugin=k.so", "--threads=1", "--trials=few"

    def at_a_terminal(self, code, *arguments):
        """The lines that stay, and all that was written."""
        ours, theirs = pty.openpty()
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": "1"}
        command, written = [os.environ["CONVRIG"], *arguments], b""
        with subprocess.Popen(
            command, cwd=self.root, env=environment, stdout=theirs, stderr=theirs
        ) as process:
            os.close(theirs)
            with contextlib.suppress(OSError):
                while more := os.read(ours, 1 << 16):
                    written += more
        os.close(ours)
        self.assertEqual(process.returncode, code, written)
        text = written.decode()
        return [line.split("\r\033[K")[-1] for line in text.split("\r\n")[:-1]], text

    def test_a_long_run_shows_progress_and_the_summary(self):
        verify = self.build()
        lines, written = self.at_a_terminal(0, *verify)
        hidden = "60 rows are not shown; --verbose shows every row"
        self.assertEqual(lines, [hidden, "Summary: 60 passed, 0 failed"])
        self.assertIn("50% 31/60 a/batch=31", written)
        every_row = self.at_a_terminal(0, *verify, "--verbose")[0]
        self.assertEqual(sum(" pass " in line for line in every_row), 60)
        self.assertEqual(self.convrig(0, *verify).splitlines(), every_row)

    def test_a_failure_is_not_buried(self):
        lines, written = self.at_a_terminal(1, *self.build("-DWRONG=3"))
        self.assertRegex(lines[1], r"^a/batch=3 +f32 +paced +fail ")
        self.assertIn("59 rows are not shown", lines[2])
        self.assertIn("4/60 (1 failed)", written)
        self.assertIn("reproduce: ", "".join(lines))
        self.assertLess(len(lines), 25)

    def test_a_short_run_shows_every_row(self):
        lines, _ = self.at_a_terminal(0, *self.build(cases=5))
        self.assertEqual(sum(" pass " in line for line in lines), 5)

    def test_a_kernels_own_refusal_is_not_hidden_by_the_first(self):
        verify = self.build("-DREFUSED=2", cases=3)
        output = self.convrig(0, *verify, "--direction=forward,backward_data")
        self.assertRegex(output, "the first because: does not take .*\n  1 because: prepare gave")
        self.assertEqual(len(re.findall("because", output)), 2)


unittest.main()
