"""Training scenes: a real tongue or face, changed, covered and blurred by known amounts."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from models.recipes import effects
from models.recipes.pictures import read_grey, read_rgb
from models.recipes.surface import covers, open_mouth, variation
from models.recipes.surface.examples import FACE_ROOM, FACE_SIDE, IN_MOUTH
from models.recipes.tongue.unusual import unusual
from models.segmentation.surface import BLUR_UNITS, INPUT_SIDE, TONGUE_ROOM, Part
from models.subject import MARGIN, Labels, Pixels, View

_NEUTRAL, _IN_MOUTH = "face/neutral", f"tongue/{IN_MOUTH}"
_FACES = {_NEUTRAL: 0.7, "face/smiling": 0.3}  # how often each is drawn; the instruments count alike


@dataclass(frozen=True, eq=False)
class Example:
    rgb: Pixels
    labels: Labels


class SurfaceScenes:
    def __init__(self, view: View, examples: Path, things: Path) -> None:
        self._view, self._side, self._things = view, INPUT_SIDE[view], effects.load_things(things)
        folders = sorted(examples.glob("*/*"))
        self._examples = {
            f"{each.parent.name}/{each.name}": list(map(_load, sorted(each.glob("*.jpg"))))
            for each in folders
        }
        self._faces = {name: share for name, share in _FACES.items() if name in self._examples}
        self._tongues = {name: 1.0 for name in self._examples if name not in (*_FACES, _IN_MOUTH)}
        self._size = self._side / (1 + 2 * MARGIN) / (TONGUE_ROOM if view == "tongue" else 1)

    def draw(self, rng: Generator, _step: int) -> tuple[Pixels, Labels, NDArray[np.float32]]:
        """A picture, its labels, and its defocus and streak in `BLUR_UNITS`."""
        rgb, labels, inside = self._tongue(rng) if self._view == "tongue" else self._face(rng)
        subject = (labels != Part.GROUND).view(np.uint8)
        box = cv2.boundingRect(subject)
        if rng.random() < 0.5:
            rgb = self._covered(rng, rgb, labels, box)
        rgb, blur = _blurred(rng, effects.relit(rng, rgb) if rng.random() < 0.75 else rgb, subject, box[2])
        rgb = effects.recorded(rng, rgb)
        if rng.random() < 0.25:
            for turn in rng.choice(4, rng.integers(1, 3), replace=False):
                np.rot90(inside, turn)[: int(self._side * rng.uniform(0, 0.33))] = 0
        labels[(inside == 0) & (subject > 0)] = Part.HIDDEN
        return cv2.copyTo(rgb, inside), labels, blur

    def _pick(self, rng: Generator, shares: dict[str, float]) -> Example:
        examples = self._examples[
            rng.choice(list(shares), p=np.divide([*shares.values()], sum(shares.values())))
        ]
        return examples[rng.integers(len(examples))]

    def _tongue(self, rng: Generator) -> tuple[Pixels, Labels, NDArray[np.uint8]]:
        example, in_mouth = self._any_tongue(rng)
        left, top, width, height = cv2.boundingRect(example.labels)
        shift = rng.standard_t(4, 2).clip(-5, 5) * 0.045 * width
        centre = np.array([left + width / 2, top + height / 2]) + shift
        rgb, labels, inside = self._placed(rng, example, centre, self._size / max(width, height), 0.1)
        if rng.random() < 0.3:  # the tight crops must not be the only ones without surroundings
            inside[:] = 1
        rgb = variation.other_tongue(rng, unusual(rng, rgb, labels), labels, self._size)
        return rgb, labels * np.uint8(Part.FEATURE if in_mouth else Part.BARE), inside

    def _any_tongue(self, rng: Generator) -> tuple[Example, bool]:
        """And whether it lies inside the mouth."""
        kind, tongue = rng.random(), self._pick(rng, self._tongues)
        if kind < 0.02 and _IN_MOUTH in self._examples:
            return self._pick(rng, {_IN_MOUTH: 1}), True
        if kind > 0.25:
            return tongue, False
        face, out = self._pick(rng, {_NEUTRAL: 1}), kind > 0.16
        drawn = open_mouth.with_tongue(rng, (face.rgb, face.labels), (tongue.rgb, tongue.labels), out)
        return Example(*drawn), not out

    def _face(self, rng: Generator) -> tuple[Pixels, Labels, NDArray[np.uint8]]:
        example = self._pick(rng, self._faces)
        centre = FACE_SIDE * rng.normal(0.5, 0.015, 2)
        rgb, labels, inside = self._placed(rng, example, centre, self._side * FACE_ROOM / FACE_SIDE, 0.055)
        if rng.random() < 0.12:
            rgb = _hair_let_down(rng, rgb, labels)
        return variation.other_face(rng, rgb, labels, self._size), labels, inside

    def _placed(
        self, rng: Generator, example: Example, centre: effects.Point, scale: float, jitter: float
    ) -> tuple[Pixels, Labels, NDArray[np.uint8]]:
        """Turned, mirrored, stretched and bent a little, so that a few people stand for many."""
        stretch = np.exp(rng.normal(0, jitter) + rng.normal(0, jitter * 0.7, 2)) * (rng.choice([-1, 1]), 1)
        turn = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 7), 1 / scale)[:, :2] / stretch
        cells = rng.integers(3, 9)
        noise = effects.noise_map(rng, self._side, cells, 2)
        bend = (noise - 0.5) * float(rng.uniform(0, 0.3) * self._side / cells)
        grid = np.dstack(np.meshgrid(*[np.arange(self._side, dtype=np.float32) - self._side / 2] * 2))
        source = cv2.transform(grid + bend, np.column_stack([turn, centre]))
        rgb = cv2.remap(example.rgb, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        labels, inside = (
            cv2.remap(layer, source, None, cv2.INTER_NEAREST)
            for layer in (example.labels, np.ones_like(example.labels))
        )
        return rgb, labels, inside

    def _covered(self, rng: Generator, rgb: Pixels, labels: Labels, box: tuple[int, ...]) -> Pixels:
        """Lay something over the picture, and mark it in `labels`."""
        kind, part = rng.random(), Part.HIDDEN
        if self._view == "tongue" and kind < 0.07:
            cover = covers.teeth(rng, self._side, box)
        elif self._view == "tongue" or kind < 0.55:
            size = self._size * (0.85 if self._view == "face" else 1)
            cover = covers.anything(rng, rgb, size, self._skin(rng), self._things)
        elif kind < 0.62:
            cover = covers.surgical_mask(rng, self._side, self._size)
        elif kind < 0.67:
            cover = self._tongue_out(rng, labels)
        elif kind < 0.82:
            cover, part = covers.hair(rng, self._side, self._size), Part.GROUND
        elif (pupils := _pupils(labels)) is not None:
            cover = covers.glasses(rng, rgb, pupils)
            labels[cover.alpha > 127] = Part.GLASSES
            return cover.rgb
        else:
            return rgb
        labels[(cover.alpha > 127) & (labels != Part.GROUND)] = part
        return cover.laid_over(rng, rgb)

    def _skin(self, rng: Generator) -> Pixels:
        face = self._pick(rng, self._faces).rgb
        x, y, side = rng.choice([(0.39, 0.56, 0.08), (0.61, 0.56, 0.08), (0.5, 0.31, 0.1), (0.5, 0.87, 0.14)])
        return cv2.getRectSubPix(face, (int(side * FACE_SIDE),) * 2, (x * FACE_SIDE, y * FACE_SIDE))

    def _tongue_out(self, rng: Generator, labels: Labels) -> covers.Cover:
        example = self._pick(rng, self._tongues)
        left, top, width, _ = cv2.boundingRect(example.labels)
        scale = self._size * rng.uniform(0.25, 0.36) / width
        mouth = np.array([self._side / 2, self._side / 2 + self._size * rng.uniform(0.2, 0.28)])
        matrix = np.column_stack([np.eye(2) * scale, mouth - np.array([left + width / 2, top]) * scale])
        rim = cv2.dilate(example.labels * np.uint8(255), np.ones((rng.integers(1, 40),) * 2))
        layers = (cv2.blur(example.rgb, (2, 2)), cv2.blur(rim, (7, 7)))
        return covers.Cover(*(cv2.warpAffine(layer, matrix, labels.shape) for layer in layers))


def _load(photo: Path) -> Example:
    return Example(read_rgb(photo), read_grey(photo.with_suffix(".png")))


def _pupils(labels: Labels) -> NDArray[np.float64] | None:
    """The lower of the two features on each side of the upper face, if they can be told apart."""
    upper = (labels[: int(len(labels) * 0.6)] == Part.FEATURE).view(np.uint8)
    centres = cv2.connectedComponentsWithStats(upper)[3][1:]
    if len(centres) != 4:
        return None
    sides = centres[centres[:, 0].argsort()].reshape(2, 2, 2)
    return sides[[0, 1], sides[..., 1].argmax(1)]


def _hair_let_down(rng: Generator, rgb: Pixels, labels: Labels) -> Pixels:
    """The person's own hair, moved down over the forehead. Marks it in `labels`."""
    side = len(rgb)
    hair = (labels == Part.GROUND) & (rgb[..., 0] < 0.55 * np.median(rgb[..., 0][labels == Part.BARE]))
    hair[side // 3 :] = False
    matrix = np.array([[1, 0, side * rng.normal(0, 0.05)], [0, rng.uniform(1.2, 2.4), 0]])
    alpha = cv2.warpAffine(variation.mask_of(hair, 2), matrix, (side, side))
    labels[alpha > 127] = Part.GROUND
    return effects.blended(cv2.warpAffine(rgb, matrix, (side, side)), rgb, alpha)


def _blurred(
    rng: Generator, rgb: Pixels, subject: NDArray[np.uint8], width: int
) -> tuple[Pixels, NDArray[np.float32]]:
    blur, kind = np.zeros(2, np.float32), rng.random()
    if rng.random() < 0.2:  # lenses and resampling differ, and neither is a fault
        rgb = cv2.addWeighted(rgb, 1.6, cv2.GaussianBlur(rgb, (0, 0), 1), -0.6, 0)
    elif rng.random() < 0.5:
        rgb = cv2.GaussianBlur(rgb, (3, 3), rng.uniform(0.3, 0.5))
    if kind < 0.45:
        return rgb, blur
    which = int(rng.random() < 0.55)
    amount = rng.uniform(0.2, 1.5) if rng.random() < 0.85 else rng.uniform(1.5, 4)
    soft = cv2.filter2D(rgb, -1, (_defocus, _streak)[which](rng, amount * BLUR_UNITS[which] * width))
    near = variation.mask_of(cv2.dilate(subject, np.ones((rng.integers(3, 12),) * 2)) > 0, 1)
    if kind < 0.55:
        return effects.blended(rgb, soft, near), blur  # only the ground
    blur[which] = min(amount, 2)
    return (effects.blended(soft, rgb, near) if kind < 0.63 else soft), blur


def _defocus(rng: Generator, sigma: float) -> NDArray[np.float32]:
    """A Gaussian, or a lens's disc of the same spread."""
    radius = np.hypot(*np.mgrid[(slice(-int(3 * sigma) - 1, int(3 * sigma) + 2),) * 2])
    gaussian, disc = np.exp(-((radius / sigma) ** 2) / 2), (2 * sigma + 0.4 - radius).clip(0, 1)
    kernel = gaussian if rng.random() < 0.65 else disc
    return (kernel / kernel.sum()).astype(np.float32)


def _streak(rng: Generator, length: float) -> NDArray[np.float32]:
    reach, fine = int(length / 2) + 1, 9
    angle = rng.uniform(0, np.pi) if rng.random() < 0.7 else rng.integers(2) * np.pi / 2
    side = (2 * reach + 1) * fine
    end = np.rint(length / 2 * fine * np.array([np.cos(angle), np.sin(angle)])).astype(int)
    line = cv2.line(np.zeros((side, side), np.float32), side // 2 - end, side // 2 + end, 1, 3)
    kernel = cv2.resize(line, (2 * reach + 1,) * 2, interpolation=cv2.INTER_AREA)
    return kernel / kernel.sum()
