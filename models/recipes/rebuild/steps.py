"""The steps of a rebuild, in the order of their dependencies."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from models.findings.rules import GRADES
from models.measurements import tongue_map
from models.measurements.noise import NOISE_FILE
from models.quality import bearing
from models.recipes.rebuild import findings, outlines
from models.recipes.rebuild.build import Build
from models.recipes.rebuild.data import PATIENTS, SKIN_SPECTRA, SPECTRA
from models.recipes.rebuild.patients import PACKS, write_packs
from models.risk.pack import BUNDLED
from models.segmentation import surface, tongue
from models.subject import VIEWS
from resources import FOLDER
from resources.language import Text, text

_MIXTURES = FOLDER / "flesh" / "mixtures.json"


@dataclass(frozen=True)
class Step:
    name: str
    makes: tuple[Path, ...]  # the shipped files or folders that its results stand for
    run: Callable[[Build], list[Text]]  # gives its lines of the card


def _flesh(build: Build) -> list[Text]:
    if not build.data.has(SPECTRA):
        build.target(_MIXTURES).write_text("[]\n")
        return [text("There were no spectra, so a calibration follows the chart alone.")]
    from models.recipes.flesh import write_mixtures  # it needs a package that the others do not

    write_mixtures(build.data.folder / SPECTRA, SKIN_SPECTRA, build.target(_MIXTURES))
    return []


def _risk_packs(build: Build) -> list[Text]:
    source = next((source for source in build.data.sources if source.folder == PATIENTS), None)
    packs = write_packs(build.data.patients, source, build.budget.trial, build.target(BUNDLED))
    none = text("There was no table of patients, so fatty liver and blood pressure have no bundled model.")
    return [*(pack.basis for pack in packs), *([] if source else [none])]


# The quick ones come first, so that a fault in their data does not show only after hours.
STEPS = (
    Step("flesh", (_MIXTURES,), _flesh),
    Step("risk-packs", tuple(BUNDLED / name for name in PACKS), _risk_packs),
    Step("surface-examples", (), outlines.surface_examples),
    Step("segmenter", (tongue.WEIGHTS,), outlines.segmenter),
    Step("bearing", (bearing.WEIGHTS,), outlines.tongue_bearing),
    *(
        Step(f"{view}-surface", (surface.WEIGHTS / f"{view}.onnx",), partial(outlines.surface_reader, view))
        for view in VIEWS
    ),
    Step("tongue-map", (tongue_map.WEIGHTS,), findings.map_network),
    Step("grades", (GRADES,), findings.grades),
    Step("noise", (NOISE_FILE,), findings.noise),
)
