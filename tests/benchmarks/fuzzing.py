#!/usr/bin/env python3
"""Measures what tracing finds and what it costs, for docs/kernels.md.

Usage: tests/benchmarks/fuzzing.py [CONVRIG]
"""

import csv
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
CONVRIG = sys.argv[1] if len(sys.argv) > 1 else SOURCE / "build/release/bin/convrig"
KERNEL = SOURCE / "tests/plugins/magic.c"
TRACED = "-fsanitize-coverage=trace-pc,trace-cmp"
LAYER = "{input: [1, 32, 28, 28], filter: [32, 32, 3, 3], pad: 1}"


def build(folder, source, *flags):
    plugin = folder / f"{source.stem}{len(flags)}.so"
    options = ["-O2", "-g", "-shared", "-fPIC", f"-I{SOURCE}/include", *flags]
    subprocess.run(["gcc", *options, source, "-o", plugin], check=True)
    return plugin


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def convrig(plugin, *arguments):
    """The rows, and the CPU seconds that they took."""
    results, start = plugin.with_suffix(".csv"), cpu_seconds()
    options = ["--plugin", plugin, "--threads=1", "--csv", results]
    subprocess.run([CONVRIG, *arguments, *options], stdout=subprocess.DEVNULL)
    with open(results, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file)), cpu_seconds() - start


def fuzz(plugin, fault):
    rows, seconds = convrig(plugin, "fuzz", "--fail-fast", f"--backend=magic:{fault}")
    found = "found in case" if rows[-1]["status"] == "fail" else "not found in"
    print(f"{plugin.name} {fault}: {found} {len(rows)}, {seconds:.1f} s", flush=True)


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    fuzz(build(folder, KERNEL), "any-fault")
    traced = build(folder, KERNEL, TRACED)
    for fault in re.findall(r'{"([a-z-]+)", \w+},', KERNEL.read_text()):
        fuzz(traced, fault)
    for flags in [[], [TRACED]]:
        plugin = build(folder, SOURCE / "examples/plain_nchw.c", *flags)
        (row,), _ = convrig(plugin, "run", "--case", LAYER, "--rounds=6")
        print(f"plain_nchw.c {flags}: {row['median_us']} us")
