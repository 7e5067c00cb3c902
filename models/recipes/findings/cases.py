"""Each labelled tongue's evidence, as a network that has never seen it reads it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from models.findings.finding import EvidenceValues
from models.findings.light import has_cast, skin_colour
from models.findings.tongue_evidence import tongue_evidence
from models.measurements import measure
from models.measurements.image import MeasuredImage
from models.measurements.parts import TongueParts
from models.measurements.tongue_map import TongueMapper
from models.recipes.findings.folds import is_left_out, network_without
from models.recipes.findings.tongues import found_tongues
from models.subject import Subject


@dataclass(frozen=True)
class Case:
    instrument: str
    name: str
    evidence: dict[str, EvidenceValues]  # by item
    cast: bool  # the station would grade no colour


def cases_left_out(datasets: Path, instrument: str, fold: str, work: Path) -> list[Case]:
    """Those of this instrument that this fold's network did not learn from."""
    if not (cached := work / f"{instrument}-without-{fold}.json").exists():
        tongues = (
            each for each in found_tongues(datasets, instrument) if is_left_out(instrument, each[0], fold)
        )
        mapper = TongueMapper(network_without(fold, work))
        cached.write_bytes(msgspec.json.encode(cases_of(instrument, tongues, mapper)))
    return msgspec.json.decode(cached.read_bytes(), type=list[Case])


def cases_of(instrument: str, tongues: Iterable[tuple[str, Subject]], mapper: TongueMapper) -> list[Case]:
    cases = []
    for name, tongue in tongues:
        image, tongue_map = MeasuredImage.of(tongue), mapper.read(tongue)
        parts, skin = TongueParts.of(image, tongue_map), skin_colour("tongue", image)
        by_item = tongue_evidence(image, parts, tongue_map, measure(tongue, tongue_map), skin, False)
        values = {item: evidence.values for item, evidence in by_item.items()}
        values["unusual"] = {"score": tongue_map.scores["unusual"]}
        cases.append(Case(instrument, name, values, has_cast("tongue", skin, image, None)))
    return cases
