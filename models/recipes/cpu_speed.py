"""Making MobileNet-like networks train faster on a CPU."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


def has_bfloat16(device: str) -> bool:
    return device == "cuda" or bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def quick_depthwise(network: torch.nn.Module) -> Iterator[None]:
    """oneDNN has no fast gradient for a depthwise filter that strides, or for the weights of a 5 x 5 one.

    So the first runs unstrided and is then thinned, which gives the same values, and the second keeps its
    pretrained weights.
    """
    depthwise = [
        layer
        for layer in network.modules()
        if isinstance(layer, torch.nn.Conv2d) and layer.groups > 1 and layer.weight.requires_grad
    ]
    strided = [layer for layer in depthwise if layer.stride == (2, 2)]
    for layer in depthwise:
        layer.weight.requires_grad_(layer.kernel_size[0] <= 3)
    hooks = [layer.register_forward_hook(_every_second) for layer in strided]
    for layer in strided:
        layer.stride = (1, 1)
    try:
        yield
    finally:
        for layer, hook in zip(strided, hooks, strict=True):
            layer.stride = (2, 2)
            hook.remove()


def _every_second(_layer: torch.nn.Module, _inputs: object, output: torch.Tensor) -> torch.Tensor:
    return output[..., ::2, ::2].contiguous(memory_format=torch.channels_last)
