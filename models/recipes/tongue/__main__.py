"""Train the tongue network: `python -m models.recipes.tongue DATASETS`."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from models.recipes.pixel_training import pixel_parser, trained
from models.recipes.tongue.box_masks import make_box_masks
from models.recipes.tongue.network import TongueNetwork, tongue_loss
from models.recipes.tongue.scenes import TongueScenes
from models.recipes.tongue.sources import labelme_sources, public_sources
from models.segmentation.tongue import FINDER_SIDE, OUTLINER_SIDE, WEIGHTS
from models.training.networks.export import export_for_any_size


def main() -> None:
    parser = pixel_parser(__doc__, WEIGHTS, Path("build/tongue"), steps=9000, batch=48)
    parser.add_argument("--labelme", type=Path, help="a folder of corrected masks to learn from as well")
    options = parser.parse_args()
    if not any(options.things.rglob("*.png")):
        parser.error(f"{options.things} holds no PNG files")
    corrected = list(labelme_sources(options.labelme)) if options.labelme else []
    if options.labelme and not corrected:
        parser.error(f"{options.labelme} holds no LabelMe JSON files")

    make_box_masks(options.datasets, options.box_masks)
    sources = [each for each in public_sources(options.datasets, options.box_masks) if not each.held_back]
    scenes = TongueScenes(sources + corrected, options.things)
    build = partial(TongueNetwork, fixed_early=bool(options.start))
    network = trained(build, partial(_draw, scenes), tongue_loss, "tongue", options)
    export_for_any_size(network, options.out)


def _draw(scenes: TongueScenes, rng: Generator, step: int) -> tuple[np.ndarray, ...]:
    """The finder and the outliner are one network, and take turns."""
    return scenes.draw(rng, OUTLINER_SIDE, True) if step % 2 else scenes.draw(rng, FINDER_SIDE, False)


if __name__ == "__main__":
    main()
