"""The home screen: find or register a patient, and see who waits for what."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Any

from PySide6.QtCore import QModelIndex, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTreeWidgetItem, QWidget

from app.capture.chart import NOT_CALIBRATED
from app.records.access.rights import Right
from app.records.entities import STATE_NAMES, Patient, Visit, VisitState, VisitSummary
from app.records.storage.faults import Unreachable
from app.station.station import CurrentLogin
from app.ui import theme
from app.ui.dialogs import confirm
from app.ui.page import RecordsPage
from app.ui.records.backup_watch import BackupWatch
from app.ui.records.calls import calls, mark_line, reason_to_call
from app.ui.records.finder import Finder, identity_cells
from app.ui.records.hospital.notice import OverdueNotice
from app.ui.records.listing import Listing
from app.ui.records.queues import AssignButton, QueueChoice
from app.ui.records.registration import Registration, as_searched
from app.ui.records.worklist import Worklist
from app.ui.study_notice import StudyNotice
from app.ui.widgets import Banner, button, column, label, panel, row
from app.visit.closing import with_warnings
from app.visit.queues import Queues
from app.visit.today import TodayList
from resources.language import Language, Text

REFRESH_S = 60  # for midnight, and for a clock that has been put right
AFTER_CHANGE_MS = 100  # so that an import does not redraw the lists for each row


class TodayPage(RecordsPage):
    visit_opened = Signal(str)
    calibration_wanted = Signal()
    studies_wanted = Signal()
    listed = Signal()  # `urgent` may have changed

    def __init__(
        self,
        login: CurrentLogin,
        calibration_in_force: Callable[[], object] | None,
        backups: BackupWatch | None,
        say: Language,
    ) -> None:
        super().__init__(login, say)
        self._calibration_in_force = calibration_in_force
        self.urgent: list[VisitSummary] = []
        self._list = TodayList()
        self.lines: list[VisitSummary] = []
        self._day = date.today()
        self._flagged: list[VisitSummary] = []
        self.finder = Finder(self, login, say, wide=True)
        self.emergency = Banner(button(say("Open"), lambda: self._open(self.urgent[0])))
        self.flagged = Banner(button(say("Open"), lambda: self._open(self._flagged[0])))
        self.confirm_clock = button(say("The clock is right"), self._confirm_clock)
        self.clock = Banner(self.confirm_clock)
        self.calibrate = button(say("Calibrate"), self.calibration_wanted.emit)
        self.uncalibrated = Banner(self.calibrate)
        self.finder.when_unknown = say("Nobody matches. Press Enter to register a new patient.")
        self.register = button(say("New patient"), self.new_patient, "primary")
        self.start = button(say("Start the visit"), lambda: self._start(self.finder.matches.current()))
        self.open = button(say("Open"), lambda: self._open(self._chosen()))
        self.close_visit = button(say("Close unsigned"), self._ask_to_close, "quiet")
        self.queue, self.assign = QueueChoice(say), AssignButton(say)
        self.worklist = Worklist(self, self.finder, say)
        self.overdue = OverdueNotice(say)
        self.studies = StudyNotice(say, self.studies_wanted.emit)
        self.backups = backups
        self._titles = {
            state: label(role="heading")
            for state in (VisitState.PHOTOS, VisitState.REVIEW, VisitState.SIGNED)
        }
        self.lists = {state: self._listing(state) for state in self._titles}
        self._lay_out()
        self._point(self.lists[VisitState.PHOTOS], None)
        self.queue.activated.connect(lambda _: self.refresh())
        self.assign.assigned.connect(self._assign)
        self.worklist.begun.connect(self._begun)
        self.worklist.alone.connect(self._stack.setHidden)
        self.finder.takes_enter = self.worklist.take_entered
        self.finder.chosen.connect(self._start)
        self.finder.unknown.connect(self.new_patient)
        self.finder.failed.connect(self.background.failed)
        self.finder.matches.pointed.connect(lambda patient: self.start.setEnabled(patient is not None))
        self.finder.line.textChanged.connect(lambda typed: self._stack.setCurrentIndex(bool(typed.strip())))
        self._timer = QTimer(self, interval=REFRESH_S * 1000)
        self._timer.timeout.connect(self.refresh)
        self._timer.timeout.connect(self.refresh_queues_and_orders)
        self._soon = QTimer(self, singleShot=True, interval=AFTER_CHANGE_MS)
        self._soon.timeout.connect(self.update_list)
        self.background.observe(login.records.observers, self._announced)

    def new_patient(self) -> None:
        Registration(
            self, self.records, self._say, as_searched(self.finder.line.text().strip()), self._start
        ).open()

    def refresh(self, unless_newer_s: float = 0) -> None:
        self._list.read_again(unless_newer_s)
        self.update_list()
        if not self.records.session.locked:
            self._read(self.records.session.clock_problem, self._show_clock, "clock")
            self.overdue.look(self.records, self.background)
            self.studies.look(self.records, self.background)
            if self._calibration_in_force:
                self.background.run(self._calibration_in_force, self._remind, key="calibration")

    def update_list(self) -> None:
        """With other rooms at work it goes on behind other pages, which tell of an emergency."""
        records = self.records
        if not records.session.locked and (self.isVisible() or records.shared):
            self._read(partial(self._list.fetch, records.visits), self._show, "list")

    def calls(self, lines: list[VisitSummary]) -> str:
        return calls(self._say, lines, self.lines)

    def _read(self, work: Callable[[], Any], show: Callable[[Any], object], key: str) -> None:
        """A lost link has its own notice, and what was last known stays."""

        def read() -> list[Any]:
            with suppress(Unreachable):
                return [work()]
            return []

        self.background.run(read, lambda answer: answer and show(*answer), key=key)

    def _announced(self, ids: set[str]) -> None:
        self._list.note(ids)
        self.background.post(lambda: self._soon.isActive() or self._soon.start())

    def refresh_queues_and_orders(self) -> None:
        """The physicians' accounts and the hospital's orders, which no change to a visit tells of."""
        if not self.records.session.locked:
            self._read(self.records.orders.physicians, self._offer_queues, "queues")
            self.worklist.refresh()

    def _offer_queues(self, physicians: list[str]) -> None:
        queues = Queues(tuple(physicians))
        if self.queue.offer(queues, self.records.session.account.name):
            for state, listing in self.lists.items():
                _show_queues(listing, queues.in_use, state)
                self._titles[state].setMinimumHeight(self.queue.sizeHint().height() if queues.in_use else 0)
                listing.fill([], self._cells)
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.banner.clear()
        self.finder.line.clear()
        self.finder.line.setFocus()
        if self.records.session.remote:  # the link may be down, and then this is the latest
            self._show(self.lines)
        self.refresh_queues_and_orders()
        # Among other rooms it has been kept up meanwhile, and a whole list for each of them is costly.
        self.refresh(REFRESH_S if self.records.shared else 0)
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.finder.take(event):
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        titles = {state: row(title, None) for state, title in self._titles.items()}
        titles[VisitState.REVIEW].addWidget(self.queue)
        lists = [(column(titles[state], self.lists[state]), 1) for state in self.lists]
        self._stack = QStackedWidget()
        self._stack.addWidget(
            panel(column(row(*lists, gap=theme.GAP), row(None, self.close_visit, self.assign, self.open)))
        )
        self._stack.addWidget(panel(column(self.finder.matches, row(None, self.start))))
        top = (
            self.emergency,
            self.flagged,
            self.clock,
            self.banner,
            row(self.worklist.switch, (self.finder.line, 1), self.register),
        )
        bottom = [self.studies, self.overdue, self.uncalibrated, *([self.backups] if self.backups else [])]
        self.setLayout(
            column(*top, (self._stack, 1), (self.worklist, 1), *bottom, gap=theme.GAP, margin=theme.GAP)
        )
        QWidget.setTabOrder(self.finder.line, self.register)

    def _listing(self, state: VisitState) -> Listing:
        say = self._say
        titles = say("Time"), say("Name"), say("Age"), say("Record number"), say("Physician")
        made = Listing(say(STATE_NAMES[state]), dict.fromkeys(titles, 60), say("Nobody"), headed=False)
        _show_queues(made, False, state)
        made.pointed.connect(partial(self._point, made))
        made.chosen.connect(self._open)
        return made

    def _point(self, listing: Listing, line: VisitSummary | None) -> None:
        """One cursor for the three lists."""
        for other in self.lists.values():
            if line and other is not listing:
                other.setCurrentIndex(QModelIndex())
        chosen = self._chosen()
        self.open.setEnabled(chosen is not None)
        self.close_visit.setEnabled(chosen is not None and chosen.state != VisitState.SIGNED)
        self.assign.offer(self.queue.queues, chosen.physician if self.close_visit.isEnabled() else None)

    def _assign(self, physician: str) -> None:
        if line := self._chosen():
            self.banner.clear()
            assign = partial(self.records.orders.assign, line, physician, line.physician)
            self.background.run(assign, lambda _: self.refresh())

    def _chosen(self) -> Any:
        return next(filter(None, (listing.current() for listing in self.lists.values())), None)

    def _ask_to_close(self) -> None:
        say, line = self._say, self._chosen()
        close = partial(self.records.visits.set_state, line, VisitState.CLOSED)
        then = partial(self.background.run, close, lambda _: self.refresh())
        words = say("It leaves this list. Its photos and answers stay in the patient's record.")
        words = with_warnings(say, words, line.triage, line.awaits_look, line.viewers)
        confirm(
            self, say, say(line.patient.identity.summary(date.today())), words, say("Close unsigned"), then
        )

    def _show(self, lines: list[VisitSummary]) -> None:
        say, self.lines = self._say, lines
        queued = self.queue.narrow(lines)
        self.worklist.follow(lines)
        if self._day != date.today():  # a line's time and age are told as of the day
            self._day = date.today()
            for listing in self.lists.values():
                listing.fill([], self._cells)
        for state, listing in self.lists.items() if self.isVisible() else ():
            shown = [line for line in queued if line.state == state]
            shown = shown[::-1] if state == VisitState.SIGNED else shown  # the one to print is the latest
            self._titles[state].setText(f"{say(STATE_NAMES[state])}  {len(shown)}")
            if shown != listing.things:
                listing.follow(shown, self._row)
        waiting = [line for line in queued if line.state in (VisitState.PHOTOS, VisitState.REVIEW)]
        self.urgent = [line for line in waiting if line.triage.emergency]
        self._flagged = [line for line in waiting if reason_to_call(line) and not line.triage.emergency]
        self.emergency.tell(calls(say, self.urgent, lines), "emergency")
        self.flagged.tell(calls(say, self._flagged, lines), "warning")
        self.listed.emit()

    def _show_clock(self, clock_problem: Text | None) -> None:
        self.clock.tell(self._say(clock_problem) if clock_problem else "", "warning")
        self.confirm_clock.setVisible(self.records.session.may(Right.REFILE))

    def _remind(self, calibration: object) -> None:
        self.uncalibrated.tell("" if calibration else self._say(NOT_CALIBRATED), "warning")

    def _row(self, line: VisitSummary) -> QTreeWidgetItem:
        mark_line(self._say, line, item := QTreeWidgetItem(self._cells(line)))
        return item

    def _cells(self, line: VisitSummary) -> list[str]:
        name, sex, age = identity_cells(self._say, line.patient.identity)
        number, physician = line.patient.identity.record_number, self.queue.queues.owner(line.physician)
        when = (
            f"{line.opened_at:%H:%M}" if line.opened_at.date() == date.today() else f"{line.opened_at:%m-%d}"
        )
        return [when, name, f"{sex[:1].upper()} {age}".strip(), number, physician]

    def _open(self, line: VisitSummary) -> None:
        self.visit_opened.emit(line.id)

    def _start(self, patient: Patient) -> None:
        if not self.worklist.take_patient(patient):
            self.background.run(partial(self.records.visits.open, patient.id), self._started)

    def _started(self, visit: Visit) -> None:
        self._begun(visit.id)
        self.worklist.catch_up(visit)

    def _begun(self, visit_id: str) -> None:
        self.finder.line.clear()
        self.visit_opened.emit(visit_id)

    def _confirm_clock(self) -> None:
        self.banner.clear()
        self.background.run(self.records.session.confirm_clock, lambda _: self.refresh())


def _show_queues(listing: Listing, in_use: bool, state: VisitState) -> None:
    """The last column says whose queue a visit is in."""
    shown = in_use and state != VisitState.SIGNED
    listing.setColumnHidden(listing.columnCount() - 1, not shown)
    for place, width in enumerate((60, 104, 60, 92) if shown else (64, 156, 76, 60)):
        listing.setColumnWidth(place, width)
