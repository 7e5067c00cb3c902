"""An instrument's protocol, and the check of a photo against it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec

from devices.setup import AUTO, LABELS, MANUAL, NO_SHIFT, OFF, Setup
from resources import FOLDER
from resources.language import Code, Text, UserError, text

Setting: TypeAlias = Literal[
    "mode", "shutter", "aperture", "iso", "white_balance", "picture_style", "colour_space", "flash"
]
MAX_BYTES = 100_000  # a profile is about 1 kB
# Every camera with EXIF reports these, so a photo that is silent on one cannot be trusted to keep it.
_EXPOSURE: dict[Setting, str] = {
    "shutter": r"1/\d+|\d+(\.[1-9])?",
    "aperture": r"\d+(\.[1-9])?",
    "iso": r"\d+",
}
# Whatever the profile. The first and the last change colour from one photo to the next, and a shift is easily
# made by accident and never seen.
ALWAYS = {"lighting_optimizer": OFF, "white_balance_shift": NO_SHIFT, "white_balance_bracketing": OFF}
_WORDS = {
    AUTO: text("Auto"),
    MANUAL: text("Manual"),
    "Daylight": text("Daylight"),
    "Standard": text("Standard"),
    "Neutral": text("Neutral"),
    "Faithful": text("Faithful"),
    "Low": text("Low"),
    "Strong": text("Strong"),
    "On": text("On"),
    OFF: text("Off"),
}


class Profile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1]
    name: Annotated[str, msgspec.Meta(min_length=1, max_length=40)]
    views: Annotated[tuple[Literal["tongue", "face"], ...], msgspec.Meta(min_length=1)]
    about: dict[Code, str] = {}
    settings: dict[Setting, Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]] = {}
    site_sets: tuple[Setting, ...] = ()  # not published: taken from the site's first good photo

    def __post_init__(self) -> None:
        if self.views not in (("tongue",), ("face",), ("tongue", "face")):
            raise ValueError("views must be tongue, face, or tongue and then face")
        for setting, pattern in _EXPOSURE.items():
            if not all(re.fullmatch(pattern, value) for value in self.settings.get(setting, ())):
                raise ValueError('write exposure values as in "1/200", "5.6" and "200"')

    def at_site(self, values: Mapping[Setting, str]) -> "Profile":
        own = {setting: (values[setting],) for setting in self.site_sets if setting in values}
        return msgspec.structs.replace(self, settings=self.settings | own)

    def site_values(self, setup: Setup) -> dict[Setting, str]:
        """What this photo tells of the settings that the site has yet to fix."""
        unset = [setting for setting in self.site_sets if setting not in self.settings]
        return {setting: value for setting in unset if (value := getattr(setup, setting)) not in (None, AUTO)}

    def deviations(self, setup: Setup) -> list[Text]:
        """What to put right on the camera that took this photo."""
        return list(self._deviations(setup))

    def _deviations(self, setup: Setup) -> Iterator[Text]:
        if "mode" in self.settings and setup.mode not in (None, *self.settings["mode"]):
            yield turn_dial(self.settings["mode"][0])
        always = ((setting, (value,)) for setting, value in ALWAYS.items())
        for setting, allowed in (*self.settings.items(), *always):
            found, name, wanted = getattr(setup, setting), LABELS[setting], shown(setting, allowed[0])
            if found is None and setting in _EXPOSURE:
                yield text(
                    "The photo does not record its {setting}: make the camera's software keep the EXIF data.",
                    setting=name,
                )
            elif setting != "mode" and found not in (None, *allowed):
                yield text(
                    "Set the camera's {setting} to {wanted}: the photo was taken with {found}.",
                    setting=name,
                    wanted=wanted,
                    found=shown(setting, found),
                )
        for setting in self.site_sets:
            if setting not in self.settings and getattr(setup, setting) == AUTO:
                yield text("Give the camera's {setting} a fixed value, not Auto.", setting=LABELS[setting])


def turn_dial(mode: str) -> Text:
    return text("Turn the camera's mode dial to {mode}.", mode="M" if mode == MANUAL else mode)


def shown(setting: str, value: str) -> Text | str:
    """A value as the camera's own menu has it."""
    return f"f/{value}" if setting == "aperture" else _WORDS.get(value, value)


def read_profile(path: Path) -> Profile:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"> {MAX_BYTES} bytes")
        return msgspec.toml.decode(data.decode("utf-8-sig"), type=Profile)
    except (OSError, ValueError, RecursionError, msgspec.MsgspecError) as error:
        raise UserError(
            text("The profile {name} cannot be used: {cause}.", name=path.name, cause=str(error))
        ) from None


def read_profiles(clinic_folder: Path) -> tuple[dict[str, Profile], list[Text]]:
    """The bundled profiles and the clinic's own by name, and why any file was left out."""
    profiles: dict[str, Profile] = {}
    faults = []
    for path in [*sorted((FOLDER / "profiles").glob("*.toml")), *sorted(clinic_folder.glob("*.toml"))]:
        try:
            profile = read_profile(path)
        except UserError as error:
            faults.append(error.message)
            continue
        if profiles.setdefault(profile.name, profile) is not profile:
            faults.append(text("Give the profile in {name} a name of its own.", name=path.name))
    return profiles, faults
