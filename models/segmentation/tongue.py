"""Finding the tongue: a coarse look at the whole photo, then a close look at what it found."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from models.network import Network
from models.subject import SIDE, Labels, Pixels, Square, Subject
from resources import FOLDER
from resources.weights import in_use

WEIGHTS = FOLDER / "tongue_segmenter" / "tongue.onnx"
FINDER_SIDE = 192
OUTLINER_SIDE = 256
_SMALLEST_PX = 24  # of the finder's input; a tongue smaller still has too little detail to read
_SURE = 0.85  # mean probability inside an outline; every held-back tongue has more
_RIM_PX = 4  # of the square; a tongue that fits its square leaves 32
_MAX_LOOKS, _WIDER = 3, 1.15  # enough for a tongue twice as long as the finder took it to be
_USUAL_RED, _MAX_GAIN = 200, 5  # a dark picture is brightened, at its 95th percentile, as if well lit


class TongueSegmenter:
    def __init__(self, weights: Path | None = None) -> None:
        weights = weights or in_use(WEIGHTS)
        # One file, loaded twice: OpenCV would plan its buffers anew at every change of size.
        self._finder = Network(weights)
        self._outliner = Network(weights)
        self.networks = [self._finder, self._outliner]

    def find(self, rgb: Pixels, mirrored: bool = True) -> Subject | None:
        rows, columns = rgb.shape[:2]
        side = max(rows, columns)
        frame = Square((1 - side / columns) / 2, (1 - side / rows) / 2, side / columns, side / rows)
        rough = largest_patch(_logits(self._finder, frame.cut(rgb, FINDER_SIDE), FINDER_SIDE) > 0)
        if rough.sum() < _SMALLEST_PX:
            return None
        return self.outline(rgb, _square_around(rough, frame, rgb.shape), mirrored)

    def outline(self, rgb: Pixels, near: Square, mirrored: bool = False) -> Subject | None:
        """The tongue that roughly fills this square, if any. A look in the mirror steadies its edge."""
        near, cut, logits = self._whole_look(rgb, near)
        if mirrored:
            logits = (logits + cv2.flip(_logits(self._outliner, cv2.flip(cut, 1), SIDE), 1)) / 2
        mask = largest_patch(logits > 0)
        if not mask.any() or cv2.mean(1 / (1 + np.exp(-logits.clip(-20, 20))), mask)[0] < _SURE:
            return None
        square = _square_around(mask, near, rgb.shape)
        # Move the logits, not the mask, to the final square: the outline keeps its sub-pixel accuracy.
        scale = square.width / near.width
        shift = np.array([(square.left - near.left) / near.width, (square.top - near.top) / near.height])
        to_near = np.column_stack([np.eye(2) * scale, shift * SIDE + (scale - 1) / 2])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        moved = cv2.warpAffine(logits, to_near, (SIDE, SIDE), flags=flags, borderValue=-20)
        return Subject("tongue", square, square.cut(rgb), filled(largest_patch(moved > 0)))

    def _whole_look(self, rgb: Pixels, near: Square) -> tuple[Square, Pixels, NDArray[np.float32]]:
        """A square that the tongue does not run out of, which would clip its outline, and what it shows."""
        for looks_left in reversed(range(_MAX_LOOKS)):
            cut = _brightened(near.cut(rgb, OUTLINER_SIDE))
            logits = _logits(self._outliner, cut, SIDE)
            found = logits > 0
            if not (looks_left and _on_rim(found) and _on_rim(mask := largest_patch(found))):
                break
            near = _square_around(mask, near, rgb.shape).widened(_WIDER)
        return near, cut, logits


def largest_patch(mask: NDArray[np.bool_]) -> Labels:
    """The largest connected part."""
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    if count <= 2:
        return mask.view(np.uint8)
    return (parts == np.bincount(parts[mask]).argmax()).view(np.uint8)


def filled(mask: Labels) -> Labels:
    """Without its holes, since what a tongue surrounds may be a lesion."""
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(mask.copy(), contours, -1, 1, cv2.FILLED)


def _on_rim(mask: NDArray[np.bool_ | np.uint8]) -> bool:
    return bool(np.count_nonzero(mask) > np.count_nonzero(mask[_RIM_PX:-_RIM_PX, _RIM_PX:-_RIM_PX]))


def _brightened(cut: Pixels) -> Pixels:
    """Only a close cut: a whole photo may be dark for its ground alone, and the tongue would burn out."""
    gain = np.clip(_USUAL_RED / max(np.percentile(cut[::4, ::4, 0], 95), 1), 1, _MAX_GAIN)
    return cv2.convertScaleAbs(cut, alpha=float(gain))


def _logits(network: Network, rgb: Pixels, side: int) -> NDArray[np.float32]:
    (logits,) = network.run(("logits",), rgb=cv2.dnn.blobFromImage(rgb, 1 / 255))
    return cv2.resize(logits[0, 0], (side, side))


def _square_around(mask: Labels, within: Square, shape: tuple[int, ...]) -> Square:
    step = within.width * shape[1] / len(mask)
    left, top, width, height = (value * step for value in cv2.boundingRect(mask))
    return Square.around((left + within.left * shape[1], top + within.top * shape[0], width, height), shape)
