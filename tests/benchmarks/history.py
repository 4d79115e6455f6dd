"""Times `convrig report` on made-up histories, and counts the steps that it marks.

Usage: python3 tests/benchmarks/history.py CONVRIG [NIGHTS]x[ROWS]...
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
import browser  # noqa: E402
import made_up  # noqa: E402


def draw(folder):
    """Returns the page, the least seconds of three tries, and the peak memory in MB."""
    page, seconds = folder / "page.html", []
    for _ in range(3):
        start = time.perf_counter()
        command = [sys.argv[1], "report", folder, "--html", page]
        _, status, usage = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
        assert status == 0
        seconds.append(time.perf_counter() - start)
    return page, min(seconds), usage.ru_maxrss / 1e3


def use(page):
    tab = browser.Browser()
    actions = {
        "opens": lambda: tab.open(page),
        "filters": lambda: tab.enter("#filter", "layer1"),
        "shows a case": lambda: tab.click(".card"),
    }
    for name, action in actions.items():
        start = time.perf_counter()
        action()
        tab.run("document.body.offsetHeight")  # waits for the layout
        print(f"  the page {name} in {time.perf_counter() - start:.2f} s")
    assert not tab.complaints()
    tab.close()


def measure(nights, rows, baseline):
    with tempfile.TemporaryDirectory() as folder:
        made_up.write_history(Path(folder), nights, rows, baseline)
        page, seconds, memory = draw(Path(folder))
        print(f"{nights} runs of {rows} rows, {'with' if baseline else 'without'} a baseline:")
        print(f"  {seconds:.2f} s and {memory:.0f} MB, for {page.stat().st_size / 1e6:.1f} MB")
        marked = set(made_up.steps_in(made_up.page_data(page)))
        planted = {(i, f"commit{nights // 3}") for i in range(0, rows, 10)}
        print(f"  {len(marked & planted)} of {len(planted)} steps; {len(marked - planted)} false")
        if browser.PROGRAM and baseline:
            use(page)


for index, size in enumerate(sys.argv[2:] or ["365x500", "365x5000"]):
    measure(*map(int, size.split("x")), baseline=True)
    if index == 0:
        measure(*map(int, size.split("x")), baseline=False)
