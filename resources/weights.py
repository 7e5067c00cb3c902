"""Which weights the station runs on: the shipped ones, or a set that a clinic rebuilt (`docs/weights.md`).

A set has the layout of `resources/`. Once one is chosen, nothing falls back on a shipped file.
"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import msgspec
from msgspec import Meta, Struct

from resources import FOLDER
from resources.digests import file_digest
from resources.files import make_folder, write_faults, write_whole
from resources.held_files import patiently
from resources.language import Text, UserError, text

RECORD, CARD = "weights.json", "card.md"
TRIAL = text("TRIAL WEIGHTS. They were hardly trained, and say nothing about any patient.")
_CHOSEN = "in-use"  # holds the name of a set that lies beside it
_NAME_DIGITS = 10  # so that the measurements' version still fits a JSON number

_Inside: TypeAlias = Annotated[str, Meta(pattern=r"\A\w[\w.-]*(/\w[\w.-]*)*\Z")]  # cannot leave its folder


class DataSource(Struct, frozen=True):
    """One folder of the data that made a set."""

    folder: str
    origin: str
    terms: str
    files: int
    sha256: str  # of their names and contents


class WeightsRecord(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    trial: bool
    made: str  # the day
    data: tuple[DataSource, ...]
    files: dict[_Inside, str]  # SHA-256 by path


@dataclass(frozen=True)
class Weights:
    folder: Path
    record: WeightsRecord | None = None  # the shipped ones have none, nor has a set that is being built

    @cached_property
    def name(self) -> str:
        """It follows from the files, so a set has one name on every PC. The shipped ones are 0."""
        files = self.record and msgspec.json.encode(self.record.files, order="sorted")
        return hashlib.sha256(files).hexdigest()[:_NAME_DIGITS] if files else "0"

    @property
    def description(self) -> Text:
        if self.record is None:
            return text("The shipped weights, which are for research use.")
        return text(
            "The weights {name}, rebuilt on {day}. The manual's figures of accuracy do not describe them. "
            "Their own are in {card}.",
            name=self.name,
            day=self.record.made,
            card=str(self.folder / CARD),
        )


_borrowed: list[Weights] = []


def weights_in_use() -> Weights:
    """The same until the program ends, so that no visit is measured by two sets."""
    return _borrowed[-1] if _borrowed else _chosen()


def in_use(shipped: Path) -> Path:
    """The file or folder that stands for this shipped one."""
    return weights_in_use().folder / shipped.relative_to(FOLDER)


@contextmanager
def borrowing(weights: Weights) -> Iterator[None]:
    """For building a set and trying it. This is the only way in which trial weights are ever run."""
    _borrowed.append(weights)
    try:
        yield
    finally:
        _borrowed.pop()


def read_weights(folder: Path) -> Weights:
    """A set that is finished and whole."""
    try:
        record = msgspec.json.decode(patiently((folder / RECORD).read_bytes), type=WeightsRecord)
    except (OSError, ValueError):
        raise UserError(text("{path} holds no finished set of weights.", path=str(folder))) from None
    for name, expected in record.files.items():
        if not (folder / name).is_file() or file_digest(folder / name) != expected:
            raise UserError(
                text("The weights in {path} are damaged: {file} has changed.", path=str(folder), file=name)
            )
    return Weights(folder, record)


def require_real(weights: Weights) -> Weights:
    if weights.record and weights.record.trial:
        raise UserError(text("{path} holds trial weights, which cannot be used.", path=str(weights.folder)))
    return weights


def choose(weights: Weights) -> Weights:
    """From the next start. Earlier sets stay, since a station that is open may still be reading one."""
    record, home = require_real(weights).record, _home()
    if record is None:
        with write_faults(home):
            patiently((home / _CHOSEN).unlink, missing_ok=True)
        return weights
    copy = home / weights.name
    for name in (*record.files, RECORD):
        make_folder((copy / name).parent)
        write_whole(copy / name, patiently((weights.folder / name).read_bytes))
    copied = read_weights(copy)
    write_whole(home / _CHOSEN, weights.name.encode())
    return copied


@cache
def _chosen() -> Weights:
    pointer = _home() / _CHOSEN
    if not pointer.exists():
        return Weights(FOLDER)
    try:
        name = patiently(pointer.read_text, "ascii", "replace").strip()
        return require_real(read_weights(pointer.parent / name))
    except UserError as error:
        advice = text("{cause} Choose the weights again with `wangzhen weights use`.", cause=error.message)
        raise UserError(advice) from None


def _home() -> Path:
    """Apart from the program, which an upgrade replaces, and from the records, which a restore does."""
    from platformdirs import user_data_path

    return user_data_path("wangzhen-weights", appauthor=False)
