#!/usr/bin/env bash
# Measures the regression gate on the release build, for docs/nightly.md. Everything is really timed.
# Usage: tests/benchmarks/gate.sh [quiet|busy]...
# SAME, SLOWED and SUITES override the numbers of runs.
set -euo pipefail
build=${BUILD:-$(dirname "$0")/../../build/release}
plugins=$build/tests/plugins
scratch=$(mktemp -d)
neighbour=
trap 'rm -rf "$scratch"; [[ -z $neighbour ]] || kill "$neighbour"' EXIT

# Held in the first-level cache, in the second, and spread over several MiB.
cases=('{input: [4, 32, 14, 14], filter: [200, 32, 1, 1]}'
    '{input: [2, 64, 28, 28], filter: [60, 64, 1, 1]}'
    '{input: [40, 8, 32, 32], filter: [20, 8, 1, 1]}')

# Prints each row's verdict and ratio, from the table.
run() {
    "$build/bin/convrig" run "$@" | awk '$4 == "pass" { print $NF, $(NF - 1) + 0 }' ||
        ((PIPESTATUS[0] == 3))
}

single_cases() {
    for ((i = 0; i < $1; i++)); do
        run --case "${cases[i % ${#cases[@]}]}" --seed "$i" --plugin "$2" --baseline "$scratch/old.so"
    done
}

suites() {
    for ((i = 0; i < $1; i++)); do
        run resnet50 --batch 1 --seed "$i" --backend cpu-direct --baseline "$scratch/kept"
    done
}

# count TITLE COMMAND...
count() {
    local start=$SECONDS
    "${@:2}" | sort -k 2g >"$scratch/rows"
    awk -v title="$1" -v seconds=$((SECONDS - start)) '
        { verdicts[$1]++; change[NR] = $2 }
        END {
            printf "%-32s %4d rows: %3d slower, %3d same, %3d unsure, %3d faster;", title, NR,
                verdicts["slower"], verdicts["same"], verdicts["unsure"], verdicts["faster"]
            printf " change %+.1f%% (%+.1f%% to %+.1f%%); %d s\n", change[int((NR + 1) / 2)],
                change[1], change[NR], seconds
        }' "$scratch/rows"
}

cp "$plugins/extra-0.so" "$scratch/old.so"
"$build/bin/convrig" keep --backend cpu-direct --out "$scratch/kept" >/dev/null
(($#)) || set -- quiet busy
for setting; do
    if [[ $setting == busy ]]; then
        "$build/tests/bursts" &
        neighbour=$!
    fi
    count "$setting, identical builds" single_cases "${SAME:-200}" "$plugins/extra-0.so"
    count "$setting, 5% more work" single_cases "${SLOWED:-100}" "$plugins/extra-5.so"
    count "$setting, identical suites" suites "${SUITES:-10}"
    [[ -z $neighbour ]] || kill "$neighbour"
    neighbour=
done
