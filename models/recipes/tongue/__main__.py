"""Train the tongue network: `python -m models.recipes.tongue DATASETS`."""

from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator

from models.recipes.pixel_loop import fit, recipe_parser
from models.recipes.tongue.box_masks import make_box_masks
from models.recipes.tongue.network import TongueNetwork, tongue_loss
from models.recipes.tongue.scenes import TongueScenes
from models.recipes.tongue.sources import labelme_sources, public_sources
from models.segmentation.tongue import FINDER_SIDE, OUTLINER_SIDE, WEIGHTS
from models.training.networks.export import export_for_any_size


def main() -> None:
    parser = recipe_parser(__doc__, Path("build/tongue"), steps=9000, batch=48)
    parser.add_argument("--labelme", type=Path, help="a folder of corrected masks to learn from as well")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    if not any(options.things.rglob("*.png")):
        parser.error(f"{options.things} holds no PNG files")
    corrected = list(labelme_sources(options.labelme)) if options.labelme else []
    if options.labelme and not corrected:
        parser.error(f"{options.labelme} holds no LabelMe JSON files")

    make_box_masks(options.datasets, options.box_masks)
    sources = [each for each in public_sources(options.datasets, options.box_masks) if not each.held_back]
    scenes = TongueScenes(sources + corrected, options.things)
    torch.manual_seed(0)
    checkpoint = options.work / "checkpoint.pt"
    network = TongueNetwork(pretrained=not checkpoint.exists())
    if options.start:  # the layers whose maps are largest stay as they are, which halves the time on a CPU
        for early in (network.stem, *network.stages[:2]):
            early.requires_grad_(False).eval()
    fit(network, partial(_draw, scenes), tongue_loss, checkpoint, options)
    export_for_any_size(network, options.out)


def _draw(scenes: TongueScenes, rng: Generator, step: int) -> tuple[np.ndarray, ...]:
    """The finder and the outliner are one network, and take turns."""
    return scenes.draw(rng, OUTLINER_SIDE, True) if step % 2 else scenes.draw(rng, FINDER_SIDE, False)


if __name__ == "__main__":
    main()
