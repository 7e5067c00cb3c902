"""One instrument's photos, with their masks and labels."""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

import cv2
import numpy as np

from models.recipes.findings.labels import BETWEEN, UNSURE, Answers
from models.recipes.findings.plans import PLANS, grades_under
from models.recipes.pictures import read_mask, read_rgb
from models.recipes.rebuild.tables import at_line, not_a_choice, read_rows
from models.recipes.saved_files import plain
from models.segmentation.face_mesh import FaceMesh, Points
from models.segmentation.labelme import DRAFTED
from models.subject import View
from resources.language import Text, UserError, text

LABELS = "labels.csv"
# By column, the answers of the labelling guide.
WORDS = {
    plan.label: [*plan.grades, *sorted(grades_under(plan.first) - {*plan.grades.values()}), UNSURE]
    for plan in PLANS.values()
}
SYSTEM_FILES = ("Thumbs.db", "desktop.ini")  # they change when a folder is merely looked at
_MASK_SUFFIXES = (".png", ".json")
_SPELLINGS = {"yes": "y", "no": "n", "是": "y", "否": "n", "0.0": "0", "1.0": "1", "2.0": "2"}
_SUFFIXES = (".jpg", ".jpeg", ".png")
_STATIONS_MARKS = (b"wangzhen segment", DRAFTED.encode())
_SAME_SHAPE = 0.02  # of the ratio of width to height
_SMALLEST_MASK_PX = 400


@dataclass(frozen=True, eq=False)
class ClinicPhoto:
    instrument: str
    path: Path
    person: str
    mask: Path | None = None
    answers: Answers = field(default_factory=dict)
    points: Points | None = None  # a face's, in the pixels of `read_rgb`

    @property
    def name(self) -> str:
        return f"{self.instrument}/{self.path.stem}"


def shuffled(name: str) -> int:
    """A key that sorts the same way in every run, and not by the day on which a photo was taken."""
    return zlib.crc32(name.encode(errors="replace"))


def read_photos(view: View, folder: Path, most: int | None, problems: list[Text]) -> Iterator[ClinicPhoto]:
    """Those that can be used. Only as many as `most` are opened, but every name and label is checked."""

    def named(path: Path) -> str:
        return path.relative_to(folder.parent.parent).as_posix()

    def note(path: Path, problem: Text) -> None:
        problems.append(text("{name}: {value}", name=named(path), value=problem))

    paths: dict[str, Path] = {}
    drawn: list[Path] = []
    for part, suffixes in (("masks", _MASK_SUFFIXES), ("photos", (*_SUFFIXES, ".json"))):
        for path in sorted(folder.glob(f"{part}/[!.]*")):
            if path.suffix.lower() not in suffixes:
                if path.name not in SYSTEM_FILES:
                    note(
                        path,
                        text("Only files that end in {endings} are read here.", endings=", ".join(suffixes)),
                    )
            elif part == "masks" or path.suffix.lower() == ".json":  # LabelMe saves beside the photo
                drawn.append(path)
            elif paths.setdefault(plain(path.stem), path) != path:
                note(path, text("Another photo has the same name."))
    if not paths:
        note(folder / "photos", text("There is no JPEG or PNG photo here."))
        return
    masks = {plain(path.stem): path for path in sorted(drawn, key=lambda it: it.suffix.lower() == ".json")}
    for stem in sorted(masks.keys() - paths.keys()):
        note(masks[stem], text("There is no photo of this name."))
    table, mesh = folder / LABELS, FaceMesh()
    if view == "tongue" and not table.exists():
        for path in sorted(folder.glob("[!.~]*")):
            if path.suffix.lower() in (".csv", ".xls", ".xlsx", ".et", ".txt"):
                note(
                    path,
                    text(
                        "The labels are read only from {name}. Save them as CSV under that name.", name=LABELS
                    ),
                )
    labels = _labels(table, named(table), paths, problems) if view == "tongue" and table.exists() else {}
    for stem in sorted(paths.keys() - masks.keys() - labels.keys()):
        note(paths[stem], text("It has no mask, and no labels."))
    for stem in sorted(paths.keys() & {*masks, *labels}, key=shuffled)[:most]:
        person, answers = labels.get(stem, ("", {}))
        try:
            points = _checked(view, paths[stem], masks.get(stem), mesh)
        except UserError as error:
            note(paths[stem], error.message)
        else:
            person = person or f"{folder.name}/{stem}"
            yield ClinicPhoto(folder.name, paths[stem], person, masks.get(stem), answers, points)


def _labels(
    table: Path, name: str, photos: dict[str, Path], problems: list[Text]
) -> dict[str, tuple[str, Answers]]:
    """By photo, its person and what was said of it."""
    found: dict[str, tuple[str, Answers]] = {}
    for line, row in read_rows(table, name, ("photo_name", "person", *WORDS), problems).items():
        stem = _photo_named(row["photo_name"], photos)
        answers = {item: _answers(row[item]) for item in WORDS if row[item]}
        faults = [not_a_choice(it, row[it], WORDS[it]) for it in answers if not answers[it] <= {*WORDS[it]}]
        if stem not in photos:
            faults.append(text("There is no photo of this name."))
        elif stem in found:
            faults.append(text("This photo has an earlier row."))
        problems += [at_line(name, line, fault) for fault in faults]
        found[stem] = plain(row["person"]), answers
    return found


def _photo_named(typed: str, photos: dict[str, Path]) -> str:
    """With or without its folder and ending, or the zeros that Excel drops from the front of a number."""
    name = plain(typed)
    if name not in photos:
        name = PureWindowsPath(name).stem if name.endswith(_SUFFIXES) else PureWindowsPath(name).name
    if name in photos or not name.isdecimal():
        return name
    padded = [stem for stem in photos if stem.lstrip("0") == name.lstrip("0")]
    return padded[0] if len(padded) == 1 else name


def _answers(cell: str) -> frozenset[str]:
    return frozenset(_SPELLINGS.get(word, word) for word in map(str.strip, plain(cell).split(BETWEEN)))


def _checked(view: View, photo: Path, mask: Path | None, mesh: FaceMesh) -> Points | None:
    """A face's points."""
    try:
        rgb, drawn = read_rgb(photo), None if mask is None else read_mask(mask, view)
    except (OSError, cv2.error, AttributeError, TypeError):  # OpenCV gives None for a damaged file
        raise UserError(text("The photo or its mask is damaged.")) from None
    if mask and drawn is not None:
        if any(mark in mask.read_bytes() for mark in _STATIONS_MARKS):
            raise UserError(
                text(
                    "Its mask began as the station's outline, and carries the limits of its weights. Draw "
                    "it anew."
                )
            )
        if not math.isclose(np.divide(*drawn.shape), np.divide(*rgb.shape[:2]), rel_tol=_SAME_SHAPE):
            raise UserError(text("Its mask has another shape than the upright photo."))
        if np.mean(drawn > 0) * math.prod(rgb.shape[:2]) < _SMALLEST_MASK_PX or drawn.all():
            raise UserError(text("Its mask outlines nothing."))
        if drawn[[0, 0, -1, -1], [0, -1, 0, -1]].all():
            raise UserError(text("Its mask's ground is not black. Are black and white swapped?"))
    if view == "tongue":
        return None
    if (points := mesh.find(rgb)) is None:
        raise UserError(text("No face is found in it."))
    return points
