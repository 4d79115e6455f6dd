"""An include in the wrong direction does not compile, and the checks start no process."""

import json
import os
import shlex
import subprocess
import unittest
from pathlib import Path

from scratch import SOURCE

BUILD = Path(os.environ["CONVRIG"]).parents[1]
USES = {
    "base": [],
    "model": ["base"],
    "config": ["model"],
    "import": ["config"],
    "tensor": ["model"],
    "check": ["tensor"],
    "runner": ["check", "config"],
    "timing": ["runner"],
    "results": ["model"],
    "render": ["results"],
    "session": ["import", "timing", "render"],
    "cli": ["session"],
}


def seen_from(layer):
    return {layer}.union(*map(seen_from, USES[layer]))


class Layers(unittest.TestCase):
    def test_each_sees_only_those_below_it(self):
        harness = SOURCE / "harness"
        self.assertEqual({path.name for path in harness.iterdir() if path.is_dir()}, set(USES))
        headers = {name: next((harness / name).glob("*.h")).relative_to(harness) for name in USES}
        probe = "".join(f'#if __has_include("{h}")\n{n}\n#endif\n' for n, h in headers.items())
        commands = json.loads((BUILD / "compile_commands.json").read_text())
        for layer in USES:
            command = next(c["command"] for c in commands if f"/layer-{layer}.dir/" in c["command"])
            paths = [word for word in shlex.split(command) if word.startswith("-I")]
            seen = subprocess.run(
                ["cc", "-E", "-P", *paths, "-"],
                input=probe,
                text=True,
                capture_output=True,
                check=True,
                cwd=BUILD,
            )
            self.assertEqual(set(seen.stdout.split()), seen_from(layer), layer)

    def test_the_checks_start_no_process_and_open_no_file(self):
        symbols = subprocess.check_output(
            ["nm", "-u", BUILD / "harness/liblayer-check.a"], text=True
        )
        self.assertIn("reference_fast", symbols)
        self.assertNotRegex(symbols, r" U (process_|file_|f?open|fork|posix_spawn)")


unittest.main()
