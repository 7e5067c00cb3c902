"""Training the tongue network, and its export."""

import math
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import torch
from torch.nn import functional

from models.segmentation.tongue import FINDER_SIDE, OUTLINER_SIDE
from models.training import pixel_loop
from models.training.cpu_speed import quick_depthwise
from models.training.export import export_onnx
from models.training.tongue.network import TongueNetwork
from models.training.tongue.scenes import Scenes
from models.training.warm_start import warm_start


def fit(
    scenes: Scenes,
    steps: int,
    batch: int,
    checkpoint: Path,
    workers: int,
    limit_s: float = math.inf,
    start: Path | None = None,
) -> TongueNetwork:
    """From `start`, the layers whose maps are largest stay as they are, which halves the time on a CPU."""
    torch.manual_seed(0)
    network = TongueNetwork(pretrained=not checkpoint.exists())
    if start:
        warm_start(network, start, _batch(scenes, 64, 0)[0])
        for early in (network.stem, *network.stages[:2]):
            early.requires_grad_(False).eval()
    with nullcontext() if torch.cuda.is_available() else quick_depthwise(network):
        pixel_loop.fit(network, partial(_batch, scenes, batch), _loss, steps, checkpoint, workers, limit_s)
    return network


def _batch(scenes: Scenes, size: int, step: int) -> tuple[np.ndarray, np.ndarray]:
    rng, close = np.random.default_rng(step), step % 2 == 1
    side = OUTLINER_SIDE if close else FINDER_SIDE
    pictures, masks = zip(*(scenes.draw(rng, side, close) for _ in range(size)), strict=True)
    return np.stack(pictures), np.stack(masks)


def _loss(logits: torch.Tensor, masks: torch.Tensor) -> torch.Tensor:
    """Cross-entropy, heavier near the outline, plus each tongue's IoU so that small ones count."""
    masks = masks[:, None] / 255
    logits = functional.interpolate(logits, scale_factor=2, mode="bilinear")
    around = functional.avg_pool2d(functional.avg_pool2d(masks, (9, 1), 1, (4, 0)), (1, 9), 1, (0, 4))
    near_edge = (around - masks).abs()
    entropy = functional.binary_cross_entropy_with_logits(logits, masks, 1 + 8 * near_edge)
    found, axes = logits.sigmoid(), (1, 2, 3)
    both = (found * masks).sum(axes)
    iou = (both + 20) / (found.sum(axes) + masks.sum(axes) - both + 20)
    return 2 * entropy + 1 - iou.mean()


def export(network: TongueNetwork, path: Path) -> None:
    """Write it for any input size, with the large tensors stored at half precision to halve the file."""
    export_onnx(network, {"rgb": torch.rand(1, 3, OUTLINER_SIDE, OUTLINER_SIDE)}, ("logits",), path)
    model = onnx.load(path)
    for value in (*model.graph.input, *model.graph.output):
        for axis in (2, 3):
            value.type.tensor_type.shape.dim[axis].dim_param = f"{value.name}_{axis}"
    for tensor in model.graph.initializer:
        weights, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if weights.size > 4096:
            tensor.CopyFrom(onnx.numpy_helper.from_array(weights.astype(np.float16), f"{name}.half"))
            widen = onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    onnx.save(model, path)
