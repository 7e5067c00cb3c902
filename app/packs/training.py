"""From cases to a sealed pack with its validation report. The command and the Models page both call this."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from app.packs.library import INDEX
from app.report.fonts import main_font
from app.screening.result import Shot
from app.screening.screener import Screener
from models.risk.model_input import Photos
from models.risk.pack import MANIFEST, Pack, read_manifest, write_pack
from models.risk.photo.layouts import LAYOUTS
from models.subject import View
from models.training.cache import RunCache, code_digest
from models.training.data.cohort import Case
from models.training.data.observations import remembered
from models.training.data.study import LeaveOut, plan
from models.training.data.unlabelled import NONE, Unlabelled
from models.training.job import Job, Progress
from models.training.threads import single_threaded_sums, sleep_while_waiting, torch_threads
from models.training.work import Work
from resources.digests import file_digest
from resources.extra import require_extra
from resources.files import is_vacant, make_folder, require_writable, write_faults
from resources.held_files import patiently
from resources.language import Language, Text, UserError, text
from resources.scratch import scratch_folder

if TYPE_CHECKING:
    from models.training.evaluation.held_out import Keep


def observer(
    screener: Screener, shots: Mapping[View, Callable[[], Shot]]
) -> Callable[[Sequence[View]], Photos]:
    """A case's `observe`: its photos, through the very code that screens them."""

    def observe(views: Sequence[View]) -> Photos:
        photos = {}
        for view in views:
            examined = screener.examine(view, shots[view]())
            if (seen := examined.observation()) is None:
                raise UserError(examined.result.problems[0].advice)
            photos[view] = seen
        return photos

    return observe


def train_pack(
    cases: Sequence[Case],
    job: Job,
    cache: RunCache,
    say: Language,
    progress: Callable[[Progress], None],
    leave_out: LeaveOut = lambda case, reason: None,
    keep: "Keep" = lambda examples, predictions: None,
    unlabelled: Unlabelled = NONE,
) -> Pack:
    """The pack is written whether or not it passes the gate; its manifest says which.

    To stop a run, end its process. Called again with the same cache, it goes on from where it was.
    """
    require_replaceable(job.out)
    work, left_out = Work.of(cache), Counter(job.left_out)
    job = replace(job, left_out=left_out)

    def counted(case: Case, reason: Text) -> None:
        left_out[reason] += 1
        leave_out(case, reason)

    cohort = ((case.patient_id, case.intake, case.outcome, case.sources) for case in cases)
    work.team.agree(code_digest(), job.outcome, job.method, *cohort)
    study = plan(cases, job, counted)
    unlabelled = replace(unlabelled, cases=[remembered(case, cache) for case in unlabelled.cases])
    require_extra()
    main_font()  # the report is written last, and a missing font must not waste the run
    sleep_while_waiting()
    from app.report.validation import outcome_line, write_validation
    from models.training.run import train  # torch takes seconds to import, so a small cohort is refused first

    with torch_threads(1), single_threaded_sums(), write_faults(job.out):
        make_folder(job.out.parent)
        with scratch_folder(job.out.parent) as scratch:
            (draft := scratch / "new").mkdir()
            manifest, evaluation = train(study, job, cache, draft, progress, counted, keep, unlabelled)
            assert manifest.validation.reason
            verdict = outcome_line(manifest.validation.usable, manifest.validation.reason)
            write_validation(draft, evaluation, manifest.title, verdict, say, job.practice)
            sealed = write_pack(draft, manifest)
            require_replaceable(job.out)
            if job.out.exists():
                patiently(job.out.rename, scratch / "old")
            patiently(draft.rename, job.out)
    return Pack(job.out, sealed.manifest)


def require_replaceable(out: Path) -> None:
    """Only an earlier trained pack is ever replaced, and only if nothing in it was added or changed."""
    require_writable(out.parent)
    with write_faults(out):
        if is_vacant(out) or _is_trained_pack(out):
            return
    raise UserError(
        text("{path} holds other files than a model pack's, and would be replaced.", path=str(out))
    )


def _is_trained_pack(folder: Path) -> bool:
    """Not a bundled pack, nor the copy in a station's library, which may be the one in force."""
    try:
        manifest = read_manifest(folder)
    except UserError:
        return False
    if manifest.method not in LAYOUTS or (folder.name == manifest.id and (folder.parent / INDEX).exists()):
        return False
    return all(
        file.is_file() and manifest.files.get(file.name) == file_digest(file)
        for file in folder.iterdir()
        if file.name != MANIFEST
    )
