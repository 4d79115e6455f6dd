#!/usr/bin/env bash
# Runs a test with the first Python that has its modules, or exits 77, which means skipped.
# Usage: run.sh BUILD-FOLDER FILE.py [CASE]...
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
modules=(cloudpickle ml_dtypes numpy onnxscript pandas pytest torch torchvision triton yaml)
has_all='import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))'
export CONVRIG=$1/bin/convrig PYTHONPATH=$1/lib/convrig/python:$here/../support
for python in python3 "$here/../../build/torch/bin/python"; do
    if "$python" -c "$has_all" "${modules[@]}" 2>/dev/null; then
        CONVRIG_PYTHON=$python exec "$python" "$2" -v "${@:3}"
    fi
done
echo "skipped: no python3 has ${modules[*]}; run scripts/install-torch.sh"
exit 77
