"""In place of `cv2.imread` and `cv2.imwrite`, which on Windows cannot open a path with Chinese in it."""

from pathlib import Path

import cv2
import numpy as np


def read_picture(path, flags=cv2.IMREAD_COLOR):
    return cv2.imdecode(np.fromfile(path, np.uint8), flags)


def write_picture(path, bgr):
    Path(path).write_bytes(cv2.imencode(Path(path).suffix, bgr)[1])
