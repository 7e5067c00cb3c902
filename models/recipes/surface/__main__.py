"""Train the surface reader of one view: `python -m models.recipes.surface DATASETS face`."""

from pathlib import Path

from models.recipes.pixel_training import PixelRun, export_for_any_size, pixel_parser, trained
from models.recipes.surface.examples import public_examples, write_examples
from models.recipes.surface.network import surface_loss, surface_network
from models.recipes.surface.scenes import SurfaceScenes
from models.recipes.tongue.sources import make_box_masks
from models.segmentation.surface import WEIGHTS
from models.subject import VIEWS


def main() -> None:
    parser = pixel_parser(__doc__, WEIGHTS, Path("build/surface"), steps=6000, batch=32)
    parser.add_argument("view", choices=VIEWS)
    options = parser.parse_args()

    examples = options.work / "examples"
    if not examples.exists():
        make_box_masks(options.datasets, options.box_masks)
        write_examples(public_examples(options.datasets, options.box_masks), examples)
    scenes = SurfaceScenes(options.view, examples, options.things)
    network = trained(surface_network, scenes.draw, surface_loss, options.view, PixelRun.of(options))
    export_for_any_size(network, options.out / f"{options.view}.onnx")


if __name__ == "__main__":
    main()
