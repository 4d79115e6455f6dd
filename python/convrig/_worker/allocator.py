"""Settings of glibc's malloc, from which NumPy and PyTorch take their host tensors."""

import ctypes

M_TRIM_THRESHOLD, M_MMAP_MAX, M_PERTURB = -1, -4, -6
# New memory gets the complement of its low byte: all ones, which is a NaN in every float type.
PERTURB_TO_NAN = 0x100

mallopt = ctypes.CDLL(None).mallopt


def keep_freed_memory() -> None:
    """Otherwise a timed call pays for page faults or not, as the heap happens to lie."""
    mallopt(M_MMAP_MAX, 0)
    mallopt(M_TRIM_THRESHOLD, 1 << 30)


def poison_new_memory(wanted: bool) -> None:
    """So that an `empty` tensor never holds zeros, or the right values of an earlier call."""
    mallopt(M_PERTURB, PERTURB_TO_NAN if wanted else 0)
