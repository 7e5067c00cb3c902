"""Make the sheets that are labelled: `python -m models.recipes.findings.sheets DATASETS`.

Each pass gets the same tongues in another order. A text file beside each sheet names its tiles.
"""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from models.recipes.findings.tongues import INSTRUMENTS, found_tongues, photos_of
from models.recipes.options import recipe_parser
from models.subject import Pixels

_TILE_PX, _ACROSS, _PASSES = 400, 3, 2


def main() -> None:
    options = recipe_parser(__doc__, Path("build/sheets")).parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for collection in (*INSTRUMENTS, "biohit"):
        photos = photos_of(options.datasets, collection)
        tiles = {
            name: tongue.square.cut(cv2.imread(str(photos[name]), cv2.IMREAD_COLOR_RGB), _TILE_PX)
            for name, tongue in found_tongues(options.datasets, collection)
        }
        for each_pass in range(_PASSES):
            order = np.random.default_rng(each_pass).permutation(list(tiles))
            for number, names in enumerate(np.split(order, range(_ACROSS**2, len(order), _ACROSS**2))):
                path = options.out / f"pass-{each_pass}-{collection}-{number:03}.png"
                titles = [str(place + 1) for place in range(len(names))]
                cv2.imwrite(str(path), sheet([tiles[name] for name in names], titles, _ACROSS)[..., ::-1])
                path.with_suffix(".txt").write_text("\n".join(names))


def sheet(tiles: Sequence[Pixels | None], titles: Sequence[str], across: int, side: int = _TILE_PX) -> Pixels:
    made = np.zeros((-(-len(tiles) // across) * side, across * side, 3), np.uint8)
    for place, (tile, title) in enumerate(zip(tiles, titles, strict=True)):
        top, left = place // across * side, place % across * side
        if tile is not None:
            made[top : top + side, left : left + side] = cv2.resize(
                tile, (side, side), interpolation=cv2.INTER_AREA
            )
        cv2.putText(made, title, (left + 4, top + 16), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 0))
    return made


if __name__ == "__main__":
    main()
