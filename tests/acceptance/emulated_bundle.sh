# shellcheck shell=bash
# Makes ./bundle in a scratch folder, with the emulator in place of the GPU. For the tests here,
# whose first argument is the build folder.
set -euo pipefail
build=$1
source_folder=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$source_folder/scripts/bundle.sh" bundle "$build"
for name in cuda-direct cuda-mma cuda-wgmma cudnn cudnn-5d; do
    cp "$build/tests/plugins/planted.so" "bundle/lib/convrig/backends/$name.so"
done
export EMULATED_BACKENDS=$build/tests CONVRIG_DEVICE_MODULE=$build/tests/emu-device.so
export CONVRIG_CUDNN=$build/tests/gpu/emu/libdeviceless-cudnn.so
touch nvidia0
echo "device_files=('$scratch/nvidia0')" >>bundle/acceptance/costs.sh

fail() {
    echo "FAILED: $*" >&2
    exit 1
}
