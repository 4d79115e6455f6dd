#!/usr/bin/env bash
# Runs test_NAME.py with the first Python that has its modules, or exits 77, which means skipped.
set -euo pipefail
modules="numpy, yaml"
[[ $1 != torch_example ]] || modules+=", torch"
[[ $1 != json ]] || modules+=", scipy"
for python in python3 /usr/bin/python3; do
    if "$python" -c "import $modules" 2>/dev/null; then
        exec "$python" -B "$(dirname "$0")/test_$1.py"
    fi
done
echo "skipped: no python3 has $modules"
exit 77
