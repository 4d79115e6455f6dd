"""Kernels on `cuda`, with host memory standing in for the card, and a queue for a side stream.
It tests the worker's part. PyTorch's part needs a GPU: see the acceptance script."""

import os
import unittest
from pathlib import Path

from kernels import CASE, PluginTest

DEVICE = Path(os.environ["CONVRIG"]).parents[1] / "tests/plugins/host-device.so"
STAND_IN = """
    import torch
    from convrig._worker import hooks
    side_stream = []
    class StandIn(hooks.Torch):
        def copy(self, target, source):
            super().copy(target, source)
            while side_stream:
                side_stream.pop()()
    hooks.TorchOnCuda = StandIn
    def right(x, w, bias, conv):
        return torch.conv2d(x, w, bias, conv.stride, conv.padding)
    on_cuda = convrig.kernel(device="cuda")
    on_cuda(right)
    @on_cuda
    def fills_out(x, w, bias, conv, out):
        out.copy_(right(x, w, bias, conv))
    @on_cuda
    def late(x, w, bias, conv):
        y = torch.empty(conv.output_shape)
        side_stream.append(lambda: y.copy_(right(x, w, bias, conv)))
        return y
    last = {}
    @on_cuda
    def cached(x, w, bias, conv):
        if last.get("x") is not x:
            last.update(x=x, y=right(x, w, bias, conv))
        return last["y"].clone()
"""


class Device(PluginTest):
    def test_returned_and_filled_outputs(self):
        self.write(STAND_IN)
        right, fills_out, late, cached = self.rows(
            *(1, "run", "--plugin=k.py", "--case", CASE, "--rounds=6", "--reference=fast"),
            CONVRIG_DEVICE_MODULE=str(DEVICE),
        )
        self.assertEqual((right["status"], fills_out["status"]), ("pass", "pass"), self.output)
        self.assertIn("wrote y after the call had returned", late["detail"])
        self.assertIn("does not follow its new inputs", cached["detail"])

    def test_a_pytorch_with_no_gpu(self):
        (row,) = self.rows(
            *(4, "verify", "--backend=torch-cuda", "--case", CASE, "--reference=fast"),
            CONVRIG_DEVICE_MODULE=str(DEVICE),
            CUDA_VISIBLE_DEVICES="",
        )
        self.assertEqual(row["status"], "unavailable")
        self.assertIn("finds no usable GPU", row["detail"])

    def test_a_peer_on_the_host_is_pointed_out(self):
        self.write("convrig.kernel(device='cuda')(plain)")
        output = self.convrig(
            *(4, "run", "--plugin=k.py", "--case", CASE, "--relative-to=torch", "--rounds=6"),
            CUDA_VISIBLE_DEVICES="",
        )
        self.assertIn("--relative-to torch-cuda gives the GPU", output)


if __name__ == "__main__":
    unittest.main()
