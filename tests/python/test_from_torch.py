"""from_torch, against the suites that were traced another way."""

import json
import unittest

import torch
import torchvision
from scratch import ScratchTest
from torch import nn

import convrig


class FromTorch(ScratchTest):
    def planned(self, config):
        self.convrig(0, "plan", config, "--dtype=f32", "--csv=r.csv")
        names = "n c h w k r s p q stride_h stride_w pad_t pad_r dil_h groups bias count"
        return sorted(zip(*map(self.column, names.split())))

    def plan(self, cases):
        (self.root / "cases.yaml").write_text(json.dumps(cases))
        return self.planned("cases.yaml")

    def test_networks_equal_the_suites(self):
        for name in ("resnet50", "mobilenet_v2"):
            with self.subTest(name), torch.device("meta"):
                model = getattr(torchvision.models, name)()
                cases = convrig.from_torch(model, torch.empty(8, 3, 224, 224))
                self.assertEqual(self.plan(cases), self.planned(name))

    def test_the_model_is_left_as_it_was(self):
        model = nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.Dropout().eval())
        with torch.inference_mode():
            (case,) = convrig.from_torch(model, torch.ones(2, 3, 8, 8))
        self.assertEqual((case["name"], case["bias"]), ("0", True))
        self.assertEqual([module.training for module in model], [True, True, False])
        self.assertEqual(model[1].num_batches_tracked, 0)
        self.assertFalse(model[0]._forward_hooks)

    def test_padding(self):
        for model, size, pad in (
            (nn.Conv2d(1, 1, (2, 4), padding="same"), [5, 6], [0, 1, 1, 2]),
            (nn.Sequential(nn.ZeroPad2d((1, 2, 3, 4)), nn.Conv2d(1, 1, 3)), [5, 6], [3, 4, 1, 2]),
            (nn.Sequential(nn.ConstantPad2d(1, 2.0), nn.Conv2d(1, 1, 3)), [7, 8], [0] * 4),
            (nn.Conv2d(1, 1, 3, padding=1, padding_mode="reflect"), [7, 8], [0] * 4),
        ):
            for function in (model, torch.inference_mode()(model.forward)):
                (case,) = convrig.from_torch(function, torch.ones(1, 1, 5, 6))
                self.assertEqual((case["input"][2:], case["pad"]), (size, pad))

    def test_one_axis_functions_scripts_and_keywords(self):
        w = torch.ones(4, 2, 3, dtype=torch.bfloat16)
        x = torch.ones(2, 9, dtype=torch.bfloat16)
        cases = convrig.from_torch(lambda x, s: torch.conv1d(x, w, None, s, 1), {"x": x, "s": 2})
        self.assertEqual(cases[0]["dtype"], "bf16")
        self.assertEqual(" ".join(self.plan(cases)[0]), "1 2 1 9 4 1 3 1 5 1 2 0 1 1 1 0 1")
        traced = torch.jit.trace(nn.Conv2d(1, 2, 3), torch.ones(1, 1, 5, 5))
        self.assertEqual(convrig.from_torch(traced, torch.ones(1, 1, 5, 5))[0]["filter"][0], 2)

    def test_a_shared_layer_has_a_name_for_each_size(self):
        layer = nn.Conv2d(1, 1, 3)
        cases = convrig.from_torch(nn.Sequential(layer, layer), torch.ones(1, 1, 9, 9))
        self.assertEqual([case["name"] for case in cases], ["0", "0.2"])

    def test_what_is_left_out_is_named(self):
        with self.assertWarnsRegex(UserWarning, "left out, as empty: 0"):
            model = nn.Sequential(nn.Conv2d(1, 1, 1))
            self.assertEqual(convrig.from_torch(model, torch.ones(0, 1, 4, 4)), [])

    def test_3d_and_transposed_layers_have_pytorchs_output(self):
        up = nn.ConvTranspose3d(4, 6, (2, 3, 4), (3, 2, 1), (0, 1, 2), groups=2)
        w = torch.ones(4, 3, 2, 3)
        for model, shape, pad in (
            (nn.Conv3d(4, 2, (2, 3, 4), padding="same"), [2, 4, 5, 6, 7], [0, 1, 1, 1, 1, 2]),
            (nn.Conv3d(4, 2, 2, (1, 2, 3), "valid", (3, 2, 1)), [4, 5, 6, 7], [0] * 6),
            (lambda x: up(x, output_size=(16, 12, 6)), [2, 4, 5, 6, 7], [0, 0, 1, 1, 2, 2]),
            (lambda x: torch.conv_transpose2d(x, w, None, 1, 0, (0, 2), 1, 3), [4, 5, 6], [0] * 4),
            (nn.ConvTranspose1d(4, 2, 3, 3, 1, 2), [4, 9], {"left": 1, "right": 1}),
            # Zeros around its input are not a transposed layer's padding.
            (nn.Sequential(nn.ZeroPad2d(1), nn.ConvTranspose2d(4, 2, 3, 2)), [4, 5, 6], [0] * 4),
        ):
            with self.subTest(model):
                (case,) = convrig.from_torch(model, torch.ones(shape))
                self.assertEqual(case["pad"], pad)
                self.plan([case])
                sizes = [int(self.column(name)[0]) for name in "nkopq"]
                output = model(torch.ones(shape)).shape
                self.assertEqual([n for n in sizes if n > 1], list(output))


if __name__ == "__main__":
    unittest.main()
