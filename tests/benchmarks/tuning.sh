#!/usr/bin/env bash
# Tunes an option that the kernel ignores, against the same kernel, so that any winner and any
# speedup is luck. Usage: tuning.sh BUILD-FOLDER [COMBINATIONS] [LAYERS]
set -euo pipefail
build=$1 combinations=${2:-8} layers=${3:-40}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$build/bin/convrig" run --trials few --plugin "$build/tests/plugins/extra-0.so" \
    --case "{input: [1, 64, 28, 28], filter: [64, 64, 1, 1], sweep: {name: [$(seq -s, "$layers")]}}" \
    --backend "extra-work:copy={1..$combinations}" --relative-to extra-work \
    --rows "$scratch/rows.jsonl" >/dev/null
python3 - "$scratch/rows.jsonl" <<'EOF'
import json, statistics, sys

rows = [json.loads(line) for line in open(sys.argv[1])]
best = [row for row in rows if row["tuning"] in ("chosen", "winner")]
peers = [row for row in rows if not row["tuning"]]
print(sum(row["tuning"] == "winner" for row in best), "winners on", len(best), "layers")
for column in ("median_us", "retimed_us"):
    ratios = [peer[column] / own[column] for own, peer in zip(best, peers)]
    error = statistics.stdev(ratios) / len(ratios) ** 0.5
    print(f"speedup by {column}: {statistics.mean(ratios):.3f}, standard error {error:.3f}")
EOF
