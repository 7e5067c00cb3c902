"""The recipes' picture files. They pass through bytes, as on Windows OpenCV cannot open a Chinese path."""

from pathlib import Path

import cv2
import numpy as np

from models.segmentation.labelme import read_labelme
from models.subject import Labels, Pixels, View

_LONGEST_PX = 1600  # about what the station decodes


def read_rgb(photo: Path) -> Pixels:
    """Upright, by its EXIF."""
    rgb = cv2.imdecode(np.fromfile(photo, np.uint8), cv2.IMREAD_COLOR_RGB)
    if (scale := _LONGEST_PX / max(rgb.shape)) < 1:
        return cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return rgb


def read_grey(picture: Path) -> Labels:
    return cv2.imdecode(np.fromfile(picture, np.uint8), cv2.IMREAD_GRAYSCALE)


def read_mask(mask: Path, view: View = "tongue", like: Pixels | None = None) -> Labels:
    """A picture or LabelMe JSON as 0 to 255, at the size of `like`. Whatever is not black is the subject."""
    drawn = read_labelme(mask, view)[1] if mask.suffix.lower() == ".json" else read_grey(mask)
    whole = (drawn > 0) * np.uint8(255)
    return whole if like is None else cv2.resize(whole, like.shape[1::-1], interpolation=cv2.INTER_AREA)


def write_picture(path: Path, picture: Pixels, *options: int) -> None:
    cv2.imencode(path.suffix, picture[..., ::-1] if picture.ndim == 3 else picture, options)[1].tofile(path)
