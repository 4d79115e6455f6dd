# shellcheck shell=bash disable=SC2034
# Runs a command within a time limit, and reads the rows that it leaves.

interrupted=
running=
trap 'interrupted=1; [[ ! $running ]] || kill "$running"' INT TERM HUP

# limited SECONDS COMMAND... On SIGTERM convrig keeps its finished rows.
limited() {
    local code
    [[ ! $interrupted ]] && (($1 > 0)) || return 124
    # In the background, since a trap would otherwise wait for the command.
    timeout -k 5 "$@" </dev/null &
    running=$!
    wait "$running"
    code=$?
    [[ ! $interrupted ]] || wait "$running"
    running=
    return "$code"
}

# columns CSV NAME... prints those columns between tabs, and nothing if there is no such file.
columns() {
    [[ ! -f $1 ]] || awk -v names="${*:2}" -f acceptance/columns.awk "$1"
}

has_failed_rows() {
    (($(columns "$1" status | grep -cxE 'fail|crash|timeout|error')))
}
