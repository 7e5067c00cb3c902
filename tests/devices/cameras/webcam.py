"""A USB video camera behind OpenCV's `VideoCapture`, with the ways in which real ones misbehave.

Its clock advances by frames, so a proof that takes seconds runs at once.
"""

from collections import deque
from dataclasses import dataclass, field
from types import SimpleNamespace

import cv2
import numpy as np

from devices.cameras import video_stream
from resources.colour import decode, to_bytes

LIGHT_BOX, LAPTOP = "USB Camera (0c45:6366)", "Integrated Camera (04f2:b6be)"
RIGHT_STOP = -7  # at which a scene comes out as it was given
_LINEAR = decode(np.arange(256) / 255)
_MIDDLE = np.log2(0.18)


@dataclass(eq=False)
class Webcam:
    name: str = "USB Camera"
    usb: tuple[int, int] = (0x0C45, 0x6366)
    system: str = "linux"
    size: tuple[int, int] = (1056, 704)  # its largest; it starts at 640x480
    fps: float = 10
    latency: int = 2  # frames before a control shows
    deaf: tuple[str, ...] = ()  # "exposure", "colour": accepted and read back, but the camera stays automatic
    gain_loop_s: float | None = None  # time constants of automatic loops that run on in manual mode
    colour_loop_s: float | None = None
    most_gain: float = 6  # stops
    contrast: float = 1  # of its tone curve, against sRGB's
    sway: float = 0  # of the subject, in a second: as a share of the width, in radians, and of its size
    wobble: float = 0  # of the light on the subject, in stops in a second
    seed: int = 0
    plugged: bool = True
    held_by_another: bool = False
    frozen: bool = False
    opened: int = 0
    now_s: float = 0
    controls: dict = field(default_factory=dict)

    def __post_init__(self):
        self._random = np.random.default_rng(self.seed)
        self._backend = video_stream.BACKENDS[self.system]
        self._queue, self._pending = deque(), deque()
        self._format, self._asked = (min(640, self.size[0]), 480), {}
        self._place, self._light = np.zeros(4), 0.0
        self._gain = self._tint = 0.0  # in stops, and reported nowhere
        self._scene = self._last = None
        self.power_on()
        self.show(np.full((2, 3, 3), (190, 150, 140), np.uint8))

    def power_on(self):
        linux = self.system == "linux"
        self.controls = {cv2.CAP_PROP_AUTO_EXPOSURE: 3 if linux else 1, cv2.CAP_PROP_AUTO_WB: 1}
        self._active = dict(self.controls)

    def show(self, rgb):
        """What the driver holds of the scene before is still to be read."""
        if self._scene is not None:
            self._queue.extend(self._expose() for _ in range(self._buffers - len(self._queue)))
        scale = max(self.size) / max(rgb.shape[:2])
        self._scene = cv2.resize(rgb[..., ::-1], None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        self._means = np.log2(_LINEAR[self._scene[::4, ::4]].mean((0, 1)) + 1e-6)
        self._noise = self._random.integers(0, 3, (len(self._scene) + 64, *self._scene.shape[1:]), np.uint8)

    @property
    def unasked(self):
        """What it adds of its own to the brightness and the redness, in stops."""
        return self._gain, self._tint

    def run(self, seconds):
        for _ in range(round(seconds * self.fps)):
            self._advance()

    # What OpenCV offers.

    def set(self, control, value):
        if control in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT):
            self._asked[control] = value
            if len(self._asked) == 2:
                self._format = min(self._asked[cv2.CAP_PROP_FRAME_WIDTH], self.size[0]), self.size[1]
            return True
        if self.system == "linux" and control == cv2.CAP_PROP_EXPOSURE and self._automatic(self.controls)[0]:
            return False
        if self.system == "win32" and control == cv2.CAP_PROP_WB_TEMPERATURE:
            return False
        self.controls[control] = value
        return True

    def get(self, control):
        return float(self.controls.get(control, -1))

    def grab(self):
        if self.system != "win32" and self.plugged:  # DirectShow's only says that the camera is there
            self._queue.popleft() if self._queue else self._advance()
        return self.plugged and not self.held_by_another

    def read(self):
        if not self.plugged or self.held_by_another:
            return False, None
        if self.frozen and self._last is not None:
            self._advance()
        else:
            self._last = self._queue.popleft() if self._queue else self._expose()
        shrink = self._format[0] / self.size[0]
        return True, self._last if shrink == 1 else cv2.resize(self._last, None, fx=shrink, fy=shrink)

    def release(self):
        self._queue.clear()

    @property
    def _buffers(self):
        return 1 if self.system == "win32" else 4

    def _automatic(self, controls):
        manual = 1 if self.system == "linux" else 0
        return (
            "exposure" in self.deaf or controls[cv2.CAP_PROP_AUTO_EXPOSURE] != manual,
            "colour" in self.deaf or controls[cv2.CAP_PROP_AUTO_WB] != 0,
        )

    def _advance(self):
        """One frame's time. Returns the gains on blue, green and red, in stops."""
        step_s = 1 / self.fps
        self.now_s += step_s
        self._pending.append(dict(self.controls))
        while len(self._pending) > self.latency:
            self._active = self._pending.popleft()
        self._place += self._random.normal(0, self.sway * step_s**0.5, 4) - self._place * step_s / 3
        self._light += self._random.normal(0, self.wobble * step_s**0.5) - self._light * step_s / 3
        auto_exposure, auto_colour = self._automatic(self._active)
        stops = tint = 0.0
        if not auto_exposure and (value := self._active.get(cv2.CAP_PROP_EXPOSURE)) is not None:
            stops = (np.log2(value / 10_000) if self.system == "linux" else value) - RIGHT_STOP
        if not auto_colour:
            tint = 2500 * (1 / 5000 - 1 / self._active.get(self._backend.kelvin_control, 5000)) * 4
        if loop_s := self.gain_loop_s or (0.5 if auto_exposure else None):
            wanted = min(_MIDDLE - self._means[1] - stops, self.most_gain)
            self._gain += (wanted - self._gain) * (1 - np.exp(-step_s / loop_s))
        if loop_s := self.colour_loop_s or (2 if auto_colour else None):
            wanted = self._means[0] - self._means[2] - tint  # it takes the world for grey
            self._tint += (wanted - self._tint) * (1 - np.exp(-step_s / loop_s))
        return stops + self._gain + self._light + (tint + self._tint) * np.array([-0.5, 0, 0.5])

    def _expose(self):
        linear = np.clip(_LINEAR[:, None] * 2 ** self._advance(), 0, 1)
        frame = cv2.LUT(self._scene, to_bytes(linear**self.contrast)[:, None])
        if self.sway:
            turn, zoom = self._place[2:]
            move = cv2.getRotationMatrix2D(np.divide(frame.shape[1::-1], 2), np.degrees(turn), 1 + zoom)
            move[:, 2] += self._place[:2] * frame.shape[1]
            frame = cv2.warpAffine(frame, move, frame.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        first = round(self.now_s * self.fps) % 64
        return cv2.add(frame, self._noise[first : first + len(frame)])


def plug_in(patch, *webcams):
    """In the order in which the system counts them, which closes up when one is unplugged."""

    def present():
        return [each for each in webcams if each.plugged]

    def listed(api):
        assert api == video_stream.BACKEND.api
        return [
            SimpleNamespace(
                index=n, name=it.name, vid=it.usb[0], pid=it.usb[1], path=f"port{webcams.index(it)}"
            )
            for n, it in enumerate(present())
        ]

    def opened(index, api):
        assert api == video_stream.BACKEND.api
        webcam = present()[index]
        webcam.opened += 1
        return webcam

    patch.setattr(video_stream, "BACKEND", video_stream.BACKENDS[webcams[0].system])
    patch.setattr(video_stream, "monotonic", lambda: sum(each.now_s for each in webcams))
    patch.setattr("cv2_enumerate_cameras.enumerate_cameras", listed)
    patch.setattr(cv2, "VideoCapture", opened)
