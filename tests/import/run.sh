#!/usr/bin/env bash
# Runs test_NAME.py with the first Python that has its modules, or exits 77, which means skipped.
# CONVRIG_PYTHON chooses one, for the test and for convrig alike.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
modules=onnx
[[ $1 != torchvision ]] || modules+=" onnxscript torch torchvision"
has_all='import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))'
pythons=(python3 /usr/bin/python3 "$here/../../build/torch/bin/python")
[[ -z ${CONVRIG_PYTHON:-} ]] || pythons=("$CONVRIG_PYTHON")
for python in "${pythons[@]}"; do
    # shellcheck disable=SC2086 # a list of words
    if "$python" -c "$has_all" $modules 2>/dev/null; then
        CONVRIG_PYTHON=$python exec "$python" -B "$here/test_$1.py" -v
    fi
done
echo "skipped: no python3 has $modules"
exit 77
