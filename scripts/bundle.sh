#!/usr/bin/env bash
# Makes a copy of convrig for a machine with no network: the installed tree, the GPU tests, the
# acceptance script, and every shared library but glibc's, CUDA's driver, cuDNN and OpenBLAS.
# Usage: scripts/bundle.sh [--with-openblas] FOLDER [BUILD-FOLDER]
# OpenBLAS is twice the size of the rest. Without it cpu-im2col uses the machine's own, if any.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
with_openblas=
if [[ ${1:-} == --with-openblas ]]; then
    with_openblas=1
    shift
fi
if (($# < 1 || $# > 2)) || [[ -n $(ls -A -- "$1" 2>/dev/null) ]]; then
    echo "usage: $0 [--with-openblas] FOLDER [BUILD-FOLDER], where FOLDER is new or empty" >&2
    exit 2
fi
"$root/scripts/setup.sh" bundle
(($# == 2)) || "$root/scripts/build.sh" release
build=$(realpath -- "${2:-$root/build/release}")
bundle=$(realpath -m -- "$1")
libraries=$bundle/lib/convrig/libraries

cmake --install "$build" --prefix "$bundle" --strip >/dev/null
# No GPU test needs these large backends.
for name in onednn cpu; do
    if [[ -e $bundle/lib/convrig/backends/$name.so ]]; then
        rm "$bundle/lib/convrig/backends/$name".*
        echo "left out of the bundle, for its size" >"$bundle/lib/convrig/backends/$name.missing"
    fi
done
mkdir -p "$libraries" "$bundle/tests/gpu"
cp -R "$root"/scripts/{acceptance,acceptance.sh,speed-ratios.awk} "$bundle"
cp "$root/tests/zoo/python/on_cuda.py" "$bundle/tests/python_zoo.py"

# The commands of the tests that need a GPU, as CTest has them, relative to the bundle and without
# their launcher.
commands=$(ctest --test-dir "$build" -N -V -R '^gpu-' |
    sed -n 's/^[0-9]*: Test command: .* "gpu-[^"]*" //p' | tr -d '"')
{ grep '^tests/gpu/' <<<"${commands//"$build/"/}" || true; } >"$bundle/tests/commands"
for program in $(cut -d ' ' -f 1 "$bundle/tests/commands") tests/cudnn-describe-card; do
    [[ ! -x $build/$program ]] || strip -o "$bundle/$program" "$build/$program"
done

binaries() {
    find "$bundle" -type f -print0 | while IFS= read -r -d '' file; do
        [[ $(head -c 4 "$file" | tr -d '\0') != $'\x7fELF' ]] || echo "$file"
    done
}

needing_libraries() {
    if [[ $with_openblas ]]; then binaries; else binaries | grep -v '/cpu-im2col\.so$'; fi
}
[[ $with_openblas ]] || echo "it needs OpenBLAS, from this machine or from bundle.sh --with-openblas" \
    >"$bundle/lib/convrig/backends/cpu-im2col.hint"

# glibc has to match the machine's loader, so it cannot travel.
needing_libraries | xargs -d '\n' ldd | awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | sort -u |
    grep -vE '/lib(c|m|dl|rt|pthread|mvec|cuda|cudnn)\.so' | xargs -r -d '\n' cp -L -t "$libraries"
chmod u+w "$libraries"/*
binaries | while IFS= read -r file; do
    patchelf --set-rpath "\$ORIGIN/$(realpath --relative-to="$(dirname "$file")" "$libraries")" "$file"
done

glibc=$(binaries | xargs -d '\n' objdump -T | grep -o 'GLIBC_[0-9.]*' | sort -uV | tail -n 1)
echo "$bundle: $(du -sm --apparent-size "$bundle" | cut -f 1) MiB; needs glibc ${glibc#GLIBC_} or later"
