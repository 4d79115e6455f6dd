#!/usr/bin/env bash
# Builds an sdist, and from it a wheel that carries the libraries that it needs, with their licences.
# Usage: scripts/wheel.sh FOLDER [OPTION-OF-BUILD]...
# For example, -Ccmake.define.CONVRIG_CUDA=OFF leaves the GPU backends out.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
if (($# < 1)) || [[ $1 == -* ]]; then
    echo "usage: $0 FOLDER [OPTION-OF-BUILD]..." >&2
    exit 2
fi
"$root/scripts/setup.sh" build wheel
tools=$root/build/wheel-venv
if [[ ! -x $tools/bin/auditwheel ]]; then
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet --disable-pip-version-check build auditwheel patchelf wheel
fi
PATH=$tools/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The sdist is built elsewhere, and would not find the checkout's oneDNN.
[[ ! -d $root/build/onednn ]] || export dnnl_ROOT=${dnnl_ROOT:-$root/build/onednn}
pyproject-build --outdir "$work/built" "${@:2}" "$root" >&2

wheel unpack --dest "$work/unpacked" "$work"/built/*.whl >&2
licences=$(echo "$work"/unpacked/*/*.dist-info)/licenses
if command -v dpkg-query >/dev/null; then
    find "$work/unpacked" \( -name '*.so' -o -path '*/bin/convrig' \) -exec ldd {} + |
        awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | xargs -d '\n' realpath | sort -u |
        grep -vE '/lib(c|m|mvec|stdc\+\+|gcc_s|z)\.so' | while IFS= read -r library; do
        package=$(dpkg-query --search "*${library#/usr}" 2>/dev/null | cut -d : -f 1) || continue
        cp "/usr/share/doc/$package/copyright" "$licences/$package" || true
    done
fi

# conda-forge's oneDNN needs a later C++ library than the system's, which auditwheel would count on.
# Under another name it is carried like the rest.
module=$(echo "$work"/unpacked/*/convrig/lib/convrig/backends/onednn.so)
[[ ! -e $module ]] ||
    echo "oneDNN, by Intel Corporation and others, has the licence in LICENSE." >"$licences/onednn"
found_for_onednn() { ldd "$module" | awk -v name="$1" '$1 == name { print $3 }'; }
if [[ -e $module && $(found_for_onednn libstdc++.so.6) != @(/usr|)/lib* ]]; then
    mkdir "$work/onednn"
    cp "$(found_for_onednn libstdc++.so.6)" "$work/onednn/libonednn-c++.so.6"
    cp "$(found_for_onednn libdnnl.so.3)" "$work/onednn"
    strip "$work/onednn/libonednn-c++.so.6"
    patchelf --set-soname libonednn-c++.so.6 "$work/onednn/libonednn-c++.so.6"
    patchelf --replace-needed libstdc++.so.6 libonednn-c++.so.6 "$work/onednn/libdnnl.so.3"
    patchelf --set-rpath "$work/onednn" "$module"
fi
wheel pack --dest-dir "$work" "$work"/unpacked/* >&2

auditwheel repair --wheel-dir "$work/repaired" "$work"/*.whl >&2
# auditwheel goes by the versions of that library's symbols, although the wheel carries it.
if [[ -d $work/onednn ]]; then
    glibc=$(getconf GNU_LIBC_VERSION | tr -dc '0-9.' | tr . _)
    wheel tags --remove --platform-tag "manylinux_${glibc}_$(uname -m)" "$work"/repaired/*.whl >&2
fi
mkdir -p -- "$1"
cp -- "$work"/repaired/*.whl "$work"/built/*.tar.gz "$1"
ls -1 -- "$1"/convrig-*
