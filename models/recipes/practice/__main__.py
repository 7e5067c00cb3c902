"""Draw the practice pictures: `python -m models.recipes.practice DATASETS`."""

import numpy as np
from PIL import Image

from models.recipes import london
from models.recipes.options import recipe_parser
from models.recipes.practice.face import face_picture
from models.recipes.practice.tongue import tongue_picture
from models.recipes.practice.veins import veins_picture
from resources import FOLDER


def main() -> None:
    options = recipe_parser(__doc__, FOLDER / "practice").parse_args()
    volunteers = london.volunteers(options.datasets)
    pictures = {
        "face": face_picture(volunteers, np.random.default_rng(0)),
        "tongue": tongue_picture(volunteers, options.datasets / "tongue/chinrest", np.random.default_rng(0)),
        "veins": veins_picture(volunteers, np.random.default_rng(0)),
    }
    for view, picture in pictures.items():
        rgb = np.rint(picture.clip(0, 255)).astype(np.uint8)
        Image.fromarray(rgb).save(options.out / f"{view}.jpg", quality=92)


if __name__ == "__main__":
    main()
