"""Train the surface reader of one view: `python -m models.training.surface DATASETS face`."""

from pathlib import Path

import torch

from models.segmentation.surface import WEIGHTS
from models.subject import VIEWS
from models.training.export import export_for_any_size
from models.training.pixel_loop import fit, recipe_parser
from models.training.surface.examples import write_examples
from models.training.surface.network import SurfaceNetwork, surface_loss
from models.training.surface.scenes import Scenes
from models.training.tongue import looks
from models.training.tongue.box_masks import make_box_masks


def main() -> None:
    parser = recipe_parser(__doc__, Path("build/surface"), steps=6000, batch=32)
    parser.add_argument("view", choices=VIEWS)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    options = parser.parse_args()

    examples = options.work / "examples"
    if not examples.exists():
        make_box_masks(options.datasets, options.box_masks)
        write_examples(options.datasets, options.box_masks, examples)
    scenes = Scenes(options.view, examples, looks.load_things(options.things))
    torch.manual_seed(0)
    checkpoint = options.work / f"{options.view}.pt"
    network = SurfaceNetwork(pretrained=not checkpoint.exists())
    fit(network, lambda rng, _: scenes.draw(rng), surface_loss, checkpoint, options)
    export_for_any_size(network, options.out / f"{options.view}.onnx")


if __name__ == "__main__":
    main()
