"""`wangzhen train`: a model pack and its validation report, from a table with photos."""

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from app.commands.cohort_table import CohortTable
from app.commands.photo_options import PhotoOptions
from app.commands.validation_summary import summarise
from app.packs.training import require_replaceable, train_pack
from app.report.validation import read_validation
from models.intake import FIELDS
from models.risk.pack import MANIFEST, read_manifest
from models.risk.photo.layouts import LAYOUTS
from models.training.cache import FolderCache
from models.training.data.cohort import classes_of, shortfall
from models.training.job import ENCODERS, Job, Progress
from resources.language import Language, UserError, text

_PROGRESS_S = 10


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE")
    add("--outcome", required=True, metavar="COLUMN", help=say("the column of the reference diagnosis"))
    add("--method", choices=LAYOUTS, help=say("by default, that of the outcome's paper"))
    add("--out", type=Path, required=True, metavar="PACK", help=say("the folder to write"))
    add("--budget", choices=("quick", "full"), help=say("by default, full on a GPU and quick without one"))
    add("--epochs", type=int, metavar="N", help=say("fine-tune for at most this many epochs"))
    add("--seed", type=int, default=0, metavar="N")
    add("--encoder", action="append", default=[], metavar="ROLE=SOURCE", help=say("other pretrained weights"))
    purpose = say("a column that defines the outcome")
    add("--ignore", action="append", default=[], choices=FIELDS, metavar="COLUMN", help=purpose)
    add("--work", type=Path, metavar="DIR", help=say("keep the work here, for later runs"))
    add("--json", action="store_true")
    PhotoOptions.add_arguments(parser, say)


def run(arguments: argparse.Namespace, say: Language) -> int:
    table = CohortTable(arguments, arguments.outcome, say)
    job = _job(arguments, table.outcome)
    counts = table.rows_by_label  # checked before thousands of photos are opened and hashed
    if reason := shortfall({label: counts[label] for label in classes_of(job.outcome, counts)}):
        raise UserError(reason)
    require_replaceable(job.out)
    cache = FolderCache(arguments.work or job.out.with_name(f"{job.out.name}.work"))
    try:
        pack = train_pack(
            table.cases(arguments.ignore), job, cache, say, _progress_printer(table, say), table.leave_out
        )
    except KeyboardInterrupt:
        print(say("Stopped. The same command goes on from here."), file=sys.stderr)
        raise
    if not arguments.work:
        cache.discard()
    validation = pack.manifest.validation
    assert validation.reason
    verdict = validation.usable, validation.reason
    summarise(pack, read_validation(pack.folder), verdict, table, arguments.json, say)
    return 0


def _job(arguments: argparse.Namespace, outcome: str) -> Job:
    out = arguments.out.resolve()
    encoders = dict(choice.partition("=")[::2] for choice in arguments.encoder)
    if not encoders.keys() <= ENCODERS.keys() or not all(encoders.values()):
        raise UserError(
            text("--encoder takes ROLE=SOURCE, where ROLE is one of {roles}.", roles=", ".join(ENCODERS))
        )
    if arguments.epochs is not None and arguments.epochs < 1:
        raise UserError(text("--epochs must be 1 or more."))
    if arguments.work and arguments.work.resolve().is_relative_to(out):
        raise UserError(text("--work must lie outside the pack."))
    return Job(
        outcome,
        out,
        arguments.method,
        arguments.budget,
        _attempt(out, outcome),
        seed=arguments.seed,
        encoders=encoders,
        source=text("The table {name}.", name=arguments.table.name),
        epochs=arguments.epochs,
    )


def _attempt(out: Path, outcome: str) -> int:
    """One more than that of any pack for this outcome in the same folder, the one being replaced included."""
    attempts = [0]
    for file in out.parent.glob(f"*/{MANIFEST}"):
        with suppress(UserError):
            manifest = read_manifest(file.parent)
            attempts += [manifest.attempt] if manifest.condition == outcome else []
    return max(attempts) + 1


def _progress_printer(table: CohortTable, say: Language) -> Callable[[Progress], None]:
    """A line for each stage, and then one every few seconds."""
    printed: tuple[object, float] = None, 0.0  # the last line's stage and time

    def show(progress: Progress) -> None:
        nonlocal printed
        if progress.stage != printed[0] or time.monotonic() - printed[1] >= _PROGRESS_S:
            printed = progress.stage, time.monotonic()
            table.print_columns()
            print(say(progress.line), file=sys.stderr)

    return show
