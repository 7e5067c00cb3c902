"""`wangzhen pool`: a clinic's cohort files and the study centre that receives them, without the window."""

import argparse
import sys
from collections.abc import Callable
from datetime import date
from pathlib import Path

from app.commands.passwords import read_secret
from app.commands.training_job import add_job_arguments
from app.pooling.centre import StudyCentre, outcome_lines
from app.pooling.keys import read_recipient
from app.pooling.partners import Partner, require_fingerprint
from app.pooling.sending import Sending
from app.records.records import Records, open_records
from app.records.storage.keyring import folded
from app.rooms.folder import refuse_paired
from app.screening.screener import Screener
from app.station.data_folder import default_data_folder
from models.risk.result import CONDITIONS
from resources.language import Language, Text, UserError, text


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    actions = parser.add_subparsers(required=True, dest="action", metavar="ACTION")

    def action(name: str, act: Callable[..., object] | None, purpose: str) -> argparse.ArgumentParser:
        made = actions.add_parser(name, help=purpose, description=purpose)
        made.add_argument("--data", type=Path, metavar="DIR", help=say("the folder of the records"))
        made.add_argument("--user", required=True, metavar="NAME", help=say("an administrator's account"))
        made.add_argument("--password-stdin", action="store_true", help=say("read the password from a pipe"))
        made.set_defaults(act=act)
        return made

    digits, recipient = say("the 24 digits that the other side reads out"), say("the recipient's name")
    add = action("centre", _centre, say("set up a study centre, and write its recipient file")).add_argument
    add("out", type=Path, metavar="FILE")
    add("--name", required=True, metavar="NAME")
    add("--contact", required=True, metavar="TEXT", help=say("how patients can reach it"))
    add = action("add", _add, say("add a recipient at a clinic")).add_argument
    add("file", type=Path, metavar="FILE")
    add("--fingerprint", required=True, metavar="DIGITS", help=digits)
    since = say(
        "the day from which the consent forms named it; by default, today, or the day that it already has"
    )
    add("--since", type=date.fromisoformat, metavar="YYYY-MM-DD", help=since)
    add = action("send", _send, say("write a cohort file for a recipient")).add_argument
    add("out", type=Path, metavar="FILE")
    add("--to", required=True, metavar="NAME", help=recipient)
    add("--only-withdrawals", action="store_true", help=say("with corrections, and no new visit"))
    add = action("end", _end, say("end the sharing, so that the next file withdraws everyone")).add_argument
    add("--to", required=True, metavar="NAME", help=recipient)
    add = action("receive", _receive, say("receive a cohort file at the study centre")).add_argument
    add("file", type=Path, metavar="FILE")
    add("--fingerprint", default="", metavar="DIGITS", help=digits)
    add = action("remove", _remove, say("delete a site's patients at the study centre")).add_argument
    add("--site", required=True, metavar="NAME")
    action("status", _status, say("show who would be sent, and what has been received"))
    training = action("train", None, say("train a model pack on the files that were received"))
    training.add_argument("--outcome", required=True, choices=CONDITIONS)
    add_job_arguments(training, say)


def run(arguments: argparse.Namespace, say: Language) -> int:
    arguments.data = arguments.data or default_data_folder()
    refuse_paired(arguments.data)

    def log_in() -> Records:
        return open_records(arguments.data, arguments.user, read_secret(arguments, say("Password")))

    if arguments.act is None:  # under torchrun, only one of its processes logs in
        from app.commands.pool_train import train  # with scikit-learn, which no other action needs

        train(arguments, say, log_in)
    else:
        with log_in() as records:
            arguments.act(records, arguments, say)
    return 0


def _centre(records: Records, arguments: argparse.Namespace, say: Language) -> None:
    centre = StudyCentre(records)
    recipient = centre.establish(arguments.name, arguments.contact)
    centre.save_recipient_file(arguments.out)
    print(recipient.fingerprint)


def _add(records: Records, arguments: argparse.Namespace, say: Language) -> None:
    recipient = read_recipient(arguments.file)
    require_fingerprint(arguments.fingerprint, recipient.fingerprint)
    Sending(records).add_recipient(recipient, arguments.since)
    print(say("{name} (contact: {contact})", name=recipient.name, contact=recipient.contact))


def _send(records: Records, arguments: argparse.Namespace, say: Language) -> None:
    sending = Sending(records)
    recipient = _named(sending, arguments.to).recipient
    print(*map(say, sending.preview(recipient.id).lines()), sep="\n", file=sys.stderr)
    print(say(sending.write(recipient.id, arguments.out, Screener(), arguments.only_withdrawals)))
    print(say(_own_fingerprint(sending)))


def _end(records: Records, arguments: argparse.Namespace, say: Language) -> None:
    sending = Sending(records)
    sending.end(_named(sending, arguments.to).recipient.id)
    print(say(sending.reminder() or text("The sharing has ended.")))


def _receive(records: Records, arguments: argparse.Namespace, say: Language) -> None:
    print(say(StudyCentre(records).receive(arguments.file, arguments.fingerprint)))


def _remove(records: Records, arguments: argparse.Namespace, say: Language) -> None:
    centre = StudyCentre(records)
    site = next((it.site for it in centre.sites() if folded(it.site.name) == folded(arguments.site)), None)
    if site is None:
        raise UserError(text("No site is called {name}.", name=arguments.site))
    centre.remove(site)


def _status(records: Records, arguments: argparse.Namespace, say: Language) -> None:
    sending, centre = Sending(records), StudyCentre(records)
    print(say(_own_fingerprint(sending)))
    for partner in sending.partners():
        print(say("Recipient {name}", name=partner.recipient.name))
        for line in (partner.line, *sending.preview(partner.recipient.id).lines()):
            print(" ", say(line))
    if identity := centre.identity():
        print(
            say("Study centre {name}, fingerprint {digits}", name=identity.name, digits=identity.fingerprint)
        )
    for summary in centre.sites():
        counts = {"patients": summary.patients, "faces": summary.faces}
        print(say("Site {name}: {patients} patients, {faces} with a face", name=summary.site.name, **counts))
        for condition, found in outcome_lines([summary]):
            print(" ", say("{name}: {value}", name=condition, value=found))


def _named(sending: Sending, name: str) -> Partner:
    """Where a centre has had two keys, its name gives the one in use, and its fingerprint either."""
    found = [
        it
        for it in sending.partners()
        if name == it.recipient.fingerprint or folded(name) == folded(it.recipient.name)
    ]
    if not found:
        raise UserError(text("No recipient is called {name}.", name=name))
    return max(found, key=lambda it: it.named_since is not None)


def _own_fingerprint(sending: Sending) -> Text:
    return text("This clinic's fingerprint: {digits}", digits=sending.fingerprint)
