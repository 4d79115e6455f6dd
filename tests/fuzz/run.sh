#!/usr/bin/env bash
# Fuzzes the parsers with libFuzzer under ASan and UBSan, one after another.
# Usage: [CPU_SECONDS=620] tests/fuzz/run.sh [config|csv|npy|benchdnn|miopen|logs]...
# It needs clang-14 and libclang-rt-14-dev. The corpus and any failing input stay in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/../.."
(($#)) || set -- config csv npy benchdnn miopen logs
seconds=${CPU_SECONDS:-620}
out=$PWD/build/fuzz
flags=(-std=gnu11 -O1 -g -D_GNU_SOURCE -Iinclude -Iharness -Ireference -fno-sanitize-recover=all)
flags+=(-DCONVRIG_PACKAGE_DIR='""') # no target starts Python

sources_of() {
    echo harness/base/*.c harness/model/*.c
    case $1 in
    npy) echo harness/runner/exchange/{npy,array_read}.c harness/tensor/tensor.c ;;
    *) echo harness/{config,import,results}/*.c ;;
    esac
}

for target; do
    mkdir -p "$out/corpus/$target"
    # shellcheck disable=SC2046 # the names have no spaces
    clang-14 "${flags[@]}" -fsanitize=fuzzer,address,undefined "tests/fuzz/$target.c" \
        $(sources_of "$target") -lyaml -lm -o "$out/$target"

    # libFuzzer's own limit counts wall time, which says little on a busy machine.
    status=0
    { (
        ulimit -c 0 -S -t "$seconds"
        TMPDIR=$out exec "$out/$target" -max_len=4096 -timeout=60 -artifact_prefix="$out/$target-" \
            "$out/corpus/$target" "$PWD/tests/fuzz/inputs/$target" 2>"$out/$target.log"
    ); } 2>/dev/null || status=$?
    if ((status != 128 + $(kill -l XCPU))); then
        grep -v "^#" "$out/$target.log"
        echo "$target: FAILED; mend it, and keep the input in tests/fuzz/inputs/$target"
        exit 1
    fi
    echo "$target: no fault in $seconds CPU seconds; $(grep '^#' "$out/$target.log" | tail -n 1)"
done
