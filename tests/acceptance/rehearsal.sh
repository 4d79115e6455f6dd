#!/usr/bin/env bash
# The whole acceptance script in the emulator, on tiny stand-ins for the suites.
# Usage: rehearsal.sh BUILD-FOLDER
# shellcheck source=tests/acceptance/emulated_bundle.sh
source "$(dirname "$0")/emulated_bundle.sh"
here=$source_folder/tests/acceptance

cp "$here"/suites/{smoke,edge,resnet50,mobilenet_v2,unet,unet3d,r3d_18}.yaml bundle/share/convrig/configs
cp "$here/suites/screen.yaml" bundle/acceptance
# The emulator's speed says nothing of a GPU's, so only the planted hang may meet a limit.
echo "margin=100 kernel_hang_seconds=30" >>bundle/acceptance/costs.sh
cat >bundle/tests/cudnn-describe-card <<EOF
#!/bin/sh
exec '$build/tests/cudnn-describe-card' --echo "\$(cat '$source_folder/tests/data/h100-deviceprop.json')"
EOF
mkdir tools
cp "$here/compute-sanitizer.sh" tools/compute-sanitizer
ln -s "$build/tests/gpu/test-gpu-direct" "$build/tests/emu-cuda-direct.so" tools
ln -s "$CONVRIG_DEVICE_MODULE" tools
printf '%s\n' false "../tools/test-gpu-direct ../tools/emu-device.so ../tools/emu-cuda-direct.so" \
    >bundle/tests/commands
export PATH=$scratch/tools:$PATH

# visit EXIT-CODE NAME... leaves the summary in $summary, and the archive's files in ./rows.
visit() {
    local code=0
    rm -rf results
    bundle/acceptance.sh results "${@:2}" || code=$?
    unpack
    ((code == $1)) || fail "exit code $code, not $1"
}

unpack() {
    [[ $(echo results/*) == "results/results.tar.gz results/summary.txt" ]] ||
        fail "it left $(echo results/*)"
    summary=$(<results/summary.txt)
    rm -rf rows
    mkdir rows
    tar -xzf results/results.tar.gz -C rows
}

expect_line() { grep -qE -- "$1" <<<"$summary" || fail "the summary lacks: $1"; }

# statuses STEP BACKEND prints those of the backend's rows.
statuses() {
    awk -v names="backend status" -f bundle/acceptance/columns.awk "rows/$1.csv" |
        awk -v backend="$2" '$1 == backend { print $2 }' | xargs
}

# expect_rows STEP BACKEND PATTERN
expect_rows() {
    [[ $(statuses "$1" "$2") =~ ^$3$ ]] || fail "$2 in $1 has '$(statuses "$1" "$2")', not '$3'"
}

passes='pass( pass)*'

a_first_visit_survives_its_faults() {
    WRONG=cuda-direct HANGS=cudnn-5d BAD_KERNEL=128x64 THROWS_OUT=cuda-mma TUNER_FAULTS=cuda-mma \
        visit 1 first
    for step in description kernels cudnn_tuned resnet50 edge_timed training; do
        expect_line "^$step +pass "
    done
    grep -q multiProcessorCount rows/deviceprop.json

    expect_line '^screen +FAIL '
    expect_rows screen cuda-wgmma:kernel=128x64 'crash( skipped)+'
    expect_rows screen cuda-mma:kernel=128x64 'pass .*'
    expect_line 'cuda-wgmma:kernel=128x64 is dropped'
    expect_rows kernels cuda-wgmma:kernel=128x64 ''
    for backend in cuda-mma cuda-wgmma:without=128x64 cudnn cudnn-5d; do
        expect_rows resnet50 "$backend" "$passes"
    done
    expect_line 'cuda-mma: threw out 64x64 as wrong'

    expect_line '^gpu_tests +FAIL '
    expect_line '^  false: FAIL'
    grep -q 'OK . random_shapes_are_exact' rows/acceptance.log

    expect_line '^edge_f16 +FAIL '
    expect_rows edge_f16-first cuda-direct 'fail( fail)+'
    expect_rows edge_f16-first cudnn-5d:plans=1 'timeout( skipped)+'
    expect_rows edge_f16-first cuda-mma 'pass error'
    expect_rows edge_f16-first cuda-wgmma:without=128x64 "$passes"
    expect_rows edge_f16-first cudnn:plans=1 "$passes"
    expect_rows edge_f16 cuda-mma:without=128x32 "$passes"
    expect_rows edge_timed cuda-mma:without=128x32 "$passes"
    expect_line 'left out: cuda-direct cudnn-5d:plans=1'
    expect_rows training cudnn:plans=1 "$passes"
}

a_second_visit_passes() {
    visit 0 second
    for step in screen edge_kinds edge_rest mobilenet_v2 network_kinds sanitizer; do
        expect_line "^$step +pass "
    done
    expect_rows mobilenet_v2 cuda-wgmma "$passes"
    expect_rows edge_kinds cudnn-5d:plans=1 'pass( pass){3}'
    expect_rows network_kinds cudnn 'pass( pass){2}'
    local kernel family
    while read -r kernel; do
        family=${kernel#*=}
        [[ $family == [0-9]* ]] && family="${kernel%=*}=[0-9]" || family="=${family%%-*}"
        grep -q -- "racecheck .*$family" rows/sanitizer.log || fail "nothing like $kernel was checked"
    done < <(awk -v names=backend -f bundle/acceptance/columns.awk rows/screen.csv)
    grep -q 'holds .*/nvidia0' rows/sanitizer.log || fail "the card was not held open"
}

# Triton runs in its interpreter, and a NumPy kernel stands in for the zoo's. PyTorch has no GPU.
a_third_visit_runs_python() {
    export CONVRIG_PYTHON=python3
    python3 -c 'import torch, triton' 2>/dev/null || CONVRIG_PYTHON=$source_folder/build/torch/bin/python
    if ! command -v "$CONVRIG_PYTHON" >/dev/null; then
        echo "skipped: no python3 has torch and triton"
        skipped=77
        return
    fi
    cp "$here/python_zoo.py" bundle/tests
    # The interpreter takes seconds a call on anything larger.
    echo '{input: [1, 2, 1, 1], filter: [2, 2, 1, 1], trials: few}' \
        >bundle/share/convrig/configs/resnet50.yaml
    sed -i '1a defaults: {trials: few}' bundle/share/convrig/configs/edge.yaml
    TRITON_INTERPRET=1 CUDA_VISIBLE_DEVICES='' visit 4 third
    cp "$here/suites/edge.yaml" bundle/share/convrig/configs
    expect_rows python_edge triton-gemm 'pass( pass| unsupported)*'
    expect_rows python_layers triton-gemm "$passes"
    expect_rows torch_grads torch-cuda 'unavailable( unavailable)*'
    expect_line '^python_zoo +pass '
    expect_line '^edge_backward +pass '
    expect_rows edge_backward cudnn-5d:plans=1 "$passes"
    sed -i 's/name="wrong"/name="right-or-not"/' bundle/tests/python_zoo.py
    visit 1 python_zoo
    expect_line 'right-or-not: fail'
    CONVRIG_PYTHON=false visit 4 python_edge
    expect_line '^python_edge +skipped '
}

the_sanitizer_may_refuse_or_fail() {
    SANITIZER=refuses visit 4 sanitizer
    expect_line '^sanitizer +skipped '
    expect_line 'cannot attach: Error: Device not supported'
    SANITIZER=finds-a-race visit 1 sanitizer
    expect_line '^sanitizer +FAIL '
    expect_line 'racecheck on cuda-mma:kernel=stem: FAIL'
    [[ $(grep -c ': FAIL' <<<"$summary") == 1 ]] || fail "it blames other kernels too"
    grep -q synccheck rows/sanitizer.log
}

an_interrupted_step_keeps_its_rows() {
    rm -rf results
    mkdir scratch
    TMPDIR=$PWD/scratch SLOW=cuda-direct bundle/acceptance.sh results edge_backward &
    until grep -qs ,pass, scratch/*/edge_backward.csv; do
        kill -0 $!
        sleep 0.1
    done
    kill $!
    wait $! && fail "an interrupted visit passed"
    unpack
    expect_line '^edge_backward +interrupted '
    expect_rows edge_backward cudnn:plans=1 "$passes"
}

# The slow backend needs 32 s for the 16 cases.
a_slow_backend_costs_only_its_own_rows() {
    cp "$here/suites/long.yaml" bundle/share/convrig/configs/edge.yaml
    echo "margin=0 backend_hang_seconds=20 lone_step_seconds=60" >>bundle/acceptance/costs.sh
    SLOW=cuda-direct visit 4 edge_backward
    expect_rows edge_backward cuda-direct "$passes( skipped)+"
    expect_rows edge_backward cudnn:plans=1 'pass( pass){15}'
}

a_step_that_runs_out_of_time_keeps_its_rows() {
    echo "lone_step_seconds=15" >>bundle/acceptance/costs.sh
    SLOW=cuda-direct visit 4 edge_backward
    expect_line '^edge_backward +out of time '
    expect_rows edge_backward cudnn:plans=1 "$passes"
}

a_first_visit_survives_its_faults
a_second_visit_passes
skipped=0
a_third_visit_runs_python
the_sanitizer_may_refuse_or_fail
an_interrupted_step_keeps_its_rows
a_slow_backend_costs_only_its_own_rows
a_step_that_runs_out_of_time_keeps_its_rows
exit "$skipped"
