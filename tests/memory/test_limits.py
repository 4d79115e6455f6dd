"""Under `ulimit -v` a result is whole, or the exit code is 4 and a message names memory."""

import os
import resource
import signal
import subprocess
import time
import unittest

from made_up import row, write
from scratch import ScratchTest

MIB = 1 << 20
CASE = ["--case", "{input: [1, 16, 8, 8], filter: [16, 16, 3, 3]}"]


class Limits(ScratchTest):
    def within(self, mebibytes, *arguments):
        return subprocess.run(
            [os.environ["CONVRIG"], *arguments],
            cwd=self.root,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (mebibytes * MIB,) * 2),
            capture_output=True,
            text=True,
            timeout=120,
        )

    def least_to_start(self):
        return next(
            size for size in range(4, 200) if self.within(size, "--version").returncode == 0
        )

    def expect_no_blame(self, result):
        self.assertIn(result.returncode, (0, 4), result.stdout + result.stderr)
        if result.returncode:
            self.assertIn("memory", result.stdout + result.stderr)
        return result.returncode

    def test_outputs_are_not_cut_short(self):
        facts = {"shard": 0, "shards": 1, "job": "j", "job_rows": 3000, "shard_rows": 3000}
        write(
            self.root / "0.csv", [row(f"case{i}", detail="x" * 300, **facts) for i in range(3000)]
        )
        least = self.least_to_start()
        for command in [
            "merge 0.csv --csv out",
            "report 0.csv --html out",
            "report 0.csv --junit out",
        ]:
            self.convrig(0, *command.split())
            whole, codes = (self.root / "out").read_bytes(), set()
            for size in range(least, least + 32):
                (self.root / "out").write_bytes(b"old")
                code = self.expect_no_blame(self.within(size, *command.split()))
                self.assertEqual((self.root / "out").read_bytes(), b"old" if code else whole)
                codes.add(code)
            self.assertEqual(codes, {0, 4})

    def test_an_endless_input_ends(self):
        self.assertEqual(
            self.expect_no_blame(self.within(200, "compare", "/dev/zero", "/dev/zero")), 4
        )

    def test_a_silent_input_does_not_hold_up_a_signal(self):
        command = [os.environ["CONVRIG"], "compare", "/dev/stdin", "/dev/stdin"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
            while len(os.listdir(f"/proc/{reader.pid}/fd")) < 4:
                time.sleep(0.01)
            reader.terminate()
            self.assertEqual(reader.wait(30), -signal.SIGTERM)

    def test_a_right_kernel_is_not_blamed(self):
        least = self.least_to_start()
        for backend in ["cpu-direct", "cpu-im2col"]:
            job = ["verify", *CASE, "--backend", backend, "--threads", "4", "--timeout", "1"]
            sizes = [least + more for more in (2, 20, 60, 150, 250, 400, 700)]
            codes = [self.expect_no_blame(self.within(size, *job)) for size in sizes]
            self.assertEqual(codes[0], 4)
            self.assertEqual(self.within(8192, *job[:-2]).returncode, 0)

    def test_a_crash_with_room_to_spare_is_the_kernels_own(self):
        plugin = ["--plugin", os.environ["PLUGINS"] + "/unruly.so", "--backend", "unruly:abort"]
        job = ["verify", *CASE, "--batch", "3", "--threads", "16", *plugin]
        self.assertEqual(self.within(1024, *job).returncode, 1)


unittest.main()
