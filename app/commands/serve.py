"""`wangzhen serve`: keep the records and serve the paired rooms, with no window."""

import argparse
import json
import signal
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from app.clinic.clinic import Clinic
from app.clinic.remeasuring import remeasure
from app.commands.console import print_error
from app.commands.passwords import read_secret
from app.records.access.rights import Right
from app.records.backup.make import back_up_if_due
from app.records.cancellation import Cancellation
from app.records.records import Records, open_records
from app.records.visits.remeasured import outdated_visit_ids
from app.rooms.addresses import EVERY_NETWORK, Address
from app.rooms.folder import SERVER_KEY, Serving, read_serving, refuse_paired
from app.rooms.host import Host
from app.rooms.pairing import this_pc
from app.rooms.pairing_codes import MOST_CODES
from app.station.data_folder import default_data_folder
from resources.language import Language, Text, UserError, text

_LOOK_S = 60  # whether a backup is due
_REST_S = 1  # after measuring one old visit again


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    add = parser.add_argument
    add("--data", type=Path, metavar="DIR", help=say("the folder of the records"))
    add("--user", required=True, metavar="NAME", help=say("an administrator's account"))
    add("--password-stdin", action="store_true", help=say("read the password from a pipe"))
    add("--listen", metavar="HOST:PORT", help=say("by default, every network at port 7420"))
    add("--pair", type=int, default=0, metavar="N", help=say("how many pairing codes to make"))


def run(arguments: argparse.Namespace, say: Language) -> int:
    folder = arguments.data or default_data_folder()
    if not 0 <= arguments.pair <= MOST_CODES:
        raise UserError(text("--pair takes a number from 0 to {count}.", count=MOST_CODES))
    refuse_paired(folder)
    usual = read_serving(folder) or Serving(Address(EVERY_NETWORK), this_pc())
    serving = Serving(Address.parse(arguments.listen), usual.room) if arguments.listen else usual
    cancellation = Cancellation()
    with ExitStack() as stack:
        host = stack.enter_context(closing(Host(folder)))
        if (folder / SERVER_KEY).exists():  # so that the rooms are told what they are waiting for
            with suppress(UserError):
                host.serve(serving)
        password = read_secret(arguments, say("Password"))
        records = stack.enter_context(open_records(folder, arguments.user, password))
        stack.callback(host.close)  # before the records close
        records.session.require(Right.ADMINISTER)
        clinic = Clinic(folder, practice=False)
        host.serve(host.serving or serving)
        host.unlock(records.store, clinic.screener)
        with records.session.transaction(Right.ADMINISTER) as tx:
            tx.log("serving", detail=str(host.address))
        codes = [host.codes.make(records.session) for _ in range(arguments.pair)]
        for interrupt in (signal.SIGINT, signal.SIGTERM):
            signal.signal(interrupt, lambda *_: cancellation.stop())
        print(json.dumps({"address": str(host.address), "codes": codes}), flush=True)
        clinic.warm(say)
        _look_after(records, clinic, cancellation, say)
        host.close()
        with suppress(UserError):  # it is in the backup's status
            back_up_if_due(records.session, records.settings().backup_folder, True, lambda: None)
    return 0


def _look_after(records: Records, clinic: Clinic, cancellation: Cancellation, say: Language) -> None:
    """What a window does by itself: the hourly backups, and measuring old photos again after an update."""
    stop = cancellation.stopped
    backlog, told = outdated_visit_ids(records.store), set[Text]()
    while not stop.is_set():
        try:
            if backlog:
                remeasure(records.store, clinic.screener, backlog.pop())
            back_up_if_due(records.session, records.settings().backup_folder, False, cancellation.step)
        except UserError as error:
            if error.message not in told and not stop.is_set():
                told.add(error.message)
                print_error(error.message, say)
        for _ in range(_REST_S if backlog else _LOOK_S):
            stop.wait(1)  # on Windows, Ctrl+C is heard only when a wait ends
