"""Good photos spoiled by known amounts, for the quality check's tests and benchmark.

Each function takes a photo, its subject's mask and a random generator. No training scene draws the
materials in `UNSEEN`, and none of this code is shared with the training scenes.
"""

import cv2
import numpy as np
from sklearn.datasets import load_sample_image

SHARE = 0.2


def defocused(rgb, mask, rng):
    return cv2.GaussianBlur(rgb, (0, 0), 0.01 * cv2.boundingRect(mask)[2])


def streaked(rgb, mask, rng):
    length = round(0.04 * cv2.boundingRect(mask)[2]) | 1
    kernel = np.zeros((length, length), np.float32)
    kernel[length // 2] = 1
    turn = cv2.getRotationMatrix2D((length // 2, length // 2), rng.uniform(0, 180), 1)
    kernel = cv2.warpAffine(kernel, turn, (length, length))
    return cv2.filter2D(rgb, -1, kernel / kernel.sum())


def cut_off(rgb, mask, rng):
    """A fifth of the subject's width or height is lost, on any side."""
    turns = rng.integers(4)
    _, top, _, height = cv2.boundingRect(np.rot90(mask, turns).copy())
    return np.rot90(np.rot90(rgb, turns)[top + round(SHARE * height) :], -turns).copy()


def covered(rgb, mask, rng, material):
    """A fifth of the subject's area is hidden: from a side, by a strip, or by a round or square patch."""
    left, top, width, height = cv2.boundingRect(mask)
    y, x = np.ogrid[: mask.shape[0], : mask.shape[1]]
    x, y = x - left - width * rng.uniform(0.3, 0.7), y - top - height * rng.uniform(0.3, 0.7)
    angle = rng.choice([rng.uniform(0, 2 * np.pi), rng.integers(4) * np.pi / 2])
    along = x * np.cos(angle) + y * np.sin(angle)
    distance = (along, np.abs(along), np.hypot(x, y), np.maximum(np.abs(x), np.abs(y)))[rng.integers(4)]
    hidden = (distance <= np.quantile(distance[mask > 0], SHARE)) & (np.hypot(x, y) < max(width, height))
    alpha = cv2.GaussianBlur(hidden.astype(np.float32), (0, 0), width / 400)
    swatch = cv2.resize(material(rgb, mask, rng).clip(0, 255).astype(np.uint8), (width, width))
    layer = np.pad(swatch, [(0, max(side - width, 0)) for side in mask.shape] + [(0, 0)], "symmetric")
    return cv2.blendLinear(layer[: mask.shape[0], : mask.shape[1]].copy(), rgb, alpha, 1 - alpha)


def _printed_paper(rgb, mask, rng):
    paper = np.full((256, 256, 3), rng.uniform(170, 235), np.float32).astype(np.uint8)
    for row in range(12, 256, 16):
        words = "".join(rng.choice(list("registration  0123"), 40))
        cv2.putText(paper, words, (0, row), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (40, 40, 50))
    return paper


def _checked_cloth(rgb, mask, rng):
    stripes = (np.arange(256) // rng.integers(8, 30) % 2)[:, None] * rng.uniform(-70, 70, 3)
    return rng.uniform(70, 180, 3) + stripes[:, None] + stripes[None] + rng.normal(0, 5, (256, 256, 1))


def _wood(rgb, mask, rng):
    grain = cv2.resize(rng.normal(0, 0.06, (90, 5)), (256, 256), interpolation=cv2.INTER_CUBIC)
    return (1 + grain[..., None]) * (205, 170, 125) * rng.uniform(0.7, 1.05)


def _gauze(rgb, mask, rng):
    threads = np.sin(np.arange(256) * rng.uniform(0.8, 1.5))
    return (rng.uniform(170, 215) + 14 * (threads[:, None] + threads[None]))[..., None] * (1, 0.99, 0.95)


def _scene(rgb, mask, rng):
    photo = load_sample_image(rng.choice(["china.jpg", "flower.jpg"]))
    top, left = rng.integers(0, 170), rng.integers(0, 380)
    return photo[top : top + 256, left : left + 256]


def _own_colour(rgb, mask, rng):
    """The hardest plain cover: the colour of the subject and of the skin round it."""
    near = cv2.dilate(mask, np.ones((3, 3)), iterations=15)
    return np.median(rgb[near > 0][::50], axis=0) * rng.uniform(0.9, 1.15) + rng.normal(0, 3, (256, 256, 1))


UNSEEN = {
    "printed paper": _printed_paper,
    "checked cloth": _checked_cloth,
    "wood": _wood,
    "gauze": _gauze,
    "photo of a scene": _scene,
}
SEEN = {"the subject's own colour": _own_colour}
