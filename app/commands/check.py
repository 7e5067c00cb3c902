"""`wangzhen check`: the quality check, one line a photo."""

import argparse
import sys
from pathlib import Path

from app.commands import BAD_INPUT, REFUSED_PHOTO
from app.commands.result_json import json_line, problems_json
from app.commands.wildcards import expanded
from app.screening.result import Shot, ViewResult
from app.screening.screener import Screener
from app.screening.unusual import ASK_PHYSICIAN
from devices.photo import Photo, read_photo
from models.quality import Problem
from models.subject import VIEWS, View
from resources.language import Language, UserError


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    parser.add_argument("--view", choices=VIEWS, required=True)
    parser.add_argument("photos", nargs="+", metavar="PHOTO")
    parser.add_argument("--json", action="store_true", help=say("print the result as JSON"))


def run(arguments: argparse.Namespace, say: Language) -> int:
    screener = Screener()
    unreadable = refused = False
    for photo in expanded(arguments.photos):
        try:
            result = _check(screener, arguments.view, read_photo(Path(photo)))
        except UserError as error:
            print(say(error.message), file=sys.stderr)
            unreadable, result = True, ViewResult((Problem("unreadable", error.message),))
            if not arguments.json:
                continue
        problems = result.problems
        refused |= bool(problems)
        if arguments.json:
            line = {"photo": photo, "ok": not problems, "problems": problems_json(problems, say)}
            print(json_line(line | {"unusual": result.unusual} if arguments.view == "tongue" else line))
        else:
            advice = " ".join(say(problem.advice) for problem in problems)
            ask = f"{say(ASK_PHYSICIAN)} " if result.unusual else ""
            print(f"{photo}: {ask}{advice or say('Passed the quality check.')}")
    return BAD_INPUT if unreadable else REFUSED_PHOTO if refused else 0


def _check(screener: Screener, view: View, photo: Photo) -> ViewResult:
    """Only a whole examination tells whether a tongue is unusual."""
    if view == "tongue":
        return screener.examine(view, Shot(photo)).result
    return ViewResult(screener.inspector.inspect(view, photo.rgb).problems)
