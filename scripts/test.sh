#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests.
# Usage: scripts/test.sh [PRESET] [CTEST-OPTION]...
set -euo pipefail
cd "$(dirname "$0")/.."
preset=release
if [[ ${1:--} != -* ]]; then
    preset=$1
    shift
fi
scripts/setup.sh build test bundle
scripts/build.sh "$preset"
code=0
# One more than the cores, since some tests mostly wait.
ctest --preset "$preset" --parallel "$(($(nproc) + 1))" "$@" || code=$?
# CTest names the skipped tests, but does not say why.
grep -as '^SKIPPED ' "build/$preset/Testing/Temporary/LastTest.log" || true
exit "$code"
