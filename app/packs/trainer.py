"""The training process: a `TrainingRequest` on standard input, and `TrainingEvent`s on standard output."""

from collections import Counter
from pathlib import Path

from app.packs import practice
from app.packs.cases import case_of, kept_cameras, unlabelled_of
from app.packs.process import Send, serve, with_reasons
from app.packs.protocol import (
    PRACTICE_COHORT,
    Failed,
    Finished,
    Progressed,
    TrainingPlan,
    TrainingRequest,
)
from app.packs.training import train_pack
from app.records.visits.cohort import NEAR_DAYS, LabelledVisit
from app.research.kept_predictions import PredictionKeeper
from app.screening.screener import Screener
from models.risk.photo.layouts import LAYOUTS
from models.risk.result import PRACTICE
from models.training.cache import trim
from models.training.comparison import backbones
from models.training.job import ENCODERS, Job
from resources.language import Language, Text, UserError, text


def train(request: TrainingRequest, send: Send) -> None:
    plan, pooled, left_out = request.plan, request.pooled, Counter[Text]()
    try:
        screener = Screener()
        with kept_cameras(request.cache) as cameras:
            visit_ids = {case_of(visit, screener, cameras): visit.visit_id for visit in request.visits}
            unlabelled = unlabelled_of(request.unselected, screener, cameras)
        cases = pooled.cases() if pooled else list(visit_ids)
        if plan.condition == PRACTICE:
            cases = list(practice.practice_cases(screener))
        job = Job(
            plan.condition,
            request.out,
            plan.method,
            plan.budget,
            request.attempt,
            request.practice,
            seed=request.attempt - 1,  # the same on resuming, and another for another attempt
            encoders=_encoders(plan),
            source=pooled.source if pooled else _describe_data(request.visits),
            compare=plan.compare,
            left_out=(pooled or request.unselected).left_out,
            unlabelled=request.unselected.unlabelled_total,
        )
        keeper = PredictionKeeper(request.cache, visit_ids)
        pack = train_pack(
            cases,
            job,
            request.cache,
            Language(request.language),
            lambda progress: send(Progressed(progress)),
            lambda _, reason: left_out.update([reason]),
            keep=keeper.keep,
            unlabelled=unlabelled,
        )
        trim(Path(request.cache.folder))
        keeper.store(pack.manifest.id)
    except UserError as error:
        send(Failed(with_reasons(error.message, left_out)))
    else:
        send(Finished(with_reasons(text("Training has finished."), left_out)))


def _describe_data(visits: list[LabelledVisit]) -> Text:
    if not visits:
        return PRACTICE_COHORT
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
    own = {role: str(folder) for role, folder in folders.items()}
    return backbones.in_folder(plan.weights_folder) | own if plan.compare else own


def main() -> None:
    serve(TrainingRequest, train, "training")


if __name__ == "__main__":
    main()
