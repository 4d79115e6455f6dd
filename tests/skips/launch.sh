#!/usr/bin/env bash
# Runs a test for CTest. cmocka and unittest exit with 0 after a skip, so this reads their output,
# lists the skips, and exits with 77 if there were some and nothing failed.
# With CONVRIG_STRICT_SKIPS=1, a skip fails the test unless it is for lack of hardware.
# Usage: launch.sh NAME COMMAND...
#
# A test gives its reason on a line "skipped: REASON", before it calls skip() or exits with 77.
# unittest gives its reasons when it is run with -v.
set -uo pipefail
shopt -s lastpipe
name=$1
shift

# is_for_hardware REASON. The words are the backends' own. An emulated GPU is never missing.
is_for_hardware() {
    [[ $1 == "this processor lacks "* ]] && return
    [[ $name == gpu-* && ($1 == "no GPU: "* || $1 == *" needs compute capability "*) ]]
}

skips=()
forbidden=0
# add_skip CASE REASON
add_skip() {
    local kind=""
    if is_for_hardware "$2"; then kind=" for hardware"; else forbidden=1; fi
    skips+=("SKIPPED $name${1:+ ($1)}$kind: ${2:-no reason given}")
}

unittest_skip="^(([^ ]+) .*\.\.\. )?skipped ['\"](.*)['\"]$"
running="" reason="" failed=0 unittest_skips=0
CMOCKA_MESSAGE_OUTPUT=STDOUT "$@" 2>&1 | while IFS= read -r line || [[ $line ]]; do
    printf '%s\n' "$line"
    case $line in
    *"[ RUN      ] "*) running=${line#*"[ RUN      ] "} reason="" ;;
    *"[       OK ] "*) running="" ;;
    *"[  FAILED  ] "*) failed=1 ;;
    *"[  SKIPPED ] "*)
        # cmocka's summary names the case again.
        [[ -z $running ]] || add_skip "$running" "$reason"
        running="" reason=""
        ;;
    "skipped: "*) reason=${line#skipped: } ;;
    "OK ("*skipped=*) ((unittest_skips)) || add_skip "" "" ;;
    *)
        if [[ $line =~ $unittest_skip ]]; then
            add_skip "${BASH_REMATCH[2]}" "${BASH_REMATCH[3]}"
            unittest_skips=1
        fi
        ;;
    esac
done
code=${PIPESTATUS[0]}

((code != 77 || failed)) || add_skip "" "$reason"
((${#skips[@]} == 0)) || printf '%s\n' "${skips[@]}"
if ((code != 0 && (code != 77 || failed))); then
    echo "$name exited with $code"
    exit 1
fi
if ((forbidden)) && [[ ${CONVRIG_STRICT_SKIPS:-} == 1 ]]; then
    echo "$name fails, since CONVRIG_STRICT_SKIPS allows a skip only for lack of hardware"
    exit 1
fi
((${#skips[@]} == 0)) || exit 77
