#!/usr/bin/env bash
# Spreads one run over a Slurm job array, and merges the shards. It submits itself as both jobs.
# It is installed in share/convrig, for `convrig nightly --shards`.
set -euo pipefail

usage() {
    cat <<'END'
Usage: slurm.sh --shards N --out DIR [OPTION]... -- run|verify CONFIG... [CONVRIG-OPTION]...
  Writes DIR/shard-I.csv on each node, then DIR/merged.csv and DIR/report.html.
  DIR, convrig and the current folder must be on a file system that the nodes share.

  --sbatch OPTION      for the array, such as --gpus=1 or --time=30; repeatable
  --wait               wait for the merge, and exit with the run's code
  --cancel-if-stopped  cancel the jobs if this script is stopped while it waits
  --resume             go on with the shards that DIR already has
  --convrig PROGRAM    (this checkout's or this installation's, else the one on the PATH)

With `keep` as the command it runs that once, on a node like the array's, and waits.
END
}

fail() {
    echo "slurm: $2" >&2
    exit "$1"
}

# --as-shard DIR N CONVRIG ARGUMENT... With --resume, a requeued task goes on where it stopped.
run_shard() {
    local stem=$1/shard-$SLURM_ARRAY_TASK_ID code=0
    rm -f "$stem.code"
    "${@:3}" --shard="$SLURM_ARRAY_TASK_ID/$2" --csv="$stem.csv" --resume || code=$?
    echo "$code" >"$stem.code"
    exit "$code"
}

# --as-merge DIR N CONVRIG. The rows alone do not tell of a named backend that was unavailable, or
# of a shard that refused to resume, so the shards' own codes count too.
run_merge() {
    local worst=0 code shard
    "$3" merge "$1"/shard-*.csv --csv="$1/merged.csv" --html="$1/report.html" || worst=$?
    for ((shard = 0; shard < $2; shard++)); do
        code=$(cat "$1/shard-$shard.code" 2>/dev/null) || code=4
        ((code <= 4)) || code=4
        ((code == 0)) || echo "shard $shard ended with code $code; see $1/shard-$shard.log"
        if ((code && (worst == 0 || code < worst))); then worst=$code; fi
    done
    exit "$worst"
}

case ${1:-} in
--as-shard) run_shard "${@:2}" ;;
--as-merge) run_merge "${@:2}" ;;
--as-is) exec "${@:2}" ;;
esac

shards='' out='' resume=false cancel=false wait=() for_array=()
convrig=$(dirname "$0")/../build/release/bin/convrig
[[ -x $convrig ]] || convrig=$(dirname "$0")/../../bin/convrig
[[ -x $convrig ]] || convrig=convrig
while (($#)) && [[ $1 != -- ]]; do
    if [[ $1 == --*=* ]]; then set -- "${1%%=*}" "${1#*=}" "${@:2}"; fi
    case $1 in
    -h | --help) usage && exit ;;
    --wait) wait=(--wait) ;;
    --resume) resume=true ;;
    --cancel-if-stopped) cancel=true ;;
    --shards | --out | --sbatch | --convrig)
        (($# > 1)) || fail 2 "$1 needs a value"
        case $1 in
        --shards) shards=$2 ;;
        --out) out=$2 ;;
        --sbatch) for_array+=("$2") ;;
        --convrig) convrig=$2 ;;
        esac
        shift
        ;;
    *) fail 2 "unknown option '$1'; convrig's own go after --" ;;
    esac
    shift
done
[[ $shards =~ ^[1-9][0-9]{0,3}$ && -n $out && ${2:-} =~ ^(run|verify|keep)$ ]] || {
    usage >&2
    exit 2
}
shift
found=$(command -v -- "$convrig") || fail 2 "cannot run $convrig; build it, or give --convrig"
convrig=$(realpath -- "$found")
command -v sbatch >/dev/null || fail 4 "there is no sbatch on this machine"
mkdir -p -- "$out" || exit 4
out=$(realpath -- "$out")
$resume || [[ -z $(ls -A "$out") ]] || fail 2 "$out is not empty; choose another, or give --resume"
rm -f "$out"/shard-*.code

# Jobs are cancelled by name, since one may be stopped between its submission and its number.
name=convrig
if $cancel; then
    name=convrig-$$-$RANDOM
    trap 'scancel --user="$UID" --name="$name-merge"; scancel --user="$UID" --name="$name"; exit 4' \
        INT TERM HUP
fi

# Slurm expands % in the name of a log.
logs=${out//%/%%}
code=0
if [[ $1 == keep ]]; then
    sbatch --quiet --wait --job-name="$name" --nodes=1 --output="$logs/keep.log" "${for_array[@]}" \
        "$0" --as-is "$convrig" "$@" || code=$?
    ((code)) || exit 0
    cat "$out/keep.log" >&2 || true
    exit $((code == 2 ? 2 : 4))
fi

# A node to itself keeps other jobs out of the timing.
array=$(sbatch --parsable --job-name="$name" --array="0-$((shards - 1))" --nodes=1 --exclusive \
    --output="$logs/shard-%a.log" --open-mode=append "${for_array[@]}" \
    "$0" --as-shard "$out" "$shards" "$convrig" "$@") || exit 4
echo "slurm: submitted the array ${array%%;*}; the results will be in $out" >&2

# The merge needs no GPU, but most clusters want it charged and queued as the array is.
for_merge=()
for option in "${for_array[@]}"; do
    if [[ $option =~ ^--(account|partition|qos|clusters|reservation)= ]]; then
        for_merge+=("$option")
    fi
done
sbatch --quiet --job-name="$name-merge" --dependency="afterany:${array%%;*}" --time=10 \
    --output="$logs/merge.log" "${for_merge[@]}" "${wait[@]}" \
    "$0" --as-merge "$out" "$shards" "$convrig" || code=$?
if ((${#wait[@]})); then cat "$out/merge.log" || code=4; elif ((code)); then code=4; fi
exit "$code"
