"""One line of an inspection, and the values that it may take."""

from dataclasses import dataclass
from typing import Literal

from resources.language import Text, text

JOINER = "+"  # between the values of a free item, as in "wiry+thready"


@dataclass(frozen=True)
class Grade:
    value: str
    name: Text
    meaning: Text | None = None  # one plain line for the patient
    split_into: tuple[str, ...] = ()  # of a retired grade, those that now share its range


@dataclass(frozen=True)
class Item:
    name: str
    source: Literal["tongue", "face", "hand"]  # the photo that shows it, or entered by hand only
    title: Text
    grades: tuple[Grade, ...]
    usual: str | None  # the value that needs no remark
    colour: bool = False  # only as true as the photo's colour
    by_zone: bool = False
    free: bool = False  # takes several values at once, and the physician's own words
    opposites: tuple[tuple[str, str], ...] = ()  # of a free item, the values that cannot hold together
    retired: bool = False  # no longer assessed or offered, but still shown in a visit that holds it
    retired_values: tuple[str, ...] = ()  # the same for single grades
    seen_on: Literal["tongue", "veins"] | None = None  # the photo behind an item that is entered by hand

    @property
    def key(self) -> str:
        """Its name in `models.measurements.versions`."""
        return f"{self.source}.{self.name}"

    @property
    def photo(self) -> str:
        """The photo that the physician judges it on."""
        return self.seen_on or self.source

    @property
    def values(self) -> tuple[str, ...]:
        """Those that a stored visit may hold."""
        return tuple(grade.value for grade in self.grades)

    @property
    def offered(self) -> tuple[str, ...]:
        return (
            () if self.retired else tuple(value for value in self.values if value not in self.retired_values)
        )

    def word(self, value: str | None) -> Text:
        """A value as it is shown. What nobody assessed is never called absent."""
        if value is None:
            return text("not assessed")
        names = {grade.value: grade.name for grade in self.grades}
        if not self.free:
            return names[value]
        parts = [names.get(part, text("{words}", words=part)) for part in value.split(JOINER)]
        return text("{words}", words=parts)

    def excludes(self, one: str, other: str) -> bool:
        return (one, other) in self.opposites or (other, one) in self.opposites

    def agree(self, one: str, other: str) -> bool:
        """Whether both could be said of the same sight."""
        split = {grade.value: grade.split_into for grade in self.grades}
        return one == other or one in split.get(other, ()) or other in split.get(one, ())

    def meaning(self, value: str | None) -> Text | None:
        return next((grade.meaning for grade in self.grades if grade.value == value), None)
