#!/usr/bin/env bash
# Runs a test with the first Python that has its modules, or exits 77, which means skipped.
# Usage: run.sh NAME|FILE.py, where NAME stands for test_NAME.py in this folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
test=$1
[[ $test == *.py ]] || test=$here/test_$1.py
modules="numpy, yaml"
[[ $1 != torch_example ]] || modules+=", torch"
[[ $1 != json ]] || modules+=", scipy"
for python in python3 /usr/bin/python3 "$here/../../build/torch/bin/python"; do
    if "$python" -c "import $modules" 2>/dev/null; then
        PYTHONPATH=$here${PYTHONPATH:+:$PYTHONPATH} exec "$python" -B "$test" -v
    fi
done
echo "skipped: no python3 has $modules"
exit 77
