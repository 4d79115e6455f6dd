#!/usr/bin/env bash
# Measures the CPU backends against oneDNN on the release build, for docs/cpu.md.
# Usage: tests/benchmarks/cpu_speed.sh [direct|rest|deeplab|others|3d|blocked]...
#   direct   cpu-direct on the main suites, with DeepLabV3 at batch 1 (the default)
#   rest     cpu-winograd and cpu-im2col
#   deeplab  DeepLabV3 at batch 8, which takes several minutes
#   others   other kinds of layer, and two suites that nothing was tuned on
#   3d       the suites with 3D and transposed layers, and other kinds of those
#   blocked  what oneDNN gains in a layout that convrig does not offer
# The CSVs go to $OUT, or results/cpu-speed.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=${BUILD:-$root/build/release}
out=${OUT:-$root/results/cpu-speed}
if [[ ! -e $build/lib/convrig/backends/onednn.so ]]; then
    echo "$build has no onednn backend: run scripts/install-onednn.sh, and build again." >&2
    exit 4
fi
mkdir -p "$out"

# measure NAME ARGUMENT...: for each backend and direction, the geometric mean of its speedups.
measure() {
    local csv=$out/$1.csv
    "$build/bin/convrig" run "${@:2}" --dtype f32 --relative-to onednn --rounds "${ROUNDS:-7}" \
        --csv "$csv" >"$out/$1.txt"
    awk -F, -v name="$1" '
        { gsub(/"[^"]*"/, "") }
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
        $column["speedup"] == "" { next }
        $column["backend"] == "onednn" {
            if ($column["t"] * $column["r"] * $column["s"] == 1 && $column["p"] > 1) {
                pointwise++
                share += log($column["gflops"] / $column["peak_gflops"])
            }
            next
        }
        {
            key = $column["backend"] " " $column["direction"]
            speedup = $column["speedup"] + 0
            if (!layers[key]++ || speedup < least[key]) { least[key] = speedup; worst[key] = $column["case"] }
            sum[key] += log(speedup)
            gflops[key] += log($column["gflops"])
        }
        END {
            for (key in layers)
                printf "%-14s %-28s %.2f times oneDNN, %3.0f GFLOP/s, %d layers; least %.2f (%s)\n",
                    name, key, exp(sum[key] / layers[key]), exp(gflops[key] / layers[key]),
                    layers[key], least[key], worst[key]
            if (pointwise)
                printf "%-14s oneDNN has %.0f%% of the FMA peak on the %d 1x1 layers\n",
                    name, 100 * exp(share / pointwise), pointwise
        }' "$csv" | sort
}

best() {
    OMP_PROC_BIND=true OMP_PLACES=cores "$build/tests/against-onednn" "$root/configs/$1.yaml" "$2" '*' "${@:3}"
}

grep -m 1 'model name' /proc/cpuinfo || true
for part in "${@:-direct}"; do
    case $part in
    direct)
        measure resnet50-b1 resnet50 --batch 1 --backend cpu-direct
        measure resnet50-b8 resnet50 --backend cpu-direct
        measure mobilenet-b8 mobilenet_v2 --backend cpu-direct
        measure deeplab-b1 deeplabv3_resnet50 --batch 1 --backend cpu-direct
        ;;
    rest)
        measure vgg16-b8 vgg16 --backend cpu-winograd
        measure im2col-b8 resnet50 --backend cpu-im2col \
            --plugin "$build/tests/plugins/whole-image.so" --backend whole-image
        measure training-b8 resnet50 --direction backward_data,backward_weights --backend cpu-im2col
        ;;
    deeplab)
        measure deeplab-b8 deeplabv3_resnet50 --backend cpu-direct
        ;;
    others)
        measure layer-kinds "$root/tests/benchmarks/layer_kinds.yaml" --backend cpu-direct
        measure deepbench deepbench_inference_server --backend cpu-direct
        measure akg-b1 akg --batch 1 --backend cpu-direct
        ;;
    3d)
        for suite in unet r3d_18 unet3d "$root/tests/benchmarks/operator_kinds.yaml"; do
            measure "$(basename "$suite" .yaml)" "$suite" --backend cpu-direct --reference checksum
        done
        ;;
    blocked)
        best resnet50 'dtype: f32' cpu
        ;;
    *)
        echo "usage: $0 [direct|rest|deeplab|others|3d|blocked]..." >&2
        exit 2
        ;;
    esac
done
