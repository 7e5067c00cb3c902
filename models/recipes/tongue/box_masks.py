"""Turn the `lower-face` boxes into model-labelled training masks with SAM."""

import sys
from pathlib import Path

import cv2
import numpy as np

from models.recipes.tongue.sources import lower_face_boxes
from models.segmentation.sam_prompt import Prompt, SamWeights, with_context
from models.segmentation.tongue import largest_patch
from models.subject import Square


def make_box_masks(datasets: Path, folder: Path) -> None:
    """Write `folder/ID.png` for each photo with a box. Masks already there are kept."""
    folder.mkdir(parents=True, exist_ok=True)
    boxes = {name: box for name, box in lower_face_boxes(datasets).items() if box}
    missing = [name for name in boxes if not (folder / f"{name}.png").exists()]
    if not missing:
        return
    from models.segmentation.sam import Sam  # only needed while masks are missing

    sam = Sam(SamWeights())
    for done, name in enumerate(missing, 1):
        rgb = cv2.imread(str(datasets / "tongue/lower-face/photos" / f"{name}.jpg"), cv2.IMREAD_COLOR_RGB)
        centre, size = np.reshape(boxes[name], (2, 2))
        corner, opposite = centre - size / 2, centre + size / 2
        square = with_context(Square.around((*corner * len(rgb), *size * len(rgb)), rgb.shape))
        mask = sam.mask(sam.encode(rgb, square), Prompt((tuple(corner), tuple(opposite))))
        whole = largest_patch(mask > 0)
        cv2.imwrite(str(folder / f"{name}.png"), whole * np.uint8(255))
        print(f"SAM {done}/{len(missing)}", file=sys.stderr)
