"""When a learned draft is not to be trusted, because a plain measurement of the photo speaks against it."""

from models.findings.finding import EvidenceValues
from resources.language import Text, text

_HIDDEN_A = 14  # hardly any labelled body is less red, so this is coating that the map took for body
_SHORT = 0.7  # length to width
_PALEST_A = 29  # nine in ten of the tongues that TonguExpert's authors call pale are less red
_PLAIN_TIP = 0.4  # by which a tip is redder than the edges, when nobody would overlook it
_WASHED_OUT = 0.9  # the camera's saturation, against that of the instruments that were learned from
_DARKER = 0.03  # than the tongue


def doubt_of(name: str, value: str, evidence: EvidenceValues) -> Text | None:
    if name in ("body_colour", "red_tip") and evidence["body_a"] < _HIDDEN_A:
        return text("The coating hides the tongue's body.")
    if name == "size" and evidence["length_to_width"] < _SHORT:
        return text("The tongue is not far enough out to judge its build.")
    if value == "pale" and evidence["dim"]:
        return text("In a dim photo with no calibration, a dull camera looks like a pale tongue.")
    if value == "light_yellow" and evidence["saturation"] < _WASHED_OUT:
        return text("This camera washes colours out, so a faint yellow cannot be told from white.")
    if value == "grey_black" and (evidence["darkness"] < _DARKER or evidence["vividness"] > 1):
        return text(
            "A patch stands out, but it is not grey or black. Ask whether food or medicine has stained it."
        )
    if name == "red_tip":
        belied = evidence["tip_excess"] < 0 if value == "present" else evidence["tip_excess"] > _PLAIN_TIP
    else:
        belied = value == "pale" and evidence["body_a"] > _PALEST_A
    return text("Its look and its measured colour disagree.") if belied else None
