"""Exported torchvision networks against the suites, which were traced from them in PyTorch.

It takes over a gigabyte of memory.
"""

import unittest
from collections import Counter

import torch
import torchvision
from importing import SHAPE, SHAPE_3D, ImportTest


def counts(rows, names=SHAPE):
    """Without the bias, into which the export folds batch normalisation."""
    total = Counter()
    for row in rows:
        total[tuple(row[name] for name in names)] += int(row["count"])
    return total


class Torchvision(ImportTest):
    def export(self, network, size):
        path, axes = str(self.root / "net.onnx"), {"x": {0: "batch", 2: "height", 3: "width"}}
        sample = torch.zeros(1, 3, 64, 64)
        # The TorchScript exporter takes a second, where the default one takes up to half a minute.
        torch.onnx.export(
            network.eval(), sample, path, input_names=["x"], dynamic_axes=axes, dynamo=False
        )
        return counts(self.imported(path, "--input-shape", f"1,3,{size},{size}"))

    def test_the_suites(self):
        models = torchvision.models
        deeplab = models.segmentation.deeplabv3_resnet50(weights_backbone=None)
        for suite, network, size in [
            ("resnet50", models.resnet50(), 224),
            ("vgg16", models.vgg16(init_weights=False).features, 224),
            ("mobilenet_v2", models.mobilenet_v2(), 224),
            ("deeplabv3_resnet50", deeplab, 520),
        ]:
            with self.subTest(suite):
                self.assertEqual(self.export(network, size), counts(self.plan(suite, "--batch", 1)))

    def test_a_network_for_video(self):
        path, clip = str(self.root / "net.onnx"), torch.zeros(1, 3, 2, 16, 16)
        network, axes = torchvision.models.video.r3d_18().eval(), {"x": [2, 3, 4]}
        torch.onnx.export(network, clip, path, input_names=["x"], dynamic_axes=axes, dynamo=False)
        rows = self.imported(path, "--input-shape", "1,3,16,112,112")
        self.assertEqual(counts(rows, SHAPE_3D), counts(self.plan("r3d_18"), SHAPE_3D))

    def test_the_default_exporter_as_the_docs_call_it(self):
        path, sample = str(self.root / "model.onnx"), torch.zeros(1, 3, 224, 224)
        torch.onnx.export(torchvision.models.resnet50().eval(), (sample,), path)
        self.assertEqual(counts(self.imported(path)), counts(self.plan("resnet50", "--batch", 1)))
        fused, suite = self.imported(path, "--fuse"), self.plan("resnet50_int8", "--batch", 1)
        names = [*SHAPE, "residual", "activation"]
        self.assertEqual(counts(fused, names), counts(suite, names))

    def test_a_network_that_computes_its_sizes(self):
        network, traced = torchvision.models.shufflenet_v2_x0_5(), Counter()
        imported = self.export(network, 96)

        def trace(conv, inputs):
            h, w = conv.padding
            sizes = (*inputs[0].shape, conv.out_channels, *conv.kernel_size, *conv.stride)
            traced[tuple(map(str, (*sizes, h, h, w, w, *conv.dilation, conv.groups)))] += 1

        for module in network.modules():
            if isinstance(module, torch.nn.Conv2d):
                module.register_forward_pre_hook(trace)
        network(torch.zeros(1, 3, 96, 96))
        self.assertEqual(imported, traced)


if __name__ == "__main__":
    unittest.main()
