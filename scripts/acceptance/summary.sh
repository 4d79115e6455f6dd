# shellcheck shell=bash disable=SC2154
# What a visit leaves: summary.txt, and the logs and CSVs in results.tar.gz.

table=()
findings=()
remarks=() # of the step that is running

result_of() {
    case $1 in
    0) echo pass ;;
    77) echo skipped ;;
    4) echo "not done" ;;
    124 | 137) echo "out of time" ;;
    *) echo FAIL ;;
    esac
}

# add_to_summary NAME RESULT SECONDS
add_to_summary() {
    local csv=$work/$1.csv ratios='' lines backend
    [[ ! -f $csv ]] || ratios=$(awk -f speed-ratios.awk "$csv")
    table+=("$(printf '%-13s %-12s %4d s, counted %3d s%s' "$1" "$2" "$3" "${counted[$1]}" \
        "${ratios:+  $ratios}")")
    for backend in "${!dropped[@]}"; do
        [[ ${dropped[$backend]} != "$1" ]] || remarks+=("$backend is dropped from later steps")
    done
    lines=$(
        columns "$csv" backend status case dtype algorithm detail | awk -f acceptance/findings.awk
        [[ $1 != kernels ]] || columns "$csv" backend case median_us | awk -f acceptance/times.awk
        ((${#remarks[@]} == 0)) || printf '%s\n' "${remarks[@]}"
    )
    [[ ! $lines ]] || findings+=("$1:"$'\n'"  ${lines//$'\n'/$'\n'  }")
}

# The table comes last, where the end of a terminal or of a log shows it.
print_summary() {
    printf '%s\n' "${findings[@]}" "" "${table[@]}"
}

write_results() {
    print_summary >"$1/summary.txt" &&
        (cd "$work" && tar -czf "$1/results.tar.gz.partial" -- *) &&
        mv "$1/results.tar.gz.partial" "$1/results.tar.gz"
}
