"""Why a draft of the tongue was made, in terms that a physician can check against the photo."""

from models.findings.finding import EvidenceValues
from models.measurements.values import SIGN_KEYS
from resources.language import Text, text


def grounds_of(name: str, value: str | None, evidence: EvidenceValues) -> tuple[Text, ...]:
    grounds = _grounds(name, value, evidence) if value else None
    return (grounds,) if grounds else ()


def _grounds(name: str, value: str, evidence: EvidenceValues) -> Text | None:
    if name in SIGN_KEYS:
        if value == "none":
            return text("No part of the tongue plainly shows this sign.")
        return text(
            "The photo's outline covers {percent}% of the tongue. Number of places: {count}.",
            count=round(evidence["count"]),
            percent=f"{evidence['share'] * 100:.1f}",
        )
    match name:
        case "body_colour":
            return text(
                "At a standard lightness the bare tongue has a redness (a*) of {a} and a yellowness (b*) "
                "of {b}. A light red tongue has about 30 and 10.",
                a=round(evidence["body_a"]),
                b=round(evidence["body_b"]),
            )
        case "coating_colour" if value == "grey_black":
            return text("The outlined coating is darker and greyer than this tongue's own body.")
        case "coating_colour":
            return text(
                "The yellowest part of the coating has a yellowness (b*) of {coating}, "
                "and the body has {body}.",
                coating=round(evidence["coating_b"]),
                body=round(evidence["body_b"]),
            )
        case "coating_amount" if value == "none":
            return text("What coating there is hardly veils the body.")
        case "coating_amount":
            percent = round(evidence["share"] * 100)
            if value == "thick":
                return text("Coating covers {percent}% of the tongue, and hides the body.", percent=percent)
            return text(
                "Coating covers {percent}% of the tongue, and the body shows through.", percent=percent
            )
        case "coating_texture" if value == "greasy":
            return text("The outlined coating looks like a paste. Only scraping tells greasy from curdy.")
        case "coating_texture":
            return text("The surface shows single papillae, with no paste between them.")
        case "red_tip":
            return text(
                "The tip's redness is {percent}% of that of the edges.",
                percent=round(100 + evidence["tip_excess"] * 100),
            )
        case "size":
            return text(
                "The tongue's length is {ratio} times its width.", ratio=f"{evidence['length_to_width']:.2f}"
            )
    return None
