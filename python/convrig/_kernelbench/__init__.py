"""Finds the convolutions of a PyTorch file in KernelBench's form, for `convrig import`."""
