#!/usr/bin/env bash
# Puts a Python with conda-forge's CPU builds of PyTorch and torchvision, and with Triton and the
# other packages that the tests use, in build/torch, where they look for it.
set -euo pipefail
prefix=$(cd "$(dirname "$0")/.." && pwd)/build/torch

modules="cloudpickle, ml_dtypes, onnx, onnxscript, pandas, pytest, torch, torchvision, triton, yaml"
if "$prefix/bin/python" -c "import $modules" 2>/dev/null; then
    echo "PyTorch is already in $prefix"
    exit 0
fi
if ! command -v micromamba >/dev/null; then
    echo "This script needs micromamba on the PATH. Install it, or give python3 these modules in" >&2
    echo "another way: $modules. Only tests need them." >&2
    exit 4
fi

rm -rf -- "$prefix"
micromamba create --yes --quiet --no-pyc --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.11 pip 'pytorch-cpu=2.13' 'torchvision=0.28=cpu*' onnx pyyaml
# PyTorch's default ONNX exporter needs a later onnxscript than conda-forge may have.
"$prefix/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action=ignore \
    --no-compile onnxscript==0.7.2 onnx-ir==1.2.0 triton==3.9.0 cloudpickle ml_dtypes pandas pytest
echo "PyTorch is in $prefix"
