"""Python kernels for a GPU. Those whose names start with `right` must pass, and the others fail."""

import functools

import torch

import convrig

on_cuda = convrig.kernel(device="cuda")


def plain(x, w, bias, conv):
    """In fp64, so that no choice of cuDNN's shows."""
    x, w, bias = (None if each is None else each.double() for each in (x, w, bias))
    return torch.conv2d(x, w, bias, conv.stride, conv.padding, conv.dilation, conv.groups).float()


@functools.cache
def side_stream():
    return torch.cuda.Stream()


def on_side_stream(work):
    side_stream().wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side_stream()):
        torch.cuda._sleep(2_000_000)  # cycles, so that it is surely late
        work()


@on_cuda
def returns_before_its_stream(x, w, bias, conv):
    y = torch.empty(conv.output_shape, device=x.device)
    on_side_stream(lambda: y.copy_(plain(x, w, bias, conv)))
    return y


@on_cuda
def fills_out_on_a_side_stream(x, w, bias, conv, out):
    on_side_stream(lambda: out.copy_(plain(x, w, bias, conv)))


@on_cuda
def returns_on_the_host(x, w, bias, conv):
    return plain(x, w, bias, conv).cpu()


@on_cuda
def right_joins_its_stream(x, w, bias, conv):
    y = returns_before_its_stream(x, w, bias, conv)
    torch.cuda.current_stream().wait_stream(side_stream())
    return y


@on_cuda
def right_fills_out(x, w, bias, conv, out):
    out.copy_(plain(x, w, bias, conv))
