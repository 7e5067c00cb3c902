"""Training scenes: tongues and tongue-less mouths at every scale, over faces, things and plain ground."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from models.recipes import effects
from models.recipes.effects import Alpha, Cutout, Point
from models.recipes.pictures import read_mask, read_rgb
from models.recipes.tongue.sources import Source
from models.recipes.tongue.unusual import unusual
from models.segmentation.tongue import FINDER_SIDE, OUTLINER_SIDE, filled, largest_patch
from models.subject import MARGIN, Pixels

_KEPT_SIDE = 576
_TONGUE_SHARE = 0.72
# How often each collection is drawn. `tonguexpert` is the largest, but the least like a station's framing.
_WEIGHTS = {"tonguexpert": 4.0, "chinrest": 3.0, "lower-face": 3.0, "london": 2.0}
_OTHER_WEIGHT = 3.0


@dataclass(frozen=True, eq=False)
class Example:
    rgb: Pixels
    mask: Alpha
    centre: tuple[float, float]  # of the tongue or the mouth, in px
    size: float  # its longer side, in px


def load_example(source: Source) -> Example:
    rgb = read_rgb(source.photo)
    if (scale := _KEPT_SIDE / max(rgb.shape)) < 1:
        rgb = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    rows, columns = rgb.shape[:2]
    if source.mask is None:
        x, y, width = source.mouth
        return Example(rgb, np.zeros((rows, columns), np.uint8), (x * columns, y * rows), width * columns)
    mask = read_mask(source.mask, like=rgb)
    left, top, width, height = cv2.boundingRect((mask > 127).view(np.uint8))
    return Example(rgb, mask, (left + (width - 1) / 2, top + (height - 1) / 2), max(width, height))


class TongueScenes:
    def __init__(self, sources: Iterable[Source], things: Path) -> None:
        """`things` is a folder of cut-out PNGs (flowers, fruit, tools), none of them a tongue."""
        self._tongues: dict[str, list[Example]] = defaultdict(list)
        self._mouths: dict[str, list[Example]] = defaultdict(list)
        for source in sources:
            (self._tongues if source.mask else self._mouths)[source.collection].append(load_example(source))
        self._things = effects.load_things(things)

    def draw(self, rng: Generator, step: int) -> tuple[Pixels, Alpha]:
        """A picture and its soft mask. The finder and the outliner are one network, and take turns."""
        side, close = (OUTLINER_SIDE, True) if step % 2 else (FINDER_SIDE, False)
        kind = rng.random()
        if kind > 0.9:
            rgb = effects.photographed(rng, self._no_mouth(rng, side), side / 2)
            return rgb, np.zeros((side, side), np.uint8)
        example = _pick(rng, self._tongues if kind < _TONGUE_SHARE else self._mouths)
        if close:
            size = side / (1 + 2 * MARGIN) * np.exp(rng.normal(-0.03, 0.11))
            centre = side * rng.normal(0.5, 0.035, 2)
        else:
            size = side * np.exp(rng.uniform(np.log(0.06), np.log(1.1)))
            centre = side / 2 + rng.uniform(-1, 1, 2) * max(side - size * 0.7, side * 0.1) * 0.4
        rgb, mask = self._place(rng, example, side, centre, size, close)
        rgb = unusual(rng, rgb, (mask > 127).view(np.uint8))
        if mask.any():
            rgb = effects.recoloured(rng, rgb, mask, size)
        if rng.random() < 0.12:
            where = centre + rng.uniform(-0.6, 0.6, 2) * size
            rgb, cover = effects.with_cutout(rng, rgb, self._cutout(rng), where, size * rng.uniform(0.3, 1))
            bare = cv2.multiply(mask, 255 - cover, scale=1 / 255)
            # What the tongue surrounds may be a growth, so only a cover that crosses its edge is left out.
            mask = np.where(filled(largest_patch(bare > 127)), mask, bare)
        rgb = effects.photographed(rng, rgb, size)
        if close and mask.any() and rng.random() < 0.12:  # cropped to the tongue
            left, top, width, height = cv2.boundingRect(mask) + rng.integers(-6, 7, 4) + (0, 0, 6, 0)
            kept = cv2.rectangle(np.zeros_like(mask), (left, top, width, height), 1, -1)
            rgb, mask = cv2.copyTo(rgb, kept), mask * kept
        elif rng.random() < (0.2 if close else 0.7):  # the black beyond a photo's edge
            for turn in rng.choice(4, rng.integers(1, 4), replace=False):
                depth = int(side * rng.uniform(0, 0.24))
                np.rot90(rgb, turn)[:depth] = 0
                np.rot90(mask, turn)[:depth] = 0
        return rgb, mask

    def _place(
        self, rng: Generator, example: Example, side: int, centre: Point, size: float, close: bool
    ) -> tuple[Pixels, Alpha]:
        pose = _pose(rng)
        rgb, mask, inside = _warp(example, side, centre, size, pose)
        style = rng.random()
        if style < (0.7 if close else 0.2):  # as photographed
            if rng.random() < 0.6:
                return rgb, mask
            return effects.blended(rgb, self._no_mouth(rng, side), inside), mask
        if style > 0.85:
            ground = self._no_mouth(rng, side)
        else:  # on somebody else's face. Closed mouths are pasted too, so that a seam means nothing.
            face = _pick(rng, self._mouths)
            ground, _, _ = _warp(face, side, centre - (0, size * 0.2), size * rng.uniform(0.9, 1.5), pose)
        core = mask.copy()
        if not core.any():
            cv2.ellipse(core, (centre, (size, size * 0.6), 0), 255, -1)
        reach = size * rng.uniform(0.04, 0.45)
        away = cv2.distanceTransform((core < 128).view(np.uint8), cv2.DIST_L2, 3)
        edge = cv2.distanceTransform(inside, cv2.DIST_L2, 3) / (size * 0.06)
        alpha = np.clip(np.minimum(2 - 2 * away / reach, edge), 0, 1)
        alpha = np.maximum((alpha * 255).astype(np.uint8), core)
        rim = ((alpha > 0) & (core == 0)).view(np.uint8)
        if rim.any() and rng.random() < 0.8:  # give the face the skin of the pasted mouth
            gain = (np.array(cv2.mean(rgb, rim)[:3]) + 5) / (np.array(cv2.mean(ground, rim)[:3]) + 5)
            ground = cv2.transform(ground, np.diag(gain.clip(0.4, 2)))
        return effects.blended(rgb, ground, alpha), mask

    def _no_mouth(self, rng: Generator, side: int) -> Pixels:
        ground = effects.plain(rng, side)
        if rng.random() < 0.4:  # a cheek, an ear, a nose or a chin rest
            face = _pick(rng, self._mouths)
            where, size = side * rng.uniform(-1, 2, 2), side * rng.uniform(0.2, 1)
            ground, _, _ = _warp(face, side, where, size, _pose(rng))
        for _ in range(rng.integers(4)):
            where, size = side * rng.uniform(0.2, 0.8, 2), side * rng.uniform(0.2, 1.4)
            ground, _ = effects.with_cutout(rng, ground, self._cutout(rng), where, size)
        return ground

    def _cutout(self, rng: Generator) -> Cutout:
        if rng.random() < 0.55:
            thing = self._things[rng.integers(len(self._things))]
            return effects.tinted_pink(rng, thing) if rng.random() < 0.4 else thing
        face = _pick(rng, self._mouths)
        cheek = np.add(face.centre, np.array([rng.choice([-0.7, 0.7]), -0.6]) * face.size)
        skin = cv2.getRectSubPix(face.rgb, (int(face.size * 0.45),) * 2, tuple(cheek))
        return effects.drawn_shape(rng, skin)


def _pick(rng: Generator, collections: dict[str, list[Example]]) -> Example:
    weights = np.array([_WEIGHTS.get(name, _OTHER_WEIGHT) for name in collections])
    examples = list(collections.values())[rng.choice(len(weights), p=weights / weights.sum())]
    return examples[rng.integers(len(examples))]


def _pose(rng: Generator) -> NDArray[np.float64]:
    degrees = rng.uniform(-180, 180) if rng.random() < 0.03 else rng.normal(0, 8)
    stretch = np.exp(rng.normal(0, 0.07))
    turn = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    return turn @ np.diag([rng.choice([-1, 1]) * stretch, 1 / stretch])


def _warp(
    example: Example, side: int, centre: Point, size: float, pose: NDArray[np.float64]
) -> tuple[Pixels, Alpha, Alpha]:
    """The example's photo and mask in the scene, and where the photo reaches."""
    rgb, mask, origin, scale = example.rgb, example.mask, np.array(example.centre), size / example.size
    while scale < 0.6:
        rgb, mask, origin, scale = cv2.pyrDown(rgb), cv2.pyrDown(mask), origin / 2, scale * 2
    matrix = np.column_stack([pose * scale, centre - pose @ origin * scale])
    return (
        cv2.warpAffine(rgb, matrix, (side, side), borderMode=cv2.BORDER_REPLICATE),
        cv2.warpAffine(mask, matrix, (side, side)),
        cv2.warpAffine(np.full_like(mask, 255), matrix, (side, side)),
    )
