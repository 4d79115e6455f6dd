"""What the tests here share: a right NumPy kernel, and a test that writes plug-in files."""

import json
import textwrap

import numpy as np
from scratch import ScratchTest

CASE = "{input: [1, 4, 6, 8], filter: [4, 4, 3, 3], pad: 1, bias: true}"
OTHER_CASE = "{input: [2, 3, 5, 5], filter: [2, 3, 1, 1]}"


def plain(x, w, bias, conv):
    n, k, p, q = conv.output_shape
    x = np.pad(x.astype(float), ((0, 0), (0, 0), *conv.pad))
    x = x.reshape(n, conv.groups, -1, *x.shape[2:])
    filters = w.astype(float).reshape(conv.groups, -1, *w.shape[1:])
    y = np.zeros((n, conv.groups, k // conv.groups, p, q))
    for r, s in np.ndindex(w.shape[2:]):
        rows = slice(r * conv.dilation[0], None, conv.stride[0])
        columns = slice(s * conv.dilation[1], None, conv.stride[1])
        y += np.einsum("ngcpq,gkc->ngkpq", x[..., rows, columns][..., :p, :q], filters[..., r, s])
    y = y.reshape(n, k, p, q)
    return (y if bias is None else y + bias.astype(float)[:, None, None]).astype(w.dtype)


class PluginTest(ScratchTest):
    def write(self, body, name="k.py"):
        """The body starts on line 5."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        head = (
            f"import ctypes, os, sys, time; sys.path.append({__file__.rpartition('/')[0]!r})\n"
            "import numpy as np, convrig; from kernels import plain\n"
            "def kernel(**given): return convrig.kernel(framework='numpy', **given)\n"
        )
        path.write_text(head + textwrap.dedent(body))

    def rows(self, code, *arguments, **environment):
        self.output = self.convrig(code, *arguments, "--rows=rows.jsonl", **environment)
        return [json.loads(line) for line in (self.root / "rows.jsonl").read_bytes().splitlines()]

    def verify(self, code, *arguments):
        return self.rows(code, "verify", "--plugin=k.py", "--case", CASE, *arguments)
