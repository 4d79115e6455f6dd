"""Stands in for the zoo's Python kernels for a GPU."""

import numpy as np

import convrig


@convrig.kernel(framework="numpy")
def right(x, w, bias, conv):
    padded = np.pad(x, ((0, 0), (0, 0), *conv.pad))
    windows = np.lib.stride_tricks.sliding_window_view(padded, w.shape[2:], (2, 3))
    return np.einsum("ncpqrs,kcrs->nkpq", windows, w) + bias[:, None, None]


convrig.kernel(lambda *arguments: -right(*arguments), name="wrong", framework="numpy")
