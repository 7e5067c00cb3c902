"""How the commands read a patient's photo files: `--calibration` and `--despite-quality`."""

import argparse
from collections.abc import Callable, Container, Mapping
from functools import partial
from pathlib import Path

from app.screening.result import Screening, Shot
from devices.calibration import load_calibration
from devices.photo import read_photo
from models.subject import View
from resources.language import Language, Text, UserError, text

DISCOLOURED_BY: dict[View, str] = {"tongue": "stained", "face": "make_up"}  # the flag and the column


class RefusedPhoto(UserError):
    """A photo that failed the quality check."""


class PhotoOptions:
    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
        add = parser.add_argument
        add("--calibration", type=Path, metavar="FILE", help=say("a file from `wangzhen calibrate`"))
        add("--despite-quality", action="store_true", help=say("analyse photos that fail the check"))

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.calibration = load_calibration(arguments.calibration) if arguments.calibration else None
        self.despite_quality: bool = arguments.despite_quality

    def shots(
        self, paths: Mapping[View, Path], discoloured: Container[View]
    ) -> dict[View, Callable[[], Shot]]:
        return {view: partial(self._read, path, view in discoloured) for view, path in paths.items()}

    def _read(self, path: Path, discoloured: bool) -> Shot:
        photo, calibration = read_photo(path), self.calibration
        if calibration and (objection := calibration.objection(photo.exif)):
            raise UserError(_about(path, objection))
        doubt = calibration.doubt(photo.size) if calibration else None
        return Shot(photo, calibration, discoloured, self.despite_quality, calibration_doubt=doubt)


def require_analysed(screening: Screening, paths: Mapping[View, Path]) -> None:
    """Raises for a photo that was not analysed. One of the wrong view is bad input, not bad quality."""
    refused = [(paths[view], it.problems[0]) for view, it in screening.views.items() if not it.analysed]
    for path, problem in refused:
        if problem.code == "wrong_view":
            raise UserError(_about(path, problem.advice))
    for path, problem in refused:
        raise RefusedPhoto(_about(path, problem.advice))


def _about(path: Path, message: Text) -> Text:
    return text("{name}: {value}", name=path.name, value=message)
