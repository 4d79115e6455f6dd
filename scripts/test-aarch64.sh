#!/usr/bin/env bash
# Cross-builds convrig for aarch64, and tests it under qemu-user.
# Usage: scripts/test-aarch64.sh [UNITTEST-OPTION]...
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh test
scripts/build.sh aarch64

# The kernel starts another architecture's programs only if binfmt_misc is set up for it. So in this
# copy of the installed tree, a script that starts qemu stands in for each program.
tree=$PWD/build/aarch64/emulated
rm -rf -- "$tree"
cmake --install build/aarch64 --prefix "$tree" >/dev/null
for program in "$tree/bin/convrig" "$tree/lib/convrig/convrig-worker"; do
    mv "$program" "$program.aarch64"
    printf '#!/bin/sh\nexec qemu-aarch64 "$%s.aarch64" "$@"\n' 0 >"$program"
    chmod +x "$program"
done

export CONVRIG=$tree/bin/convrig QEMU_LD_PREFIX=$PWD/build/aarch64-root QEMU_CPU=neoverse-n1
# Threads that spin would waste the emulator's time.
export OMP_WAIT_POLICY=passive OPENBLAS_THREAD_TIMEOUT=4
tests/support/python.sh tests/aarch64/test_emulated.py "$@"
# The inputs must be those of x86-64, bit for bit, for exchange folders to move between the two.
(($#)) || tests/support/python.sh tests/released/test_inputs.py -k every_type
