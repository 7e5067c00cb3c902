"""What cannot all be true of one review. It is shown before signing."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product

from models.findings.finding import Findings
from models.findings.review import Review
from models.findings.stated import described_pulses, named_pulses, stated
from resources.language import Text, text


@dataclass(frozen=True)
class Contradiction:
    words: Text
    certain: bool = False  # so that it cannot be signed; the rest are for the physician to judge
    of_description: bool = False


def contradictions(findings: Findings, review: Review) -> list[Contradiction]:
    """`findings` already hold the physician's values."""
    return [*_opposites(findings), *_coating(findings), *_description(findings, review)]


def _opposites(findings: Findings) -> Iterator[Contradiction]:
    """Two that were chosen are certain. Typed words may have been misread."""
    item = findings["pulse"].item
    for pulses, certain in ((findings["pulse"].parts, True), (_pulses(findings), False)):
        for one, other in combinations(pulses, 2):
            if item.excludes(one, other):
                words = text(
                    "{item} cannot be both “{one}” and “{other}”.",
                    item=item.title,
                    one=item.word(one),
                    other=item.word(other),
                )
                yield Contradiction(words, certain)
                return


def _pulses(findings: Findings) -> list[str]:
    """Those chosen, and those named in the physician's own words."""
    pulse = findings["pulse"]
    typed = " ".join(part for part in pulse.parts if part not in pulse.item.values)
    named = {*pulse.parts, *named_pulses(typed)}
    return [value for value in pulse.item.values if value in named]


def _coating(findings: Findings) -> Iterator[Contradiction]:
    texture = findings["coating_texture"]
    if findings["coating_amount"].value == "none" and texture.remarkable:
        yield Contradiction(
            text("There is little or no coating, yet it is called {word}.", word=texture.word)
        )


def _description(findings: Findings, review: Review) -> Iterator[Contradiction]:
    if not (review.description or "").strip():
        return
    said = stated(review.description or "")
    if review.describes_other_photos:
        yield Contradiction(text("The description was written for an earlier photo."), of_description=True)
    for name, finding in findings.items():
        values = {"item": finding.item.title, "word": finding.word}
        before = None if finding.item.free else review.described.get(name)
        if name == "pulse":
            pairs = product(_pulses(findings), described_pulses(review.description or ""))
            disagrees = any(finding.item.excludes(*pair) for pair in pairs)
        else:
            agreeing = (finding.item.agree(finding.value or "", value) for value in said.get(name, ()))
            disagrees = bool(finding.value) and name in said and not any(agreeing)
        if disagrees:
            words = text("The description disagrees with the finding “{item}: {word}”.", **values)
        elif before and before != finding.value and not (finding.value and name in said):
            words = text("“{item}” became “{word}” after the description was written.", **values)
        else:
            continue
        yield Contradiction(words, of_description=True)
