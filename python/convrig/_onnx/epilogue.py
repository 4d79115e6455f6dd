"""The nodes after a convolution that can be its epilogue: scale and bias, residual, activation."""

from __future__ import annotations

from dataclasses import dataclass

import onnx

from .activations import Activation, find_activation
from .graphs import attributes_of
from .links import Links, is_operator
from .shapes import Values


@dataclass
class Epilogue:
    output: str
    scale: bool = False
    bias: bool = False
    residual_sum: str = ""  # the output of the node that adds the residual
    activation: Activation | None = None


def other_operand(node: onnx.NodeProto, name: str) -> str:
    others = [each for each in node.input if each != name]
    return others[0] if len(node.input) == 2 and others else ""


class Fuser:
    def __init__(self, links: Links, values: Values) -> None:
        self.links, self.values = links, values
        # Of two convolutions that feed one sum, only the first gets it.
        self.sums_taken: set[str] = set()

    def is_per_channel(self, operand: str, output: str) -> bool:
        shape, whole = self.values[operand].shape, self.values[output].shape
        if shape is None or not whole or len(shape) > len(whole):
            return False
        # A computed tensor with a batch of 1, such as a gate, only looks like one.
        if len(shape) == len(whole) and operand not in self.links.fixed:
            return False
        first, channels, *rest = (1,) * (len(whole) - len(shape)) + shape
        return channels in (1, whole[1]) and {first, *rest} == {1}

    def take_scale_or_bias(self, epilogue: Epilogue) -> bool:
        node = self.links.only_user(epilogue.output)
        if node is None:
            return False
        if is_operator(node, "BatchNormalization"):
            if node.input[0] != epilogue.output or attributes_of(node).get("training_mode"):
                return False
        elif not is_operator(node, "Mul", "Add") or not self.is_per_channel(
            other_operand(node, epilogue.output), epilogue.output
        ):
            return False
        epilogue.scale |= node.op_type != "Add"
        epilogue.bias |= node.op_type != "Mul"
        epilogue.output = node.output[0]
        return True

    def take_residual(self, epilogue: Epilogue) -> None:
        node, own = self.links.only_user(epilogue.output), self.values[epilogue.output]
        if node is None or not is_operator(node, "Add", "Sum") or node.output[0] in self.sums_taken:
            return
        if own.is_known() and self.values[other_operand(node, epilogue.output)] == own:
            epilogue.output = epilogue.residual_sum = node.output[0]

    def follow(self, output: str) -> Epilogue:
        epilogue, seen = Epilogue(output), {output}
        while self.take_scale_or_bias(epilogue) and epilogue.output not in seen:
            seen.add(epilogue.output)
        self.take_residual(epilogue)
        found = find_activation(self.links, epilogue.output, self.values[output].element_type)
        if found:
            epilogue.activation, epilogue.output = found
        return epilogue
