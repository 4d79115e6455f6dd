# From the columns backend, status, case, dtype, algorithm and detail: a count of the rows, each
# backend's first failure and first row not judged, and the kernels that its tuner threw out.
function note(key, example) {
    if (!(key in rows)) {
        keys[++count] = key
        first[key] = example
    }
    rows[key]++
}
BEGIN { FS = "\t" }
{ statuses[$2]++ }
$2 != "pass" && $2 != "unsupported" { note($1 ": " $2, $3 ", " $4 ": " $6) }
match($5, /threw out [^;]*/) { note($1 ": " substr($5, RSTART, RLENGTH), $3 ", " $4) }
END {
    if (NR) printf "%d of %d rows pass%s\n", statuses["pass"], NR,
        statuses["unsupported"] ? ", and " statuses["unsupported"] " are unsupported" : ""
    for (i = 1; i <= count; i++)
        printf "%s in %d, first %s\n", keys[i], rows[keys[i]], first[keys[i]]
}
