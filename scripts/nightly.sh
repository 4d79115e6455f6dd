#!/usr/bin/env bash
# Builds convrig in this checkout, and runs `convrig nightly` with this script's own defaults.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

usage() {
    cat <<'END'
Usage: scripts/nightly.sh CONFIG... [--backend NAME]... [--plugin FILE.so]... [OPTION]...
  Builds convrig, runs `convrig nightly`, and exits with its code.

  --convrig PROGRAM    use this convrig, and build nothing
  --dir DIR            where everything is kept (results/nightly in the checkout)
  --threshold PERCENT  a smaller change counts as none (3)

Other options, such as --accept and --label, go to `convrig nightly`.
END
}

fail() {
    echo "nightly: $2" >&2
    exit "$1"
}

(($#)) || { usage >&2 && exit 2; }
dir=$root/results/nightly convrig='' others=()
while (($#)); do
    if [[ $1 =~ ^--(dir|convrig)= ]]; then set -- "${1%%=*}" "${1#*=}" "${@:2}"; fi
    case $1 in
    -h | --help) usage && exit ;;
    --dir | --convrig)
        [[ -n ${2:-} ]] || fail 2 "$1 needs a value"
        if [[ $1 == --dir ]]; then dir=$2; else convrig=$2; fi
        shift
        ;;
    *) others+=("$1") ;;
    esac
    shift
done

# So that a signal stops the step too, and the night ends without storing anything.
step() {
    "$@" &
    trap 'kill "$!" 2>/dev/null; wait; fail 4 "stopped"' INT TERM HUP
    wait "$!"
}

# The build must not replace the files of a night that is still running. And if it fails, last
# night's summaries must not pass for tonight's.
mkdir -p -- "$dir" || exit 4
exec 9>"$dir/lock"
flock --nonblock 9 || fail 4 "another run is using $dir"
rm -f -- "$dir/junit.xml" "$dir/summary.md"
if [[ -z $convrig ]]; then
    convrig=$root/build/release/bin/convrig
    step "$root/scripts/build.sh" release product || fail 4 "the build failed"
fi
flock --unlock 9
exec 9>&-
command -v -- "$convrig" >/dev/null || fail 2 "cannot run $convrig"

code=0
step "$convrig" nightly --dir="$dir" --threshold=3 "${others[@]}" || code=$?
((code <= 4)) || fail 4 "convrig was killed"
exit "$code"
