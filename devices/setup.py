"""Which camera took a photo, and how it was set, as the photo itself says.

A driver reports values that the body ignored, so only EXIF counts as evidence.
"""

import struct
from dataclasses import dataclass, fields
from typing import Any

from resources.language import Text, text

AUTO = "Auto"
MANUAL = "Manual"
NOT_SRGB = "AdobeRGB"
LABELS: dict[str, Text] = {
    "model": text("camera model"),
    "serial": text("camera's serial number"),
    "mode": text("mode dial"),
    "shutter": text("shutter speed"),
    "aperture": text("aperture"),
    "iso": text("ISO"),
    "white_balance": text("white balance"),
    "picture_style": text("picture style"),
    "colour_space": text("colour space"),
    "flash": text("flash"),
}

_MODES = {1: MANUAL, 2: "P", 3: "Av", 4: "Tv"}
# Standard EXIF has no picture style, and tells white balance only as auto or not. Canon's maker note has
# both, as (tag, index) into arrays of 16-bit numbers.
_CANON_WHITE_BALANCE = (0x0004, 7)
_CANON_PICTURE_STYLE = (0x00A0, 10)
_WHITE_BALANCES = {1: "Daylight", 2: "Cloudy", 3: "Tungsten", 4: "Fluorescent", 5: "Flash", 8: "Shadow"}
_PICTURE_STYLES = {
    0x81: "Standard",
    0x82: "Portrait",
    0x83: "Landscape",
    0x84: "Neutral",
    0x85: "Faithful",
    0x86: "Monochrome",
    0x87: AUTO,
}


@dataclass(frozen=True)
class Setup:
    """What a calibration is tied to. Values are in the camera's own words; None where the photo is silent."""

    model: str | None = None
    serial: str | None = None
    mode: str | None = None
    shutter: str | None = None  # such as "1/200"
    aperture: str | None = None  # such as "5.6"
    iso: str | None = None
    white_balance: str | None = None
    picture_style: str | None = None
    colour_space: str | None = None
    flash: str | None = None  # "On" or "Off"

    @classmethod
    def of(cls, exif: dict[str, Any]) -> "Setup":
        tags = ("ExposureTime", "FNumber", "ISOSpeedRatings", "ExposureProgram", "ColorSpace", "Flash")
        seconds, f_number, iso, program, space, flash = (_number(exif.get(tag)) for tag in tags)
        style = _canon(exif, *_CANON_PICTURE_STYLE)
        return cls(
            model=_words(exif.get("Model")),
            serial=_words(exif.get("BodySerialNumber")),
            mode=_MODES.get(int(program), AUTO) if program else None,
            shutter=_shutter(seconds) if seconds else None,
            aperture=f"{round(f_number, 1):g}" if f_number else None,
            iso=f"{iso:.0f}" if iso else None,
            white_balance=_white_balance(exif),
            picture_style=_PICTURE_STYLES.get(style, f"User {style}") if style else None,
            colour_space=None if space is None else "sRGB" if space == 1 else NOT_SRGB,
            flash=None if flash is None else "On" if int(flash) & 1 else "Off",
        )

    def differences(self, other: "Setup") -> list[Text]:
        """The names of whatever differs. A calibration holds for a photo only if there is nothing."""
        return [LABELS[f.name] for f in fields(self) if getattr(self, f.name) != getattr(other, f.name)]

    def automatic(self) -> list[Text]:
        """The settings that the camera chose anew for this photo, which no calibration can follow."""
        names = [name for name in ("white_balance", "picture_style") if getattr(self, name) == AUTO]
        return [LABELS[name] for name in names + ["mode"] * (self.mode not in (MANUAL, None))]


def _words(value: object) -> str | None:
    return value.strip("\0 ") or None if isinstance(value, str) else None


def _number(value: Any) -> float | None:
    try:
        number = float(value[0] if isinstance(value, tuple) else value)
    except (TypeError, ValueError, IndexError):
        return None
    return number if number == 0 or 1e-9 < number < 1e9 else None  # 0/0 in EXIF reads as NaN


def _shutter(seconds: float) -> str:
    return f"1/{1 / seconds:.0f}" if seconds < 0.3 else f"{round(seconds, 1):g}"


def _white_balance(exif: dict[str, Any]) -> str | None:
    preset = _canon(exif, *_CANON_WHITE_BALANCE)
    if exif.get("WhiteBalance") == 0 or preset == 0:
        return AUTO
    if preset is not None:
        return _WHITE_BALANCES.get(preset, MANUAL)
    return MANUAL if "WhiteBalance" in exif else None


def _canon(exif: dict[str, Any], tag: int, index: int) -> int | None:
    """The note is a TIFF directory with offsets from the file's header. Its footer says where it lay."""
    note = exif.get("MakerNote")
    if exif.get("Make") != "Canon" or not isinstance(note, bytes) or note[-8:-4] != b"II*\0":
        return None
    try:
        (start,), (entries,) = struct.unpack("<I", note[-4:]), struct.unpack_from("<H", note)
        for found, _, count, offset in struct.iter_unpack("<HHII", note[2 : 2 + 12 * entries]):
            if found == tag and index < count and offset >= start:
                return int(struct.unpack_from("<H", note, offset - start + 2 * index)[0])
    except struct.error:
        pass
    return None
