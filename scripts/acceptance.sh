#!/usr/bin/env bash
# Settles the GPU backends in three visits to a GPU, of under ten minutes each. It runs from a bundle
# (scripts/bundle.sh), and leaves summary.txt and results.tar.gz.
# Usage: BUNDLE/acceptance.sh RESULTS-FOLDER [first|second|third|STEP]...
#        BUNDLE/acceptance.sh --limits
# With no names it makes all three visits. Exits with 0 if every step passed, 1 if any failed, and
# otherwise 4.
set -uo pipefail
if (($# < 1)) || [[ ! -x $(dirname "$0")/bin/convrig ]]; then
    echo "usage: BUNDLE/acceptance.sh RESULTS-FOLDER [first|second|third|STEP]...;" \
        "scripts/bundle.sh makes BUNDLE" >&2
    exit 2
fi
if [[ $1 != --limits ]]; then
    if [[ -n $(ls -A -- "$1" 2>/dev/null) ]]; then
        echo "$1 is not empty, and its files would be taken for this run's" >&2
        exit 2
    fi
    mkdir -p -- "$1" || exit 4
    out=$(realpath -- "$1")
fi
# Not realpath, which would follow a virtual environment's link out of it.
[[ ${CONVRIG_PYTHON:-} != [^/]*/* ]] || export CONVRIG_PYTHON=$PWD/$CONVRIG_PYTHON
cd "$(dirname "$0")" || exit 4
work=$(mktemp -d) || exit 4
trap 'rm -rf "$work"' EXIT

# shellcheck source=scripts/acceptance/costs.sh
source acceptance/costs.sh
# shellcheck source=scripts/acceptance/commands.sh
source acceptance/commands.sh
# shellcheck source=scripts/acceptance/backends.sh
source acceptance/backends.sh
# shellcheck source=scripts/acceptance/steps.sh
source acceptance/steps.sh
# shellcheck source=scripts/acceptance/programs.sh
source acceptance/programs.sh
# shellcheck source=scripts/acceptance/limits.sh
source acceptance/limits.sh
# shellcheck source=scripts/acceptance/summary.sh
source acceptance/summary.sh

declare -A finished
worst=0

# Without persistence mode the driver would initialise the card again for each command.
hold_cards() {
    local file held
    for file in "${device_files[@]}"; do
        # shellcheck disable=SC2034 # it stays open until the script ends
        [[ ! -r $file ]] || exec {held}<"$file"
    done
}

# run_step NAME DEADLINE
run_step() {
    local name=$1 deadline=$2 started=$SECONDS code=124 result
    [[ ! -v finished[$name] && ! $interrupted ]] || return
    finished[$name]=1
    echo "== $name" | tee -a "$work/acceptance.log" >&2
    remarks=()
    define_step "$name"
    if ((deadline > SECONDS)); then
        "$action" >>"$work/acceptance.log" 2>&1
        code=$?
    fi
    result=$(result_of "$code")
    [[ ! $interrupted || $code == 0 ]] || result=interrupted
    # A step that was cut short may have failures among its finished rows.
    ! has_failed_rows "$work/$name.csv" || result=FAIL
    [[ $result == pass ]] || ((worst == 1)) || worst=4
    [[ $result != FAIL ]] || worst=1
    drop_failed "$name"
    add_to_summary "$name" "$result" $((SECONDS - started))
    # Now too, so that a visit that is killed leaves the steps before.
    write_results "$out"
}

# run_and_mend NAME SECONDS END
# A kernel that harms the device while it is tuned costs rows that the others would have won. So the
# step runs once more without it, and the first rows are kept beside the new ones.
run_and_mend() {
    local attempt tuning_was_spoilt=
    for attempt in first second; do
        run_step "$1" $((SECONDS + $2 < $3 ? SECONDS + $2 : $3))
        [[ $tuning_was_spoilt && $attempt == first && ! $interrupted ]] && ((SECONDS < $3)) || return
        mv "$work/$1.csv" "$work/$1-first.csv"
        unset "finished[$1]"
    done
}

# run_visit END STEP... If time runs short it is the last steps that lose it.
run_visit() {
    local name
    for name in "${@:2}"; do
        run_and_mend "$name" "${limits[$name]}" "$1"
    done
}

run_alone() {
    define_step "$1"
    [[ ! $needs_screen ]] || run_step screen $((SECONDS + lone_step_seconds))
    run_and_mend "$1" "$lone_step_seconds" $((SECONDS + lone_step_seconds))
}

wanted=("${@:2}")
((${#wanted[@]})) || wanted=(first second third)
is_wanted() { [[ " ${wanted[*]} " == *" $1 "* ]]; }

known=0
for name in "${wanted[@]}"; do
    if [[ " first second third ${all_steps[*]} " == *" $name "* ]]; then
        known=1
    else
        echo "no such step: $name" >&2
    fi
done
((known)) || exit 2

hold_cards
list_kernels >>"$work/acceptance.log" 2>&1
count_limits
if [[ $1 == --limits ]]; then
    print_limits
    exit
fi
print_limits >>"$work/acceptance.log"

# The first visit pays for what came before it.
start=0
if is_wanted first; then
    run_visit $((start + visit_seconds)) "${first_visit[@]}"
    start=$SECONDS
fi
if is_wanted second; then
    run_visit $((start + visit_seconds)) "${second_visit[@]}"
    start=$SECONDS
fi
! is_wanted third || run_visit $((start + visit_seconds)) "${third_visit[@]}"
for name in "${all_steps[@]}"; do
    ! is_wanted "$name" || run_alone "$name"
done

write_results "$out" && [[ ! $interrupted ]] || worst=$((worst == 1 ? 1 : 4))
print_summary
echo "The log and the CSVs are in $out/results.tar.gz."
exit "$worst"
