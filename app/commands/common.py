"""What `screen` and `batch` share."""

import argparse
from collections.abc import Callable, Container, Mapping
from functools import partial
from pathlib import Path

from app.screening.result import Screening, Shot
from devices.calibration import Calibration, load_calibration
from devices.photo import read_photo
from models.subject import View
from resources.language import Language, Text, UserError, text

DISCOLOURED_BY: dict[View, str] = {"tongue": "stained", "face": "make_up"}  # the flag and the column


class RefusedPhoto(UserError):
    """A photo that failed the quality check."""


def add_photo_options(parser: argparse.ArgumentParser, say: Language) -> None:
    parser.add_argument(
        "--calibration", type=Path, metavar="FILE", help=say("a file from `wangzhen calibrate`")
    )
    parser.add_argument(
        "--despite-quality", action="store_true", help=say("analyse photos that fail the check")
    )


def chosen_calibration(arguments: argparse.Namespace) -> Calibration | None:
    return load_calibration(arguments.calibration) if arguments.calibration else None


def shots_of(
    paths: Mapping[View, Path],
    calibration: Calibration | None,
    despite_quality: bool,
    discoloured: Container[View],
) -> dict[View, Callable[[], Shot]]:
    def read(view: View, path: Path) -> Shot:
        photo = read_photo(path)
        if calibration and (objection := calibration.objection(photo.exif)):
            raise UserError(about(path, objection))
        doubt = calibration.doubt(photo.size) if calibration else None
        return Shot(photo, calibration, view in discoloured, despite_quality, calibration_doubt=doubt)

    return {view: partial(read, view, path) for view, path in paths.items()}


def require_analysed(screening: Screening, paths: Mapping[View, Path]) -> None:
    """Raises for a photo that was not analysed. One of the wrong view is bad input, not bad quality."""
    refused = [
        (paths[view], result.problems[0]) for view, result in screening.views.items() if not result.analysed
    ]
    for path, problem in refused:
        if problem.code == "wrong_view":
            raise UserError(about(path, problem.advice))
    for path, problem in refused:
        raise RefusedPhoto(about(path, problem.advice))


def about(path: Path, message: Text) -> Text:
    return text("{name}: {value}", name=path.name, value=message)
