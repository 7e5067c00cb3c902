"""A Canon EOS body, tethered through libgphoto2. The reason for each step is in docs/camera.md."""

import locale
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath

import gphoto2 as gp

from devices.cameras.camera import NO_FOCUS, Camera, CameraError, CameraLost, Capture, Notice, Permit, Scene
from devices.cameras.canon_settings import CanonSettings
from devices.cameras.canon_usb import disconnect, explain, likely_canons
from devices.profile import Profile
from resources.language import Text, text

BUSY_TRIES = 5
_BUTTON, _FOCUS, _FIRE = "eosremoterelease", "Press Half AF", "Press Full MF"  # as in libgphoto2 2.5.34
_NO_HALF_PRESS = re.compile("EOS M|PowerShot")  # the driver never sends one to these
# What the driver takes for the outcome of focusing. The 1200D reports neither.
_FOCUSED, _NOT_FOCUSED = "Focus Info 000000000101", "Focus Info 000000000200"
_STAYS_BUSY = text("The camera stays busy: if the next shot fails too, switch it off and on.")
_BUSY_OR_NO_FOCUS = text(
    "The camera is busy or could not focus: check the lamp and the chin rest. "
    "If the next shot fails too, switch it off and on."
)
_NO_LIVE_VIEW = text("There is no live view: enable it in the camera's menu. The space bar still shoots.")


class CanonCamera(Camera):
    busy_s = 0.4  # before the second try, and doubled for each after it: 6 s in all
    focus_s = 1.0  # given to a lens whose body does not report focus; the driver itself gives 0.5 s
    hunt_s = 1.0  # a busy body refuses at once. One that took longer to say Busy was hunting for focus
    file_s = 10.0  # an 18 MP RAW and JPEG cross USB 2 in about 3 s
    no_frame_s = 8.0  # the mirror rises in about 1 s

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._body: gp.Camera | None = None
        self._live = False
        self._last_frame_s = 0.0
        self._answer_s = 0.0  # how long the body took over the last press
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
            self._focuses_apart = self._settings.offers(_BUTTON, _FIRE) and not _NO_HALF_PRESS.search(
                self._settings.model
            )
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
            disconnect(self._body)
            self._body = None
        return self._take_photos()

    def _open(self) -> gp.Camera:
        ports, models = gp.PortInfoList(), gp.CameraAbilitiesList()
        ports.load()
        models.load()
        for model, port in self._detect(ports, models):
            body = gp.Camera()
            body.set_abilities(models[models.lookup_model(model)])
            body.set_port_info(ports[ports.lookup_path(port)])
            body.init()
            self._body = body  # for `close`, should the next line fail
            if body.get_single_config("manufacturer").get_value().startswith("Canon"):
                return body
            self.close()
        raise gp.GPhoto2Error(gp.GP_ERROR_MODEL_NOT_FOUND)

    def _detect(self, ports: gp.PortInfoList, models: gp.CameraAbilitiesList) -> list[tuple[str, str]]:
        return likely_canons(list(models.detect(ports).items()))

    def _press(self, permit: Permit) -> int:
        """Fire the shutter, at most once. Returns how many photos had come before it."""
        for attempt in range(BUSY_TRIES):
            permit.check(after_s=self.busy_s * 2 ** (attempt - 1) if attempt else 0)
            try:
                return self._focus_and_fire(permit)
            except gp.GPhoto2Error as error:
                if error.code not in (gp.GP_ERROR, gp.GP_ERROR_CAMERA_BUSY):
                    raise
                refusal, hunted = error.code, self._answer_s >= self.hunt_s
            finally:
                self._let_go()
            self._drain()  # a pulled cable can give the same codes, but then this fails too
            if self._settings.autofocus and (hunted or refusal == gp.GP_ERROR):
                raise CameraError(NO_FOCUS)
            if hunted:  # more tries would outlast the nurse's patience, and the watchdog's
                break
        raise CameraLost(_BUSY_OR_NO_FOCUS if self._settings.autofocus else _STAYS_BUSY)

    def _focus_and_fire(self, permit: Permit) -> int:
        """A press that focuses may hunt for 10 s and then fire, and cannot be stopped. So focus first."""
        assert self._body
        self._answer_s = 0.0
        self._drain()  # or a file that waits would be taken for this shot's
        if self._focuses_apart and self._settings.autofocus:
            self._focus(permit)
        earlier = len(self._photos)
        with self._timed():
            if self._focuses_apart:
                self._settings.write(_BUTTON, _FIRE, at_the_last=permit.check)
            else:
                permit.check()
                self._body.trigger_capture()  # unlike `capture`, this leaves the waiting to us
        return earlier

    def _focus(self, permit: Permit) -> None:
        """Without a report the lens stays where it got to, and the quality check judges the photo."""
        with self._timed():
            self._settings.write(_BUTTON, _FOCUS)
        deadline_s = time.monotonic() + self.focus_s
        while _FOCUSED not in (reports := self._drain()):
            if _NOT_FOCUSED in reports:
                raise CameraError(NO_FOCUS)
            if time.monotonic() > deadline_s:
                break
            permit.check(after_s=0.02)
        self._settings.write(_BUTTON, "Release Half")

    @contextmanager
    def _timed(self) -> Iterator[None]:
        started_s = time.monotonic()
        try:
            yield
        finally:
            self._answer_s = time.monotonic() - started_s

    def _let_go(self) -> None:
        """A button left down makes the body refuse every other shot, or fire whenever it finds focus."""
        for step in ("Release Full", "Release Half"):
            with suppress(gp.GPhoto2Error):
                self._settings.write(_BUTTON, step)

    def _await_photo(self, earlier: int) -> Capture:
        deadline_s = time.monotonic() + self.file_s
        while len(self._photos) == earlier:
            if time.monotonic() > deadline_s:
                # Only a new session makes sure that this file cannot come as the answer to a later shot.
                raise CameraLost(text("No photo came from the camera: shoot again."))
            self._drain(wait_ms=20)
        self._drain()
        return self._photos.pop()  # files come in the order taken; any before it are strays

    def _drain(self, wait_ms: int = 0) -> list[str]:
        """Take in every waiting event, and fetch every file. Returns the other events."""
        assert self._body
        reports: list[str] = []
        while True:
            kind, event = self._body.wait_for_event(wait_ms)
            if kind == gp.GP_EVENT_TIMEOUT:
                return reports
            if kind == gp.GP_EVENT_FILE_ADDED:
                self._fetch(event.folder, event.name)
                wait_ms = 0
            elif kind == gp.GP_EVENT_UNKNOWN:
                self._settings.stale = True
                reports.append(event)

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
