"""What one row of a table says about a patient and a visit."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

import msgspec

from app.records.entities import Diagnosis, Identity, Order, PhotoKind, PreShotAnswers, Visit
from app.records.id_card import read_id_card
from app.records.patients.consent import PURPOSES, Purpose
from app.records.storage.erasure import MARK_LENGTH
from app.records.storage.keyring import folded
from app.records.storage.sealed import digest, subkey
from app.records.visits.cohort import DIAGNOSIS_COLUMNS
from app.records.visits.order_rows import checked_order
from app.records.visits.row_numbers import id_card_in, unrounded
from app.tables.columns import organ_in
from app.tables.consent import Statement, stated
from app.tables.row import Row
from devices.photo import Photo
from models.intake import FIELDS, Answer, Intake
from resources.language import UserError, text

DIAGNOSIS_HEADINGS = tuple(
    f"{column}{part}" for column in DIAGNOSIS_COLUMNS.values() for part in ("", "_source", "_date")
)
_EARLIEST_YEAR = 1900
_SPOILT_NUMBER = re.compile(r"^#|\d[eE]\+\d+$")  # a spreadsheet's error, or its rounding
_VIEWS: tuple[PhotoKind, ...] = ("tongue", "face", "veins")


@dataclass(frozen=True)
class RowFacts:
    """It is stored with its visit, so that the next import can see what has been corrected."""

    number: str
    name: str
    day: date  # as written; otherwise of the photos, or of the import
    dated: bool = False
    born: date | None = None
    phone: str = ""
    inputs: Intake = field(default_factory=Intake)
    shooting: PreShotAnswers = field(default_factory=PreShotAnswers)
    photos: dict[PhotoKind, str] = field(default_factory=dict)  # the SHA-256 of each
    diagnoses: dict[str, Diagnosis] = field(default_factory=dict)
    consent: dict[Purpose, bool] = field(default_factory=dict)
    table: str = ""  # the file's name; empty where it is not known
    row: int = 0
    id_card: str = ""
    order: Order = field(default_factory=Order)

    @classmethod
    def of_visit(cls, visit: Visit) -> "RowFacts":
        """The row that would give this visit."""
        who = visit.patient.identity
        return cls(
            who.record_number,
            known_name(who),
            visit.opened_at.date(),
            True,
            who.born if who.born_exact else None,
            who.phone,
            visit.intake,
            PreShotAnswers(stained=visit.pre_shot.stained, make_up=visit.pre_shot.make_up),
            {view: photo.sha256 for view, photo in visit.photos.items()},
            visit.diagnoses,
            id_card=who.id_card,
        )

    @property
    def written_day(self) -> date | None:
        return self.day if self.dated else None

    @property
    def label(self) -> str:
        """What the rows of one patient have in common."""
        return label_of(self.number, self.name) or f"photo {next(iter(self.photos.values()), '')}"

    @cached_property
    def answers(self) -> dict[str, Answer]:
        """Those that were given, by column."""
        every = {name: self.inputs[name] for name in FIELDS}
        every |= {"stained": self.shooting.stained, "make_up": self.shooting.make_up}
        return {
            name: float(answer) if type(answer) is int else answer
            for name, answer in every.items()
            if answer is not None
        }

    @cached_property
    def content(self) -> tuple[object, ...]:
        """What makes two rows the same visit, beyond doubt."""
        card = [self.id_card] if self.id_card and not self.number else []  # it tells namesakes apart
        return self.label, folded(self.name), self.born, self.written_day, self.answers, self.photos, *card

    @property
    def measured(self) -> bool:
        """It has enough numbers that two patients seldom share them all."""
        return sum(isinstance(answer, float) for answer in self.answers.values()) > 1

    @property
    def identity(self) -> Identity:
        """Its name is empty if the row has none."""
        identity = Identity(self.name, self.number, self.inputs.sex, self.born, phone=self.phone)
        if self.id_card:
            card = read_id_card(self.id_card)
            return replace(identity, id_card=card.number, sex=card.sex, born=card.born)
        if self.born is None and self.inputs.age_years is not None:
            return identity.aged(self.inputs.age_years, self.day)
        return identity

    @property
    def intake(self) -> Intake:
        """The inputs, with the sex and age that only the ID card gives."""
        if not self.id_card:
            return self.inputs
        who, age = self.identity, self.inputs.age_years
        return replace(self.inputs, sex=who.sex, age_years=who.age_on(self.day) if age is None else age)

    @property
    def is_visit(self) -> bool:
        """False for a row that only says who the patient is, as in a list of consents."""
        return bool(self.dated or self.photos or self.diagnoses or self.answers.keys() - {"age", "sex"})

    def on(self, day: date) -> "RowFacts":
        """An undated row on the day of its visit, with the diagnoses that took their date from it."""
        moved = {name: replace(it, day=day) for name, it in self.diagnoses.items() if it.day == self.day}
        return replace(self, day=day, diagnoses=self.diagnoses | moved)

    def shares_photo(self, other: "RowFacts") -> bool:
        return not set(self.photos.values()).isdisjoint(other.photos.values())

    def changes(self, before: "RowFacts", columns: Collection[str]) -> dict[str, Answer]:
        """The answers that differ. An empty cell takes one away, but a missing column does not."""
        old, new = before.answers, self.answers
        given = new.keys() | (old.keys() & columns)
        return {name: new.get(name) for name in given if new.get(name) != old.get(name)}

    def key(self, store_key: bytes) -> str:
        return mark(store_key, "row", *self.content)

    def legacy_key(self, store_key: bytes, day: date | None, position: int) -> str:
        """The key under schema 0001. `position` counted the table's rows differing only in answers."""
        same = f"{folded(self.number or self.name)} {day} {list(self.photos.values())}"
        return subkey(store_key, f"import {same} {position}").hex()


def mark(store_key: bytes, *facts: object) -> str:
    """It recognises these facts again, and tells nothing of them."""
    return subkey(store_key, msgspec.json.encode(facts, order="sorted").decode()).hex()[:MARK_LENGTH]


def label_of(number: str, name: str) -> str:
    return f"number {folded(number)}" if number else f"name {folded(name)}" if name else ""


def known_name(identity: Identity) -> str:
    """A patient who was imported without a name goes by their record number."""
    return "" if identity.name == identity.record_number else identity.name


def read_facts(
    row: Row, table: str, today: date, whole_cards: bool, photo_of: Callable[[Row, str], Photo]
) -> tuple[RowFacts, dict[PhotoKind, Photo]]:
    inputs, written = row.intake(), row.day("date")
    photos = {view: photo_of(row, view) for view in _VIEWS if row.filled(view)}
    if not (photos or row["id"] or row["name"]):
        raise UserError(text("It has no record number, name or photo."))
    if written and written > today:
        raise UserError(text("The date {day} is in the future.", day=written.isoformat()))
    if written and written.year < _EARLIEST_YEAR:
        raise UserError(text("The date {day} is too long ago.", day=written.isoformat()))
    taken = [taken for photo in photos.values() if (taken := _day_taken(photo)) and taken <= today]
    taken = [each for each in taken if each.year >= _EARLIEST_YEAR]
    day = written or min(taken, default=today)
    diagnosed = [name for name, column in DIAGNOSIS_COLUMNS.items() if row.filled(column)]
    facts = RowFacts(
        row["id"],
        "" if row["name"] == row["id"] else row["name"],
        day,
        written is not None,
        row.day("born"),
        row["phone"],
        inputs,
        PreShotAnswers(stained=row.yes_no("stained"), make_up=row.yes_no("make_up")),
        {view: digest(photo.original) for view, photo in photos.items()},
        {name: _diagnosis(row, name, day) for name in diagnosed},
        {purpose: it.given for purpose, it in own_statements(row).items()},
        table,
        row.number,
        id_card_in(row, inputs, written, whole_cards),
        checked_order(Order(unrounded(row, "order_number"), unrounded(row, "department"))),
    )
    if facts.id_card and (facts.identity.born or day) > day:
        raise UserError(text("The visit of {day} is before the date of birth.", day=day.isoformat()))
    return facts, photos


def own_statements(row: Row) -> dict[Purpose, Statement]:
    own = stated(row)
    return {purpose: it for purpose in PURPOSES if (it := getattr(own, purpose))}


def partial_facts(row: Row, today: date) -> RowFacts:
    """Who a row is about, from whatever can be read in it."""
    answers, days = row.readable_intake(), {}
    for column in ("date", "born"):
        with suppress(UserError):
            if (day := row.day(column)) and date(_EARLIEST_YEAR, 1, 1) <= day <= today:
                days[column] = day
    inputs = Intake(age_years=answers.age_years, sex=answers.sex)
    number = "" if _SPOILT_NUMBER.search(row["id"]) else row["id"]
    facts = RowFacts(
        number, row["name"], days.get("date", today), "date" in days, days.get("born"), inputs=inputs
    )
    with suppress(UserError):
        return replace(facts, id_card=id_card_in(row, inputs, facts.written_day, whole_cards=False))
    return facts


def _diagnosis(row: Row, condition: str, visit_day: date) -> Diagnosis:
    column = DIAGNOSIS_COLUMNS[condition]
    value = organ_in(row.checked(column)) if condition == "organ" else "yes" if row.yes_no(column) else "no"
    source = row[f"{column}_source"] or row["diagnosis_source"] or "archive"
    day = row.day(f"{column}_date") or row.day("diagnosis_date") or visit_day
    return Diagnosis(value, " ".join(source.split()), day)


def _day_taken(photo: Photo) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(photo.exif.get("DateTimeOriginal"))[:10].replace(":", "-"))
    return None
