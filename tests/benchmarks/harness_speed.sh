#!/usr/bin/env bash
# The harness's own speed on ResNet-50 at batch 8: the fp64 reference against the FMA peak, and a
# whole `convrig verify` against torch_check.py, in alternating rounds.
# Usage: tests/benchmarks/harness_speed.sh [reference | verify]
# BUILD names the build folder, PYTHON a Python that has PyTorch, and ROUNDS the rounds (7).
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
build=${BUILD:-$root/build/release}
convrig=$build/bin/convrig
cases=(resnet50 --batch 8 --dtype f32)
export LC_ALL=C

if [[ ${1:-reference} == reference ]]; then
    "$build/tests/reference-speed" "$root/configs/resnet50.yaml" 8
fi
[[ ${1:-verify} == verify ]] || exit 0

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
"$convrig" plan "${cases[@]}" --csv "$scratch/cases.csv" >/dev/null
for ((round = 0; round < ${ROUNDS:-7}; round++)); do
    start=$EPOCHREALTIME
    "$convrig" verify "${cases[@]}" --backend "${BACKEND:-cpu-direct}" >/dev/null
    end=$EPOCHREALTIME
    peer=$("${PYTHON:-python3}" "$root/tests/benchmarks/torch_check.py" "$scratch/cases.csv")
    awk '{ printf "%.2f  convrig %.2f s, PyTorch %s %.2f s\n", ($2 - $1) / $3, $2 - $1, $4, $3 }' \
        <<<"$start $end $peer"
done | sort -n | awk '{ print; ratios[NR] = $1 }
    END { if (NR) print "convrig takes " ratios[int((NR + 1) / 2)] " times as long as PyTorch (median)" }'
