"""Making MobileNet-like networks train faster on a CPU, without slowing a GPU."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import torch

from models.training.networks import encoders


def half_precision() -> torch.autocast:
    """Only where the processor has it: emulated, it is many times slower than full precision."""
    device = encoders.device().type
    native = (
        torch.cuda.is_bf16_supported(False) if device == "cuda" else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(device, torch.bfloat16, enabled=native)


@contextmanager
def quick_depthwise(network: torch.nn.Module) -> Iterator[None]:
    """oneDNN has no fast gradient for a depthwise filter that strides, or for the weights of a 5 x 5 one.

    So the first runs unstrided and is then thinned, which gives the same values, and the second keeps its
    pretrained weights.
    """
    with ExitStack() as undo:
        for layer in network.modules() if encoders.device().type == "cpu" else ():
            if isinstance(layer, torch.nn.Conv2d) and layer.groups > 1 and layer.weight.requires_grad:
                layer.weight.requires_grad_(layer.kernel_size[0] <= 3)
                if layer.stride == (2, 2):
                    layer.stride = (1, 1)
                    undo.callback(setattr, layer, "stride", (2, 2))
                    undo.enter_context(layer.register_forward_hook(_every_second))
        yield


def _every_second(_layer: torch.nn.Module, _inputs: object, output: torch.Tensor) -> torch.Tensor:
    return output[..., ::2, ::2].contiguous(memory_format=torch.channels_last)
