"""A clinic's folder of data, read and checked before any training. `docs/weights.md` gives its layout."""

import tomllib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import cv2
import msgspec

from models.recipes import effects
from models.recipes.rebuild.budget import Budget
from models.recipes.rebuild.patients import TABLE, read_patients
from models.recipes.rebuild.photos import SYSTEM_FILES, ClinicPhoto, read_photos
from models.recipes.rebuild.tables import unreadable
from models.recipes.risk_packs.sources import CohortRow
from models.recipes.saved_files import read_text
from models.subject import VIEWS, View
from models.training.cache import digest
from resources.digests import file_digest
from resources.language import Text, UserError, text
from resources.weights import DataSource

SOURCES = "sources.toml"
THINGS, PATIENTS, SPECTRA = "things", "patients", "spectra"
OPTIONAL = (PATIENTS, SPECTRA)
MOUTH_SPECTRA, SKIN_SPECTRA = "tongue_lip.csv", "skin.csv"
FOLDS = 3  # of the tongue map, each of which needs people of its own
_LEAST_THINGS = 10
_SHOWN = 10


class _Stated(msgspec.Struct, forbid_unknown_fields=True):
    origin: str = ""
    terms: str = ""


@dataclass(frozen=True)
class ClinicData:
    folder: Path
    sources: tuple[DataSource, ...]
    tongues: list[ClinicPhoto]
    faces: list[ClinicPhoto]
    patients: list[CohortRow]

    def has(self, part: str) -> bool:
        return any(source.folder == part for source in self.sources)


class UnfitData(Exception):
    def __init__(self, problems: list[Text]) -> None:
        super().__init__(problems)
        self.problems = problems

    def lines(self) -> Iterator[Text]:
        """A few of each kind, so that a thousand photos with one fault do not hide the other faults."""
        kinds: dict[tuple[str, ...], list[Text]] = {}
        for problem in self.problems:
            inner = (value.code for value in problem.values.values() if isinstance(value, Text))
            kinds.setdefault((problem.code, *inner), []).append(problem)
        for alike in kinds.values():
            yield from alike[:_SHOWN]
            if len(alike) > _SHOWN:
                yield text("There are {count} more like that.", count=len(alike) - _SHOWN)
        yield text("Nothing was trained. The page docs/weights.md gives the layout of the data.")


def read_data(folder: Path, budget: Budget, without: Collection[str] = ()) -> ClinicData:
    """Raises `UnfitData` with everything that is wrong, so that it can all be put right at once."""
    if not folder.is_dir():
        raise UnfitData([_missing(str(folder))])
    problems: list[Text] = []
    instruments = {view: sorted(it for it in folder.glob(f"{view}/*") if it.is_dir()) for view in VIEWS}
    parts = [part for part in (THINGS, *OPTIONAL) if part not in without]
    present = [
        *instruments["tongue"],
        *instruments["face"],
        *filter(Path.is_dir, map(folder.joinpath, parts)),
    ]
    stated = _stated(folder, present, problems)
    photos: dict[View, list[ClinicPhoto]] = {
        view: [
            it for each in instruments[view] for it in read_photos(view, each, budget.most_photos, problems)
        ]
        for view in VIEWS
    }
    problems += _too_few(photos["tongue"], photos["face"], budget)
    problems += _things_problems(folder / THINGS)
    for part in OPTIONAL:
        if part in parts and folder / part not in present:
            problems.append(text("{part} is missing. Add it, or give --without {part}.", part=part))
    patients = (
        read_patients(folder / PATIENTS / TABLE, budget, problems) if folder / PATIENTS in present else []
    )
    problems += _spectra_problems(folder / SPECTRA) if folder / SPECTRA in present else []
    if problems:
        raise UnfitData(problems)
    sources = tuple(_summed(folder, name, said) for name, said in stated.items())
    return ClinicData(folder, sources, photos["tongue"], photos["face"], patients)


def _missing(path: str) -> Text:
    return text("{path} is missing.", path=path)


def _stated(folder: Path, parts: list[Path], problems: list[Text]) -> dict[str, _Stated]:
    """Nothing is learned from a folder until someone has said where it came from, and on what terms."""
    try:
        found = msgspec.convert(tomllib.loads(read_text(folder / SOURCES)), dict[str, _Stated])
    except (OSError, UserError) as error:
        problems.append(unreadable(SOURCES, error))
        return {}
    except ValueError as error:
        problems.append(text("{path} cannot be read: {cause}.", path=SOURCES, cause=str(error)))
        problems.append(
            text('Write {path} with straight quotation marks (") and with / in paths.', path=SOURCES)
        )
        return {}
    names = [part.relative_to(folder).as_posix() for part in parts]
    problems += [
        text("{file} does not give the origin and the terms of {path}.", file=SOURCES, path=name)
        for name in names
        if name not in found or not (found[name].origin.strip() and found[name].terms.strip())
    ]
    problems += [_missing(name) for name in found if name not in OPTIONAL and not (folder / name).is_dir()]
    return {name: found[name] for name in names if name in found}


def _too_few(tongues: list[ClinicPhoto], faces: list[ClinicPhoto], budget: Budget) -> Iterator[Text]:
    answered = Counter(photo.person for photo in tongues if photo.answers)
    counts = (
        ("tongue/*/masks", sum(bool(photo.mask) for photo in tongues), budget.least_tongues),
        ("tongue/*/labels.csv", answered.total(), budget.least_tongues),
        ("face/*/masks", len(faces), budget.least_faces),
    )
    for path, count, least in counts:
        if count < least:
            yield text(
                "{path}: {count} photos can be used, and {least} are needed.",
                path=path,
                count=count,
                least=least,
            )
    if answered and min(len(answered), len({it.person for it in tongues if it.mask})) < FOLDS:
        yield text("The tongues must be those of at least {least} people.", least=FOLDS)


def _things_problems(folder: Path) -> list[Text]:
    try:
        if len(effects.load_things(folder)) >= _LEAST_THINGS:
            return []
    except (OSError, cv2.error) as error:
        return [text("{path} cannot be read: {cause}.", path=THINGS, cause=str(error).strip())]
    return [
        text(
            "{path} needs at least {least} PNG files with a transparent ground.",
            path=THINGS,
            least=_LEAST_THINGS,
        )
    ]


def _spectra_problems(folder: Path) -> list[Text]:
    if lacking := [name for name in (MOUTH_SPECTRA, SKIN_SPECTRA) if not (folder / name).is_file()]:
        return [_missing(f"{SPECTRA}/{name}") for name in lacking]
    if not find_spec("colour"):
        return [text("The spectra need the Python package colour-science. Install it with pip.")]
    from models.recipes.flesh import mouth_spectra, skin_tones

    problems = []
    for name, read in ((MOUTH_SPECTRA, mouth_spectra), (SKIN_SPECTRA, skin_tones)):
        try:
            read(folder, name)
        except (OSError, UserError) as error:
            problems.append(unreadable(f"{SPECTRA}/{name}", error))
    return problems


def _summed(folder: Path, name: str, said: _Stated) -> DataSource:
    found = (it for it in (folder / name).rglob("[!.]*") if it.is_file() and it.name not in SYSTEM_FILES)
    sums = sorted((file.relative_to(folder).as_posix(), file_digest(file)) for file in found)
    return DataSource(name, said.origin, said.terms, len(sums), digest(sums))
