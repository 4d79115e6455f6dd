#!/usr/bin/env bash
# One night of regression runs. docs/nightly.md describes the folder that it keeps.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

usage() {
    cat <<'END'
Usage: scripts/nightly.sh CONFIG... [--backend NAME]... [--plugin FILE.so]... [OPTION]...
  Builds convrig, times the named backends and all of the plug-ins' against the kept baseline,
  stores the night's CSV, redraws the report, and exits with convrig's code.

  --accept           make tonight's build the baseline, if it passes
  --dir DIR          where everything is kept (results/nightly)
  --convrig PROGRAM  use this convrig, and build nothing
  --label TEXT       the night's label (the commit of the current folder)

Other options go to `convrig run`, such as --known-failures, --threshold and --dtype.
END
}

say() { echo "nightly: $*" >&2; }
fail() {
    say "$2"
    exit "$1"
}

accept=false dir=$root/results/nightly convrig='' label=''
backends=() others=()
while (($#)); do
    word=$1
    shift
    if [[ $word == --*=* ]]; then
        set -- "${word#*=}" "$@"
        word=${word%%=*}
        [[ $word =~ ^--(dir|convrig|label|backend|plugin|device|csv|baseline|resume)$ ]] || {
            others+=("$word=$1")
            shift
            continue
        }
    fi
    case $word in
    -h | --help) usage && exit ;;
    --accept) accept=true ;;
    --csv | --baseline | --resume) fail 2 "$word is this script's to set" ;;
    --dir | --convrig | --label | --backend | --plugin | --device)
        (($#)) || fail 2 "$word needs a value"
        case $word in
        --dir) dir=$1 ;;
        --convrig) convrig=$1 ;;
        --label) label=$1 ;;
        *) backends+=("$word=$1") ;;
        esac
        shift
        ;;
    *) others+=("$word") ;;
    esac
done
# Left to the default, a backend whose GPU has died would just be left out.
[[ " ${backends[*]}" == *" --backend="* || " ${backends[*]}" == *" --plugin="* ]] ||
    fail 2 "name what to run with --backend or --plugin; see --help"
backends+=(--all-plugins)
label=${label:-$(git describe --always --dirty 2>/dev/null || true)}

[[ -n $dir ]] || fail 2 "--dir is empty"
mkdir -p -- "$dir/runs" "$dir/baselines" || exit 4
dir=$(cd -- "$dir" && pwd)
# convrig inherits the lock, so it holds even if only this script is killed.
exec 9>"$dir/lock"
flock --nonblock 9 || fail 4 "another run is using $dir"

# The night is put together here, and moved into place when it is whole.
tonight=$dir/.tonight
rm -rf -- "$tonight"
mkdir "$tonight" || exit 4
trap 'rm -rf -- "$tonight"' EXIT
# Last night's must not pass for tonight's.
rm -f -- "$dir/junit.xml" "$dir/summary.md"

# So that a signal stops the step too, and the night ends without storing anything.
step() {
    "$@" &
    trap 'kill "$!" 2>/dev/null; wait; fail 4 "stopped; nothing was stored"' INT TERM HUP
    wait "$!"
}

if [[ -z $convrig ]]; then
    convrig=$root/build/release/bin/convrig
    step "$root/scripts/build.sh" release product || fail 4 "the build failed"
fi
command -v -- "$convrig" >/dev/null || fail 2 "cannot run $convrig"

night=$(date -u +%Y%m%dT%H%M%SZ)
while [[ -e $dir/runs/$night.csv ]]; do night+=_; done

# The baseline is the highest number. A new one is tried before it is trusted: tonight's build runs
# against its own kept copy.
shopt -s nullglob
kept=("$dir"/baselines/baseline-[0-9][0-9][0-9][0-9][0-9])
((${#kept[@]})) || accept=true
if $accept; then
    baseline=$tonight/baseline
    step "$convrig" keep "${backends[@]}" --label="$label" --out="$baseline" >/dev/null || exit
else
    baseline=${kept[-1]}
fi

code=0
step "$convrig" run "${backends[@]}" --label="$label" --baseline="$baseline" \
    --csv="$tonight/run.csv" --junit="$tonight/junit.xml" --markdown="$tonight/summary.md" \
    "${others[@]}" || code=$?
((code <= 4)) || fail 4 "convrig was killed; nothing was stored"
[[ -e $tonight/run.csv ]] || exit "$code"

trap '' INT TERM HUP
mv -- "$tonight/run.csv" "$dir/runs/$night.csv" || exit 4
for summary in "$tonight"/{junit.xml,summary.md}; do
    if [[ -e $summary ]]; then mv -- "$summary" "$dir"; fi
done
say "stored $dir/runs/$night.csv"

if $accept && ((code == 0)); then
    last=0
    if ((${#kept[@]})); then last=${kept[-1]##*-}; fi
    printf -v name baseline-%05d $((10#$last + 1))
    mv -T -- "$baseline" "$dir/baselines/$name" || exit 4
    say "tonight's build is now the baseline, in $dir/baselines/$name"
    # The one that it replaces stays, as a way back.
    for ((older = 0; older < ${#kept[@]} - 1; older++)); do rm -rf -- "${kept[older]}"; done
elif $accept; then
    say "tonight's build did not pass, so it has not become the baseline"
elif ((code == 3)); then
    say "if the change is meant, run this again with --accept"
fi

"$convrig" report "$dir/runs" --html="$dir/report.html" >&2 || ((code)) || code=4
exit "$code"
