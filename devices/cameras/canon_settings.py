"""Holding a Canon body to a profile. Values read back prove nothing: each photo's EXIF is checked as well."""

import re
import time
from collections.abc import Callable
from contextlib import suppress

import gphoto2 as gp

from devices.cameras.camera import Notice
from devices.profile import Profile, Setting, turn_dial
from resources.language import text

REREAD_S = 0.5  # a body in live view reports changes with every frame
LOW_BATTERY = re.compile(r"Low|(1?\d|2[0-5])%")
_KEYS: dict[Setting, str] = {
    "shutter": "shutterspeed",
    "aperture": "aperture",
    "iso": "iso",
    "white_balance": "whitebalance",
    "picture_style": "picturestyle",
    "colour_space": "colorspace",
}
_HOUSEKEEPING = {
    "capturetarget": ("Internal RAM",),  # so that no face is left on a card. The host remembers this one
    "imageformat": ("L", "Large Fine JPEG"),  # the name changed in libgphoto2 2.5.32
    "drivemode": ("Single",),
    "aeb": ("off",),
    "alomode": ("Off", "Off (disabled in manual exposure)", "x3"),  # the last is a 1200D's Off
    "whitebalanceadjusta": ("0",),  # the shift. The driver cannot set the bracketing
    "whitebalanceadjustb": ("0",),
}
_REFUSALS = (gp.GP_ERROR, gp.GP_ERROR_BAD_PARAMETERS, gp.GP_ERROR_NOT_SUPPORTED, gp.GP_ERROR_CAMERA_BUSY)


class CanonSettings:
    def __init__(self, body: gp.Camera, profile: Profile) -> None:
        self.stale = True
        self._body, self._profile = body, profile
        self._wanted = _HOUSEKEEPING | {
            key: profile.settings[setting] for setting, key in _KEYS.items() if setting in profile.settings
        }
        self._read_s = -REREAD_S
        self.model = "Canon"
        self.autofocus = True  # the switch on the lens
        self._mode = ""
        self._battery_low = False

    def apply(self) -> None:
        # The driver tells the body how much room the computer has only as the target changes. A body that was
        # left on Internal RAM would believe that there is none, and refuse to fire.
        if _value(self._body.get_config(), "availableshots") == "0":
            with suppress(gp.GPhoto2Error):
                self.write("capturetarget", "Memory card")
        self._hold(always=True)
        with suppress(gp.GPhoto2Error):  # the 1200D refuses; being polled keeps it awake
            self.write("autopoweroff", "0")

    def keep(self) -> None:
        """Put back whatever was changed on the body. Choices come and go as the dial moves."""
        if self.stale and time.monotonic() - self._read_s >= REREAD_S:
            self._hold(always=False)

    def advice(self) -> Notice | None:
        allowed = self._profile.settings.get("mode", ())
        wrong = allowed and self._mode and self._mode.lower() not in [mode.lower() for mode in allowed]
        return Notice(turn_dial(allowed[0])) if wrong else None

    def warning(self) -> Notice | None:
        return Notice(text("The camera's battery is low: change it soon.")) if self._battery_low else None

    def offers(self, key: str, value: str) -> bool:
        return value in _choices(self._body.get_config(), key)

    def write(self, key: str, value: str | int, at_the_last: Callable[[], None] = lambda: None) -> None:
        widget = self._body.get_single_config(key)  # this crosses the cable too, and may stall
        widget.set_value(value)
        at_the_last()
        self._body.set_single_config(key, widget)

    def _hold(self, always: bool) -> None:
        config = self._body.get_config()
        self.stale = False
        self.model = _value(config, "cameramodel") or self.model
        self._mode, self.autofocus = (
            _value(config, "autoexposuremode"),
            _value(config, "focusmode") != "Manual",
        )
        self._battery_low = bool(LOW_BATTERY.fullmatch(_battery(config)))
        for key, allowed in self._wanted.items():
            value = next((each for each in allowed if each in _choices(config, key)), None)
            if value and (always or value != _value(config, key)):
                try:
                    self.write(key, value)
                except gp.GPhoto2Error as error:
                    if error.code not in _REFUSALS:
                        raise
                    self.stale = True  # try again; if it lasts, the photo's EXIF says what to set by hand
        self._read_s = time.monotonic()


def _battery(config: gp.CameraWidget) -> str:
    """A 1200D has two of this name. The standard one (0x5001) comes first, and is coarse and cached."""
    status = config.get_child_by_name("status")
    levels = [str(each.get_value()) for each in status.get_children() if each.get_name() == "batterylevel"]
    return levels[-1] if levels else ""


def _value(config: gp.CameraWidget, key: str) -> str:
    status, widget = gp.gp_widget_get_child_by_name(config, key)
    return str(widget.get_value() or "") if status == gp.GP_OK else ""


def _choices(config: gp.CameraWidget, key: str) -> list[str]:
    status, widget = gp.gp_widget_get_child_by_name(config, key)
    return list(widget.get_choices()) if status == gp.GP_OK else []
