"""Finds the convolutions of an ONNX model, for `convrig import`."""
