"""What the Models page shows and does, with the rights and the audit of the records. It knows no Qt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path

import msgspec

from app.packs.history import History, Trial
from app.packs.library import PackLibrary, is_proven
from app.packs.need import Need, need_of
from app.packs.protocol import (
    PRACTICE_METHOD,
    PRACTICE_OUTCOMES,
    TableSource,
    TrainingPlan,
    TrainingRequest,
    Validated,
    ValidationRequest,
)
from app.packs.stops import stop_of
from app.packs.watch_status import WatchStatus, watch_statuses
from app.pooling.centre import StudyCentre
from app.pooling.reminder import withdrawals_waiting
from app.pooling.sending import Sending
from app.records.access.rights import Right
from app.records.records import Records
from app.records.visits.cohort import CohortCounts
from models.risk.assessor import RiskAssessor
from models.risk.pack import MANIFEST, LocalTest, Pack, bundled_packs, load_pack
from models.risk.photo.compatibility import require_compatible
from models.risk.photo.layouts import LAYOUTS, METHOD_OF
from models.risk.result import CONDITIONS, PRACTICE
from models.training.cache import trim
from models.training.data.cohort import classes_of, shortfall
from models.validation.figures import Evaluation
from resources.extra import missing_extra
from resources.held_files import remove_tree
from resources.language import Code, Language, Text, UserError, text

_PRACTICE_COUNTS = CohortCounts(PRACTICE_OUTCOMES, 0, 0)


@dataclass(frozen=True)
class ConditionStatus:
    """The models and the cohort of one condition."""

    condition: str
    bundled: list[Pack]
    packs: list[Pack]  # the clinic's, the latest attempt first
    history: History
    active: Pack | None
    refused: Text | None  # why the activated pack does not run
    outdated: dict[str, Text]  # by id, why a pack no longer fits the measurements
    unproven: dict[str, Text]  # by id, why a pack must be validated here before it is activated
    cohort: CohortCounts | None  # None for an outcome that the records do not hold
    received: dict[str, dict[str, int]]  # by site and outcome, the patients in a study centre's cohort files
    withdrawn: dict[str, Text]  # by id, that some of a pack's patients have since been withdrawn
    need: Need | None  # None where the records hold no cohort
    watch: WatchStatus | None

    @property
    def pooled(self) -> dict[str, int]:
        return _summed(self.received)


class PackAdministration:
    def __init__(self, records: Records, assessor: RiskAssessor) -> None:
        self._records, self._assessor = records, assessor
        self._library = PackLibrary(records.folder.absolute(), records.practice)

    @property
    def may_change(self) -> bool:
        return self._records.session.may(Right.ADMINISTER)

    def statuses(self) -> dict[str, ConditionStatus]:
        packs, (active, refused) = self._library.packs(), self._library.active()
        bundled = bundled_packs()
        outdated = {pack.manifest.id: reason for pack in packs if (reason := _why_outdated(pack))}
        unproven = {pack.manifest.id: reason for pack in packs if (reason := self._why_unproven(pack))}
        centre = StudyCentre(self._records)
        withdrawn = {pack.manifest.id: notice for pack in packs if (notice := centre.withdrawal_notice(pack))}
        trainable = [PRACTICE, *CONDITIONS] if self._records.practice else list(CONDITIONS)
        conditions = dict.fromkeys((*trainable, *(pack.manifest.condition for pack in packs), *refused))
        views = {condition: LAYOUTS[METHOD_OF[condition]].views for condition in CONDITIONS}
        surveys, received = self._records.cohort.surveys(views), centre.counts(views)
        counts = {it: _every_class(it, survey.counts) for it, survey in surveys.items()}
        counts |= {PRACTICE: _PRACTICE_COUNTS} if self._records.practice else {}
        watches, sent = watch_statuses(self._records), Sending(self._records).ever_sent()
        stopped = {it: watch.stop.since for it, watch in watches.items() if watch.stop}
        today = self._records.store.now().date()
        needs = {
            it: need_of(it, survey.eligible, today, sent, stopped.get(it), _summed(received[it]))
            for it, survey in surveys.items()
        }
        return {
            condition: ConditionStatus(
                condition,
                [pack for pack in bundled if pack.manifest.condition == condition],
                [pack for pack in packs if pack.manifest.condition == condition],
                self._library.history(condition),
                next((pack for pack in active if pack.manifest.condition == condition), None),
                refused.get(condition),
                outdated,
                unproven,
                counts.get(condition),
                received.get(condition, {}),
                withdrawn,
                needs.get(condition),
                watches.get(condition),
            )
            for condition in conditions
        }

    def reminder(self) -> Text | None:
        """That withdrawals wait to be sent to a study centre."""
        return withdrawals_waiting(self._records)

    def _why_unproven(self, pack: Pack) -> Text | None:
        try:
            return self._library.why_unproven(pack.manifest) if pack.manifest.validation.usable else None
        except UserError as error:
            return error.message

    def _counts(self, condition: str, method: str) -> CohortCounts:
        if condition == PRACTICE:
            return _PRACTICE_COUNTS
        return _every_class(condition, self._records.cohort.counts(condition, LAYOUTS[method].views))

    def training_request(self, plan: TrainingPlan, language: Code) -> TrainingRequest:
        """Everything that a training process needs. It raises now if the run could not start."""
        records, condition, views = self._records, plan.condition, LAYOUTS[plan.method].views
        records.session.require(Right.ADMINISTER)
        if plan.pooled:
            counts = dict.fromkeys(classes_of(condition, ()), 0) | _summed(
                StudyCentre(self._records).counts({condition: views})[condition]
            )
        else:
            counts = self._counts(condition, plan.method).by_outcome
        if blocker := missing_extra() or shortfall(counts):
            raise UserError(blocker)
        records.audit.note_models_changed(f"train {condition} {plan.method}" + " pooled" * plan.pooled)
        attempt = self._library.history(condition).attempts + 1
        request = TrainingRequest(plan, [], records.cohort.cache(), attempt, records.practice, language)
        if plan.pooled:
            request = msgspec.structs.replace(
                request, pooled=StudyCentre(self._records).cohort(condition, views)
            )
        elif condition != PRACTICE:
            visits, others = (
                records.cohort.labelled(condition, views),
                records.cohort.unselected(condition, views),
            )
            request = msgspec.structs.replace(request, visits=visits, unselected=others)
        remove_tree(request.out, ignore_errors=True)
        return request

    def add_trained(self, request: TrainingRequest) -> Pack:
        """Add a finished run's pack. It needs no right: the station may have locked meanwhile."""
        pooled = request.pooled is not None
        pack = self._library.add(request.out, own=not pooled, pooled=pooled)
        remove_tree(request.out)
        return pack

    def clear_cache(self) -> None:
        """The work that training keeps for later runs."""
        trim(Path(self._records.cohort.cache().folder), 0)

    def add(self, folder: Path) -> Pack:
        """Also from the folder that a copy was saved into, if it holds no other."""
        self._records.session.require(Right.ADMINISTER)
        inside = [] if (folder / MANIFEST).exists() else list(folder.glob(f"*/{MANIFEST}"))
        if len(inside) > 1:
            raise UserError(text("{path} holds several model packs. Choose one of them.", path=str(folder)))
        pack = self._library.add(inside[0].parent if inside else folder)
        self._changed(f"add {pack.manifest.id}")
        return pack

    def validation_request(self, pack: Pack, table: TableSource | None = None) -> ValidationRequest:
        """Everything that a validating process needs. Without a `table`, it takes the records' visits."""
        from models.training.data.membership import knows_its_patients

        records, manifest = self._records, pack.manifest
        account, history = (
            records.session.require(Right.ADMINISTER),
            self._library.history(manifest.condition),
        )
        made, stop = self._library.made(pack), stop_of(self._library.data, manifest.id)
        starts = [stop.since] if stop else []  # the patients from before it went wrong would pass it again
        if not knows_its_patients(pack):
            starts.append(made + timedelta(1))
        records.audit.note_models_changed(f"validate {manifest.id} {len(history.trials_of(manifest.id)) + 1}")
        request = ValidationRequest(
            folder=str(pack.folder),
            condition=manifest.condition,
            by=account.name,
            practice=records.practice,
            confirming=is_proven(manifest),
            made=made,
            since=max(starts, default=None),
            table=table,
        )
        if table:
            return request
        return msgspec.structs.replace(
            request,
            sent=sorted(Sending(self._records).ever_sent()) if history.received(manifest.id) else [],
            visits=records.cohort.labelled(manifest.condition, manifest.views),
            unselected=records.cohort.unselected(
                manifest.condition, manifest.views, request.since or date.min
            ),
        )

    def add_validated(self, request: ValidationRequest, result: Validated) -> Pack:
        """It needs no right: the station may have locked meanwhile. A pack that failed stops at once."""
        pack, evaluation = load_pack(Path(request.folder)), result.evaluation
        number = len(self._library.history(request.condition).trials_of(pack.manifest.id)) + 1
        trial = Trial(
            pack.manifest.id,
            number,
            request.by,
            datetime.now().astimezone(),
            result.passed,
            result.verdict,
            LocalTest(evaluation.auc, evaluation.patients),
            result.reference,
        )
        try:
            self._library.add_trial(request.condition, trial, evaluation)
        finally:
            self._library.load_into(self._assessor)
        self._assessor.warm()
        return pack

    def evaluation(self, pack: Pack) -> Evaluation | None:
        return self._library.evaluation(pack)

    def clinic_report(self, pack: Pack, say: Language) -> bytes:
        """The report of the latest validation on this clinic's patients, with every try before it."""
        from app.report.validation import outcome_line, validation_pdf

        manifest, evaluation = pack.manifest, self.evaluation(pack)
        trials = self._library.history(manifest.condition).trials_of(manifest.id)
        assert evaluation is not None
        title = text(
            "{title} ({pack}), validated at {clinic}",
            title=manifest.title,
            pack=manifest.id,
            clinic=self._records.settings().clinic_name,
        )
        verdict = outcome_line(trials[-1].passed, trials[-1].verdict)
        notes = [trial.line for trial in trials]
        return validation_pdf(
            evaluation, title, verdict, say, manifest.practice, confirming=is_proven(manifest), notes=notes
        )

    def save_copy(self, pack: Pack, parent: Path) -> Path:
        """For another clinic, which must validate it on its own patients."""
        self._records.audit.note_models_changed(f"save {pack.manifest.id}")
        return self._library.save_copy(pack, parent)

    def activate(self, pack: Pack, prevalence: Sequence[float], threshold: str | None) -> None:
        account = self._records.session.require(Right.ADMINISTER)
        self._library.activate(pack.manifest.id, prevalence, threshold, account.name)
        shares = "/".join(f"{share:.1%}" for share in prevalence)
        self._changed(f"activate {pack.manifest.id} {shares} {threshold or ''}")

    def roll_back(self, condition: str) -> None:
        self._records.session.require(Right.ADMINISTER)
        self._library.roll_back(condition)
        self._changed(f"roll back {condition}")

    def remove(self, pack: Pack) -> None:
        self._records.session.require(Right.ADMINISTER)
        self._library.remove(pack)
        self._records.audit.note_models_changed(f"remove {pack.manifest.id}")

    def _changed(self, detail: str) -> None:
        try:
            self._records.audit.note_models_changed(detail)
        finally:
            self._library.load_into(self._assessor)
        self._assessor.warm()


def _every_class(condition: str, counts: CohortCounts) -> CohortCounts:
    every = {label: counts.by_outcome.get(label, 0) for label in classes_of(condition, ())}
    return replace(counts, by_outcome=every)


def _summed(by_site: dict[str, dict[str, int]]) -> dict[str, int]:
    labels = dict.fromkeys(label for counts in by_site.values() for label in counts)
    return {label: sum(counts[label] for counts in by_site.values()) for label in labels}


def _why_outdated(pack: Pack) -> Text | None:
    try:
        require_compatible(pack)
    except UserError as error:
        return error.message
    return None


def default_method(condition: str) -> str:
    return PRACTICE_METHOD if condition == PRACTICE else METHOD_OF[condition]


def validation_report(pack: Pack, say: Language) -> bytes:
    """The validation report, rendered again in this reader's language."""
    from app.report.validation import outcome_line, read_validation, validation_pdf

    manifest, evaluation = pack.manifest, read_validation(load_pack(pack.folder).folder)
    verdict = outcome_line(manifest.validation.usable, manifest.validation.reason or manifest.title)
    return validation_pdf(evaluation, manifest.title, verdict, say, manifest.practice)
