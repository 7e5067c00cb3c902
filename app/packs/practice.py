"""The practice cohort: the practice tongue, drawn a little differently for each made-up patient."""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from app.packs.protocol import PRACTICE_OUTCOMES
from app.packs.training import observer
from app.screening.result import Shot
from app.screening.screener import Screener
from devices.photo import decode_photo, read_photo
from models.intake import Intake
from models.risk.result import PRACTICE
from models.subject import Pixels
from models.training.cache import digest
from models.training.data.cohort import Case
from resources import FOLDER
from resources.colour import D65, STEPS, from_lab, picture_lab, steps_to_bytes

_REDNESS = {"no": -4.0, "yes": 4.0}  # a* added to the tongue, so that the practice visit lies between
_AGE_SKEW = {"no": 1.5, "yes": 0.65}  # so that the baseline has something to find too
_REDNESS_SPREAD = 2.5  # the two overlap, as real classes do


def practice_cases(screener: Screener) -> Iterator[Case]:
    """The outcome shows in the tongue's redness, and a little in age."""
    rgb = read_photo(FOLDER / "practice" / "tongue.jpg").rgb
    subject = screener.inspector.inspect("tongue", rgb).subject
    assert subject is not None
    tongue = cv2.GaussianBlur(subject.labels_on_photo(rgb.shape[1::-1]).astype(np.float32), (0, 0), 4)
    lab = picture_lab(rgb)
    for outcome, count in PRACTICE_OUTCOMES.items():
        for place, age in enumerate(
            (18 + 72 * np.linspace(0, 1, count) ** _AGE_SKEW[outcome]).round().tolist()
        ):
            number = 2 * place + (outcome == "yes")
            intake = Intake(age, "male" if place % 2 else "female")
            observe = observer(screener, {"tongue": partial(_shot, lab, tongue, _REDNESS[outcome], number)})
            yield Case(f"practice-{number}", intake, outcome, {"tongue": digest(PRACTICE, number)}, observe)


def _shot(lab: np.ndarray, tongue: np.ndarray, redness: float, seed: int) -> Shot:
    random = np.random.default_rng(seed)
    own = random.normal((0, redness, 0), (2, _REDNESS_SPREAD, 2)).astype(np.float32)
    light = random.normal(0, (2, 0.7, 1)).astype(np.float32)
    shift = cv2.transform(tongue, np.column_stack([own, light]))  # tongue x own + light
    rgb = steps_to_bytes(from_lab(lab + shift, D65) * STEPS)
    quality = (cv2.IMWRITE_JPEG_QUALITY, int(random.integers(88, 99)))
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(_posed(rgb, random), cv2.COLOR_RGB2BGR), quality)
    # Resampling blurs the picture enough to fail the quality check.
    return Shot(decode_photo(jpeg.tobytes(), f"practice-{seed}.jpg"), despite_quality=True)


def _posed(rgb: Pixels, random: np.random.Generator) -> Pixels:
    rows, columns = rgb.shape[:2]
    pose = cv2.getRotationMatrix2D((columns / 2, rows / 2), random.normal(0, 2), random.normal(1, 0.03))
    return cv2.warpAffine(rgb, pose, (columns, rows), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
