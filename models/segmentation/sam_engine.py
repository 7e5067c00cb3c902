"""SAM with no one to prompt it: the station's own segmenter says where to look, and SAM draws the edge."""

from dataclasses import replace

import cv2
import numpy as np

from models.segmentation.face import FaceSegmenter
from models.segmentation.sam_prompt import Prompt, SamWeights, with_context
from models.segmentation.tongue import TongueSegmenter, filled, largest_patch
from models.subject import Pixels, Subject
from resources.extra import require_extra


class SamSegmenter:
    def __init__(self, finder: TongueSegmenter | FaceSegmenter, weights: SamWeights) -> None:
        require_extra()
        from models.segmentation.sam import Sam

        self._finder, self._sam = finder, Sam(weights)

    def find(self, rgb: Pixels) -> Subject | None:
        if (found := self._finder.find(rgb)) is None:
            return None
        square = found.square
        left, top, width, height = np.array(cv2.boundingRect(found.labels)) / len(found.labels)
        first, second = (
            (square.left + x * square.width, square.top + y * square.height)
            for x, y in ((left, top), (left + width, top + height))
        )
        mask = self._sam.mask(self._sam.encode(rgb, with_context(square)), Prompt((first, second)))
        if not mask.any():
            return None
        if found.view == "tongue":
            return Subject.from_labels("tongue", rgb, filled(largest_patch(mask > 0)))
        # SAM knows nothing of a face's regions, so it only trims them.
        return replace(found, labels=found.labels * (square.cut(mask * np.uint8(255)) > 127))
