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

from devices.cameras.camera import UNPLUGGED, Camera, CameraLost, Capture, Scene
from devices.photo import read_photo
from resources import FOLDER
from resources.language import Text, text

SimulatedFault: TypeAlias = Literal["blur", "cover", "tint", "unplug"]
LIVE_WIDTH = 1056  # px, as a Canon's live view
BLUR = 0.006  # Gaussian sigma, as a share of the picture's width
TINT = (1.0, 0.93, 0.8)  # gains on R, G and B: an ageing, yellowed lamp
_MASK_BLUE = (150, 195, 220)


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

    def shoot(self, scene: Scene) -> Capture:
        self.poll()
        return Capture(self._jpeg(scene, self._faults.active, live=False), f"practice-{scene}.jpg")


def _jpeg(scene: Scene, faults: frozenset[SimulatedFault], live: bool) -> bytes:
    rgb = _spoil(_picture(scene), faults)
    if live:
        scale = LIVE_WIDTH / rgb.shape[1]
        rgb = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=95, exif=_exif())
    return file.getvalue()


def _picture(scene: Scene) -> NDArray[np.uint8]:
    if scene == "chart":
        from devices.calibration.practice import draw_chart

        return draw_chart()
    return read_photo(FOLDER / "practice" / f"{scene}.jpg").rgb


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
