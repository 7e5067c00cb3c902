"""Each condition's model, card and cohort; and training, validating, activating and rolling back."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QShowEvent
from PySide6.QtWidgets import QDialog, QListWidget, QMenu

from app.packs.administration import ConditionStatus, PackAdministration, validation_report
from app.packs.protocol import (
    Finished,
    TableSource,
    TrainingPlan,
    TrainingRequest,
    Validated,
    ValidationRequest,
)
from app.records.storage.changes import MODELS
from app.station.station import CurrentLogin
from app.ui import paper, theme
from app.ui.dialogs import choose_folder, confirm
from app.ui.models.dialogs import ActivateDialog, ReportDialog, TrainDialog, ValidateDialog
from app.ui.models.need import need_card
from app.ui.models.pack_card import PackActions, PackCard
from app.ui.models.panels import RunCard, cohort_card, in_use_card, status_label
from app.ui.models.run import TrainingRun
from app.ui.models.statistics import StatisticsDialog
from app.ui.models.watch import watch_card
from app.ui.page import RecordsPage
from app.ui.pooling.centre import CentreDialog
from app.ui.pooling.sending import SendingDialog
from app.ui.widgets import Banner, button, column, empty, fixed_width, label, named, panel, row, scrolled
from models.risk.assessor import RiskAssessor
from models.risk.pack import Pack
from models.risk.result import CONDITIONS, condition_name
from models.validation.figures import Evaluation
from resources.language import Language, Text, joined, text


class ModelsPage(RecordsPage):
    changed = Signal()  # the assessor has other packs now

    def __init__(self, login: CurrentLogin, risks: RiskAssessor, say: Language) -> None:
        super().__init__(login, say)
        self._risks = risks
        self._statuses: list[ConditionStatus] = []
        self._to_select: Pack | None = None
        self._run: TrainingRun | None = None
        self.training = False  # or validating: one process runs at a time

        self.reminder = Banner()
        self.conditions = named(QListWidget(), say("Conditions"))
        self.conditions.setProperty("role", "roomy")
        self.conditions.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.conditions.currentRowChanged.connect(lambda: self._show())
        self._add = button(say("Add a pack…"), lambda: choose_folder(self, say("Add a pack…"), self.add))
        self._rights = label(say("Only an administrator may train or activate a model."), "small", wrap=True)
        self.pooling = button(say("Pooling"))
        self.pooling.setProperty("opens", "menu")
        self.pooling.setMenu(menu := QMenu(self.pooling))
        self.send = menu.addAction(say("Send to a study centre…"), self._open_sending)
        self.centre = menu.addAction(say("Study centre…"), self._open_centre)
        self._clear = button(say("Clear the training cache…"), self._ask_clear, "quiet")
        buttons = self._add, self.pooling, self._clear
        left = fixed_width(panel(column((self.conditions, 1), *buttons, self._rights)), 240)

        self.progress, self._cards = RunCard(say, self._stop), column(gap=theme.GAP)
        middle = fixed_width(panel(column(self.progress, (scrolled(self._cards), 1), gap=theme.GAP)), 420)

        actions = PackActions(
            self._ask_validate,
            self._ask_activate,
            self._open_report,
            self._open_clinic_report,
            self._ask_save,
            self._ask_remove,
        )
        self.packs = PackCard(say, actions)
        columns = row(left, middle, (self.packs, 1), gap=theme.GAP)
        self.setLayout(column(self.banner, self.reminder, (columns, 1), margin=theme.GAP))
        self.background.observe(self.records.observers, self.background.on_change(MODELS, self._refresh))

    @property
    def _administration(self) -> PackAdministration:
        return PackAdministration(self.records, self._risks)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()  # at once, since another person may be logged in now
        self._refresh()

    def hand_over(self) -> Callable[["ModelsPage"], None]:
        run, title, progress = self._run, self.progress.title, self.progress.latest

        def give(page: ModelsPage) -> None:
            if run:
                run.move_to(page)
                page.training = True
                page.progress.begin(title)
                page.progress.advance(progress)
                page._follow(run)

        return give

    def shut_down(self) -> None:
        self.background.drop("request")
        if self._run:
            self._run.stop()

    def _refresh(self, selected: Pack | None = None) -> None:
        self._to_select = selected or self._to_select  # a later refresh replaces this one
        if self.isVisible():
            self.background.run(self._administration.statuses, self._list, key="statuses")
            self.background.run(self._administration.reminder, self._remind, key="reminder")

    def _remind(self, reminder: Text | None) -> None:
        self.reminder.tell(self._say(reminder) if reminder else "", "warning")

    def _list(self, statuses: dict[str, ConditionStatus]) -> None:
        say, shown, selected, self._to_select = self._say, self._status, self._to_select, None
        condition = selected.manifest.condition if selected else shown and shown.condition
        self._statuses = list(statuses.values())
        self.conditions.blockSignals(True)
        self.conditions.clear()
        self.conditions.addItems(
            [f"{say(condition_name(s.condition))}\n{say(status_label(s)[0])}" for s in self._statuses]
        )
        self.conditions.setCurrentRow(list(statuses).index(condition) if condition in statuses else 0)
        self.conditions.blockSignals(False)
        self._show(selected)

    @property
    def _status(self) -> ConditionStatus | None:
        return self._statuses[self.conditions.currentRow()] if self._statuses else None

    def _show(self, selected: Pack | None = None) -> None:
        say, status, may = self._say, self._status, self._administration.may_change
        self._add.setVisible(may)
        self.pooling.setVisible(may and not self.records.practice)
        self._clear.setVisible(may)
        for each in (self.centre, self._clear):  # a withdrawal empties the cache too, which training needs
            each.setEnabled(not self.training)
        self._rights.setVisible(not may)
        self.progress.stop.setEnabled(may)
        if status is None:
            return
        empty(self._cards)
        train = partial(self._ask_train, status) if may and not self.training else None
        roll_back = partial(self._ask_roll_back, status) if may else None
        statistics = (
            partial(self._open_statistics, status) if may and status.condition in CONDITIONS else None
        )
        self._cards.addWidget(in_use_card(status, say, roll_back))
        if status.watch:
            self._cards.addWidget(watch_card(status.watch, say))
        self._cards.addWidget(cohort_card(status, say, train, statistics))
        if status.need and not status.active:
            self._cards.addWidget(need_card(status.need, say))
        self._cards.addStretch(1)
        self.packs.show_status(status, may, self.training, selected)

    def _open_sending(self) -> None:
        self._refresh_after(SendingDialog.at_work(self) or SendingDialog(self, self.records, self._say))

    def _open_centre(self) -> None:
        self._refresh_after(CentreDialog.at_work(self) or CentreDialog(self, self.records, self._say))

    def _open_statistics(self, status: ConditionStatus) -> None:
        pack = self.packs.pack if self.packs.pack in status.packs else None
        StatisticsDialog(self, self._say, self.records, status.condition, pack).open()

    def _refresh_after(self, dialog: QDialog) -> None:
        dialog.finished.connect(lambda: self._refresh())
        dialog.open()

    def _ask_clear(self) -> None:
        say = self._say
        words = say(
            "This frees disk space. The next training reads every photo again, and the predictions that are "
            "kept for a statistician are lost."
        )
        clear = partial(self._change, self._administration.clear_cache)
        confirm(self, say, say("Clear the training cache"), words, say("Clear"), clear)

    def _ask_train(self, status: ConditionStatus) -> None:
        TrainDialog(self, self._say, status, self._train).open()

    def _train(self, plan: TrainingPlan) -> None:
        title = text("Training: {name}", name=condition_name(plan.condition))
        self._begin(title, partial(self._administration.training_request, plan, self._say.code))

    def _ask_validate(self, pack: Pack) -> None:
        def validate(table: TableSource | None) -> None:
            title = text("Validating: {name}", name=pack.manifest.title)
            self._begin(title, partial(self._administration.validation_request, pack, table))

        earlier = len(self._status.history.trials_of(pack.manifest.id)) if self._status else 0
        ValidateDialog(self, self._say, pack, earlier, validate).open()

    def _begin(self, title: Text, make_request: Callable[[], TrainingRequest | ValidationRequest]) -> None:
        def prepare() -> tuple[TrainingRequest | ValidationRequest, bytes]:
            return (request := make_request()), msgspec.json.encode(request)

        self.training = True
        self.banner.clear()
        self.progress.begin(title)
        self._show()
        self.background.run(prepare, lambda made: self._start(*made), self._failed, key="request")

    def _start(self, request: TrainingRequest | ValidationRequest, encoded: bytes) -> None:
        self._follow(run := TrainingRun(self, request, encoded))
        run.start()

    def _follow(self, run: TrainingRun) -> None:
        self._run = run
        run.progressed.connect(self.progress.advance)
        run.failed.connect(self._failed)
        if isinstance(run.request, TrainingRequest):
            run.finished.connect(partial(self._add_trained, run.request))
        else:
            run.finished.connect(partial(self._add_validated, run.request))

    def _add_trained(self, request: TrainingRequest, result: Finished) -> None:
        def added(pack: Pack) -> None:
            validation = pack.manifest.validation
            self._finished(pack, [*filter(None, (result.summary, validation.reason))], validation.usable)

        self.background.run(partial(self._administration.add_trained, request), added, self._failed)

    def _add_validated(self, request: ValidationRequest, result: Validated) -> None:
        def added(pack: Pack) -> None:
            passed, failed = (
                text("The pack passed here, and can be activated."),
                text("The pack did not pass here."),
            )
            self.changed.emit()
            self._finished(pack, [passed if result.passed else failed, result.verdict], result.passed)

        self.background.run(partial(self._administration.add_validated, request, result), added, self._failed)

    def _finished(self, pack: Pack, sentences: list[Text], passed: bool) -> None:
        self._end_run()
        self.banner.tell(self._say(joined(sentences)), "good" if passed else "warning")
        self._refresh(pack)

    def _failed(self, reason: Text) -> None:
        self._end_run()
        self.background.failed(reason)

    def _stop(self) -> None:
        self.background.drop("request")
        resumable = self._run and self._run.trains
        self._end_run()
        words = text("Stopped. Train again to go on from where it was.") if resumable else text("Stopped.")
        self.banner.tell(self._say(words), "info")

    def _end_run(self) -> None:
        if self._run:
            self._run.stop()
            self._run.deleteLater()
        self._run, self.training = None, False
        self.progress.hide()
        self._show()

    def add(self, folder: Path) -> None:
        self._change(partial(self._administration.add, folder))

    def _change(self, work: Callable[[], Pack | None]) -> None:
        def done(pack: Pack | None) -> None:
            self.changed.emit()
            self._refresh(pack)

        self.banner.clear()
        self.background.run(work, done)

    def _ask_activate(self, pack: Pack) -> None:
        def activate(prevalence: list[float], threshold: str | None) -> None:
            self._change(partial(self._administration.activate, pack, prevalence, threshold))

        def ask(evaluation: Evaluation | None) -> None:
            if self.isVisible():
                ActivateDialog(self, self._say, pack, evaluation, activate).open()

        self.background.run(partial(self._administration.evaluation, pack), ask, key="dialog")

    def _ask_roll_back(self, status: ConditionStatus) -> None:
        say, earlier = self._say, status.history.activations[-2:-1]
        if earlier:
            words = say(
                "The station goes back to {pack}, as activated on {day}.",
                pack=earlier[0].pack,
                day=f"{earlier[0].at:%Y-%m-%d}",
            )
        else:
            words = say("The station goes back to having no model of the clinic's for this condition.")
        roll_back = partial(self._change, partial(self._administration.roll_back, status.condition))
        confirm(self, say, say("Roll back"), words, say("Roll back"), roll_back)

    def _ask_remove(self, pack: Pack) -> None:
        say = self._say
        words = say("{pack} is deleted for good. It still counts as an attempt.", pack=pack.manifest.id)
        remove = partial(self._change, partial(self._administration.remove, pack))
        confirm(self, say, say("Remove this pack"), words, say("Remove"), remove, "danger")

    def _ask_save(self, pack: Pack) -> None:
        def saved(folder: Path) -> None:
            words = self._say(
                "Saved in {path}. Another clinic adds this folder, and validates it on its own patients.",
                path=str(folder),
            )
            self.banner.tell(words, "good")

        def save(parent: Path) -> None:
            self.background.run(partial(self._administration.save_copy, pack, parent), saved)

        choose_folder(self, self._say("Save for another clinic…"), save)

    def _open_report(self, pack: Pack) -> None:
        self._preview(f"{pack.manifest.id}.pdf", partial(validation_report, pack, self._say))

    def _open_clinic_report(self, pack: Pack) -> None:
        self._preview(
            f"{pack.manifest.id}-local.pdf", partial(self._administration.clinic_report, pack, self._say)
        )

    def _preview(self, name: str, make: Callable[[], bytes]) -> None:
        dpi = paper.PREVIEW_DPI * self.devicePixelRatioF()

        def render() -> tuple[bytes, list[QImage]]:
            return (pdf := make()), list(paper.pages(pdf, dpi))

        def show(pdf: bytes, pages: list[QImage]) -> None:
            if self.isVisible():
                ReportDialog(self, self._say, name, pdf, pages).open()

        self.background.run(render, lambda made: show(*made), key="dialog")
