# shellcheck shell=bash disable=SC2034,SC2154
# The backends and kernels that are still in the running.

tuned_backends=(cuda-mma cuda-wgmma)
kernels=() # as BACKEND:kernel=NAME
declare -A dropped # by backend or kernel: the step that it failed

# A backend names its kernels when it is asked for one that it lacks.
list_kernels() {
    local backend detail name arguments=()
    for backend in "${tuned_backends[@]}"; do arguments+=(--backend "$backend:kernel=?"); done
    limited "$backend_hang_seconds" bin/convrig backends
    limited "$backend_hang_seconds" bin/convrig verify --reference fast "${arguments[@]}" \
        --case '{input: [1, 16, 1, 1], filter: [16, 16, 1, 1], dtype: f16}' \
        --csv "$work/names.csv" >/dev/null
    while IFS=$'\t' read -r backend detail; do
        [[ $detail =~ "kernel is one of auto, "([^\;]*) ]] || continue
        for name in ${BASH_REMATCH[1]//,/}; do kernels+=("${backend%\?}$name"); done
    done < <(columns "$work/names.csv" backend detail)
    rm -f "$work/names.csv"
}

# kernels_of BACKEND prints their bare names.
kernels_of() {
    printf '%s\n' "${kernels[@]}" | sed -n "s/^$1:kernel=//p"
}

is_dropped() { [[ -v dropped[$1] || -v dropped[${1%%:*}] ]]; }

# A kernel that faults poisons its CUDA context, and so would cost every row that tunes it.
without_failed_kernels() {
    local name failed=
    for name in $(kernels_of "$1"); do
        ! is_dropped "$1:kernel=$name" || failed+=+$name
    done
    echo "$1${failed:+:without=${failed#+}}"
}

# Drops a kernel that failed at all, and a backend that hung or passed nothing.
drop_failed() {
    local backend status detail
    local -A failed passed
    while IFS=$'\t' read -r backend status detail; do
        [[ $backend == *:kernel=* ]] || backend=${backend%%:*}
        # A tuner names the kernel that harmed the device.
        if [[ " ${tuned_backends[*]} " == *" $backend "* && $detail =~ "error: trying "([^:]+) ]]; then
            backend+=:kernel=${BASH_REMATCH[1]}
            tuning_was_spoilt=1
        fi
        case $status in
        pass) passed[$backend]=1 ;;
        fail | crash | error) failed[$backend]=1 ;;
        timeout) dropped[$backend]=$1 ;;
        esac
    done < <(columns "$work/$1.csv" backend status detail)
    for backend in "${!failed[@]}"; do
        [[ $backend != *:kernel=* && -v passed[$backend] ]] || dropped[$backend]=$1
    done
}
