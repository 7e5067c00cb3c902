"""A camera that shows generated pictures, and can go wrong on request."""

import io
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from devices.calibration.chart import CELLS, COLUMNS, ROWS, reference_lab
from devices.cameras.camera import UNPLUGGED, Camera, CameraLost, Capture, Permit, Scene
from devices.photo import read_photo
from resources import FOLDER
from resources.colour import D50, from_lab, to_bytes
from resources.language import Text, text

SimulatedFault: TypeAlias = Literal["blur", "cover", "tint", "unplug"]
LIVE_WIDTH = 1056  # px, as a Canon's live view
BLUR = 0.006  # Gaussian sigma, as a share of the picture's width
TINT = (1.0, 0.93, 0.8)  # gains on R, G and B: an ageing, yellowed lamp
_MASK_BLUE = (150, 195, 220)
_CARD, _CHAMBER = (44, 44, 45), (22, 21, 21)


@dataclass
class SimulatedFaults:
    """What is wrong just now. It outlives a connection, as a pulled cable does."""

    active: frozenset[SimulatedFault] = frozenset()

    def switch(self, fault: SimulatedFault, on: bool) -> None:
        self.active = self.active | {fault} if on else self.active - {fault}


class PracticeCamera(Camera):
    def __init__(self, faults: SimulatedFaults) -> None:
        self._faults = faults
        self._jpeg = lru_cache(maxsize=4)(_jpeg)

    def connect(self) -> Text:
        self.poll()
        return text("Practice camera")

    def poll(self) -> list[Capture]:
        if "unplug" in self._faults.active:
            raise CameraLost(UNPLUGGED)
        return []

    def preview(self, scene: Scene) -> bytes:
        return self._jpeg(scene, self._faults.active, live=True)

    def shoot(self, scene: Scene, permit: Permit | None = None) -> Capture:
        """The practice records are made without a link, and so without a permit."""
        self.poll()
        if permit:
            permit.check()
        return Capture(self._jpeg(scene, self._faults.active, live=False), f"practice-{scene}.jpg")


def _jpeg(scene: Scene, faults: frozenset[SimulatedFault], live: bool) -> bytes:
    rgb = draw_chart() if scene == "chart" else read_photo(FOLDER / "practice" / f"{scene}.jpg").rgb
    rgb = _spoil(rgb, faults)
    if live:
        scale = LIVE_WIDTH / rgb.shape[1]
        rgb = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=95, exif=_exif())
    return file.getvalue()


def draw_chart(
    size: tuple[int, int] = (1056, 704), colours: NDArray[np.uint8] | None = None
) -> NDArray[np.uint8]:
    """The chart held a little askew in a dark chamber; in its true colours, unless 24 others are given."""
    colours = to_bytes(from_lab(reference_lab("after-2014"), D50)) if colours is None else colours
    width, height = size
    pitch = min(width / COLUMNS, height / ROWS) * 0.62
    picture = np.full((height, width, 3), _CHAMBER, np.uint8)
    tilt = cv2.getRotationMatrix2D((0, 0), 2, pitch)[:, :2]
    corners = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
    card = corners * (COLUMNS + 0.6, ROWS + 0.6)
    patches = CELLS[:, None] - CELLS.mean(0) + corners * 0.86
    for outline, colour in zip([card, *patches], [_CARD, *colours.tolist()], strict=True):
        sixteenths = np.rint((outline @ tilt.T + (width / 2, height / 2)) * 16).astype(np.int32)
        cv2.fillConvexPoly(picture, sixteenths, colour, cv2.LINE_AA, shift=4)
    return picture


def _spoil(rgb: NDArray[np.uint8], faults: frozenset[SimulatedFault]) -> NDArray[np.uint8]:
    rows, columns = rgb.shape[:2]
    if "cover" in faults:  # a surgical mask, pulled half down
        centre, half_size = (columns // 2, int(rows * 0.8)), (int(columns * 0.2), int(rows * 0.2))
        rgb = cv2.ellipse(rgb.copy(), centre, half_size, 0, 0, 360, _MASK_BLUE, cv2.FILLED, cv2.LINE_AA)
    if "tint" in faults:
        rgb = cv2.transform(rgb, np.diag(TINT))
    if "blur" in faults:
        rgb = cv2.GaussianBlur(rgb, (0, 0), BLUR * columns)
    return rgb


def _exif() -> Image.Exif:
    """The DS01-B protocol, kept."""
    tag = ExifTags.Base
    exif = Image.Exif()
    exif[tag.Model] = "Wangzhen practice camera"
    exif[ExifTags.IFD.Exif] = {
        tag.ExposureProgram: 1,
        tag.ExposureTime: IFDRational(1, 200),
        tag.FNumber: IFDRational(56, 10),
        tag.ISOSpeedRatings: 200,
        tag.WhiteBalance: 1,
        tag.ColorSpace: 1,
    }
    return exif
