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
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The sdist is built elsewhere, and would not find the checkout's oneDNN.
[[ ! -d $root/build/onednn ]] || export dnnl_ROOT=${dnnl_ROOT:-$root/build/onednn}
"$tools/bin/pyproject-build" --outdir "$work/built" "${@:2}" "$root" >&2

"$tools/bin/wheel" unpack --dest "$work/unpacked" "$work"/built/*.whl >&2
licences=$(echo "$work"/unpacked/*/*.dist-info)/licenses
if command -v dpkg-query >/dev/null; then
    find "$work/unpacked" -name '*.so' -o -path '*/bin/convrig' | xargs -d '\n' ldd |
        awk '$2 == "=>" && $3 ~ /^\// { print $3 }' | xargs -d '\n' realpath | sort -u |
        grep -vE '/lib(c|m|mvec|stdc\+\+|gcc_s|z)\.so' | while IFS= read -r library; do
        package=$(dpkg-query --search "*${library#/usr}" 2>/dev/null | cut -d : -f 1) || continue
        cp "/usr/share/doc/$package/copyright" "$licences/$package" || true
    done
fi
"$tools/bin/wheel" pack --dest-dir "$work" "$work"/unpacked/* >&2

PATH=$tools/bin:$PATH auditwheel repair --wheel-dir "$1" "$work"/*.whl >&2
cp "$work"/built/*.tar.gz "$1"
ls -1 -- "$1"/convrig-*
