"""`wangzhen screen`: one patient."""

import argparse
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from app.commands import REFUSED_PHOTO
from app.commands.console import OutputLost
from app.commands.photo_options import DISCOLOURED_BY, PhotoOptions, RefusedPhoto, require_analysed
from app.commands.result_json import json_line, refused_json, screening_json, triage_json
from app.screening.presentation import (
    DISCLAIMER,
    VIEW_NAMES,
    finding_words,
    headline,
    photo_status,
    plot_steps,
    points,
    risk_lines,
)
from app.screening.result import Examination, Screening
from app.screening.screener import Screener
from app.screening.unusual import ASK_PHYSICIAN
from models.intake import FIELDS, Intake, one_line, parse_intake, weight_query
from models.subject import VIEWS, View
from models.triage import triage, valid_answers
from resources.language import Language, UserError, text


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    for view in VIEWS:
        parser.add_argument(f"--{view}", type=Path, metavar="PHOTO")
    patient = parser.add_argument_group(say("Patient"))
    patient.add_argument("--id", help=say("Record number"))
    patient.add_argument("--name", help=say("Name"))
    for field in FIELDS.values():
        form = field.unit.english if field.unit else "|".join(it.value for it in field.choices) or "TEXT"
        patient.add_argument(f"--{field.name.replace('_', '-')}", metavar=form, help=say(field.label))
    parser.add_argument("--stained", action="store_true", help=say("food or drink has stained the tongue"))
    parser.add_argument("--make-up", action="store_true", help=say("the face wears make-up"))
    PhotoOptions.add_arguments(parser, say)
    parser.add_argument("--json", action="store_true", help=say("print the result as JSON"))
    parser.add_argument("--pdf", type=Path, metavar="FILE", help=say("also write the report, as a draft"))


def run(arguments: argparse.Namespace, say: Language) -> int:
    screening, paths = None, {view: path for view in VIEWS if (path := getattr(arguments, view))}
    try:
        intake = parse_intake(vars(arguments))
        name = one_line(arguments.name or "", text("Name"))
        number = one_line(arguments.id or "", text("Record number"))
        if arguments.pdf:
            from app.commands.screen_pdf import DraftReport  # which takes as long to import as all the rest

            draft = DraftReport(arguments.pdf, [*paths.values(), arguments.calibration], name, number)
        screening, examinations = _screen(arguments, intake, paths)
        require_analysed(screening, paths)
        if arguments.pdf:
            draft.write(screening, examinations, say)
        if arguments.json:
            _print_json(arguments.id, screening, screening_json(screening, say), say)
        else:
            print("\n".join(_lines(screening, say)))
    except (UserError, OutputLost) as error:
        for alert in triage(valid_answers(vars(arguments))).alerts:  # no error may hide them
            print(say(alert.line), file=sys.stderr)
        if screening and screening.unusual:
            print(say(ASK_PHYSICIAN), file=sys.stderr)
            if arguments.json and isinstance(error, UserError):
                refusal = {"error": say(error.message), **refused_json(screening, say)}
                _print_json(arguments.id, screening, refusal, say)
        if not isinstance(error, RefusedPhoto):
            raise
        print(say(error.message), file=sys.stderr)
        return REFUSED_PHOTO
    return 0


def _screen(
    arguments: argparse.Namespace, intake: Intake, paths: Mapping[View, Path]
) -> tuple[Screening, dict[View, Examination]]:
    discoloured = [view for view, flag in DISCOLOURED_BY.items() if getattr(arguments, flag)]
    screener, shots = Screener(), PhotoOptions(arguments).shots(paths, discoloured)
    with ThreadPoolExecutor(1) as loader:  # while the photos decode. A fault shows when the network runs
        for view in paths:
            for network in screener.networks(view):
                loader.submit(network.load)
        return screener.screen(intake, shots)


def _print_json(number: str | None, screening: Screening, result: dict[str, Any], say: Language) -> None:
    print(json_line({"id": number, **triage_json(triage(screening.intake), say), **result}))


def _lines(screening: Screening, say: Language) -> Iterator[str]:
    alerts = [alert.line for alert in triage(screening.intake).alerts]
    alerts += [ASK_PHYSICIAN] if screening.unusual else []
    yield from (f"! {say(warning)}\n" for warning in (*alerts, weight_query(screening.intake)) if warning)
    for view, result in screening.views.items():
        yield say("{name}: {value}", name=VIEW_NAMES[view], value=" ".join(map(say, photo_status(result))))
        for finding in result.findings.values():
            yield "  " + say("{name}: {value}", name=finding.item.title, value=finding_words(finding))
            if finding.value is None and finding.reason:
                yield f"    {say(finding.reason)}"
        yield ""
    for risk in screening.risks.values():
        yield say("{name}: {value}", name=risk.name, value=headline(risk))
        for step in reversed(plot_steps(risk.explanation)) if risk.explanation else ():
            yield f"  {points(step.amount):>6}  {say(step.label)}"
        yield from (f"  {say(line)}" for line in risk_lines(risk))
        yield ""
    yield say(DISCLAIMER)
