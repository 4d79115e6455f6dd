#!/usr/bin/env bash
# Runs a test with the first Python that has its modules, or exits 77, which means skipped.
# Usage: python.sh FILE.py [CASE]...
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
test=$1
modules="numpy, yaml"
[[ $test != */test_torch_example.py ]] || modules+=", torch"
[[ $test != */test_json.py ]] || modules+=", scipy"
for python in python3 /usr/bin/python3 "$here/../../build/torch/bin/python"; do
    if "$python" -c "import $modules" 2>/dev/null; then
        PYTHONPATH=$here${PYTHONPATH:+:$PYTHONPATH} exec "$python" -B "$test" -v "${@:2}"
    fi
done
echo "skipped: no python3 has $modules"
exit 77
