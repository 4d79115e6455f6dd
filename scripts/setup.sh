#!/usr/bin/env bash
# Installs the packages that are missing, saying so first. Without apt, names them and stops.
# Usage: scripts/setup.sh [build|test|peers|bundle|wheel|lint|aarch64]...
set -euo pipefail

has_command() { command -v "$1" >/dev/null; }
has_library() { has_command pkg-config && pkg-config --exists "$1"; }
has_header() { "${CC:-cc}" -E -x c - <<<"#include <$1>" &>/dev/null; }
has_module() { python3 -c "import $1" 2>/dev/null || /usr/bin/python3 -c "import $1" 2>/dev/null; }
has_package() { [[ $(dpkg-query -W -f '${Status}' "$1" 2>/dev/null) == *"ok installed" ]]; }

missing=()
# need PACKAGE TEST...
need() {
    local package=$1
    shift
    "$@" || missing+=("$package")
}

for purpose in "${@:-build}"; do
    case $purpose in
    build)
        need gcc has_command "${CC:-cc}"
        need g++ has_command "${CXX:-c++}"
        need cmake has_command cmake
        need ninja-build has_command ninja
        need pkg-config has_command pkg-config
        need libyaml-dev has_library yaml-0.1
        need libopenblas-dev has_library openblas
        need libhwloc-dev has_library hwloc
        need libelf-dev has_library libelf
        need libdw-dev has_library libdw
        need uthash-dev has_header uthash.h
        need libbenchmark-dev has_library benchmark
        need libcmocka-dev has_library cmocka
        ;;
    test)
        need python3-numpy has_module "numpy, yaml"
        need python3-yaml has_module "numpy, yaml"
        # cpu-im2col is tested on each of Debian's builds of OpenBLAS.
        if has_command apt-get; then
            for kind in pthread openmp serial; do
                need "libopenblas0-$kind" has_package "libopenblas0-$kind"
            done
        fi
        ;;
    peers)
        # Other programs that some tests run convrig against. Without them, those are skipped.
        need chromium has_command chromium
        need cmark-gfm has_command cmark-gfm
        need python3-onnx has_module onnx
        need python3-scipy has_module scipy
        for package in libonnx-testdata libbenchmark-tools munge slurmctld slurmd slurm-client; do
            need "$package" has_package "$package"
        done
        ;;
    bundle)
        need patchelf has_command patchelf
        ;;
    wheel)
        need python3-venv has_module ensurepip
        ;;
    lint)
        need clang-format-14 has_command clang-format-14
        need clang-tidy-14 has_command clang-tidy-14
        need libomp-14-dev has_package libomp-14-dev
        need shellcheck has_command shellcheck
        need git has_command git
        need python3-venv has_module ensurepip
        ;;
    aarch64)
        need g++-aarch64-linux-gnu has_command aarch64-linux-gnu-g++
        need qemu-user has_command qemu-aarch64
        ;;
    *)
        echo "usage: $0 [build|test|peers|bundle|wheel|lint|aarch64]..." >&2
        exit 2
        ;;
    esac
done

((${#missing[@]})) || exit 0
as_root=()
((EUID == 0)) || as_root=(sudo)
if ! has_command apt-get || ! has_command "${as_root[0]:-true}"; then
    echo "convrig needs these packages, by Debian's names: ${missing[*]}" >&2
    echo "Install them, then run this again." >&2
    exit 4
fi
echo "convrig: installing with apt: ${missing[*]}" >&2
# One stale source fails the update, and the install may well work without it.
"${as_root[@]}" apt-get update -qq >&2 || true
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
