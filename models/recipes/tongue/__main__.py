"""Train the tongue network: `python -m models.recipes.tongue DATASETS`."""

from functools import partial
from pathlib import Path

from models.recipes.pixel_training import PixelRun, export_for_any_size, pixel_parser, trained
from models.recipes.tongue.network import tongue_loss, tongue_network
from models.recipes.tongue.scenes import TongueScenes
from models.recipes.tongue.sources import labelme_sources, make_box_masks, public_sources
from models.recipes.warm_start import move_back
from models.segmentation.tongue import WEIGHTS


def main() -> None:
    parser = pixel_parser(__doc__, WEIGHTS, Path("build/tongue"), steps=9000, batch=48)
    parser.add_argument("--labelme", type=Path, help="a folder of corrected masks to learn from as well")
    parser.add_argument("--back", type=float, default=0, help="end this share of the way back to --start")
    options = parser.parse_args()
    if options.back and (options.start is None or options.start.resolve() == options.out.resolve()):
        parser.error("--back needs a --start that is not also the --out")
    if not any(options.things.rglob("*.png")):
        parser.error(f"{options.things} holds no PNG files")
    corrected = list(labelme_sources(options.labelme)) if options.labelme else []
    if options.labelme and not corrected:
        parser.error(f"{options.labelme} holds no LabelMe JSON files")

    make_box_masks(options.datasets, options.box_masks)
    sources = [each for each in public_sources(options.datasets, options.box_masks) if not each.held_back]
    scenes = TongueScenes(sources + corrected, options.things)
    build = partial(tongue_network, fixed_early=bool(options.start))
    network = trained(build, scenes.draw, tongue_loss, "tongue", PixelRun.of(options))
    export_for_any_size(network, options.out)
    if options.back:
        move_back(options.out, options.start, options.back)


if __name__ == "__main__":
    main()
