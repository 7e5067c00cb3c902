"""`wangzhen check`: the quality check, one line a photo."""

import argparse
import sys
from pathlib import Path

from app.commands import BAD_INPUT, REFUSED_PHOTO
from app.commands.result_json import json_line, problems_json
from devices.photo import read_photo
from models.quality import Inspector, Problem
from models.segmentation.face import FaceSegmenter
from models.segmentation.tongue import TongueSegmenter
from models.subject import VIEWS
from resources.language import Language, UserError


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    parser.add_argument("--view", choices=VIEWS, required=True)
    parser.add_argument("photos", nargs="+", metavar="PHOTO")
    parser.add_argument("--json", action="store_true", help=say("print the result as JSON"))


def run(arguments: argparse.Namespace, say: Language) -> int:
    inspector = Inspector(TongueSegmenter(), FaceSegmenter())
    unreadable = refused = False
    for photo in arguments.photos:
        try:
            problems = inspector.inspect(arguments.view, read_photo(Path(photo)).rgb).problems
        except UserError as error:
            print(say(error.message), file=sys.stderr)
            unreadable, problems = True, (Problem("unreadable", error.message),)
            if not arguments.json:
                continue
        refused |= bool(problems)
        if arguments.json:
            print(json_line({"photo": photo, "ok": not problems, "problems": problems_json(problems, say)}))
        else:
            advice = " ".join(say(problem.advice) for problem in problems)
            print(f"{photo}: {advice or say('Passed the quality check.')}")
    return BAD_INPUT if unreadable else REFUSED_PHOTO if refused else 0
