"""Results that no run made, with known steps in known noise."""

import csv
import datetime
import json
import math
import random
import re

RUN = {"format": 1, "run_id": "a", "started": "2025-01-01T02:00:00Z", "label": "", "host": "box"}
MACHINE = {"device": "Some CPU", "versions": "convrig 0.1.0", "threads": 2, "seed": 2019}
SHAPE = dict(direction="forward", dtype="f32", output_dtype="f32", n=1, c=16, h=8, w=8, k=16, r=3)
SHAPE |= dict(s=3, p=6, q=6, stride_h=1, stride_w=1, pad_t=0, pad_b=0, pad_l=0, pad_r=0, dil_h=1)
SHAPE |= dict(dil_w=1, groups=1, bias=0, activation="none", count=1)


def row(case="conv", backend="mine", us=100.0, spread=0.01, **cells):
    """A row that passed in `us`. One with another status has no time."""
    made = RUN | MACHINE | {"suite": "net", "case": case} | SHAPE
    made |= {"backend": backend, "status": "pass", "known": "", "detail": ""} | cells
    if made["status"] != "pass" or us is None:
        return made
    gflops = 0.648e3 * made["n"] * made["c"] * made["k"] / 1e3 / us
    times = {"cache": "warm", "samples": 21, "median_us": us, "gflops": gflops}
    times |= {"low_us": us * (1 - spread), "high_us": us * (1 + spread), "gbps": gflops / made["c"]}
    return made | times | cells


def against_baseline(ratio, code="b0"):
    verdict = "slower" if ratio > 1.03 else "faster" if ratio < 1 / 1.03 else "same"
    interval = {"baseline_low": ratio * 0.99, "baseline_high": ratio * 1.01, "baseline_rounds": 20}
    return interval | {"baseline_ratio": ratio, "baseline_code": code, "verdict": verdict}


def night(index):
    start = datetime.datetime(2025, 1, 1, 2) + datetime.timedelta(days=index)
    stamp = start.strftime("%Y%m%dT%H%M%S-0")
    return {"run_id": stamp, "started": start.isoformat() + "Z", "label": f"commit{index}"}


def write(path, rows, **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    names = list({name: None for each in rows for name in each})
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, **dialect)
        writer.writerow(names)
        for each in rows:
            cells = (each.get(name, "") for name in names)
            writer.writerow(f"{cell:.6g}" if isinstance(cell, float) else cell for cell in cells)
    return path


def write_history(folder, nights, rows, baseline=True):
    """Every tenth row slows at a third of the nights: by 6% against a baseline, which is accepted
    at two thirds, or else by 150%. The machine has busy spells, which cost up to 100%."""
    chance = random.Random(1)
    backends = ["mine:tile=4", "mine:tile=8", "theirs", "plain"]
    busy = 0.0
    for index in range(nights):
        busy = 0.7 * busy + chance.gauss(0, 0.04) + (0.5 if chance.random() < 0.02 else 0)
        run, made = night(index), []
        for i in range(rows):
            slowed = i % 10 == 0 and index >= nights // 3
            accepted = index >= 2 * nights // 3
            us = (50 + 37 * i % 400) * math.exp(min(busy, 0.69) + chance.gauss(0, 0.02))
            cells = run | {"c": 16 + i // 4 % 200, "k": 16 + i // 800}
            cells |= {"peak_gflops": 190.0, "peak_gbps": 20.0}
            if baseline:
                ratio = (1.06 if slowed and not accepted else 1) * math.exp(chance.gauss(0, 0.005))
                cells |= against_baseline(ratio, f"b{accepted:d}")
            us *= (1.06 if baseline else 2.5) if slowed else 1
            made.append(row(f"layer{i // 4}", backends[i % 4], us, **cells))
        write(folder / f"{run['run_id']}.csv", made)


HOSTILE = [
    "</script><script>window.hacked=1</script>",
    '"><img src=x onerror="window.hacked=1">',
    "<!-- ]]> &amp; @HEADLINE@ @DATA@",
    "a|b\\|c `d` ``e``",
    "[link](javascript:alert(1)) **bold** @someone #12 :tada: www.example.com",
    "__proto__",
    "卷积 \u2028 %s%n",
    "w" * 90,
]


def page_data(path):
    pattern = r'<script id="data" type="application/json">(.*?)</script>'
    return json.loads(re.search(pattern, path.read_text(encoding="utf-8"), re.DOTALL)[1])


def steps_in(data):
    """The row and the run's label of each step."""
    return [
        (index, data["runs"][series["runs"][mark["at"]]]["label"])
        for index, series in enumerate(data["series"])
        for mark in series["marks"]
        if mark["step"]
    ]
