"""What every camera offers. Only `CameraLink` calls it, one call at a time."""

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from resources.language import Text, UserError, text

Scene: TypeAlias = Literal["tongue", "face", "veins", "chart"]
HUNG = text("The camera does not answer: switch it off and on again.")
UNPLUGGED = text("The camera is disconnected: check its cable, and that it is switched on.")
NO_FOCUS = text("The camera could not focus: check the lamp and the chin rest, then shoot again.")
WITHDRAWN = text("The shot was called off.")


@dataclass(frozen=True, eq=False)
class Capture:
    """A photo file as it came from the camera."""

    data: bytes = field(repr=False)
    name: str
    release: Callable[[], None] = field(default=lambda: None, repr=False)
    """Removes the source's readable copy. Call it once the photo is stored, or is not wanted."""
    made_after_s: float = -math.inf
    """On the monotonic clock. It can answer only a request made before then."""


@dataclass(frozen=True)
class Remedy:
    """Something the station can do for the nurse at the press of a button. It may take seconds."""

    label: Text
    act: Callable[[], None] = field(compare=False)


@dataclass(frozen=True)
class Notice:
    """Told to the nurse as something to do."""

    message: Text
    remedy: Remedy | None = None


class CameraError(UserError):
    """This shot failed, and the connection still stands."""

    def __init__(self, message: Text, remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.notice = Notice(message, remedy)


class CameraLost(CameraError):
    """The connection is gone, or was never made. `close` and `connect` build a new one."""


class Permit:
    """Leave to fire the shutter. It ends for good the moment that the station stops waiting for the photo."""

    def __init__(self) -> None:
        self._ended = threading.Event()

    def end(self) -> None:
        self._ended.set()

    def check(self, after_s: float = 0) -> None:
        """Raise `CameraError` if it has ended, or as soon as it does in the next `after_s` seconds."""
        if self._ended.wait(after_s):
            raise CameraError(WITHDRAWN)


class Camera:
    tethered = True
    """Whether the station sees live view and fires the shutter. If not, photos arrive through `poll`."""

    def connect(self) -> Text:
        """Open the camera, apply the protocol, and return the camera's name."""
        raise NotImplementedError

    def poll(self) -> list[Capture]:
        """Prove that the camera is still there, and return the photos that `shoot` did not."""
        raise NotImplementedError

    def preview(self, scene: Scene) -> bytes | None:
        """The next live frame as a JPEG, or None if there is none yet."""
        return None

    def shoot(self, scene: Scene, permit: Permit) -> Capture:
        """Fire the shutter, and return its photo.

        Do what is slow first, such as focusing, and call `permit.check` right before each command that can
        fire. Once the shutter has fired, fetch the photo whatever the permit says: it goes to the tray.
        """
        raise NotImplementedError

    def advice(self) -> Notice | None:
        """What must be put right before a photo is worth taking."""
        return None

    def warning(self) -> Notice | None:
        """What the nurse should see to, though shooting can go on."""
        return None

    def lock(self) -> str | None:
        """The name of the lock that a video camera's chart has proven, empty until then. None for others."""
        return None

    def rest(self) -> None:
        """Live view is no longer wanted."""

    def close(self) -> list[Capture]:
        """Let go of the camera, and return any photo that it still held."""
        return []
