"""Writes out the pads of a ConvTranspose whose auto_pad is SAME, as ONNX Runtime finds them.

ONNX's inference forgets the output padding in them, which would misstate every later layer. Where
the filter is smaller than the stride, both stop short of the specification's size.
"""

from __future__ import annotations

import onnx

from .graphs import attributes_of, text_of


def has_same_padding(node: onnx.NodeProto) -> bool:
    if node.op_type != "ConvTranspose" or node.domain or len(node.input) < 2:
        return False
    attributes = attributes_of(node)
    mode = text_of(attributes.get("auto_pad", ""))
    return mode in ("SAME_UPPER", "SAME_LOWER") and not attributes.get("output_shape")


def state_pads(node: onnx.NodeProto, kernel: list[int]) -> None:
    attributes = attributes_of(node)
    strides = attributes.get("strides") or [1] * len(kernel)
    dilations = attributes.get("dilations") or [1] * len(kernel)
    extras = attributes.get("output_padding") or [0] * len(kernel)
    totals = [
        max((size - 1) * dilation + 1 + extra - stride, 0)
        for size, stride, dilation, extra in zip(kernel, strides, dilations, extras)
    ]
    less, more = [total // 2 for total in totals], [total - total // 2 for total in totals]
    pads = less + more if text_of(attributes["auto_pad"]) == "SAME_UPPER" else more + less
    for attribute in [each for each in node.attribute if each.name in ("auto_pad", "pads")]:
        node.attribute.remove(attribute)
    node.attribute.add(name="pads", type=onnx.AttributeProto.INTS, ints=pads)
