"""From cases to a sealed pack with its validation report. The command and the Models page both call this."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from app.report.fonts import main_font
from app.screening import Screener, Shot
from models.risk.pack import MANIFEST, Pack, read_manifest, write_pack
from models.risk.question import Photos
from models.subject import View
from models.training.cohort import Case
from models.training.job import Job, Progress
from models.training.store import Store
from models.training.study import LeaveOut, plan
from resources.extra import require_extra
from resources.files import unwritable
from resources.language import Language, UserError, text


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
    store: Store,
    say: Language,
    progress: Callable[[Progress], None],
    leave_out: LeaveOut = lambda case, reason: None,
) -> Pack:
    """The pack is written whether or not it passes the gate; its manifest says which.

    To stop a run, end its process. Called again with the same store, it goes on from where it was.
    """
    require_room(job.out)
    study = plan(cases, job, leave_out)
    require_extra()
    main_font()  # the report is written last, and a missing font must not waste the run
    from app.report.validation import write_validation
    from models.training.run import train  # torch takes seconds to import, so a small cohort is refused first

    draft = job.out.with_name(f".{job.out.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        draft.mkdir(parents=True)
        manifest, evaluation = train(study, job, store, draft, progress, leave_out)
        assert manifest.validation.reason
        write_validation(draft, evaluation, manifest.title, manifest.validation.reason, say, job.practice)
        sealed = write_pack(draft, manifest)
        require_room(job.out)
        shutil.rmtree(job.out, ignore_errors=True)
        draft.rename(job.out)
    except OSError as error:
        raise unwritable(job.out, error) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return Pack(job.out, sealed.manifest)


def require_room(out: Path) -> None:
    """Only an earlier pack is ever replaced, and only if it holds nothing but its own files."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    own = {MANIFEST, *read_manifest(out).files} if (out / MANIFEST).is_file() else set()
    if not own or any(file.name not in own for file in out.iterdir()):
        raise UserError(
            text("{path} holds other files than a model pack's, and would be replaced.", path=str(out))
        )
