#!/usr/bin/env bash
# Measures the regression gate at the threshold of `convrig nightly`, for docs/nightly.md.
# Usage: tests/benchmarks/gate.sh [ROWS [quiet|busy]...]
#
# ROWS rows (300) are really timed with no change, and as many with 2% more work; a third as many
# are cpu-direct against its kept copy. Allow 15 s for each on a quiet machine. Counts that small
# cannot show a rate of 1 in 1,000, so real sets of rounds are also recorded, for RECORD_SECONDS (16)
# on each of six cases, and replayed.
# BUILD names the build folder, which needs the target gate-benchmark.
set -euo pipefail
build=${BUILD:-$(dirname "$0")/../../build/release}
plugins=$build/tests/plugins
rows=${1:-300}
settings=("${@:2}")
((${#settings[@]})) || settings=(quiet busy)
scratch=$(mktemp -d)
neighbour=
trap 'rm -rf "$scratch"; [[ -z $neighbour ]] || kill "$neighbour"' EXIT

# Held in the first-level cache, in the second, and spread over several MiB.
pointwise=('{input: [4, 32, 14, 14], filter: [200, 32, 1, 1]}'
    '{input: [2, 32, 28, 28], filter: [100, 32, 1, 1]}'
    '{input: [40, 8, 32, 32], filter: [20, 8, 1, 1]}')
# The first and the last block of ResNet-50.
layers=('{input: [1, 64, 56, 56], filter: [64, 64, 1, 1]}'
    '{input: [1, 64, 56, 56], filter: [64, 64, 3, 3], pad: 1}'
    '{input: [1, 512, 7, 7], filter: [512, 512, 3, 3], pad: 1}')
# The two builds differ in one byte of data, which is never read: identical code is not timed.
unchanged=(--plugin "$plugins/extra-0-again.so" --baseline "$plugins/extra-0.so")
slowed=(--plugin "$plugins/extra-2.so" --baseline "$plugins/extra-0.so")
direct=(--backend cpu-direct --baseline "$scratch/kept" --time-identical)

# time_rows COUNT OPTION... Short runs get the gate's loosest bound on false alarms.
time_rows() {
    for ((row = 0; row < $1; row += 3)); do
        "$build/bin/convrig" run "${@:2}" --seed "$row" --threshold 1 --rows "$scratch/run" \
            >/dev/null || (($? == 3))
        sed -E 's/.*"baseline_ratio":([^,]*),.*"verdict":"([a-z]*)".*/\2 \1/' "$scratch/run"
    done
}

# count TITLE COUNT OPTION...
count() {
    local start=$SECONDS
    time_rows "${@:2}" | sort -k 2g >"$scratch/rows"
    awk -v title="$1" -v seconds=$((SECONDS - start)) '
        { verdicts[$1]++; change[NR] = 100 * ($2 - 1) }
        END {
            printf "%-32s %d rows: %d slower, %d same, %d unsure, %d faster; %.1f s a row;", title,
                NR, verdicts["slower"], verdicts["same"], verdicts["unsure"], verdicts["faster"],
                seconds / NR
            printf " change %+.1f%% (%+.1f%% to %+.1f%%)\n", change[int((NR + 1) / 2)], change[1],
                change[NR]
        }' "$scratch/rows"
}

record() {
    GATE_SETS=$scratch/sets "$build/tests/gate-record" run "$@" --budget "${RECORD_SECONDS:-16}" \
        >/dev/null
}

# replay TITLE TRIALS THRESHOLD CHANGE ROWS-IN-THE-RUN
replay() {
    printf '%-32s %s\n' "$1" "$("$build/tests/gate-replay" "${@:2}" <"$scratch/sets")"
}

"$build/bin/convrig" keep --backend cpu-direct --out "$scratch/kept" >/dev/null
for setting in "${settings[@]}"; do
    if [[ $setting == busy ]]; then
        "$build/tests/bursts" &
        neighbour=$!
    fi
    echo "$setting, really timed:"
    count "  no change" "$rows" "${pointwise[@]/#/--case=}" "${unchanged[@]}"
    count "  2% more work" "$rows" "${pointwise[@]/#/--case=}" "${slowed[@]}"
    count "  cpu-direct, no change" $(((rows + 2) / 3)) "${layers[@]/#/--case=}" "${direct[@]}"
    rm -f "$scratch/sets"
    record "${pointwise[@]/#/--case=}" "${unchanged[@]}"
    record "${layers[@]/#/--case=}" "${direct[@]}"
    [[ -z $neighbour ]] || kill "$neighbour"
    neighbour=
    echo "$setting, replayed from $(wc -l <"$scratch/sets") recorded sets:"
    replay "  no change" 12000 1 0 1
    replay "  2% slower, in a run of 100" 3000 1 2 100
    replay "  no change, --threshold 3" 3000 3 0 1
    replay "  5% slower, --threshold 3" 3000 3 5 100
done
