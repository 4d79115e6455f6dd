#!/usr/bin/env bash
# The acceptance script's counts of cuDNN's plans are right, and each visit fits its time.
# Usage: limits.sh BUILD-FOLDER, with EMU_CUDNN_DRIVER naming the driver's stub.
# shellcheck disable=SC2154 # the steps' variables
# shellcheck source=tests/acceptance/emulated_bundle.sh
source "$(dirname "$0")/emulated_bundle.sh"

bundle/acceptance.sh --limits | tee limits
grep -q '^With [1-9][0-9]* kernels' limits || fail "no backend named its kernels"
[[ $(awk '$2 == "visit:" && $3 <= $6 && $6 < 590' limits | wc -l) == 3 ]] ||
    fail "a visit does not fit in ten minutes"

# shellcheck source=scripts/acceptance/costs.sh
source bundle/acceptance/costs.sh
# shellcheck source=scripts/acceptance/backends.sh
source bundle/acceptance/backends.sh
# shellcheck source=scripts/acceptance/steps.sh
source bundle/acceptance/steps.sh

# Within a tenth, so that one more case in a suite needs no new count.
is_near() { ((10 * $1 >= 9 * $2 && 10 * $1 <= 11 * $2)); }

cd bundle/share/convrig/configs
stale=
for name in "${first_visit[@]}" "${second_visit[@]}"; do
    define_step "$name"
    [[ ${backends[*]} == *cudnn* ]] || continue
    most=0
    [[ ${backends[*]} != *plans=1* ]] || most=1
    for i in "${!cases[@]}"; do
        [[ ! -f ${cases[i]}.yaml ]] || cases[i]+=.yaml
    done
    recounted=$(EMU_CUDNN_NO_COMPILING=1 "$build/tests/count-plans" "$most" "${cases[@]}")
    read -r plans compiles <<<"$recounted"
    is_near "${cudnn_plans[$name]}" "$plans" && is_near "${cudnn_compiles[$name]}" "$compiles" ||
        stale+=$'\n'"$name has $plans and $compiles"
done
[[ ! $stale ]] || fail "costs.sh has other counts of cuDNN's plans and compiles:$stale"
