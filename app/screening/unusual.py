"""What is said of an unusual tongue. It names no disease, and the patient may read any of it."""

from models.findings.review import Look
from resources.language import Text, text

ASK_PHYSICIAN = text("Part of the tongue looks unusual. Please have a physician look at it.")
NOT_YET_SEEN = text("Part of the tongue looks unusual, and no physician has recorded looking at it.")
LOOK_NAMES: dict[Look, Text] = {
    "no_concern": text("Looked: nothing of concern"),
    "examine": text("Needs examination or referral"),
}
FOR_THE_PATIENT: dict[Look | None, Text] = {
    None: text(
        "In the photo, the outlined part of the tongue looks different from usual. "
        "This is not a diagnosis. Please ask a physician to look at it."
    ),
    "examine": text(
        "The physician has looked at the outlined part of the tongue, and advises a closer examination. "
        "This is not a diagnosis. Please arrange it as the physician advises."
    ),
    "no_concern": text(
        "The station marked part of the tongue for a second look. "
        "The physician looked at it, and found nothing of concern."
    ),
}
