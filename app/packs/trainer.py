"""The training process: a `TrainingRequest` on standard input, and `TrainingEvent`s on standard output."""

import os
import sys
import threading
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import msgspec

from app import __version__
from app.packs.practice import made_up_patients
from app.packs.protocol import Advanced, Failed, Finished, TrainingEvent, TrainingPlan, TrainingRequest
from app.packs.training import observer, train_pack
from app.records.stored_photo import shots
from app.records.visits.cohort import NEAR_DAYS, LabelledVisit
from app.screening.screener import Screener
from models.risk.photo.layouts import LAYOUTS
from models.risk.result import PRACTICE
from models.subject import VIEWS
from models.training.cache import digest
from models.training.data.cohort import Case
from models.training.job import ENCODERS, Job
from resources.error_log import ErrorLog, logging_errors, report_error
from resources.language import Language, Text, UserError, text

_NICENESS = 10  # screening comes first
_REASONS_TOLD = 3


def train(order: TrainingRequest, tell: Callable[[TrainingEvent], None]) -> None:
    plan, left_out = order.plan, Counter[Text]()
    try:
        job = Job(
            plan.condition,
            order.out,
            plan.method,
            plan.budget,
            order.attempt,
            order.practice,
            seed=order.attempt - 1,  # the same on resuming, and another for another attempt
            encoders=_encoders(plan),
            source=_source(order.visits),
        )
        train_pack(
            _cases(order, Screener()),
            job,
            order.cache,
            Language(order.language),
            lambda progress: tell(Advanced(progress)),
            lambda _, reason: left_out.update([reason]),
        )
    except UserError as error:
        tell(Failed(_with_reasons(error.message, left_out)))
    else:
        tell(Finished(_with_reasons(text("Training has finished."), left_out)))


def _cases(order: TrainingRequest, screener: Screener) -> list[Case]:
    if order.plan.condition != PRACTICE:
        return [_case(visit, screener) for visit in order.visits]
    return [
        Case(
            f"practice-{made.number}",
            made.intake,
            made.outcome,
            {"tongue": digest(PRACTICE, made.number)},
            observer(screener, {"tongue": made.shot}),
        )
        for made in made_up_patients(screener)
    ]


def _case(visit: LabelledVisit, screener: Screener) -> Case:
    sources = {}
    for view in VIEWS:
        if photo := visit.photos.get(view):
            reading = (
                photo.calibration,
                photo.mask,
                bool(photo.accepted_by),
                visit.pre_shot.discoloured(view),
            )
            sources[view] = f"{photo.sha256} {digest(msgspec.json.encode(reading))}"
    observe = observer(
        screener,
        shots(visit.photos, visit.pre_shot.discoloured, lambda it: it.decode(visit.files[it.id].read())),
    )
    return Case(visit.patient_id, visit.intake, visit.outcome, sources, observe)


def _source(visits: list[LabelledVisit]) -> Text:
    if not visits:
        return text("Made-up patients with drawn tongues. Their outcome means nothing, and shows as redness.")
    return text(
        "This clinic's visits from {first} to {last}, with consent to training and a reference diagnosis "
        "within {days} days of the photos.",
        first=min(visit.day for visit in visits).isoformat(),
        last=max(visit.day for visit in visits).isoformat(),
        days=NEAR_DAYS,
    )


def _encoders(plan: TrainingPlan) -> dict[str, str]:
    """With a folder chosen, nothing is fetched: it holds a subfolder named after each network."""
    if plan.weights_folder is None:
        return {}
    roles = {stream.role for stream in LAYOUTS[plan.method].streams}
    folders = {role: Path(plan.weights_folder, Path(ENCODERS[role]).name) for role in sorted(roles)}
    if absent := [ENCODERS[role] for role, folder in folders.items() if not folder.is_dir()]:
        raise UserError(
            text(
                "The folder of weights needs a copy of {model}, in a subfolder named {name}.",
                model=absent[0],
                name=Path(absent[0]).name,
            )
        )
    return {role: str(folder) for role, folder in folders.items()}


def _with_reasons(message: Text, left_out: Counter[Text]) -> Text:
    if not left_out:
        return message
    reasons = [
        text("{count} × “{reason}”", count=count, reason=reason)
        for reason, count in left_out.most_common(_REASONS_TOLD)
    ]
    return text(
        "{message} Visits left out: {count} ({reasons}).",
        message=message,
        count=left_out.total(),
        reasons=reasons,
    )


def main() -> None:
    order = msgspec.json.decode(sys.stdin.buffer.readline(), type=TrainingRequest)
    news = os.fdopen(os.dup(sys.stdout.fileno()), "wb", buffering=0)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # libraries print, and that is no news
    threading.Thread(target=_end_with_the_station, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)

    def tell(item: TrainingEvent) -> None:
        news.write(msgspec.json.encode(item) + b"\n")

    data = None if order.practice else Path(order.cache.folder).parent
    with logging_errors(ErrorLog(data, heading=f"Wangzhen {__version__}, training")):
        try:
            train(order, tell)
        except Exception as error:
            tell(Failed(report_error(error)))


def _end_with_the_station() -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the station's end of the pipe closes, even by a crash
    os._exit(1)


if __name__ == "__main__":
    main()
