"""Calling a kernel on one case, and taking over the tensor that it returns."""

from __future__ import annotations

import contextlib
import copy
import functools
import math
import threading
import time
import weakref
from collections.abc import Callable, Sequence
from typing import Any

from .._conv import Conv
from .._kernel import Kernel
from .tensors import Framework, TensorSpec

X, W, BIAS, Y, SCALE, RESIDUAL = range(6)
BY_NAME = {"scale": SCALE, "residual": RESIDUAL}
# For each direction, the tensors that are its arguments, and its output.
ROLES = {
    "forward": ((X, W, BIAS), Y),
    "backward_data": ((Y, W), X),
    "backward_weights": ((X, Y), W),
}
SECONDS_FOR_THREADS = 0.2
# No integer is a NaN. These are what the program fills an output with, in tensor/poison.c.
INTEGER_POISON = {"s8": 0x5B, "u8": 0x5B, "s32": 0x5B5B5B5B}


class WrongOutput(Exception):
    """What the kernel returned cannot be its output."""


class Calls:
    call: Callable[[], Any]

    def __init__(
        self, kernel: Kernel, conv: Conv, framework: Framework, specs: Sequence[TensorSpec | None]
    ) -> None:
        self.kernel, self.conv, self.framework, self.specs = kernel, conv, framework, specs
        self.inputs, self.output = ROLES[conv.direction]
        self.fills_out = kernel.has_parameter("out")
        self.named = kernel.named_inputs()
        self.poison = INTEGER_POISON.get(conv.output_dtype, math.nan)
        self.tensors: list[Any] = []
        self.result: Any = None
        self.spoilt: Callable[[], Any] = lambda: None
        self.has_returned = self.has_sought_overruns = False

    def bind(self, addresses: Sequence[int], stream: int, timed: bool) -> None:
        """The tensors are new objects, so that a cache keyed on their identity is a right one."""
        self.framework.use_stream(stream)
        self.tensors, self.call = [], lambda: None
        self.tensors = [
            spec and self.framework.view(addresses[i], spec) for i, spec in enumerate(self.specs)
        ]
        self.spans = [
            (spec.name, addresses[i], self.tensors[i].nbytes)
            for i, spec in enumerate(self.specs)
            if spec and i != self.output
        ]
        # After the first call, which may be the only wrong one.
        if self.has_returned and not (timed or self.has_sought_overruns):
            self.seek_overruns()
        self.call = self.call_into(self.tensors[self.output])
        self.threads_before = None if timed else threading.enumerate()

    def call_into(self, output: Any) -> Callable[[], Any]:
        named = {name: self.tensors[BY_NAME[name]] for name in self.named}
        out = {"out": output} if self.fills_out else {}
        inputs = (self.tensors[i] for i in self.inputs)
        return functools.partial(self.kernel.function, *inputs, self.conv, **out, **named)

    def seek_overruns(self) -> None:
        self.has_sought_overruns = True
        scratch = copy.deepcopy(self.tensors[self.output]) if self.fills_out else None
        if found := self.framework.find_overrun(self.call_into(scratch)):
            raise WrongOutput(found)

    def run(self) -> None:
        self.result = None  # first, so that its memory can serve again
        self.result = self.call()
        if not self.has_returned:
            self.has_returned = True
            self.check_out_is_used()

    def check_out_is_used(self) -> None:
        out = self.tensors[self.output]
        is_tensor = isinstance(self.result, self.framework.tensor_type)
        if not (self.fills_out and is_tensor and self.result is not out and self.is_poison(out)):
            return
        # A right 8-bit output may equal the poison, and then so does any view or copy of it.
        if out.itemsize > 1 or not self.is_poison(self.result):
            raise WrongOutput("returned a tensor, and did not fill its parameter `out`")

    def is_poison(self, tensor: Any) -> bool:
        return bool((tensor != tensor if math.isnan(self.poison) else tensor == self.poison).all())

    def fetch(self, again: bool) -> None:
        self.check(self.result)
        self.framework.copy(self.tensors[self.output], self.result)
        self.check_new_threads()
        if not again:
            # A caller may write to what it is given, as an in-place ReLU does.
            self.framework.spoil(self.result, self.poison)
            self.spoilt, self.result = weakref.ref(self.result), None

    def check_new_threads(self) -> None:
        """One that the call has started may be a pool's, or may still be computing the output."""
        if self.threads_before is None:
            return
        started = [each for each in threading.enumerate() if each not in self.threads_before]
        self.threads_before = None
        end = time.monotonic() + SECONDS_FOR_THREADS
        for thread in started:
            with contextlib.suppress(AssertionError, RuntimeError):  # it may not be Python's own
                thread.join(max(end - time.monotonic(), 0))
        early, late = self.tensors[self.output], self.result
        if started and not ((early == late) | ((early != early) & (late != late))).all():
            raise WrongOutput("a thread wrote to the returned tensor after the call had returned")

    def check(self, result: Any) -> None:
        spec, framework = self.specs[self.output], self.framework
        assert spec
        kind = type(result).__name__
        if result is None:
            raise WrongOutput(f"returned None; return {spec.name}, or fill a parameter named `out`")
        if not isinstance(result, framework.tensor_type):
            raise WrongOutput(f"returned a {kind}, and not a {framework.tensor_name}")
        if type(result) is not framework.tensor_type:
            raise WrongOutput(
                f"returned a {kind}, a subclass that could put its work off until after the "
                f"timing; return a plain {framework.tensor_name}"
            )
        if misplaced := framework.misplaced(result):
            raise WrongOutput(f"returned a tensor that is {misplaced}")
        if tuple(result.shape) != spec.shape:
            raise WrongOutput(
                f"returned the shape {list(result.shape)}, and {spec.name} in "
                f"{self.kernel.layout} is {list(spec.shape)}"
            )
        if result.dtype != spec.dtype:
            raise WrongOutput(f"returned the type {result.dtype}, and {spec.name} is {spec.dtype}")
        address = framework.address(result)
        for name, start, size in self.spans:
            if start <= address < start + size:
                raise WrongOutput(f"returned a view of the input {name}")
        # A right 8-bit output may equal the poison, so that is left to the comparison.
        if result is self.spoilt() and result.itemsize > 1 and self.is_poison(result):
            raise WrongOutput("returned an earlier call's tensor without computing it again")
