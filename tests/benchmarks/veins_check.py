"""The check of the sublingual veins' photo. No public set shows them, so other photos of mouths stand in."""

import os
from pathlib import Path

import cv2
import numpy as np

from devices.photo import read_photo
from models.quality.veins import veins_problems

SETS = ("lower-face", "chinrest", "biohit")  # the threshold was set on the first
SPOILERS = {
    "as taken": lambda rgb, side: rgb,
    "defocused by 0.5%": lambda rgb, side: cv2.GaussianBlur(rgb, (0, 0), 0.005 * side),
    "defocused by 1%": lambda rgb, side: cv2.GaussianBlur(rgb, (0, 0), 0.01 * side),
    "moved by 4%": lambda rgb, side: cv2.blur(rgb, (1, round(0.04 * side))),
    "a fifth as bright": lambda rgb, side: rgb // 5,
}


def with_noise(rgb, random):
    return np.clip(rgb + random.normal(0, 1.5, rgb.shape[:2])[..., None], 0, 255).astype(np.uint8)


def main():
    random = np.random.default_rng(0)
    for name in SETS:
        paths = sorted((Path(os.environ["WANGZHEN_DATASETS"]) / "tongue" / name / "photos").iterdir())
        photos = [read_photo(path).rgb for path in paths[:: max(len(paths) // 150, 1)]]
        for how, spoil in SPOILERS.items():
            spoilt = (with_noise(spoil(rgb, min(rgb.shape[:2])), random) for rgb in photos)
            print(
                f"{name}, {how}: {sum(bool(veins_problems(rgb)) for rgb in spoilt)} of {len(photos)} refused"
            )


if __name__ == "__main__":
    main()
