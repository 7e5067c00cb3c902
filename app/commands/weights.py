"""`wangzhen weights`: say which weights are in use, try a rebuilt set, or choose one."""

import argparse
from pathlib import Path

from app.commands import screen
from app.screening.screener import Screener
from models.subject import VIEWS
from resources import FOLDER
from resources.language import Language, UserError, text
from resources.weights import (
    TRIAL,
    Weights,
    borrowing,
    choose,
    read_weights,
    require_real,
    weights_in_use,
)


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    actions = parser.add_subparsers(dest="action")
    trying = actions.add_parser("try", help=say("screen photos with rebuilt weights, and change nothing"))
    using = actions.add_parser("use", help=say("use rebuilt weights from the next start"))
    actions.add_parser("shipped", help=say("go back to the shipped weights"))
    for each in (trying, using):
        each.add_argument("folder", type=Path, metavar="DIR")
    for view in VIEWS:
        trying.add_argument(f"--{view}", type=Path, metavar="PHOTO")
    trying.add_argument("--despite-quality", action="store_true")


def run(arguments: argparse.Namespace, say: Language) -> int:
    if arguments.action is None:
        print(say(weights_in_use().description))
        return 0
    weights = Weights(FOLDER) if arguments.action == "shipped" else read_weights(arguments.folder)
    if arguments.action == "try":
        return _try(weights, arguments, say)
    with borrowing(require_real(weights)):
        if not Screener().analyses_practice_pictures():
            raise UserError(text("These weights fail on the test pictures, and cannot be used."))
    print(say(choose(weights).description))
    print(
        say(
            "Start Wangzhen again, and calibrate the camera. Stored photos will be measured again. Packs "
            "and grades that were made with other weights must be trained again."
        )
    )
    return 0


def _try(weights: Weights, arguments: argparse.Namespace, say: Language) -> int:
    """As `screen`, but with no PDF or JSON, which could be passed on without the warning."""
    warning = say(TRIAL if weights.record and weights.record.trial else weights.description)
    screen.add_arguments(parser := argparse.ArgumentParser(), say)
    print(f"! {warning}\n")
    with borrowing(weights):
        code = screen.run(parser.parse_args([], arguments), say)
    print(f"\n! {warning}")
    return code
