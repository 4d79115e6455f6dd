#!/usr/bin/env bash
# Installs what is missing, then configures and builds a preset in build/PRESET.
# Usage: scripts/build.sh [PRESET [TARGET]...]
# CONVRIG_CMAKE_ARGS adds words to the configure command.
set -euo pipefail
cd "$(dirname "$0")/.."
preset=${1:-release}
targets=("${@:2}")
read -ra extra <<<"${CONVRIG_CMAKE_ARGS:-}"

scripts/setup.sh build
if [[ $preset == aarch64 ]]; then
    scripts/setup.sh aarch64
    scripts/install-aarch64.sh >&2
fi
# Standard output is left for convrig's own.
if [[ ! -f build/$preset/build.ninja ]] || ((${#extra[@]})); then
    cmake --preset "$preset" "${extra[@]}" >&2
fi
cmake --build --preset "$preset" --target "${targets[@]:-all}" >&2
