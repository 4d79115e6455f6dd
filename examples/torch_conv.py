"""A kernel that lives in Python: it reads an exchange folder in NCHW and writes the output.

    convrig verify smoke --layout nchw --exec 'python3 torch_conv.py {dir}'

PyTorch takes seconds to start, so for many cases give it all the folders at once:

    convrig export edge --exclude 'cover/*' --exclude 'real/*' --layout nchw --out cases
    python3 torch_conv.py cases/*
    convrig check cases
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
import yaml

UNSUPPORTED = 77
DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}
OUTPUTS = {"forward": "y", "backward_data": "dx", "backward_weights": "dw"}


def convolve(case: dict[str, Any], x: Any, w: Any, bias: Any = None) -> Any:
    """3D and transposed cases come only with `--takes 3d,transposed`."""
    axes, functional = x.dim() - 2, torch.nn.functional
    settings = {key: case[key] for key in ("stride", "dilation", "groups")}
    sides = [case["pad"][2 * axis + end] for axis in reversed(range(axes)) for end in (0, 1)]
    if not case.get("transposed"):
        return getattr(functional, f"conv{axes}d")(functional.pad(x, sides), w, bias, **settings)
    settings["output_padding"] = case["output_padding"]
    whole = getattr(functional, f"conv_transpose{axes}d")(x, w, bias, **settings)
    return functional.pad(whole, [-side for side in sides])


def compute(case: dict[str, Any], inputs: dict[str, Any]) -> Any:
    """Put your kernel here. This one sums in f32 and rounds once, as convrig expects by default."""
    wide = {name: values.float() for name, values in inputs.items()}
    if case["direction"] == "forward":
        result = convolve(case, wide["x"], wide["w"], wide.get("bias"))
        result = result.relu() if case["activation"] == "relu" else result
    elif case["direction"] == "backward_data":
        x = torch.zeros(case["input"], requires_grad=True)
        (result,) = torch.autograd.grad(convolve(case, x, wide["w"]), x, wide["dy"])
    else:
        w = torch.zeros(case["filter"], requires_grad=True)
        (result,) = torch.autograd.grad(convolve(case, wide["x"], w), w, wide["dy"])
    return result.to(DTYPES[case["output_dtype"]])


def process(folder: Path) -> bool:
    config = yaml.safe_load((folder / "case.yaml").read_text(encoding="utf-8"))
    case = config["cases"][0]
    if config["layout"] != "nchw":
        sys.exit("this script needs --layout nchw")
    if case["direction"] not in OUTPUTS or case["activation"] not in ("none", "relu"):
        (folder / "unsupported.txt").write_text("this script lacks that direction or activation")
        return False

    paths = [folder / f"{name}.npy" for name in ("x", "w", "bias", "dy")]
    dtype = DTYPES[case["dtype"]]
    inputs = {p.stem: torch.from_numpy(np.load(p)).to(dtype) for p in paths if p.exists()}
    # NumPy has no bf16, and a wider type that holds the same values will do.
    np.save(folder / OUTPUTS[case["direction"]], compute(case, inputs).float().numpy())
    return True


if __name__ == "__main__":
    taken = [process(Path(folder)) for folder in sys.argv[1:]]
    sys.exit(0 if any(taken) else UNSUPPORTED)
