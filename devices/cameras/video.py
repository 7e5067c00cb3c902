"""A USB video camera, whose frames the station locks, proves and labels. See docs/other-cameras.md."""

import io
import secrets
import time

import cv2
import numpy as np
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from devices.calibration.calibration import LOCK_MARK
from devices.cameras.camera import Camera, CameraError, Capture, Notice, Permit, Scene
from devices.cameras.practice import LIVE_WIDTH
from devices.cameras.video_proof import ANSWER_S, KELVIN, thumbnail, unproven_by_chart, unproven_by_photo
from devices.cameras.video_stream import Bgr, VideoStream
from resources.language import Text, text

STOPS = range(-13, -3)  # 1/8192 to 1/16 s
FIRST_STOP = -7
SETTLE_FRAMES = 8  # those that the driver holds, and those that the camera needs to take a new exposure
_HIGHLIGHTS = (170, 240)  # levels, a little over one stop apart
_ORIENTATIONS = (1, 8, 3, 6)  # EXIF's, by quarter turns anticlockwise
_NO_CHART = text("Photograph the chart under Calibration. Until then, this camera's photos are uncalibrated.")


class Meter:
    """The station's own automatic exposure, which unlike the camera's is sure to stop when told."""

    def __init__(self) -> None:
        self._too_dark = float(_HIGHLIGHTS[0])
        self._lowered = False

    def step(self, frame: Bgr) -> int:
        level = float(np.percentile(thumbnail(frame).max(2), 99))  # a chart's white, but not a glint
        if self._lowered:  # where one stop spans more than the range, it must not go up and down for ever
            self._too_dark = min(_HIGHLIGHTS[0], 0.9 * level)
        self._lowered = level > _HIGHLIGHTS[1]
        return -1 if self._lowered else int(level < self._too_dark)


class VideoCamera(Camera):
    def __init__(self, device: str, quarter_turns: int = 0) -> None:
        self._device, self._orientation = device, _ORIENTATIONS[quarter_turns % 4]
        self._stream: VideoStream | None = None
        self._meter = Meter()
        self._stop = FIRST_STOP
        self._unsettled = 0  # frames
        self._live: Bgr | None = None

    @property
    def stream(self) -> VideoStream:
        assert self._stream
        return self._stream

    def connect(self) -> Text:
        self._stream = VideoStream(self._device)
        self._lock_anew()
        return text("{name}", name=self._device)

    def poll(self) -> list[Capture]:
        if self._live is None:
            self.stream.check()
        return []

    def warning(self) -> Notice | None:
        return Notice(self._doubt) if self._chart_stop is None else None

    def lock(self) -> str:
        return "" if self._chart_stop is None else self._name

    def preview(self, scene: Scene) -> bytes | None:
        before = self._live
        frame = self._live = self.stream.fresh_frame() if before is None else self.stream.frame()
        self._unsettled = max(self._unsettled - 1, 0)
        if not self._unsettled:
            self._adjust(scene, frame)
        if before is not None and np.array_equal(frame, before):  # it would pass for keeping still
            self._live = None
            return None
        scale = min(LIVE_WIDTH / frame.shape[1], 1)
        small = cv2.resize(frame, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()

    def rest(self) -> None:
        self._live = None

    def shoot(self, scene: Scene, permit: Permit) -> Capture:
        self.rest()
        if self.stream.controls() != self._controls:  # by another program, or a reset of the camera
            self._lock_anew()
        frame = self._settled_frame(scene, permit)
        taken = time.localtime()
        if scene == "chart":
            self._prove_by_chart(frame)
            proven = True
        else:
            proven = self._stop == self._chart_stop and not unproven_by_photo(self.stream, frame, self._stop)
        permit.check()  # nothing else holds this frame, so one that is no longer wanted need not exist
        return Capture(self._jpeg(frame, taken, proven), time.strftime("%Y%m%d-%H%M%S.jpg", taken))

    def close(self) -> list[Capture]:
        if self._stream:
            self._stream.close()
        self._stream = self._live = None
        return []

    def _lock_anew(self) -> None:
        """Each lock has a name of its own, and needs its own chart.

        A camera that leaves automatic mode may keep whatever gain it had just then, and report none. The
        same settings then give another picture, which no proof by steps can see.
        """
        self.stream.make_manual()
        self._expose(self._stop)
        self._name = ""
        self._chart_stop: int | None = None
        self._doubt = _NO_CHART

    def _expose(self, stop: int) -> None:
        self.stream.expose(stop, KELVIN)
        self._stop, self._unsettled, self._controls = stop, SETTLE_FRAMES, self.stream.controls()

    def _adjust(self, scene: Scene, frame: Bgr) -> None:
        """Patients get the exposure that the chart got."""
        held = None if scene == "chart" else self._chart_stop
        stop = self._stop + self._meter.step(frame) if held is None else held
        if stop != self._stop and stop in STOPS:
            if self.stream.controls() != self._controls:
                self._lock_anew()
            self._expose(stop)

    def _settled_frame(self, scene: Scene, permit: Permit) -> Bgr:
        for _ in STOPS:
            permit.check()
            for _ in zip(range(self._unsettled), self.stream.frames(ANSWER_S), strict=False):
                pass
            self._unsettled = 0
            frame = self.stream.fresh_frame()
            self._adjust(scene, frame)
            if not self._unsettled:
                return frame
        raise CameraError(text("The picture keeps changing in brightness: check the lamp, then shoot again."))

    def _prove_by_chart(self, frame: Bgr) -> None:
        if failed := unproven_by_chart(self.stream, frame, self._stop):
            self._chart_stop = None
            self._doubt = text(
                "The picture does not show that the camera holds its {settings}, so photos are uncalibrated. "
                "Check the lamp, keep the chart still, and photograph it again.",
                settings=failed,
            )
            raise CameraError(self._doubt)
        if self._stop != self._chart_stop:  # this photo may yet be refused, and the last chart cannot serve
            self._name = secrets.token_hex(8)
        self._chart_stop = self._stop

    def _jpeg(self, frame: Bgr, taken: time.struct_time, proven: bool) -> bytes:
        """With the EXIF data that a frame lacks. Settings that are not proven are recorded as automatic."""
        tag, exif = ExifTags.Base, Image.Exif()
        exif[tag.Model] = self._device.encode("ascii", "backslashreplace").decode()  # EXIF's text is ASCII
        exif[tag.Orientation] = self._orientation
        exif[tag.ImageDescription] = LOCK_MARK + (self._name if proven else "")
        exif[ExifTags.IFD.Exif] = {
            tag.DateTimeOriginal: time.strftime("%Y:%m:%d %H:%M:%S", taken),
            tag.ExposureProgram: 1 if proven else 2,
            tag.WhiteBalance: int(proven),
        } | ({tag.ExposureTime: IFDRational(1, 2**-self._stop)} if proven else {})
        file = io.BytesIO()
        picture = Image.fromarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
        picture.save(file, "JPEG", quality=95, subsampling=0, exif=exif)
        return file.getvalue()
