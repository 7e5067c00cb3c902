"""A Canon EOS body, tethered through libgphoto2. The reason for each step is in docs/camera.md."""

import locale
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath

import gphoto2 as gp

from devices.cameras.camera import (
    HUNG,
    UNPLUGGED,
    Camera,
    CameraError,
    CameraLost,
    Capture,
    Notice,
    Permit,
    Remedy,
    Scene,
)
from devices.cameras.canon_settings import CanonSettings
from devices.profile import Profile
from resources.language import Text, text

BUSY_TRIES = 5
_NO_FOCUS = text("The camera could not focus: check the lamp and the chin rest, then shoot again.")
_NO_LIVE_VIEW = text("There is no live view: enable it in the camera's menu. The space bar still shoots.")


class CanonCamera(Camera):
    busy_s = 0.2  # doubles with each try: 6 s in all
    file_s = 10.0  # an 18 MP RAW and JPEG cross USB 2 in about 3 s
    no_frame_s = 8.0  # the mirror rises in about 1 s

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._body: gp.Camera | None = None
        self._live = False
        self._last_frame_s = 0.0
        self._photos: list[Capture] = []

    def connect(self) -> Text:
        # Qt adopts the user's locale, and the driver would then answer 手动 for Manual. Qt's own language
        # comes from the environment, so this leaves it alone.
        locale.setlocale(locale.LC_MESSAGES, "C")
        with _explained():
            self._body = self._open()
            self._settings = CanonSettings(self._body, self._profile)
            self._drain()
            self._settings.apply()
            with suppress(gp.GPhoto2Error):  # a program that crashed may have left the mirror up
                self._settings.write("viewfinder", 0)
        return text("{name}", name=self._settings.model)

    def poll(self) -> list[Capture]:
        with _explained(), _unless_busy():  # an event wait always crosses the cable; other calls are cached
            self._drain()
            self._settings.keep()
        return self._take_photos()

    def advice(self) -> Notice | None:
        return self._settings.advice()

    def warning(self) -> Notice | None:
        blind = self._live and time.monotonic() - self._last_frame_s > self.no_frame_s
        return Notice(_NO_LIVE_VIEW) if blind else self._settings.warning()

    def preview(self, scene: Scene) -> bytes | None:
        assert self._body
        if not self._live:
            self._live, self._last_frame_s = True, time.monotonic()
        with _explained(), _unless_busy(gp.GP_ERROR):
            file = self._body.capture_preview()
            self._last_frame_s = time.monotonic()
            return bytes(file.get_data_and_size())
        return None

    def rest(self) -> None:
        if self._live:
            with _explained(), _unless_busy():
                self._settings.write("viewfinder", 0)
                self._live = False

    def shoot(self, scene: Scene, permit: Permit) -> Capture:
        self.rest()  # the body cannot focus with the mirror up
        with _explained():
            earlier = self._press(permit)
            return self._await_photo(earlier)

    def close(self) -> list[Capture]:
        if self._body:
            with suppress(CameraLost):
                self.rest()
            with suppress(gp.GPhoto2Error):
                self._body.exit()
            self._body = None
        return self._take_photos()

    def _open(self) -> gp.Camera:
        body, ports, models = gp.Camera(), gp.PortInfoList(), gp.CameraAbilitiesList()
        ports.load()
        models.load()
        model, port = self._detect(ports, models)
        body.set_abilities(models[models.lookup_model(model)])
        body.set_port_info(ports[ports.lookup_path(port)])
        body.init()
        return body

    def _detect(self, ports: gp.PortInfoList, models: gp.CameraAbilitiesList) -> tuple[str, str]:
        for model, port in models.detect(ports).items():
            if model.startswith("Canon"):
                return model, port
        raise gp.GPhoto2Error(gp.GP_ERROR_MODEL_NOT_FOUND)

    def _press(self, permit: Permit) -> int:
        """Fire the shutter. Returns how many photos had come before it."""
        assert self._body
        for attempt in range(BUSY_TRIES):
            try:
                self._drain()  # the driver discards waiting events as it fires, and their files with them
                permit.check()
                self._body.trigger_capture()  # unlike `capture`, this leaves the waiting to us
                return len(self._photos)
            except gp.GPhoto2Error as error:
                if error.code not in (gp.GP_ERROR, gp.GP_ERROR_CAMERA_BUSY):
                    raise
                self._let_go()
                if error.code == gp.GP_ERROR:
                    self._drain()  # a pulled cable can give the same code, but then this fails too
                    raise CameraError(_NO_FOCUS) from None
            permit.check(after_s=self.busy_s * 2**attempt)
        raise CameraLost(text("The camera stays busy: if the next shot fails too, switch it off and on."))

    def _let_go(self) -> None:
        """A refused shot leaves the button half pressed, and the body then refuses every other."""
        for step in ("Release Full", "Release Half"):
            with suppress(gp.GPhoto2Error):
                self._settings.write("eosremoterelease", step)

    def _await_photo(self, earlier: int) -> Capture:
        deadline_s = time.monotonic() + self.file_s
        while len(self._photos) == earlier:
            if time.monotonic() > deadline_s:
                # Only a new session makes sure that this file cannot come as the answer to a later shot.
                raise CameraLost(text("No photo came from the camera: shoot again."))
            self._drain(wait_ms=20)
        self._drain()
        return self._photos.pop()  # files come in the order taken; any before it are strays

    def _drain(self, wait_ms: int = 0) -> None:
        """Take in every waiting event, and fetch every file."""
        assert self._body
        while True:
            kind, event = self._body.wait_for_event(wait_ms)
            if kind == gp.GP_EVENT_TIMEOUT:
                return
            if kind == gp.GP_EVENT_FILE_ADDED:
                self._fetch(event.folder, event.name)
                wait_ms = 0
            elif kind == gp.GP_EVENT_UNKNOWN:
                self._settings.stale = True

    def _fetch(self, folder: str, name: str) -> None:
        assert self._body
        if PurePosixPath(name).suffix.lower() in (".jpg", ".jpeg"):  # RAW may come before or after
            file = self._body.file_get(folder, name, gp.GP_FILE_TYPE_NORMAL)
            self._photos.append(Capture(bytes(file.get_data_and_size()), time.strftime("%Y%m%d-%H%M%S.jpg")))
        with suppress(gp.GPhoto2Error):  # the driver keeps a copy of each file until it is deleted
            self._body.file_delete(folder, name)

    def _take_photos(self) -> list[Capture]:
        photos, self._photos = self._photos, []
        return photos


@contextmanager
def _unless_busy(*also: int) -> Iterator[None]:
    """For what the next round will try again."""
    try:
        yield
    except gp.GPhoto2Error as error:
        if error.code not in (gp.GP_ERROR_CAMERA_BUSY, *also):
            raise


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except gp.GPhoto2Error as error:
        raise explain(error.code) from None


def explain(code: int) -> CameraLost:
    """The driver's own texts mislead: "Unknown model" means no camera, and "I/O in progress" means busy."""
    if code == gp.GP_ERROR_MODEL_NOT_FOUND:
        return CameraLost(text("No camera is found: plug in its USB cable and switch it on."))
    if code == gp.GP_ERROR_IO_USB_CLAIM:
        return CameraLost(
            text("Another program holds the camera, most likely the desktop's file manager: release it."),
            Remedy(text("Release the camera"), _unmount),
        )
    return CameraLost(HUNG if code in (gp.GP_ERROR_CAMERA_BUSY, gp.GP_ERROR_TIMEOUT) else UNPLUGGED)


def _unmount() -> None:
    """Asks the desktop to let go. Nothing is killed."""
    try:
        subprocess.run(["gio", "mount", "-s", "gphoto2"], check=True, capture_output=True, timeout=10)
    except (OSError, subprocess.SubprocessError):
        raise CameraError(
            text("The camera was not released: eject it in the file manager, and close other photo programs.")
        ) from None
