"""A Canon on Windows, through digiCamControl. The reason for each step is in docs/other-cameras.md."""

import io
import secrets
import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial

from devices.calibration.calibration import shot_time
from devices.cameras import digicam_files
from devices.cameras.camera import (
    NO_FOCUS,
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
from devices.cameras.digicam_settings import apply_protocol, in_our_words, keep_private, refuse_leaks
from devices.cameras.digicam_web import OK, WebInterface
from devices.cameras.folder import CLOCK_SLACK_S
from devices.photo import read_header
from devices.profile import Profile, turn_dial
from resources.language import Text, text

BUSY_TRIES = 4
_ASKED = "shot-"  # begins the name of a file that the station has asked for
_UNASKED = "photo-[Counter 4 digit]"
_NEW_CAMERA = "?"  # as "lastcaptured", until a camera that has just been switched on takes a photo
_BUSY, _UNFOCUSED = "Canon error code: 81", "Canon error code: 8D01"
_STALE_FRAMES = 2  # it keeps the last frame that it showed, and so does its Canon driver
_OWED = text("No photo came from the camera. If this message stays, switch the camera off and on.")
_NO_LIVE_VIEW = text("digiCamControl shows no live view. The space bar still shoots.")


class DigiCamControl(Camera):
    """Keep one while it is chosen: it remembers the camera's clock across connections."""

    survey_s = 0.5
    busy_s = 0.3  # doubles with each try
    capture_s = 15.0  # a lens may hunt for 10 s, and the answer then waits up to 3 s for the transfer
    file_s = 10.0
    no_frame_s = 8.0
    stuck_s = 10.0  # digiCamControl holds a thumbnail open only while it writes or shows it

    def __init__(self, profile: Profile, port: int, incoming: digicam_files.Incoming) -> None:
        self.profile = profile
        self._web, self._incoming = WebInterface(port), incoming
        self._strays: list[Capture] = []
        self._previous: tuple[datetime, float] | None = None  # the last photo's own time, and its arrival
        self._received = ""
        self._advice: Notice | None = None
        self._unchecked: Notice | None = None
        self._dial: str | None = None
        self._surveyed_s = self._clean_s = time.monotonic()
        self._live, self._frame, self._frames, self._frame_s = False, b"", 0, 0.0

    def connect(self) -> Text:
        self._dial = None
        self._incoming.open()
        self._survey()
        self._unchecked = refuse_leaks(self._web)
        keep_private(self._web, self._incoming.folder)
        name = self._web.settings().get("property.devicename")
        return text("{name}", name=f"{name} (digiCamControl)" if name else "digiCamControl")

    def poll(self) -> list[Capture]:
        if time.monotonic() - self._surveyed_s >= self.survey_s:
            self._survey()
            self._strays += self._incoming.arrivals()
        return self._take_strays()

    def advice(self) -> Notice | None:
        return self._advice

    def warning(self) -> Notice | None:
        now_s = time.monotonic()
        if self._surveyed_s - self._clean_s > self.stuck_s:
            cache = str(digicam_files.thumbnail_cache())
            return Notice(text("Small copies of the photos cannot be removed from {path}.", path=cache))
        if self._live and now_s - self._frame_s > self.no_frame_s:
            return Notice(
                _NO_LIVE_VIEW, Remedy(text("Start it again"), partial(setattr, self, "_live", False))
            )
        return self._incoming.warning() or self._unchecked

    def preview(self, scene: Scene) -> bytes | None:
        if not self._live:
            self._frame, self._frames = self._web.fetch("/liveview.jpg"), 1
            # Frames come only while its window is open. Unprocessed, they have no grid or focus box drawn in.
            for command in ("LiveViewWnd_Show", "LiveView_NoProcess", "All_Minimize"):
                self._web.command("do", command, wait_s=self.no_frame_s)
            self._live, self._frame_s = True, time.monotonic()
        frame = self._web.fetch("/liveview.jpg")
        if not frame or frame == self._frame:  # a frozen picture would pass for a patient who keeps still
            return None
        self._frame, self._frames, self._frame_s = frame, self._frames + 1, time.monotonic()
        return frame if self._frames > _STALE_FRAMES else None

    def rest(self) -> None:
        if self._live:
            self._live, self._frame = False, b""
            self._web.command("do", "LiveViewWnd_Hide")

    def shoot(self, scene: Scene, permit: Permit) -> Capture:
        self._survey()
        if self._advice:
            raise CameraError(self._advice.message)
        keep_private(self._web, self._incoming.folder)
        name, asked_s = _ASKED + secrets.token_hex(6), time.monotonic()
        self._press(name, permit)
        return self._await_photo(name, asked_s)

    def close(self) -> list[Capture]:
        with suppress(CameraLost):
            self.rest()
        self._remove_thumbnails()
        return self._take_strays()

    def _survey(self) -> None:
        self._surveyed_s = time.monotonic()
        self._remove_thumbnails()
        if not self._web.listed("cameras"):  # without one, it answers a capture with OK
            raise CameraLost(UNPLUGGED)
        dial, wanted = in_our_words(self._web.command("get", "mode")), self.profile.settings.get("mode")
        if dial != self._dial:  # each position has its own settings
            apply_protocol(self._web, self.profile)
            self._dial = dial
        if wanted and dial not in wanted:
            self._advice = Notice(turn_dial(wanted[0]))
        else:
            self._advice = Notice(_OWED) if self._photo_is_owed() else None

    def _photo_is_owed(self) -> bool:
        """A file is named when it arrives, so a late one would get the name of the next shot.

        digiCamControl is asked, because it remembers this through a restart of the station.
        """
        name = self._web.command("get", "session.filenametemplate").partition("[")[0]
        if not name.startswith(_ASKED) or name == self._received:  # its own record of that comes later
            return False
        return not self._web.command("get", "lastcaptured").startswith((name, _NEW_CAMERA))

    def _press(self, name: str, permit: Permit) -> None:
        for attempt in range(BUSY_TRIES):
            permit.check(after_s=attempt and self.busy_s * 2 ** (attempt - 1))
            answer = self._web.command("capture", name, wait_s=self.capture_s)
            if answer == OK:
                return
            self._web.command("set", "session.filenametemplate", _UNASKED)  # so that no photo is owed
            if answer == _UNFOCUSED:
                raise CameraError(NO_FOCUS)
            if answer != _BUSY:
                break
        raise CameraError(text("digiCamControl could not take the photo: {cause}", cause=answer[:200]))

    def _await_photo(self, name: str, asked_s: float) -> Capture:
        deadline_s = time.monotonic() + self.file_s
        while time.monotonic() < deadline_s:
            for capture in self._incoming.arrivals():
                if capture.name.startswith(name) and self._taken_since(capture, asked_s):
                    self._received = name
                    return replace(capture, name=time.strftime("%Y%m%d-%H%M%S.jpg"))
                self._strays.append(capture)
            time.sleep(0.02)
        raise CameraError(_OWED)

    def _taken_since(self, capture: Capture, asked_s: float) -> bool:
        """One from the camera's own button may still have been on its way, and have got this shot's name.

        The camera's clock may be wrong, but since the last photo it must have run as far as ours.
        """
        taken, previous = shot_time(read_header(io.BytesIO(capture.data))[1]), self._previous
        self._previous = (taken, time.monotonic()) if taken else None
        if not (taken and previous):
            return True
        return (taken - previous[0]).total_seconds() >= asked_s - previous[1] - CLOCK_SLACK_S

    def _take_strays(self) -> list[Capture]:
        strays, self._strays = self._strays, []
        return strays

    def _remove_thumbnails(self) -> None:
        if digicam_files.remove_thumbnails():
            self._clean_s = time.monotonic()
