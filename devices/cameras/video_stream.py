"""A USB video (UVC) camera as OpenCV offers it: finding it by name, its frames and its controls."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from time import monotonic

import cv2
import numpy as np
from numpy.typing import NDArray

from devices.cameras.camera import UNPLUGGED, CameraLost
from resources.language import text

Bgr = NDArray[np.uint8]
BUFFERS = 4  # that V4L2 fills and then holds, for however long nobody reads
_LARGEST = 10_000  # px; a driver answers with the nearest size that it has
_FROZEN_S = 2  # a driver may repeat a frame a few times, to keep up its rate
_READ_TRIES = 3  # a frame can arrive torn
_OTHER_CONTROLS = (
    *(cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_GAIN, cv2.CAP_PROP_BACKLIGHT),
    *(cv2.CAP_PROP_BRIGHTNESS, cv2.CAP_PROP_CONTRAST, cv2.CAP_PROP_GAMMA),
    *(cv2.CAP_PROP_SATURATION, cv2.CAP_PROP_HUE),
)


@dataclass(frozen=True)
class Backend:
    """OpenCV hands a control's value to the system as it is, and each system reads it differently."""

    api: int
    manual_exposure: int
    kelvin_control: int
    units_per_s: int | None  # of the exposure; None where it is counted in powers of two


BACKENDS = {
    "linux": Backend(cv2.CAP_V4L2, 1, cv2.CAP_PROP_WB_TEMPERATURE, 10_000),
    "win32": Backend(cv2.CAP_DSHOW, 0, cv2.CAP_PROP_WHITE_BALANCE_BLUE_U, None),
    "darwin": Backend(cv2.CAP_AVFOUNDATION, 0, cv2.CAP_PROP_WB_TEMPERATURE, None),  # it sets no control
}
BACKEND = BACKENDS.get(sys.platform, BACKENDS["linux"])


def video_devices() -> dict[str, int]:
    """OpenCV's index of each, by a name that lasts. Unplugging a camera passes its index to another."""
    from cv2_enumerate_cameras import enumerate_cameras

    found = enumerate_cameras(BACKEND.api)
    names = [f"{it.name} ({it.vid:04x}:{it.pid:04x})" if it.vid and it.pid else it.name for it in found]
    alike = Counter(names)
    return {
        name if alike[name] == 1 else f"{name} {it.path}": it.index
        for name, it in zip(names, found, strict=True)
    }


class VideoStream:
    def __init__(self, device: str) -> None:
        if (index := video_devices().get(device)) is None:
            raise CameraLost(
                text("{name} is not found: plug it in, or choose another under Camera.", name=device)
            )
        self._capture = cv2.VideoCapture(index, BACKEND.api)
        mjpeg = (cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # or USB 2 carries few large frames
        size = (cv2.CAP_PROP_FRAME_WIDTH, _LARGEST), (cv2.CAP_PROP_FRAME_HEIGHT, _LARGEST)
        for control, value in (mjpeg, *size, mjpeg):  # V4L2 needs the format first, and DirectShow last
            self._capture.set(control, value)
        try:
            self.frame()
        except CameraLost:
            self.close()
            raise CameraLost(
                text("The camera gives no picture: close other programs that use it, and allow access to it.")
            ) from None

    def close(self) -> None:
        self._capture.release()

    def check(self) -> None:
        """Without decoding a frame."""
        if not self._capture.grab():
            self.frame()

    def frame(self) -> Bgr:
        for _ in range(_READ_TRIES):
            try:
                read, frame = self._capture.read()
            except cv2.error:
                continue
            if read and frame.ndim == 3:
                return np.asarray(frame, np.uint8)
        raise CameraLost(UNPLUGGED)

    def fresh_frame(self) -> Bgr:
        """One that was exposed after this call. A held frame may show the previous patient."""
        held = self.frame()  # DirectShow holds one, and gives it up only when it is read
        for _ in range(BUFFERS):
            self._capture.grab()
        for frame in self.frames(_FROZEN_S):
            if not (np.array_equal(frame, held) and np.ptp(frame)):  # only a blank picture has no noise
                return frame
        raise CameraLost(text("The camera's picture is frozen: unplug it and plug it in again."))

    def frames(self, seconds: float) -> Iterator[Bgr]:
        deadline_s = monotonic() + seconds
        yield self.frame()
        while monotonic() < deadline_s:
            yield self.frame()

    def make_manual(self) -> None:
        """Whether a control was accepted says nothing of what the camera does, so no answer is looked at."""
        self._capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, BACKEND.manual_exposure)
        for control in (cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_BACKLIGHT, cv2.CAP_PROP_GAIN):
            self._capture.set(control, 0)

    def expose(self, stop: int, kelvin: int) -> None:
        """For 2 ** `stop` seconds. DirectShow knows only whole stops, and so do many cameras."""
        units = BACKEND.units_per_s
        self._capture.set(cv2.CAP_PROP_EXPOSURE, max(round(units * 2.0**stop), 1) if units else stop)
        self._capture.set(BACKEND.kelvin_control, kelvin)

    def controls(self) -> tuple[float, ...]:
        """As the driver reports them. That proves no lock, but a change shows that one was broken."""
        controls = (cv2.CAP_PROP_EXPOSURE, BACKEND.kelvin_control, *_OTHER_CONTROLS)
        return tuple(map(self._capture.get, controls))
