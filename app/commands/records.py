"""`wangzhen records`: the administrator's work, without the window."""

import argparse
import getpass
import json
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from app.cli import BAD_INPUT, REFUSED_PHOTO
from app.data_folder import default_data_folder
from app.records.archive_import import ArchiveImport, Outcome, import_summary
from app.records.backup.make import back_up
from app.records.backup.restore import restore
from app.records.clinic import Records, create_records, open_records, recover_records
from app.records.entries import Settings
from app.records.export import export, export_summary
from app.records.faults import DamagedStore
from app.records.mask_export import export_masks, masks_summary
from app.records.verify import Verification, verify
from app.screening import Screener
from resources.language import Language, UserError, text

_PROGRESS_ROWS = 25


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    # Suppressed defaults, so that these may stand before the action or after it.
    shared = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    for each in (parser, shared):
        each.add_argument("--data", type=Path, metavar="DIR", help=say("the folder of the records"))
        each.add_argument("--user", metavar="NAME", help=say("an administrator's account"))
        each.add_argument("--password-stdin", action="store_true", help=say("read the password from a pipe"))
    actions = parser.add_subparsers(required=True, dest="action", metavar="ACTION")

    def action(name: str, act: Callable[..., int], words: str) -> argparse.ArgumentParser:
        made = actions.add_parser(name, parents=[shared], help=words, description=words)
        made.set_defaults(act=act)
        return made

    new = action("init", _init, say("create the records, and print the recovery code"))
    new.add_argument("--clinic", default="", metavar="NAME", help=say("the name at the head of reports"))
    new.add_argument("--backup-folder", default="", metavar="DIR", help=say("for automatic backups"))
    archive = action("import", _import, say("import a table with photos; it can be run again"))
    archive.add_argument("table", type=Path, metavar="TABLE")
    archive.add_argument(
        "--despite-quality", action="store_true", help=say("keep photos that fail the check")
    )
    out = action("export", _export, say("export consenting patients' visits, without identities"))
    out.add_argument("out", type=Path, metavar="OUT", help=say("a .csv or .xlsx file, or a folder"))
    out.add_argument("--identified", action="store_true", help=say("everyone, with names, faces and dates"))
    out.add_argument("--patient", metavar="NUMBER", help=say("one patient's own copy"))
    masks = action("masks", _masks, say("export the corrected masks as LabelMe JSON"))
    masks.add_argument("out", type=Path, metavar="OUT", help=say("a new folder"))
    masks.add_argument("--identified", action="store_true", help=say("faces too"))
    check = action("verify", _verify, say("check every record, photo and report"))
    check.add_argument("--json", action="store_true")
    copy = action("backup", _backup, say("make an encrypted backup"))
    copy.add_argument("out", type=Path, metavar="OUT", help=say("a folder to add to, or one .wzb file"))
    back = action("restore", _restore, say("restore a backup, with a password or the recovery code"))
    back.add_argument("backup", type=Path, metavar="FILE", help=say("a backup's file, folder or snapshot"))
    back.add_argument("--despite-damage", action="store_true", help=say("go on past damaged photos"))
    action("recover", _recover, say("set a forgotten password: give the recovery code, then the new one"))


def run(arguments: argparse.Namespace, say: Language) -> int:
    if not arguments.user:
        raise UserError(text("Name the account with --user."))
    arguments.data = arguments.data or default_data_folder()
    return arguments.act(arguments, say)


def _secret(arguments: argparse.Namespace, prompt: str, twice: str = "") -> str:
    if arguments.password_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    if not sys.stdin.isatty():
        raise UserError(text("There is no terminal to ask for the password. Use --password-stdin."))
    secret = getpass.getpass(f"{prompt}: ")
    if twice and getpass.getpass(f"{twice}: ") != secret:
        raise UserError(text("The two passwords differ."))
    return secret


def _open(arguments: argparse.Namespace, say: Language) -> Records:
    return open_records(arguments.data, arguments.user, _secret(arguments, say("Password")))


def _init(arguments: argparse.Namespace, say: Language) -> int:
    password = _secret(arguments, say("Password"), say("Password again"))
    settings = Settings(arguments.clinic, backup_folder=arguments.backup_folder)
    records, code = create_records(arguments.data, settings, arguments.user, password)
    print(say("Print this recovery code and lock it away. It is not shown again."), file=sys.stderr)
    print(code, flush=True)
    records.close()
    return 0


def _import(arguments: argparse.Namespace, say: Language) -> int:
    outcomes: Counter[Outcome] = Counter()
    with _open(arguments, say) as records:
        archive = ArchiveImport(records.seat, Screener(), arguments.despite_quality)
        for done, row in enumerate(archive.rows(arguments.table), 1):
            outcomes[row.outcome] += 1
            if row.problem:
                print(say(row.problem), file=sys.stderr)
            if done % _PROGRESS_ROWS == 0:
                print(f"{done}/{row.of_rows}", file=sys.stderr)
    print(say(import_summary(outcomes)))
    return BAD_INPUT if outcomes["bad_row"] else REFUSED_PHOTO if outcomes["poor_photo"] else 0


def _export(arguments: argparse.Namespace, say: Language) -> int:
    with _open(arguments, say) as records:
        person = None if arguments.patient is None else records.patients.by_number(arguments.patient)
        if arguments.patient is not None and person is None:
            raise UserError(text("No patient has the record number {number}.", number=arguments.patient))
        identified = arguments.identified or person is not None
        rows = export(records.seat, arguments.out, identified, person.id if person else None)
    print(say(export_summary(rows, identified)))
    return 0


def _masks(arguments: argparse.Namespace, say: Language) -> int:
    with _open(arguments, say) as records:
        print(say(masks_summary(export_masks(records.seat, arguments.out, faces=arguments.identified))))
    return 0


def _verify(arguments: argparse.Namespace, say: Language) -> int:
    try:
        with _open(arguments, say) as records:
            found = verify(records.seat)
    except DamagedStore as error:
        found = Verification(0, 0, 0, [error.message])
    if arguments.json:
        counts = {"patients": found.patients, "visits": found.visits, "files": found.files}
        problems = [say(problem) for problem in found.problems]
        print(json.dumps({"ok": found.ok, **counts, "problems": problems}, ensure_ascii=False))
    else:
        print("\n".join(map(say, found.problems or [found.summary])))
    if not found.ok:
        raise UserError(found.summary)
    return 0


def _backup(arguments: argparse.Namespace, say: Language) -> int:
    with _open(arguments, say) as records:
        print(say(back_up(records.seat, arguments.out).summary))
    return 0


def _restore(arguments: argparse.Namespace, say: Language) -> int:
    secret = _secret(arguments, say("Password or recovery code"))
    restored = restore(arguments.backup, arguments.data, arguments.user, secret, arguments.despite_damage)
    print("\n".join(map(say, restored.lines())))
    return 0


def _recover(arguments: argparse.Namespace, say: Language) -> int:
    code = _secret(arguments, say("Recovery code"))
    password = _secret(arguments, say("New password"), say("Password again"))
    recover_records(arguments.data, code, arguments.user, password).close()
    print(say("The password is set."))
    return 0
