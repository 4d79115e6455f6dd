# shellcheck shell=bash disable=SC2034,SC2154
# The steps that run other programs than convrig.

sanitizer_tools=(memcheck racecheck synccheck)

# attempt COMMANDS-LEFT LABEL COMMAND... runs one of a step's commands in its share of the time.
# The step's `outcome` keeps the gravest exit code.
attempt() {
    local left=$((deadline - SECONDS)) share code
    share=$((left / $1 > kernel_hang_seconds ? left / $1 : kernel_hang_seconds))
    limited $((share < left ? share : left)) "${@:3}"
    code=$?
    case $code in
    0) ;;
    77) ((outcome)) || outcome=77 ;;
    124 | 137) ((outcome == 1)) || outcome=124 ;;
    4) ((outcome == 1 || outcome == 124)) || outcome=4 ;;
    *) outcome=1 ;;
    esac
    ((code == 0)) || remarks+=("$2: $(result_of "$code")")
    return "$code"
}

run_description() {
    [[ -x tests/cudnn-describe-card ]] || return 77
    limited $((deadline - SECONDS)) tests/cudnn-describe-card >"$work/deviceprop.json" && return
    local code=$?
    rm "$work/deviceprop.json"
    return "$code"
}

run_gpu_tests() {
    local command left outcome=0
    [[ -s tests/commands ]] || return 77
    left=$(wc -l <tests/commands)
    while read -ra command; do
        attempt $((left--)) "${command[*]:0:3}" "${command[@]}"
    done <tests/commands
    return "$outcome"
}

# One kernel of each family, by choice one that has not failed. A name's family ends at its first
# dash, and a backend's bare tiles are one family, which runs with split-K.
sanitized_backends() {
    local kernel family families=()
    local -A chosen
    for kernel in "${kernels[@]}"; do
        family=${kernel#*=}
        family=${family%%-*}
        [[ $family != [0-9]* ]] || family=${kernel%%:*}
        [[ -v chosen[$family] ]] || families+=("$family") chosen[$family]=$kernel
        ! is_dropped "${chosen[$family]}" || is_dropped "$kernel" || chosen[$family]=$kernel
    done
    echo cuda-direct
    for family in "${families[@]}"; do
        [[ $family != cuda-* ]] || chosen[$family]+=,split=2
        echo "${chosen[$family]}"
    done
}

# Each kernel has a process of its own, since a fault ends the context.
run_sanitizer() {
    local program tool backend left refusal outcome=0 log=$work/sanitizer.log
    local refusals='Device not supported|Failed to initialize|Unable to find injection library'
    if ! program=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer); then
        remarks+=("compute-sanitizer is not installed")
        return 77
    fi
    if ((${#kernels[@]} == 0)); then
        remarks+=("no backend named its kernels")
        return 4
    fi
    left=$((${#sanitizer_tools[@]} * $(sanitized_backends | wc -l)))
    for tool in "${sanitizer_tools[@]}"; do
        for backend in $(sanitized_backends); do
            attempt $((left--)) "$tool on $backend" "$program" --tool "$tool" --error-exitcode 1 \
                bin/convrig verify acceptance/screen.yaml --filter 'plain/*' --in-process \
                --dtype f16 --direction forward,backward_data,backward_weights \
                --backend "$backend" >>"$log" 2>&1
            # Where it cannot attach, it counts that among its errors.
            if refusal=$(grep -m 1 -E "^=+ .*($refusals)" "$log"); then
                remarks=("compute-sanitizer cannot attach: ${refusal#* }")
                return 77
            fi
        done
    done
    return "$outcome"
}

has_python() {
    local python=${CONVRIG_PYTHON:-python3}
    local has_all='import importlib.util as u, sys; sys.exit(not all(map(u.find_spec, sys.argv[1:])))'
    "$python" -c "$has_all" numpy torch triton && return
    remarks+=("$python lacks NumPy, PyTorch or Triton; CONVRIG_PYTHON names another")
    return 1
}

# The zoo's Python kernels for a GPU. Only those named `right` may pass.
run_python_zoo() {
    local backend status code outcome=4
    has_python || return 77
    limited $((deadline - SECONDS)) bin/convrig run --plugin tests/python_zoo.py --rounds 6 \
        --case '{input: [2, 8, 9, 10], filter: [4, 8, 3, 3], pad: 1, bias: true}' \
        --csv "$work/python_zoo.expected-failures.csv"
    code=$?
    ((code <= 1)) || return $((code == 2 ? 4 : code))
    while IFS=$'\t' read -r backend status; do
        ((outcome == 1)) || outcome=0
        [[ $backend == right* && $status == pass || $backend != right* && $status == fail ]] && continue
        remarks+=("$backend: $status")
        outcome=1
    done < <(columns "$work/python_zoo.expected-failures.csv" backend status)
    return "$outcome"
}
