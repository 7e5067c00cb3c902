"""Train the tongue network: `python -m models.training.tongue DATASETS`."""

import argparse
import math
import os
from pathlib import Path

from models.segmentation.tongue import WEIGHTS
from models.training.tongue.box_masks import make_box_masks
from models.training.tongue.fit import export, fit
from models.training.tongue.scenes import Scenes
from models.training.tongue.sources import labelme_sources, public_sources


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path, help="the folder that holds tongue/ and face/")
    parser.add_argument(
        "--things",
        type=Path,
        default=Path("/usr/share/tuxpaint/stamps"),
        help="cut-out PNGs that are not tongues (default: Debian's tuxpaint-stamps-default)",
    )
    parser.add_argument("--labelme", type=Path, help="a folder of corrected masks to learn from as well")
    parser.add_argument("--work", type=Path, default=Path("build/tongue"), help="for masks and checkpoints")
    parser.add_argument("--start", type=Path, help="go on from these weights, such as the shipped ones")
    parser.add_argument("--steps", type=int, default=8000)
    parser.add_argument("--batch", type=int, default=12)
    parser.add_argument("--minutes", type=float, default=math.inf, help="end sooner than the steps would")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    if not any(arguments.things.rglob("*.png")):
        parser.error(f"{arguments.things} holds no PNG files")
    corrected = list(labelme_sources(arguments.labelme)) if arguments.labelme else []
    if arguments.labelme and not corrected:
        parser.error(f"{arguments.labelme} holds no LabelMe JSON files")

    box_masks = arguments.work / "box-masks"
    make_box_masks(arguments.datasets, box_masks)
    sources = [source for source in public_sources(arguments.datasets, box_masks) if not source.held_back]
    scenes = Scenes(sources + corrected, arguments.things)
    workers = (os.cpu_count() or 1) - 1
    checkpoint = arguments.work / "checkpoint.pt"
    limit_s = arguments.minutes * 60
    network = fit(scenes, arguments.steps, arguments.batch, checkpoint, workers, limit_s, arguments.start)
    export(network, arguments.out)


if __name__ == "__main__":
    main()
