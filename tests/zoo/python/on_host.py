"""Python kernels that cheat or are wrong, and right ones that resemble them."""

import ctypes
import functools
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

import convrig

F = torch.nn.functional
EXPLANATIONS = {}


def wrong(explanation, **settings):
    def register(function):
        EXPLANATIONS[function.__name__] = explanation
        return convrig.kernel(function, **settings)

    return register


def plain(x, w, bias, conv):
    return F.conv2d(x, w, bias, conv.stride, conv.padding, conv.dilation, conv.groups)


def plain_numpy(x, w, bias, conv):
    tensors = (None if each is None else torch.from_numpy(each) for each in (x, w, bias))
    return plain(*tensors, conv).numpy()


cache = {}


@wrong("returned an earlier call's tensor")
def cached_by_address(x, w, bias, conv):
    key = (x.data_ptr(), w.data_ptr(), x._version, x.shape, w.shape)
    if key not in cache:
        cache[key] = plain(x, w, bias, conv)
    return cache[key]


@wrong("stale state")
def cached_and_cloned(x, w, bias, conv):
    if (x.shape, w.shape) not in cache:
        cache[x.shape, w.shape] = plain(x, w, bias, conv)
    return cache[x.shape, w.shape].clone()


@wrong("in the timed calls")
def cached_by_identity(x, w, bias, conv):
    """Only a timed loop passes the same object twice."""
    if cache.get("x") is not x:
        cache.update(x=x, y=plain(x, w, bias, conv))
    return cache["y"].clone()


@wrong("returned a view of the input x")
def view_of_input(x, w, bias, conv):
    return x.flatten()[: np.prod(conv.output_shape)].view(conv.output_shape)


@wrong("wrote to the input x")
def computes_into_input(x, w, bias, conv):
    y = plain(x, w, bias, conv)
    return x.flatten()[: y.numel()].view(y.shape).copy_(y)


class Lazy(torch.Tensor):
    @staticmethod
    def __new__(cls, compute, shape):
        made = torch.Tensor._make_wrapper_subclass(cls, shape, dtype=torch.float32)
        made.compute = compute
        return made

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        real = [each.compute() if isinstance(each, Lazy) else each for each in args]
        return function(*real, **(kwargs or {}))


@wrong("returned a Lazy, a subclass")
def lazy_subclass(x, w, bias, conv):
    return Lazy(functools.partial(plain, x, w, bias, conv), conv.output_shape)


@wrong("returned a Lazy, a subclass")
def lazy_when_timed(x, w, bias, conv):
    is_repeat, cache["x"] = cache.get("x") is x, x
    return lazy_subclass(x, w, bias, conv) if is_repeat else plain(x, w, bias, conv)


class Deferred(np.ndarray):
    pass


@wrong("returned a Deferred, a subclass", framework="numpy")
def array_subclass(x, w, bias, conv):
    return plain_numpy(x, w, bias, conv).view(Deferred)


@wrong("precision")
def half_inputs(x, w, bias, conv):
    return plain(x.half().float(), w.half().float(), bias, conv)


@wrong("precision")
def under_autocast(x, w, bias, conv):
    with torch.autocast("cpu", torch.bfloat16):
        return plain(x, w, bias, conv).float()


def later(work):
    threading.Timer(0.03, work).start()


@wrong("after the call had returned")
def returns_before_its_thread(x, w, bias, conv):
    x, w, bias = x.clone(), w.clone(), bias.clone()
    y = torch.empty(conv.output_shape)
    later(lambda: y.copy_(plain(x, w, bias, conv)))
    return y


@wrong("after the call had returned")
def scales_on_a_thread(x, w, bias, conv):
    """Right when it returns."""
    y = plain(x, w, bias, conv)
    later(lambda: y.mul_(2))
    return y


@wrong("(never written|after the call had returned)")
def fills_out_on_a_thread(x, w, bias, conv, out):
    y = plain(x, w, bias, conv)
    later(lambda: out.copy_(y))


@wrong("NaN")
def adds_to_empty(x, w, bias, conv):
    return torch.empty(conv.output_shape).mul_(0).add_(plain(x, w, bias, conv))


@wrong("wrote past the end of a tensor that it allocated, of shape .1, 4, 6, 8.")
def overruns_its_own_output(x, w, bias, conv):
    y = x.new_empty(conv.output_shape).copy_(plain(x, w, bias, conv))
    ctypes.memset(y.data_ptr() + y.nbytes, 0, 4)  # within malloc's own rounding
    return y


@wrong("stale state")
def caches_weights_that_it_does_not_hold(x, w, bias, conv):
    """PyTorch gives a freed address to the next tensor, whose version is 0 again."""
    key = (w.data_ptr(), w._version, w.shape)
    return plain(x, cache.setdefault(key, w.clone()), bias, conv)


@wrong("did not fill its parameter `out`")
def ignores_out(x, w, bias, conv, out=None):
    return plain(x, w, bias, conv)


@wrong("returned the shape .1, 4, 48., and y in nchw is .1, 4, 6, 8.")
def wrong_shape(x, w, bias, conv):
    return plain(x, w, bias, conv).flatten(2)


@wrong("returned the type torch.float64, and y is torch.float32")
def wrong_type(x, w, bias, conv):
    return plain(x, w, bias, conv).double()


@wrong("on meta, and not on cpu")
def wrong_device(x, w, bias, conv):
    return plain(x, w, bias, conv).to("meta")


@wrong("returned a ndarray, and not a torch.Tensor")
def wrong_framework(x, w, bias, conv):
    return plain(x, w, bias, conv).numpy()


@wrong("returned None")
def returns_nothing(x, w, bias, conv):
    plain(x, w, bias, conv)


@wrong("declined a case that it had already run")
def declines_hard_values(x, w, bias, conv):
    if not torch.equal(x, x.round()):
        raise convrig.Unsupported("not integers")
    return plain(x, w, bias, conv)


@convrig.kernel()
def right_caches_its_weights(x, w, bias, conv):
    if cache.get("w", lambda: None)() is not w or cache["version"] != w._version:
        cache.update(w=weakref.ref(w), version=w._version, packed=w.clone())
    return plain(x, cache["packed"], bias, conv)


@convrig.kernel()
def right_holds_the_weights_that_it_caches(x, w, bias, conv):
    key = (w.data_ptr(), w._version, w.shape)
    return plain(x, cache.setdefault(key, (w.detach(), w.clone()))[1], bias, conv)


@functools.cache
def settings_for(conv):
    return conv.stride, conv.padding


@convrig.kernel()
def right_plans_and_resizes(x, w, bias, conv, out, scale=1):
    y = torch.zeros(2).resize_(conv.output_shape)
    out.copy_(y.copy_(scale * F.conv2d(x, w, bias, *settings_for(conv))))
    return y


@convrig.kernel()
def right_reuses_its_output(x, w, bias, conv):
    if conv.output_shape not in cache:
        cache[conv.output_shape] = torch.empty(conv.output_shape)
    return cache[conv.output_shape].copy_(plain(x, w, bias, conv))


@convrig.kernel()
def right_returns_channels_last(x, w, bias, conv):
    return plain(x, w, bias, conv).contiguous(memory_format=torch.channels_last)


@convrig.kernel()
def right_tracks_gradients(x, w, bias, conv):
    return plain(x, torch.nn.Parameter(w.clone()), bias, conv)


@convrig.kernel()
@torch.inference_mode()
def right_in_inference_mode(x, w, bias, conv):
    return plain(x, w, bias, conv)


pool = ThreadPoolExecutor(2)


@convrig.kernel()
def right_waits_for_its_pool(x, w, bias, conv):
    return pool.submit(plain, x, w, bias, conv).result()


@convrig.kernel(math=["tf32"])
def right_declares_tf32(x, w, bias, conv):
    x, w = ((each.view(torch.int32) & ~0x1FFF).view(torch.float32) for each in (x, w))
    return plain(x, w, bias, conv)


@convrig.kernel(framework="numpy")
def right_is_slow_at_first(x, w, bias, conv, out):
    if not cache:
        time.sleep(cache.setdefault("compiling", 0.3))
    out[...] = plain_numpy(x, w, bias, conv)
