"""Running the steps into a folder, from where an earlier run stopped, and sealing the result."""

import shutil
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from models.recipes.rebuild.budget import Budget
from models.recipes.rebuild.build import Build
from models.recipes.rebuild.data import ClinicData
from models.recipes.rebuild.steps import Step
from resources import FOLDER
from resources.digests import file_digest
from resources.files import is_vacant, make_folder, write_faults, write_whole
from resources.held_files import patiently
from resources.language import CODES, Language, Text, UserError, text
from resources.weights import (
    CARD,
    RECORD,
    TRIAL,
    DataSource,
    Weights,
    WeightsRecord,
    borrowing,
    read_weights,
)

WORK = "unfinished"  # it holds cuts of the patients' photos, and goes when the set is sealed
_PROGRESS = "progress.json"


class _Progress(msgspec.Struct):
    trial: bool
    data: tuple[DataSource, ...]
    done: dict[str, list[Text]] = {}  # each step's lines of the card


def rebuild(
    data: ClinicData, budget: Budget, out: Path, steps: Sequence[Step], tell: Callable[[Text], None]
) -> Weights:
    build = Build(data, budget, out, out / WORK)
    if not (out / RECORD).exists():
        if not (is_vacant(out) or build.work.is_dir()):
            raise UserError(text("{path} already exists. Choose another name.", path=str(out)))
        make_folder(build.work)
        try:
            with FileLock(build.work / "lock", timeout=0):
                _seal(build, steps, _run(build, steps, tell))
        except Timeout:
            raise UserError(text("Another rebuild is writing to {path}.", path=str(out))) from None
    weights = read_weights(out)
    assert weights.record
    _require_same(build, weights.record)
    if build.work.exists():
        with write_faults(build.work):
            patiently(shutil.rmtree, build.work)
    return weights


def _require_same(build: Build, earlier: _Progress | WeightsRecord) -> None:
    """Or a trial's networks could end up among real ones, or the record name data that they never saw."""
    if (earlier.trial, earlier.data) != (build.budget.trial, build.data.sources):
        raise UserError(
            text(
                "{path} was begun with other data or another budget. Choose another folder.",
                path=str(build.out),
            )
        )


def _run(build: Build, steps: Sequence[Step], tell: Callable[[Text], None]) -> list[Text]:
    path, progress = build.work / _PROGRESS, _Progress(build.budget.trial, build.data.sources)
    if path.exists():
        progress = msgspec.json.decode(path.read_bytes(), type=_Progress)
        _require_same(build, progress)
    write_whole(path, msgspec.json.encode(progress))  # before any checkpoint, which it vouches for
    # Whatever a step measures with is then the new set's, and a shipped file cannot be read by oversight.
    with borrowing(Weights(build.out)):
        for number, step in enumerate(steps, 1):
            if step.name not in progress.done:
                tell(
                    text("Step {number} of {count}: {name}", number=number, count=len(steps), name=step.name)
                )
                progress.done[step.name] = step.run(build)
                write_whole(path, msgspec.json.encode(progress))
    return [line for lines in progress.done.values() for line in lines]


def _seal(build: Build, steps: Sequence[Step], figures: list[Text]) -> None:
    out, day = build.out, date.today().isoformat()
    write_whole(out / CARD, "\n".join(_card(build, day, figures, Language(code)) for code in CODES).encode())
    made = [out / shipped.relative_to(FOLDER) for step in steps for shipped in step.makes]
    files = [
        it for path in (*made, out / CARD) for it in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    # A pack may be absent by choice. A file that has gone since its step ended must not pass unnoticed.
    if lost := [file for file in files if file.suffix and not file.exists()]:
        raise UserError(text("{path} is missing.", path=str(lost[0])))
    sums = {file.relative_to(out).as_posix(): file_digest(file) for file in files if file.suffix}
    record = WeightsRecord(trial=build.budget.trial, made=day, data=build.data.sources, files=sums)
    write_whole(out / RECORD, msgspec.json.format(msgspec.json.encode(record)) + b"\n")


def _card(build: Build, day: str, figures: list[Text], say: Language) -> str:
    sources = [
        text(
            "{path}, {count} files: {origin} Terms: {terms}",
            path=it.folder,
            count=it.files,
            origin=it.origin,
            terms=it.terms,
        )
        for it in build.data.sources
    ]
    pretrained = text(
        "The larger networks start from timm/mobilenetv3_large_100.ra_in1k, and Face Mesh placed the eyes "
        "and lips. Both are under Apache-2.0."
    )
    untested = text(
        "The quality check, the face's regions and the calibration were not tested with these weights. The "
        "figures in the manual and on the shipped cards do not describe them."
    )
    lines = [f"# {say('Weights rebuilt on {day}', day=day)}", ""]
    lines += [f"**{say(TRIAL)}**", ""] if build.budget.trial else []
    for heading, paragraphs in (
        (text("Data, dates and terms"), [*sources, pretrained]),
        (text("How well it did"), [*figures, untested]),
    ):
        lines += [f"## {say(heading)}", "", *(f"- {say(paragraph)}" for paragraph in paragraphs), ""]
    return "\n".join(lines)
