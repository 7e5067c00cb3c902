"""python -m models.recipes.practice DATASETS: draw `resources/practice/` again."""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from models.recipes import london
from models.recipes.practice.face import face_picture
from models.recipes.practice.tongue import tongue_picture
from resources import FOLDER


def main(datasets: Path) -> None:
    volunteers = london.volunteers(datasets)
    pictures = {
        "face": face_picture(volunteers, np.random.default_rng(0)),
        "tongue": tongue_picture(volunteers, datasets / "tongue/chinrest", np.random.default_rng(0)),
    }
    for view, picture in pictures.items():
        rgb = np.rint(picture.clip(0, 255)).astype(np.uint8)
        Image.fromarray(rgb).save(FOLDER / "practice" / f"{view}.jpg", quality=92)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
