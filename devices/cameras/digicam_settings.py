"""Setting digiCamControl and its camera, so that a photo keeps the protocol and goes to one place only."""

import json
from pathlib import Path
from typing import Any

from devices.cameras.camera import CameraLost, Notice
from devices.cameras.digicam_web import OK, WebInterface
from devices.profile import Profile, Setting
from devices.setup import MANUAL
from resources.language import text

# It has no command for the picture style, the colour space or the flash. Each photo's EXIF tells of those.
_COMMANDS: dict[Setting, str] = {
    "shutter": "shutterspeed",
    "aperture": "aperture",
    "iso": "iso",
    "white_balance": "whitebalance",
}
_OUR_WORDS = {"M": MANUAL, "Shade": "Shadow"}
_QUALITY = "Large Fine JPEG"  # it refuses RAW+JPEG in live view
_NO_CARD = "Save to PC only"
_KEPT = {
    "session.backup": "False",  # a second, readable copy
    "session.asksavepath": "False",
    "session.writecomment": "False",  # it would rewrite the file after saving it
    "session.allowoverwrite": "False",  # a second photo would replace one that is not yet stored
    "property.photosessionname": "",  # a camera's own session has another folder
    "property.delay": "0",  # a countdown would fire after the station has given up
}


def in_our_words(value: str) -> str:
    """Some versions write an aperture as ƒ/8.0, and others as 8.0."""
    return _OUR_WORDS.get(value, value.removeprefix("ƒ/").removesuffix(".0"))


def apply_protocol(web: WebInterface, profile: Profile) -> None:
    """A value that is refused or ignored shows in the photo's EXIF data, and the nurse is told then."""
    web.command("set", "compressionsetting", _QUALITY)
    for setting, name in _COMMANDS.items():
        if setting in profile.settings:
            offered = {in_our_words(value): value for value in web.listed(name)}
            if wanted := next((offered[it] for it in profile.settings[setting] if it in offered), None):
                web.command("set", name, wanted)


def keep_private(web: WebInterface, folder: Path) -> None:
    """Before every shot, as anyone may have changed these in its window."""
    wanted = _KEPT | {"session.folder": str(folder)}
    for name in _astray(web, wanted):
        web.command("set", name, wanted.get(name, _NO_CARD))
    if astray := _astray(web, wanted):
        raise CameraLost(
            text(
                "digiCamControl does not accept the setting {name}: install its latest version.",
                name=astray[0],
            )
        )


def _astray(web: WebInterface, wanted: dict[str, str]) -> list[str]:
    found = {"session.folder": OK} | web.settings()  # an old version lacks the others, and what they do
    on_card = web.command("get", "transfer") != _NO_CARD
    return [name for name, value in wanted.items() if found.get(name, value) != value] + [
        "transfer"
    ] * on_card


def refuse_leaks(web: WebInterface) -> Notice | None:
    """What would carry a photo elsewhere, and no command can switch off. Warns of what it cannot see."""
    if _document(web, "/settings.json").get("PublicWebserver"):
        raise CameraLost(
            text("digiCamControl is open to the internet: switch off public access in its settings.")
        )
    if not (session := _document(web, "/session.json")):  # it lists every photo that it ever had
        return Notice(text("digiCamControl's session is too large to check: add a new session there."))
    if any(plugin.get("IsEnabled") for plugin in session.get("AutoExportPluginConfigs") or []):
        raise CameraLost(text("digiCamControl would copy each photo: switch off its auto export plugins."))
    return None


def _document(web: WebInterface, path: str) -> dict[str, Any]:
    try:
        document = json.loads(web.fetch(path))
    except (ValueError, CameraLost):  # too long, too slow, or it failed to write one
        return {}
    return document if isinstance(document, dict) else {}
