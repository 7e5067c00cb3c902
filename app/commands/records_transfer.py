"""`wangzhen records import`, `export` and `masks`."""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from app.commands import BAD_INPUT, REFUSED_PHOTO
from app.commands.records_login import log_in
from app.records.access.rights import Right
from app.screening.screener import Screener
from app.transfer.export import Exported, export
from app.transfer.importing.archive import (
    ArchiveImport,
    Outcome,
    emergency_summary,
    import_summary,
    read_archive,
)
from app.transfer.mask_export import export_masks
from resources.language import Language, UserError, text

_PROGRESS_ROWS = 25


def add_transfer_actions(action: Callable[..., argparse.ArgumentParser], say: Language) -> None:
    table = action("import", _import, say("import a table with photos; it can be run again"))
    table.add_argument("table", type=Path, metavar="TABLE")
    table.add_argument("--despite-quality", action="store_true", help=say("keep photos that fail the check"))
    out = action("export", _export, say("export consenting patients' visits, without identities"))
    out.add_argument("out", type=Path, metavar="OUT", help=say("a .csv or .xlsx file, or a folder"))
    out.add_argument("--identified", action="store_true", help=say("everyone, with names, faces and dates"))
    out.add_argument("--patient", metavar="NUMBER", help=say("one patient's own copy"))
    masks = action("masks", _masks, say("export the corrected masks as LabelMe JSON"))
    masks.add_argument("out", type=Path, metavar="OUT", help=say("a new folder"))
    masks.add_argument("--identified", action="store_true", help=say("faces too"))


def _import(arguments: argparse.Namespace, say: Language) -> int:
    outcomes: Counter[Outcome] = Counter()
    emergencies = 0
    with log_in(arguments, say) as records:
        records.session.require(Right.ADMINISTER)
        archive = read_archive(arguments.table)
        print("\n".join(map(say, archive.lines())), file=sys.stderr)
        rows = ArchiveImport(records.session, Screener(), archive, arguments.despite_quality).rows()
        for done, row in enumerate(rows, 1):
            outcomes[row.outcome] += 1
            emergencies += row.emergency is not None
            for line in filter(None, (row.emergency, row.problem, *row.notes)):
                print(say(line), file=sys.stderr)
            if done % _PROGRESS_ROWS == 0:
                print(f"{done}/{len(archive.rows)}", file=sys.stderr)
    if emergencies:
        print(say(emergency_summary(emergencies)), file=sys.stderr)
    print(say(import_summary(outcomes)))
    return BAD_INPUT if outcomes["bad_row"] else REFUSED_PHOTO if outcomes["poor_photo"] else 0


def _export(arguments: argparse.Namespace, say: Language) -> int:
    with log_in(arguments, say) as records:
        patient = None if arguments.patient is None else records.patients.by_number(arguments.patient)
        if arguments.patient is not None and patient is None:
            raise UserError(text("No patient has the record number {number}.", number=arguments.patient))
        done = export(records.session, arguments.out, arguments.identified, patient.id if patient else None)
    return _print_summary(done, say)


def _masks(arguments: argparse.Namespace, say: Language) -> int:
    with log_in(arguments, say) as records:
        done = export_masks(records.session, arguments.out, faces=arguments.identified)
    return _print_summary(done, say)


def _print_summary(exported: Exported, say: Language) -> int:
    for line in exported.missing:
        print(say(line), file=sys.stderr)
    print(say(exported.summary))
    return BAD_INPUT if exported.missing else 0
