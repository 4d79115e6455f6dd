#!/usr/bin/env bash
# Puts a Python with pip, and conda-forge's CPU builds of PyTorch and torchvision, in build/torch,
# where the tests look for it.
set -euo pipefail
prefix=$(cd "$(dirname "$0")/.." && pwd)/build/torch

if "$prefix/bin/python" -c 'import onnx, onnxscript, torch, torchvision, yaml' 2>/dev/null; then
    echo "PyTorch is already in $prefix"
    exit 0
fi
if ! command -v micromamba >/dev/null; then
    echo "This script needs micromamba on the PATH. Install it, or install torch, torchvision, onnx," >&2
    echo "onnxscript and pyyaml for python3 in another way. Only tests need them." >&2
    exit 4
fi

rm -rf -- "$prefix"
micromamba create --yes --quiet --no-pyc --prefix "$prefix" --override-channels --channel conda-forge \
    python=3.11 pip 'pytorch-cpu=2.13' 'torchvision=0.28=cpu*' onnx pyyaml
# PyTorch's default ONNX exporter needs a later onnxscript than conda-forge may have.
"$prefix/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action=ignore \
    --no-compile onnxscript==0.7.2 onnx-ir==1.2.0
echo "PyTorch is in $prefix"
