#!/usr/bin/env bash
# Checks the format and runs the linters. clang-tidy reads build/release, so build that first.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/setup.sh lint

git ls-files -z '*.c' '*.h' '*.cc' '*.cpp' '*.cu' '*.cuh' | xargs -0 clang-format-14 --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
scripts/check-includes.py harness cpu cuda reference

tools=build/lint-venv
[[ -x $tools/bin/mypy ]] || {
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet --disable-pip-version-check -r scripts/lint-requirements.txt
}
"$tools/bin/ruff" check .
"$tools/bin/ruff" format --check .
git ls-files -z '*.py' ':!tests' | xargs -0 "$tools/bin/mypy"

# Files that this configuration does not build, such as cuDNN's without CUDA, have no command line.
git ls-files '*.c' '*.cc' '*.cpp' | while read -r file; do
    if grep -qF "\"$PWD/$file\"" build/release/compile_commands.json; then echo "$file"; fi
done | xargs -P "$(nproc)" -n 4 clang-tidy-14 -p build/release --quiet 2> >(grep -v 'generated\.$' >&2)
echo "lint: clean"
