#!/usr/bin/env bash
# Puts conda-forge's oneDNN 3.13 (the OpenMP build) in build/onednn, where CMake looks for it.
# Usage: scripts/install-onednn.sh [PREFIX]; give CMake another prefix as -Ddnnl_ROOT=PREFIX.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if (($# > 1)) || [[ ${1:-} == -* ]]; then
    echo "usage: $0 [PREFIX]" >&2
    exit 2
fi
prefix=$(realpath -m -- "${1:-$root/build/onednn}")

if [[ -e $prefix/lib/libdnnl.so.3 ]]; then
    echo "oneDNN 3 is already in $prefix"
    exit 0
fi
# micromamba would replace an environment that it found there.
if [[ -n $(ls -A -- "$prefix" 2>/dev/null) ]]; then
    echo "$prefix holds something other than oneDNN 3; remove it, or name another folder." >&2
    exit 2
fi
if ! command -v micromamba >/dev/null; then
    echo "This script needs micromamba on the PATH. Install it, or install oneDNN 3 in another" >&2
    echo "way and configure with -Ddnnl_ROOT=PREFIX. convrig builds without oneDNN too." >&2
    exit 4
fi

micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    'onednn=3.13.*=omp*'
# So that oneDNN runs on the same OpenMP runtime as the backends that it is compared with.
rm -f "$prefix"/lib/lib{gomp,omp,iomp5}.so*
echo "oneDNN 3 is in $prefix"
