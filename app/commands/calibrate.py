"""`wangzhen calibrate`: fit a colour correction to a photo of the chart."""

import argparse
import json
from pathlib import Path
from typing import Any

import msgspec

from app.commands import REFUSED_PHOTO
from devices.calibration import Calibration, load_calibration
from devices.calibration.calibrate import CalibrationResult, calibrate
from devices.calibration.calibration import MAX_VALID_HOURS, VALID_HOURS
from devices.calibration.chart import EDITIONS, PATCH_NAMES
from devices.photo import Photo, read_photo
from resources.files import SHARED
from resources.language import Language, UserError, text
from resources.outputs import check_output, write_output


def add_arguments(parser: argparse.ArgumentParser, say: Language) -> None:
    add, validity = parser.add_argument, say("how long it holds; {hours:g} unless given", hours=VALID_HOURS)
    add("chart", type=Path, metavar="CHART", help=say("a photo of the 24-patch ColorChecker"))
    add("--out", type=Path, metavar="FILE", help=say("where to save it, for --calibration"))
    add("--edition", choices=EDITIONS, help=say("by the date on the chart's back"))
    add("--valid-hours", type=float, default=VALID_HOURS, metavar="HOURS", help=validity)
    add("--json", action="store_true")


def run(arguments: argparse.Namespace, say: Language) -> int:
    if not 0 < arguments.valid_hours <= MAX_VALID_HOURS:
        raise UserError(text("--valid-hours must be above 0 and at most {most:g}.", most=MAX_VALID_HOURS))
    photo = read_photo(arguments.chart)
    attempt = calibrate(photo, arguments.edition, arguments.valid_hours)
    if attempt.calibration and arguments.out:
        check_output(arguments.out, _is_saved_calibration, [arguments.chart])
        write_output(arguments.out, msgspec.json.encode(attempt.calibration), _is_saved_calibration, SHARED)
    if arguments.json:
        print(json.dumps(_as_json(attempt, photo, say), ensure_ascii=False))
    elif refusal := attempt.inspection.refusal:
        print(say(refusal.reason))
    elif attempt.calibration:
        print(_as_text(attempt.calibration, say))
    return 0 if attempt.calibration else REFUSED_PHOTO


def _is_saved_calibration(path: Path) -> bool:
    """False for one to which someone has added a key, and for one in a station's own history."""
    try:
        known = msgspec.to_builtins(load_calibration(path))
    except UserError:
        return False
    in_history = path.resolve().match(f"calibrations/{'[0-9]' * 6}.json")
    return json.loads(path.read_bytes()).keys() <= known.keys() and not in_history


def _as_text(calibration: Calibration, say: Language) -> str:
    patches = (
        f"{patch.before_00:6.1f} → {patch.after_00:4.1f}  {say(name)}"
        for name, patch in zip(PATCH_NAMES, calibration.patches, strict=True)
    )
    return "\n".join([say(calibration.fitness), say(calibration.summary), *patches])


def _as_json(attempt: CalibrationResult, photo: Photo, say: Language) -> dict[str, Any]:
    refusal, outlines, fitted = attempt.inspection.refusal, attempt.inspection.outlines, attempt.fitted
    result: dict[str, Any] = {
        "ok": refusal is None,
        "code": refusal and refusal.code,
        "reason": refusal and say(refusal.reason),
        "grades_colour": bool(attempt.calibration and attempt.calibration.grades_colour),
        "delta_e00": {
            "before": fitted and round(fitted.before_00, 3),
            "after": fitted and round(fitted.after_00, 3),
            "leave_one_out": fitted and round(fitted.leave_one_out_00, 3),
        },
    }
    if fitted is None or outlines is None:
        return result
    centres = (outlines.mean(1) * photo.size).round(1).tolist()
    return result | {
        "warning": say(obstacle) if (obstacle := fitted.grading_obstacle) else None,
        "method": fitted.correction.method,
        "edition": fitted.edition,
        "expires_at": fitted.expires_at.isoformat(timespec="seconds"),
        "patches": [
            {"name": say(name), "centre": centre, **vars(patch)}
            for name, centre, patch in zip(PATCH_NAMES, centres, fitted.patches, strict=True)
        ],
    }
