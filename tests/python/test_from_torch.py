"""from_torch, against the suites that were traced another way."""

import json
import unittest

import torch
import torchvision
from scratch import ScratchTest
from torch import nn
from torch.nn import functional as F

import convrig


class FromTorch(ScratchTest):
    def planned(self, config):
        self.convrig(0, "plan", config, "--dtype=f32", "--csv=r.csv")
        names = "n c h w k r s p q stride_h stride_w pad_t pad_r dil_h groups bias count"
        names += " scale residual activation"
        return sorted(zip(*map(self.column, names.split())))

    def plan(self, cases):
        (self.root / "cases.yaml").write_text(json.dumps(cases))
        return self.planned("cases.yaml")

    def test_networks_equal_the_suites(self):
        for name in ("resnet50", "mobilenet_v2", "resnet50_fused"):
            with self.subTest(name), torch.device("meta"):
                model = getattr(torchvision.models, name.removesuffix("_fused"))()
                cases = convrig.from_torch(model, torch.empty(8, 3, 224, 224), fuse="fused" in name)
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
        self.assertEqual(
            " ".join(self.plan(cases)[0]), "1 2 1 9 4 1 3 1 5 1 2 0 1 1 1 0 1 0 0 none"
        )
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

    def fused(self, after, mode=torch.no_grad):
        """What is fused into the first convolution, whose output and input `after` gets."""
        w, x = torch.ones(2, 2, 1, 1), torch.ones(1, 2, 3, 3)
        with mode():
            case = convrig.from_torch(lambda x: after(F.conv2d(x, w), x), x, fuse=True)[0]
        flags = [key for key in ("scale", "bias", "residual") if case.get(key)]
        return " ".join(flags + [str(case[key]) for key in ("activation", "alpha") if key in case])

    def test_activations_however_they_are_written(self):
        def gelu_tanh(y):
            return 0.5 * y * (1 + torch.tanh(0.79788 * (y + 0.044715 * y**3)))

        forms = {
            "relu": [nn.ReLU(True), torch.relu, lambda y: y.clamp(min=0), lambda y: y.relu() * 2],
            "relu6": [nn.ReLU6(), lambda y: y.clamp_(0, 6), lambda y: y.relu().clamp(max=6)],
            "leaky_relu 0.2": [nn.LeakyReLU(0.2, True), lambda y: torch.where(y > 0, y, y * 0.2)],
            "sigmoid": [nn.Sigmoid()],
            "tanh": [torch.tanh_],
            "silu": [nn.SiLU(True), lambda y: y * y.sigmoid(), lambda y: y.mul_(y.sigmoid())],
            "gelu": [nn.GELU(), lambda y: y * 0.5 * (1 + torch.erf(y / 2**0.5))],
            "gelu_tanh": [nn.GELU("tanh"), gelu_tanh],
            "hardswish": [nn.Hardswish(True), lambda y: y * F.relu6(y + 3) / 6],
            "mish": [nn.Mish(), lambda y: y * F.softplus(y).tanh()],
            "": [nn.ELU(), nn.Hardtanh(), lambda y: y.clamp(0, 100), lambda y: y * 1],
        }
        for mode in (torch.no_grad, torch.inference_mode):
            for name, functions in forms.items():
                found = [self.fused(lambda y, x, f=f: f(y), mode) for f in functions]
                self.assertEqual(found, [name] * len(found))

    def test_fusing_keeps_the_order_and_stops_at_another_use(self):
        norm, kept = nn.BatchNorm2d(2).eval(), []
        frozen = torchvision.ops.FrozenBatchNorm2d(2)
        of_the_batch = nn.BatchNorm2d(2, track_running_stats=False).eval()
        for mode in (torch.no_grad, torch.inference_mode):
            for wanted, after in (
                ("scale bias residual relu", lambda y, x: norm(y).add_(x).relu_()),
                ("scale bias residual tanh", lambda y, x: (x + frozen(y)).tanh()),
                ("", lambda y, x: of_the_batch(y).relu()),
                ("relu", lambda y, x: norm(y.relu()) + x),
                ("residual", lambda y, x: norm(y + x).relu()),
                ("", lambda y, x: (y.relu(), y)),
                ("", lambda y, x: y.relu() + y.mean()),
                ("", lambda y, x: kept.append(y) or y.relu()),
                ("scale bias", lambda y, x: torch.cat([z := norm(y), z.relu()])),
                ("", lambda y, x: torch.add(y, x, alpha=2)),
                ("", lambda y, x: y + x[:, :1]),
                ("", lambda y, x: y + y),
            ):
                self.assertEqual(self.fused(after, mode), wanted, after.__code__.co_firstlineno)

    def test_eight_bit_layers_keep_their_types(self):
        w = torch.empty(2, 2, 1, 1, dtype=torch.float8_e5m2, device="meta")
        self.assertEqual(convrig.from_torch(lambda x: F.conv2d(x, w), w)[0]["dtype"], "e5m2")
        quantized, fused = torch.ao.nn.quantized, torch.ao.nn.intrinsic.quantized
        for layer, shape in (
            (fused.ConvReLU2d(4, 6, (3, 2), (1, 2), (1, 0), groups=2), [1, 4, 5, 6]),
            (quantized.Conv1d(4, 6, 3, 2, 1), [1, 4, 9]),
            (quantized.ConvTranspose2d(4, 6, 3, 2, 1, 1), [1, 4, 5, 6]),
        ):
            layer.zero_point = 7
            x = torch.quantize_per_tensor(torch.ones(shape), 1.0, 3, torch.quint8)
            (self.root / "cases.yaml").write_text(json.dumps(convrig.from_torch(layer, x)))
            self.convrig(0, "plan", "cases.yaml", "--csv=r.csv")
            names = ["dtype", "output_dtype", "zero_point_input", "zero_point_output", "activation"]
            activation = "relu" if isinstance(layer, fused.ConvReLU2d) else "none"
            self.assertEqual(sum(map(self.column, names), []), ["u8", "u8", "3", "7", activation])
            sizes = [int(self.column(name)[0]) for name in "kpq"]
            self.assertEqual([n for n in sizes if n > 1], list(layer(x).shape[1:]))


if __name__ == "__main__":
    unittest.main()
