"""Which camera took a photo, and how it was set, as the photo itself says.

A driver reports values that the body ignored, so only EXIF counts as evidence.
"""

from dataclasses import dataclass, fields
from typing import Any

from devices.maker_note import CanonNote
from resources.language import Text, text

AUTO = "Auto"
MANUAL = "Manual"
OFF = "Off"
NO_SHIFT = "0,0"
NOT_SRGB = "AdobeRGB"
# Release 0.1.0 did not note these, so its calibrations are silent on them, and still hold for their photos.
_NOTED_LATER = {
    "lighting_optimizer": text("Auto Lighting Optimizer"),
    "white_balance_shift": text("white balance shift"),
    "white_balance_bracketing": text("white balance bracketing"),
    "colour_temperature": text("colour temperature"),
    "style_details": text("picture style's contrast, saturation or colour tone"),
    "highlight_priority": text("highlight tone priority"),
    "peripheral_correction": text("peripheral illumination correction"),
}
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
} | _NOTED_LATER

_MODES = {1: MANUAL, 2: "P", 3: "Av", 4: "Tv"}
# Standard EXIF tells white balance only as auto or not, and has none of the others. In Canon's maker note,
# each is at a (tag, index).
_WHITE_BALANCE, _KELVIN, _PICTURE_STYLE = (0x0004, 7), (0x00A0, 9), (0x00A0, 10)
_SHIFT_AMBER, _SHIFT_GREEN, _BRACKETING = (0x00A0, 12), (0x00A0, 13), (0x0093, 9)
_STYLE_DETAILS = (0x0001, 13), (0x0001, 14), (0x0001, 42)
_OPTIMIZER, _PERIPHERAL_CORRECTION = (0x4018, 2), (0x4016, 5)
_HIGHLIGHT_PRIORITY, _HIGHLIGHT_FUNCTION = (0x4018, 3), 0x0203  # a custom function on the smaller bodies
_BY_KELVIN = 9  # the white balance preset
_OPTIMIZERS: dict[int | None, str] = {0: "Standard", 1: "Low", 2: "Strong", 3: OFF}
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
    lighting_optimizer: str | None = None
    white_balance_shift: str | None = None  # such as "A2,G1"
    white_balance_bracketing: str | None = None
    colour_temperature: str | None = None  # only where the white balance is set in kelvin
    style_details: str | None = None  # contrast, saturation and colour tone, such as "0,2,0"
    highlight_priority: str | None = None
    peripheral_correction: str | None = None

    @classmethod
    def of(cls, exif: dict[str, Any]) -> "Setup":
        tags = ("ExposureTime", "FNumber", "ISOSpeedRatings", "ExposureProgram", "ColorSpace", "Flash")
        seconds, f_number, iso, program, space, flash = (_number(exif.get(tag)) for tag in tags)
        note = CanonNote(exif)
        style, preset = note.number(*_PICTURE_STYLE), note.number(*_WHITE_BALANCE)
        details = [note.number(*place) for place in _STYLE_DETAILS]
        if (highlight := note.custom_function(_HIGHLIGHT_FUNCTION)) is None:
            highlight = note.number(*_HIGHLIGHT_PRIORITY)
        return cls(
            model=_words(exif.get("Model")),
            serial=_words(exif.get("BodySerialNumber")),
            mode=_MODES.get(int(program), AUTO) if program else None,
            shutter=_shutter(seconds) if seconds else None,
            aperture=f"{round(f_number, 1):g}" if f_number else None,
            iso=f"{iso:.0f}" if iso else None,
            white_balance=_white_balance(exif, preset),
            picture_style=_PICTURE_STYLES.get(style, f"User {style % 2**16}") if style else None,
            colour_space=None if space is None else "sRGB" if space == 1 else NOT_SRGB,
            flash=None if flash is None else _switch(int(flash) & 1),
            lighting_optimizer=_OPTIMIZERS.get(note.number(*_OPTIMIZER)),
            white_balance_shift=_shift(note.number(*_SHIFT_AMBER), note.number(*_SHIFT_GREEN)),
            white_balance_bracketing=_switch(note.number(*_BRACKETING)),
            colour_temperature=str(note.number(*_KELVIN)) if preset == _BY_KELVIN else None,
            style_details=None if None in details else ",".join(map(str, details)),
            highlight_priority=_switch(highlight),
            peripheral_correction=_switch(note.number(*_PERIPHERAL_CORRECTION)),
        )

    def differences(self, other: "Setup") -> list[Text]:
        """The names of whatever differs. A calibration holds for a photo only if there is nothing."""
        pairs = {f.name: (getattr(self, f.name), getattr(other, f.name)) for f in fields(self)}
        return [
            LABELS[name]
            for name, (mine, theirs) in pairs.items()
            if mine != theirs and not (name in _NOTED_LATER and None in (mine, theirs))
        ]

    def automatic(self) -> list[Text]:
        """The settings that the camera chose anew for this photo, which no calibration can follow."""
        names = [name for name in ("white_balance", "picture_style") if getattr(self, name) == AUTO]
        names += ["mode"] * (self.mode not in (MANUAL, None))
        chosen = [LABELS[name] for name in names]
        if self.lighting_optimizer not in (OFF, None):
            chosen.append(text("brightness and contrast (Auto Lighting Optimizer)"))
        return chosen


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


def _switch(number: int | None) -> str | None:
    return None if number is None else "On" if number > 0 else OFF


def _shift(amber: int | None, green: int | None) -> str | None:
    """As the camera's menu writes it: towards blue or amber, and towards magenta or green."""
    if amber is None or green is None:
        return None
    axes = ("BA", amber), ("MG", green)
    return ",".join(f"{ends[steps > 0]}{abs(steps)}" if steps else "0" for ends, steps in axes)


def _white_balance(exif: dict[str, Any], preset: int | None) -> str | None:
    if exif.get("WhiteBalance") == 0 or preset == 0:
        return AUTO
    if preset is not None:
        return _WHITE_BALANCES.get(preset, MANUAL)
    return MANUAL if "WhiteBalance" in exif else None
