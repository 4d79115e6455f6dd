#!/usr/bin/env bash
# Puts CUTLASS's headers in build/cutlass, where CMake looks for them. Only a test uses them.
set -euo pipefail
cd "$(dirname "$0")/.."
if [[ ! -d build/cutlass/cutlass_library ]]; then
    python3 -m venv build/cutlass-venv
    build/cutlass-venv/bin/pip install --quiet --disable-pip-version-check --no-deps --no-compile \
        --target build/cutlass nvidia-cutlass==4.2.0.0
    rm -rf build/cutlass-venv
fi
echo "CUTLASS is in $PWD/build/cutlass"
