#!/usr/bin/env bash
# Settles the GPU backends in one visit to a GPU. It runs from a bundle (scripts/bundle.sh).
# Usage: BUNDLE/acceptance.sh RESULTS-FOLDER [STEP]...
# The steps' time limits add up to under 8 minutes. A step that is named gets all of that time.
# Exits with 0 if every step passed, 1 if any failed, and otherwise 4.
# shellcheck disable=SC2317 # the steps are called by name
set -uo pipefail
if (($# < 1)) || [[ ! -x $(dirname "$0")/bin/convrig ]]; then
    echo "usage: BUNDLE/acceptance.sh RESULTS-FOLDER [STEP]...; scripts/bundle.sh makes BUNDLE" >&2
    exit 2
fi
if [[ -n $(ls -A -- "$1" 2>/dev/null) ]]; then
    echo "$1 is not empty, and its files would be taken for this run's" >&2
    exit 2
fi
mkdir -p -- "$1" || exit 4
out=$(realpath -- "$1")
wanted=("${@:2}")
cd "$(dirname "$0")" || exit 4

ours=(--backend cuda-mma --backend cuda-wgmma)
# Tuning every plan of every edge case would take most of the time.
all=(--backend cuda-direct "${ours[@]}" --backend cudnn:plans=1 --backend cudnn-5d:plans=1)
network=(--dtype f16 --batch 32 "${ours[@]}" --backend cudnn-5d --backend cudnn --relative-to cudnn)
backward=(--direction "backward_data,backward_weights" --backend cuda-direct
    --backend cudnn:plans=1 --backend cudnn-5d:plans=1)
table=()
worst=0

# Runs a command within what is left of the step's time. On SIGINT convrig keeps its finished rows.
limited() {
    timeout --foreground -s INT -k 2 "$((deadline > SECONDS ? deadline - SECONDS : 1))" "$@"
}

description() {
    [[ -x tests/cudnn-describe-card ]] || return 77
    local json
    json=$(limited tests/cudnn-describe-card) && echo "$json" >"$out/deviceprop.json"
}

# For a step of several commands: a failure hides none after it, and only the time limit stops them.
# The step's `code` keeps the first failure, or else a skip.
attempt() {
    limited "$@" </dev/null
    local latest=$?
    ((code != 0 && (code != 77 || latest == 0))) || code=$latest
    ((latest != 124 && latest != 137))
}

gpu_tests() {
    local command code=0
    [[ -s tests/commands ]] || return 77
    while read -ra command; do
        attempt "${command[@]}" || break
    done <tests/commands
    return "$code"
}

sanitizer() {
    local program tool code=0
    program=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer) || return 77
    for tool in memcheck racecheck synccheck; do
        attempt "$program" --tool "$tool" --error-exitcode 1 bin/convrig verify smoke --in-process \
            --dtype f16 --batch 1 --exclude uneven --direction forward,backward_data,backward_weights \
            --backend cuda-direct --backend=cuda-{mma,wgmma}:kernel=128x64,split=2 \
            --backend=cuda-mma:kernel={stem,depthwise} || break
    done
    return "$code"
}

# With every plan tuned, so that the separate bias and ReLU run too.
cudnn_tuned() {
    limited bin/convrig verify smoke --backend cudnn --backend cudnn-5d --csv "$out/cudnn_tuned.csv" \
        --case '{input: [2, 20, 9, 9], filter: [24, 20, 3, 3], bias: true, activation: relu, dtype: f16}'
}
# --direction turns every case of the suite that way, so those made for another are left out.
edge_f16() {
    limited bin/convrig run edge --dtype f16 --direction forward --exclude 'backward/*' --rounds 6 \
        "${all[@]}" --csv "$out/edge_f16.csv"
}
edge_rest() {
    limited bin/convrig verify edge --dtype f32,bf16 --direction forward --exclude 'backward/*' \
        "${all[@]}" --csv "$out/edge_rest.csv"
}
edge_backward() {
    limited bin/convrig verify edge --dtype f32,f16 "${backward[@]}" --exclude '*bias=*' \
        --exclude 'relu/*' --csv "$out/edge_backward.csv"
}
# Large enough for the GPU's reference, and for the plans that split a sum.
training() {
    limited bin/convrig run resnet50 --filter 'layer[23].[01].conv[12]' --dtype f16 --batch 32 \
        --rounds 6 "${backward[@]}" --csv "$out/training.csv"
}
resnet50() { limited bin/convrig run resnet50 "${network[@]}" --csv "$out/resnet50.csv"; }
mobilenet_v2() { limited bin/convrig run mobilenet_v2 "${network[@]}" --csv "$out/mobilenet_v2.csv"; }

# step NAME SECONDS
step() {
    local name=$1 started=$SECONDS result ratios=
    if ((${#wanted[@]})) && [[ " ${wanted[*]} " != *" $name "* ]]; then return; fi
    deadline=$((SECONDS + (${#wanted[@]} ? 460 : $2)))
    echo "== $name" | tee -a "$out/acceptance.log" >&2
    "$name" >>"$out/acceptance.log" 2>&1
    case $? in
    0) result=pass ;;
    77) result=skipped ;;
    4) result="not done" ;;
    124 | 137) result="out of time" ;;
    *) result=FAIL worst=1 ;;
    esac
    if [[ -f $out/$name.csv ]]; then
        ratios=$(awk -f speed-ratios.awk "$out/$name.csv")
        # A step that ran out of time may have failures among its finished rows.
        ! grep -qE ',(fail|crash|timeout|error),' "$out/$name.csv" || result=FAIL worst=1
    fi
    [[ $result == pass ]] || ((worst == 1)) || worst=4
    table+=("$(printf '%-13s %-12s %4d s  %s' "$name" "$result" $((SECONDS - started)) "$ratios")")
}

bin/convrig backends >>"$out/acceptance.log" 2>&1
step description 10
step gpu_tests 40
step cudnn_tuned 25
step resnet50 95
step mobilenet_v2 60
step training 30
step edge_f16 75
step edge_rest 45
step edge_backward 55
# Last, because what it starts may outlive its time limit, and would disturb the timed steps.
step sanitizer 40

if ((${#table[@]} == 0)); then
    echo "no such step: ${wanted[*]}" >&2
    exit 2
fi
printf '%s\n' "${table[@]}" | tee -a "$out/acceptance.log"
echo "The log and the CSVs are in $out."
exit "$worst"
