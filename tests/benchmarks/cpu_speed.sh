#!/usr/bin/env bash
# Measures the CPU backends against oneDNN at its best on the release build, for docs/cpu.md.
# Usage: tests/benchmarks/cpu_speed.sh [forward|types|gradients|networks|deeplab|kinds]...
#   forward    f32 on the main suites (the default)
#   types      bf16 and int8
#   gradients  both gradients in f32
#   networks   torchvision's networks that are not among the suites; needs scripts/install-torch.sh
#   deeplab    DeepLabV3, which takes minutes
#   kinds      other kinds of layer, and 3D and transposed ones
# direct, rest, blocked, others and 3d are older names of those parts.
# Each layer's figure goes to $OUT, or results/cpu-speed.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=${BUILD:-$root/build/release}
out=${OUT:-$root/results/cpu-speed}
if [[ ! -e $build/tests/against-onednn ]]; then
    echo "$build has no oneDNN: run scripts/install-onednn.sh, and build again." >&2
    exit 4
fi
mkdir -p "$out"
export OMP_PROC_BIND=true OMP_PLACES=cores

# measure CONFIG SETTINGS BACKEND...
measure() {
    local config=$1 log
    [[ -f $config ]] || config=$root/configs/$1.yaml
    log=$out/$(basename "$config" .yaml)-${2//[^[:alnum:]_]/}.txt
    (cd "$(dirname "$config")" &&
        "$build/tests/against-onednn" "$(basename "$config")" "$2" '*' "${@:3}") >"$log"
    sed -n 's/^= //p' "$log"
}

# network MODEL IMAGE-SIZE
network() {
    PYTHONPATH=$root/python "$root/build/torch/bin/python" -B -W ignore - "$@" >"$out/$1.yaml" <<'PYTHON'
import json, sys, convrig, torch, torchvision
model, size = torchvision.models.get_model(sys.argv[1]).to("meta"), int(sys.argv[2])
print(json.dumps({"cases": convrig.from_torch(model, torch.empty(8, 3, size, size, device="meta"))}))
PYTHON
    measure "$out/$1.yaml" 'dtype: f32' cpu
}

grep -m 1 'model name' /proc/cpuinfo || true
for part in "${@:-forward}"; do
    case $part in
    forward | direct | rest | blocked)
        measure resnet50 'dtype: f32' cpu cpu:math=strict cpu-direct cpu-im2col
        measure mobilenet_v2 'dtype: f32' cpu cpu-direct cpu-im2col
        measure vgg16 'dtype: f32' cpu cpu-winograd
        ;;
    types)
        measure resnet50 'dtype: bf16' cpu
        measure resnet50 'dtype: s8' cpu
        measure resnet50_int8 '' cpu
        ;;
    gradients)
        for suite in resnet50 mobilenet_v2; do
            for direction in backward_data backward_weights; do
                measure "$suite" "dtype: f32, direction: $direction" cpu
            done
        done
        ;;
    networks)
        network inception_v3 299
        for model in resnext50_32x4d efficientnet_b0 regnet_y_800mf convnext_tiny densenet121 \
            shufflenet_v2_x1_0; do
            network "$model" 224
        done
        ;;
    deeplab)
        measure deeplabv3_resnet50 'dtype: f32' cpu
        ;;
    kinds | others | 3d)
        for config in "$root"/tests/benchmarks/{layer,operator}_kinds.yaml; do
            measure "$config" 'dtype: f32' cpu
        done
        ;;
    *)
        echo "usage: $0 [forward|types|gradients|networks|deeplab|kinds]..." >&2
        exit 2
        ;;
    esac
done
