"""Whom a pack was fitted on, so that it is never tested on them.

Each list is sorted by itself, so nothing ties an entry to another, to an outcome or to a place in the table.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct

from models.intake import FIELDS, Intake
from models.risk import inputs
from models.risk.eligibility import intake_objection
from models.risk.pack import Input, Pack, damaged
from models.risk.photo.baseline import factor_values
from models.risk.photo.spec import ModelSpec
from models.subject import VIEWS, View
from models.training.cache import digest
from models.training.data.cohort import SHA256_DIGITS, Case, patient_ids
from models.training.data.fingerprints import BYTES, matches
from models.training.data.likeness import COINCIDENCE, Fingerprints, same_people, stacked
from resources.held_files import patiently
from resources.language import UserError, text

FILE = "members.json"
OWN_PATIENT = text("The pack was fitted on this patient.")
UNSURE = text(
    "This pack cannot tell whom it was fitted on. If any of them are among these patients, "
    "the figures are too good."
)
_MARKS_A_ROW = 1000  # so one stranger in 1,000 matches too, and trying every body yields mostly strangers
_DECOY_STEPS = (-2, -1, 1, 2)
_HOPELESS = 0.7  # where strangers match more often than this, not even a whole table can be told by its rows
# Another sample of the same people lies about 1.4 standard errors away.
_SAME_MEANS, _SAME_SIZE = 0.25, 0.05


class Rows(Struct, frozen=True):
    """For a pack without photos. A mark is a hash, cut so short that it fits a great many bodies."""

    fields: list[str]
    span: Annotated[int, Meta(gt=0)]  # marks lie below this
    marks: list[int] = []  # of a row's inputs
    numbered: list[int] = []  # of its inputs together with its id
    chance: float = 0.0  # the share of strangers whose inputs give one of the marks

    @classmethod
    def of(cls, cases: Sequence[Case], factors: Sequence[Input]) -> "Rows":
        empty = cls(inputs.fields_of(factor.name for factor in factors), _MARKS_A_ROW * len(cases))
        marks = {empty._mark(case.intake) for case in cases}
        numbered = {empty._mark(case.intake, case.patient_id) for case in cases}
        hits = [empty._mark(decoy) in marks for decoy in empty._decoys(cases)]
        chance = sum(hits) / len(hits) if hits else 1.0
        return cls(empty.fields, empty.span, sorted(marks), sorted(numbered), chance)

    def among(self, cases: Sequence[Case]) -> list[bool]:
        """Where many people share their inputs, a match counts only with its id, or if most rows match."""
        marks, numbered = set(self.marks), set(self.numbered)
        found = [self._mark(case.intake) in marks for case in cases]
        mostly = self.chance < _HOPELESS and 2 * sum(found) > (1 + self.chance) * len(cases)
        if self.chance <= COINCIDENCE or mostly:
            return found
        return [
            matched and self._mark(case.intake, case.patient_id) in numbered
            for case, matched in zip(cases, found, strict=True)
        ]

    def _mark(self, intake: Intake, patient_id: str = "") -> int:
        answers = [inputs.value(intake, name) for name in self.fields]
        plain = [f"{it:.1f}" if isinstance(it, int | float) else it for it in answers]  # however it was saved
        return int(digest("member", plain, patient_id), 16) % self.span

    def _decoys(self, cases: Sequence[Case]) -> Iterable[Intake]:
        """Strangers like these patients: each of them a year or two older and younger, as a rule."""
        for name in [name for name in self.fields if FIELDS[name].kind == "number"][:1]:
            for case in cases:
                for step in _DECOY_STEPS:
                    moved = float(case.intake[name] or 0) + step
                    yield replace(case.intake, **{FIELDS[name].attribute: moved})  # type: ignore[arg-type]


class Members(Struct, frozen=True):
    photos: list[str]  # 64 bits of a hash of each photo's SHA-256
    textures: dict[View, list[Annotated[bytes, Meta(min_length=BYTES, max_length=BYTES)]]]  # fingerprints
    rows: Rows | None = None

    @classmethod
    def of(
        cls, cases: Sequence[Case], fingerprints: Sequence[Fingerprints], factors: Sequence[Input] = ()
    ) -> "Members":
        photos = sorted({_mark(source) for case in cases for source in case.sources.values()})
        textures = {view: [each.tobytes() for each in stacked(fingerprints, view)[1]] for view in VIEWS}
        return cls(photos, textures, None if any(fingerprints) else Rows.of(cases, factors))

    @property
    def complete(self) -> bool:
        """Not where the inputs are so few that many people share them."""
        return self.rows is None or self.rows.chance <= COINCIDENCE

    def has_any(self, sums: Iterable[str]) -> bool:
        """Whether the pack was fitted on a photo with one of these SHA-256 sums."""
        return not set(map(_mark, sums)).isdisjoint(self.photos)

    def among(self, cases: Sequence[Case], fingerprints: Sequence[Fingerprints]) -> list[bool]:
        """Which cases are of the pack's own patients. One visit that it knows gives away their others.

        Pass the cases that the pack would not score as well, with empty fingerprints if they have none.
        """
        marks = set(self.photos)
        own = [any(_mark(source) in marks for source in case.sources.values()) for case in cases]
        if self.rows:
            own = [any(either) for either in zip(own, self.rows.among(cases), strict=True)]
        for view, known in self.textures.items():
            places, prints = stacked(fingerprints, view)
            for row, _ in matches(view, prints, np.frombuffer(b"".join(known), np.uint8).reshape(-1, BYTES)):
                own[places[row]] = True
        if not any(own):
            return own
        # Before the photos are read, a stranger of much the same build must not pass for one of its patients.
        patients = same_people(cases, fingerprints) if self.rows or any(fingerprints) else patient_ids(cases)
        members = {patient for patient, is_own in zip(patients, own, strict=True) if is_own}
        return [patient in members for patient in patients]

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, folder: Path) -> "Members | None":
        """None for a pack of release 0.1.0, which kept no such list."""
        try:
            return msgspec.json.decode(patiently((folder / FILE).read_bytes), type=cls)
        except FileNotFoundError:
            return None
        except (OSError, ValueError):
            raise damaged(folder, FILE) from None


def own_patients(
    pack: Pack, counts: Sequence[int], cases: Sequence[Case], fingerprints: Sequence[Fingerprints]
) -> list[bool]:
    """Which cases to leave out of a test of the pack. `counts` are its own cohort's rows of each class."""
    if members := Members.load(pack.folder):
        return members.among(cases, fingerprints)
    return [_is_own_cohort(pack, counts, cases)] * len(cases)


def require_mostly_new(own: Sequence[bool]) -> None:
    """The rest of such a table is likely to be the rows that training left out, which are no fair test."""
    if 2 * sum(own) > len(own):
        raise UserError(
            text(
                "The pack was fitted on the patients of {own} of these {rows} rows, so they cannot test it. "
                "Use a table of other patients.",
                own=sum(own),
                rows=len(own),
            )
        )


def knows_its_patients(pack: Pack) -> bool:
    """If not, a test of the pack must say UNSURE, and never that it was fitted on none of the patients."""
    members = Members.load(pack.folder)
    return members is not None and members.complete


def _is_own_cohort(pack: Pack, counts: Sequence[int], cases: Sequence[Case]) -> bool:
    """All that a pack of release 0.1.0 can tell: that these have its cohort's size and means.

    Its reference patients are the means of equal groups of its cohort.
    """
    manifest = pack.manifest
    scored = [it for it in cases if not intake_objection(manifest.condition, it.intake, manifest.inputs)]
    found = [sum(case.outcome == label for case in scored) for label in manifest.classes]
    if not np.allclose(found, counts, rtol=_SAME_SIZE):
        return False
    rows = np.array([factor_values(manifest.inputs, case.intake) for case in scored], float)
    references = np.array(ModelSpec.load(pack.folder).named_background)[:, : rows.shape[1]]
    sizes = [len(group) for group in np.array_split(range(sum(counts)), len(references))]
    errors = rows.std(axis=0) / np.sqrt(len(rows))
    gaps = (rows.mean(axis=0) - np.average(references, 0, sizes))[errors > 0] / errors[errors > 0]
    return len(gaps) > 0 and bool(np.sqrt(np.mean(gaps**2)) < _SAME_MEANS)


def _mark(source: str) -> str:
    return digest("member", source[:SHA256_DIGITS])[:16]
