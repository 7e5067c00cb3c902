"""The readable files that digiCamControl writes: the photos, and its small copies of them."""

import math
import threading
import time
from dataclasses import replace
from pathlib import Path

from platformdirs import site_data_path

from devices.cameras.camera import CameraLost, Capture, Notice
from devices.cameras.folder import WatchedFolder
from resources.files import make_folder
from resources.language import UserError

_THUMBNAILS_FOLLOW_S = 60


def thumbnail_cache() -> Path:
    return site_data_path("digiCamControl", appauthor=False) / "Cache"


class Incoming:
    """The station's own folder for them. Any thread may ask, and each photo is given once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._files = WatchedFolder(folder, settle_s=0.05)  # digiCamControl writes each file in one go
        self._lock = threading.RLock()
        self._arrived_s = -math.inf

    def open(self) -> None:
        try:
            make_folder(self.folder)
        except UserError as error:
            raise CameraLost(error.message) from None
        with self._lock:
            self._files.connect()
            if (earlier := self._files.warning()) and earlier.remedy:
                earlier.remedy.act()  # nobody need be asked about the tray

    def arrivals(self) -> list[Capture]:
        """None of them answers a request merely by being new."""
        with self._lock:
            captures = [replace(capture, made_after_s=-math.inf) for capture in self._files.poll()]
        if captures:
            self._arrived_s = time.monotonic()
        return captures

    def leftovers(self) -> list[Capture]:
        """digiCamControl goes on saving here when the station is no longer connected to it."""
        if not self.folder.is_dir():
            return []
        try:
            self.open()
            captures = self.arrivals()
        except CameraLost:
            return []
        if time.monotonic() - self._arrived_s < _THUMBNAILS_FOLLOW_S:
            remove_thumbnails()
        return captures

    def warning(self) -> Notice | None:
        with self._lock:
            return self._files.warning()


def remove_thumbnails() -> bool:
    """True if none is left. It makes two of each photo, seconds later, and never removes them."""
    clean = True
    for size in ("Large", "Small"):
        for path in (thumbnail_cache() / size).glob("**/*.jpg"):
            try:
                path.unlink(missing_ok=True)
            except OSError:
                clean = False
    return clean
