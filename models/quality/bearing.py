"""Which way up a tongue lies in its picture. The segmenter finds it either way, and would not tell."""

import numpy as np

from models.network import Network
from models.segmentation.surface import TONGUE_ROOM
from models.subject import Pixels, Square
from resources import FOLDER
from resources.weights import in_use

WEIGHTS = FOLDER / "tongue_bearing" / "bearing.onnx"
INPUT_SIDE = 48
_PLAINLY = 5  # logits by which upright leads in the picture as it is, for the other three to be spared
_DOUBT = 0.02  # a tongue is upright unless it is less likely so than this


class BearingReader:
    def __init__(self) -> None:
        self.network = Network(in_use(WEIGHTS))

    def quarter_turns(self, rgb: Pixels, square: Square) -> int:
        """How far anticlockwise from upright the tongue in this square lies, from 0 to 3."""
        small = square.widened(TONGUE_ROOM).cut(rgb, INPUT_SIDE)
        first = self._logits(small)
        if first[0] - first[1:].max() > _PLAINLY:
            return 0
        others = [np.roll(self._logits(np.rot90(small, turn)), -turn) for turn in (1, 2, 3)]
        logits = np.mean([first, *others], axis=0)
        odds = np.exp(logits - logits.max())
        return int(odds.argmax()) if odds[0] < _DOUBT * odds.sum() else 0

    def _logits(self, small: Pixels) -> np.ndarray:
        return self.network.run(("logits",), rgb=levelled(small)[None])[0][0]


def levelled(small: Pixels) -> np.ndarray:
    """Channels first, each at one mean and spread, so that exposure and a cast have no say."""
    planes = small.transpose(2, 0, 1).astype(np.float32, order="C")
    return (planes - planes.mean((1, 2), keepdims=True)) / (planes.std((1, 2), keepdims=True) + 4)
