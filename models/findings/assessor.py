"""From a tongue or a face to its findings."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.findings.clinic_grades import ClinicGrades
from models.findings.evidence import Evidence
from models.findings.face_evidence import face_evidence
from models.findings.face_population import AGAINST_POPULATION, Population
from models.findings.finding import Finding, Verdict, cannot_tell
from models.findings.grounds import grounds_of
from models.findings.light import has_cast, skin_colour
from models.findings.rules import bundled_rules
from models.findings.tongue_evidence import tongue_evidence
from models.findings.vocabulary import ITEMS
from models.measurements.colour import Mask
from models.measurements.image import MeasuredImage, enlarged, halved
from models.measurements.parts import TongueParts
from models.measurements.signs import place_of
from models.measurements.tongue_map import TongueMap
from models.subject import Pixels, Subject
from resources.language import Text, text

_ZONE_SHARE = 0.15  # of a sign; with less of it, a zone is not named
# A stain moves the line between body and coating, and powder dulls a sheen.
_HIDDEN_BY_STAIN = ("coating_amount", "coating_texture", "peeling", "spots", "stasis", "lustre")
# A plaque looks like a coating, and an ulcer like a bare, dark or red patch.
_MIMICKED = (
    "coating_colour",
    "coating_amount",
    "coating_texture",
    "peeling",
    "spots",
    "stasis",
    "red_tip",
    "cracks",
)
_TOO_LITTLE = text("Too little of it shows in the photo.")


@dataclass(frozen=True, eq=False)
class Assessment:
    findings: dict[str, Finding]  # every item of the view, in the report's order
    overlays: dict[str, Mask]  # by item, over the subject's square: where a sign was found or is in doubt
    bundled_values: dict[str, str | None]  # the findings without the clinic's own grades or population


class Assessor:
    """Safe to share between threads. `grades` may be replaced at any time."""

    def __init__(self, grades: ClinicGrades | None = None) -> None:
        self.grades = grades or ClinicGrades()
        self._rules = bundled_rules()

    def assess(
        self,
        subject: Subject,
        tongue_map: TongueMap | None,
        measurements: Mapping[str, float],
        calibrated: bool,
        discoloured: bool,
        surround: Pixels | None = None,
        population: Population | None = None,
        image: MeasuredImage | None = None,
    ) -> Assessment:
        """`surround` is the whole photo, small, in which something white may vouch for the light."""
        names = [name for name, item in ITEMS.items() if item.source == subject.view and not item.retired]
        if f"{subject.view}.lab_l" not in measurements:
            return Assessment({name: Finding(name, None, reason=_TOO_LITTLE) for name in names}, {}, {})
        image = image or MeasuredImage.of(subject)
        skin = skin_colour(subject.view, image)
        if tongue_map:
            parts = TongueParts.of(image, tongue_map)
            by_item = tongue_evidence(image, parts, tongue_map, measurements, skin, calibrated)
            zones = parts.zones
        else:
            by_item, zones = face_evidence(image, measurements, population, calibrated), {}
        cast = not calibrated and has_cast(subject.view, skin, image, surround)
        miscoloured = [name for name in names if cast and not self._holds_under_cast(name, by_item.get(name))]
        withheld = _withheld(names, subject.view == "face", discoloured, miscoloured)
        if tongue_map and self._is_unusual(tongue_map):
            withheld |= dict.fromkeys(
                _MIMICKED, text("The unusual place could be mistaken for this. Judge it by eye.")
            )
        by_item = {name: evidence for name, evidence in by_item.items() if name not in withheld}
        grades, bundled = self.grades, self._verdicts(by_item, ClinicGrades(), calibrated)
        verdicts = self._verdicts(by_item, grades, calibrated) if grades.grades else bundled

        findings, overlays = {}, {}
        for name in names:
            if name not in by_item:
                findings[name] = Finding(name, None, reason=withheld.get(name, _TOO_LITTLE))
                continue
            item, evidence, verdict = ITEMS[name], by_item[name], verdicts[name]
            where = (
                evidence.where_for.get(verdict.value or "", evidence.where)
                if verdict.value != item.usual
                else None
            )
            if where is not None and where.any():
                overlays[name] = enlarged(where)
            zoned = item.by_zone and verdict.value
            found_in = _zones_with(where, zones) if zoned and where is not None else ()
            findings[name] = Finding(
                name,
                verdict.value,
                verdict.basis,
                verdict.reason,
                found_in,
                calibrated,
                evidence.swatch,
                evidence.values,
                grounds_of(name, verdict.value, evidence.values),
            )
        for_packs = {name: it.value for name, it in bundled.items()} | dict.fromkeys(
            by_item.keys() & AGAINST_POPULATION
        )
        return Assessment(findings, overlays, for_packs)

    def unusual_place(self, tongue: Subject, tongue_map: TongueMap) -> Mask | None:
        """Where, over its square, a tongue is unlike ordinary ones. None if it is nowhere so."""
        if not self._is_unusual(tongue_map):
            return None
        return enlarged(place_of("unusual", tongue_map, halved(tongue.labels) > 0, known=True))

    def _is_unusual(self, tongue_map: TongueMap) -> bool:
        return self._rules["unusual"]({"score": tongue_map.scores["unusual"]}).value == "present"

    def _holds_under_cast(self, name: str, evidence: Evidence | None) -> bool:
        """A red tip and a grey-black coating are contrasts within the tongue, which no lamp changes."""
        if name == "coating_colour" and evidence:
            return self._rules[name](evidence.values).value == "grey_black"
        return name == "red_tip" or not ITEMS[name].colour

    def _verdicts(
        self, by_item: Mapping[str, Evidence], grades: ClinicGrades, calibrated: bool
    ) -> dict[str, Verdict]:
        verdicts = {}
        for name, evidence in by_item.items():
            if evidence.open_because:
                verdicts[name] = cannot_tell(evidence.open_because)
                continue
            bundled, own = self._rules[name](evidence.values), grades.of(name, calibrated)
            verdicts[name] = own.overrule(evidence.values, bundled) if own else bundled
        if "coating_amount" in verdicts and verdicts["coating_amount"].value == "none":
            if "coating_colour" in verdicts and verdicts["coating_colour"].value == "grey_black":
                verdicts["coating_amount"] = cannot_tell(
                    text("The dark patch may be all the coating there is.")
                )
            else:
                verdicts["coating_colour"] = cannot_tell(
                    text("There is too little coating to have a colour.")
                )
        return verdicts


def _withheld(names: list[str], face: bool, discoloured: bool, miscoloured: list[str]) -> dict[str, Text]:
    """The items that this photo must not be graded on, and why."""
    reasons = dict.fromkeys(
        miscoloured, text("The photo has no calibration, and its light may not be white.")
    )
    colours = [name for name in names if ITEMS[name].colour]
    if discoloured:
        stain = (
            text("Make-up hides the face's own colour.")
            if face
            else text("A stain hides the tongue's own colour.")
        )
        reasons |= dict.fromkeys((*colours, *_HIDDEN_BY_STAIN), stain)
    return reasons


def _zones_with(sign: Mask, zones: Mapping[str, Mask]) -> tuple[str, ...]:
    least = _ZONE_SHARE * np.count_nonzero(sign)
    return tuple(name for name, zone in zones.items() if np.count_nonzero(sign & zone) > least)
