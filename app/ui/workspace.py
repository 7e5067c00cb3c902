"""What a logged-in user sees: the rail, and one page at a time. Today's list is home."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QWidget

from app.clinic.clinic import Clinic
from app.packs.in_force import StoppedPacks
from app.pooling.reminder import withdrawals_waiting
from app.records.access.rights import Right
from app.records.entities import VisitState, VisitSummary
from app.records.storage.changes import EVERYTHING, MODELS, ROOMS, SETTINGS_OR_ACCOUNTS
from app.rooms.host import Host
from app.station.station import Station
from app.ui.background import Background
from app.ui.language.handover import LeftPages
from app.ui.loading import LOADING, load_other_pages
from app.ui.rail import Rail
from app.ui.records.backup_watch import BackupWatch
from app.ui.records.today import TodayPage
from app.ui.remeasuring import Remeasuring
from app.ui.rooms.link_notice import LinkNotice
from app.ui.visit.current import CurrentVisit
from app.ui.widgets import Banner, Pages, Tone, button, column, header, label, panel, row, scrolled
from models.risk.result import condition_name
from resources.language import Language, Text, joined, text

if TYPE_CHECKING:
    from app.rooms.link import Link
    from app.ui.department.page import DepartmentPage
    from app.ui.visit.page import VisitPage

PAGES = {
    "today": text("Today"),
    "visit": text("Visit"),
    "patients": text("Patients"),
    "department": text("Department"),
    "calibration": text("Calibration"),
    "models": text("Models"),
    "grades": text("Grades"),
    "settings": text("Settings"),
    "self-check": text("Self-check"),
}
_AT_THE_CAMERA = {"calibration", "self-check"}
_SET_UP = "set-up"  # a page that the rail does not lead to, and that is begun afresh each time
_TITLES = PAGES | {_SET_UP: text("Camera set-up")}


class Workspace(QWidget):
    """Its pages are built again for another language. What `__init__` makes outlives them."""

    lock_wanted = Signal()
    physician_wanted = Signal()
    language_wanted = Signal()
    help_wanted = Signal()
    loaded = Signal()  # the other pages, which follow Today's first list

    visit: VisitPage  # once they are loaded

    def __init__(
        self, station: Station, clinic: Clinic, say: Language, host: Host | None, link: Link | None
    ) -> None:
        super().__init__()
        self._host, self._link = host, link
        self.station, self.clinic, self.login, self._say = station, clinic, station.login, say
        self.current = CurrentVisit(self, self.login, clinic.screener, say)
        self._is_loaded = False
        self._once_loaded: Callable[[], object] | None = None  # where the user last asked to go meanwhile
        self.remeasuring = Remeasuring(
            self, self.login, clinic.screener, lambda: self._is_loaded and self.visit.isVisible()
        )
        self.remeasuring.failed.connect(self.complain)
        records = self.login.records
        self._backups = None if records.practice or records.session.remote else BackupWatch(self.login, say)
        records.observers.append(lambda ids: self.current.reader.post(partial(self._announced, ids)))
        self._reminding = Background(self, lambda _: None)  # the Models page shows why it failed
        self._builder = QTimer(self, interval=5)
        self._builder.timeout.connect(self._build_a_piece)
        self._wanted_visit: str | None = None
        self._before_patients = False
        self._complaint: tuple[Text, Tone] | None = None
        self._left = LeftPages()
        self._meanwhile = label(role="muted", centred=True)
        self._meanwhile.hide()
        self._layout = column(self._meanwhile, gap=0)
        self.setLayout(self._layout)
        self.shown = "today"
        self._build()
        self._say_what_is_set_aside()
        self.show_page("today")

    @property
    def built(self) -> bool:
        return self._is_loaded and not self._builder.isActive()

    @property
    def at_work(self) -> bool:
        return not self.built

    @property
    def training(self) -> bool:
        return getattr(self.pages.get("models"), "training", False)

    def open_visit(self, visit_id: str) -> None:
        self._wanted_visit = None if self.built else visit_id
        if self.built:
            self.trouble.clear()
            self.current.open(visit_id)
            self.show_page("visit")

    def set_up(self, first_start: bool = False) -> None:
        self._before_patients = first_start
        self.show_page(_SET_UP)

    def show_page(self, key: str) -> None:
        if not self._is_loaded:
            self._once_loaded = None if key == "today" else partial(self.show_page, key)
            key = "today"
        before, self.shown = self.shown, key
        self._stack.setCurrentWidget(self._page(key))
        self._left.refill(key, self.pages[key])
        if key != _SET_UP and (guide := self.pages.pop(_SET_UP, None)):
            guide.deleteLater()
        self._title.setText(self._say(_TITLES[key]))
        self._header.setVisible(key != "visit" and not getattr(self.pages[key], "blinded", False))
        self.guide.setVisible(key in _AT_THE_CAMERA and not self.login.records.practice)
        self.rail.mark(key)
        self._call_physician()
        self.current.save()
        self.current.set_in_sight(key == "visit")
        if key == "visit" and before != key:
            self.current.resume()
            self.visit.enter()

    def resume(self) -> None:
        """After a login: the open visit under this user's rights. A colleague leaves any other page."""
        name = self.login.records.session.account.name
        if name != self.rail.user.text() and self.shown != "visit":
            self.show_page("today")
        self.rail.user.setText(name)
        self._come_back()
        self.current.resume()
        self.today.update_list()
        if self._is_loaded:
            self.visit.enter()
        else:
            self._load_once_listed()
        if self.login.records.session.may(Right.ADMINISTER):
            self._ask_what_is_stopped()
            self._remind_of_withdrawals()

    def take_down(self) -> None:
        """Before `speak`. No page may be waiting for an answer."""
        self._left.keep(self.pages)
        self._body.hide()
        self._body.setParent(None)

    def speak(self, say: Language) -> None:
        old, user, training = self._body, self.rail.user.text(), self.training
        complaint = self._complaint if self.trouble.text() else None
        self._say = say
        self.current.switch_language(say)
        if self._backups:
            self._backups.speak(say)
        self._meanwhile.setText(say("Opening…"))
        self._meanwhile.show()
        self._build()
        self._body.hide()
        self.rail.user.setText(user)
        if training:  # at once, since its process reports to the page
            self._page("models")
        if complaint:
            self.complain(*complaint)
        self._say_what_is_not_saved()
        old.deleteLater()

    def complain(self, message: Text, tone: Tone = "danger", passing: bool = False) -> None:
        """Unless it is `passing`, it is said again after a switch of language."""
        if (words := self._say(message)) not in self.link_notice.text():
            self._complaint = None if passing else (message, tone)
            self.trouble.tell(words, tone)

    def shut_down(self) -> None:
        self.today.background.drop(LOADING)
        self._builder.stop()
        self.remeasuring.shut_down()
        self.current.close()
        self.current.background.finish()
        for page in self.findChildren(QWidget):
            if hasattr(page, "shut_down"):
                page.shut_down()
        for background in self.findChildren(Background):
            background.finish()

    def _build(self) -> None:
        station, say = self.station, self._say
        in_force = station.calibration_in_force if station.has_camera else None
        self.today = TodayPage(self.login, in_force, self._backups, say)
        self.pages: dict[str, QWidget] = {"today": self.today}
        self._lay_out()
        self._connect()
        if self._is_loaded:
            self._build_visit()
        self._announced({ROOMS})

    def _load_once_listed(self) -> None:
        """Python does one thing at a time, so loading beside Today's reading would hold up the list."""
        if self.today.background.busy:
            self.today.background.run(lambda: None, lambda _: self._load_once_listed(), key=LOADING)
        else:
            load_other_pages(self.today.background, self._take_other_pages)

    def _take_other_pages(self) -> None:
        self._is_loaded = True
        self._build_visit()
        self.today.finder.background.run(self.login.records.patients.warm)
        self.loaded.emit()
        if self._once_loaded:
            self._once_loaded()

    def _build_visit(self) -> None:
        from app.ui import other_pages

        self.pages["visit"] = self.visit = other_pages.VisitPage(self.current, self._say)
        self._stack.addWidget(self.visit)
        self.visit.physician_wanted.connect(self.physician_wanted)
        self.visit.done.connect(partial(self.show_page, "today"))
        capture = partial(
            other_pages.CapturePage, self.station, self.current, self.clinic.screener, self._say
        )
        self._unbuilt: Iterator[None] = self.visit.build(capture, self.remeasuring)
        self._builder.start()

    def _come_back(self) -> None:
        """After a switch of language, once the pages are built and somebody is logged in to see them."""
        if self._body.isHidden() and self.built and not self.login.records.session.locked:
            self._stack.setCurrentWidget(self._page(self.shown))
            self._meanwhile.hide()
            self._body.show()
            self._left.give("visit", self.visit)
            self.show_page(self.shown)
            self.current.resume()
            self.today.update_list()

    def _page(self, key: str) -> QWidget:
        if key not in self.pages:
            self.pages[key] = self._make(key)
            self._stack.addWidget(self.pages[key])
            self._left.give(key, self.pages[key])
        return self.pages[key]

    def _lay_out(self) -> None:
        say = self._say
        self.rail = Rail(self.login.records.practice, self.lock_wanted.emit, self.language_wanted.emit, say)
        self.rail.help.clicked.connect(self.help_wanted)
        absent = (
            {"models", "grades"} if self.login.records.session.remote else set()
        )  # the records' PC has them
        absent |= set() if self.station.has_camera else _AT_THE_CAMERA
        for key, name in PAGES.items():
            if key not in absent:
                self.rail.add(key, say(name), partial(self.show_page, key))
        self._title = label(role="title")
        self.patient = button("", partial(self.show_page, "visit"), "quiet")
        self.guide = button(say("Set up the camera…"), self.set_up, "quiet")
        self._header = header(self._title, None, self.patient, self.guide)
        self.trouble = Banner(button(say("Dismiss"), lambda: self.trouble.clear(), "quiet"))
        self.link_notice, self.not_serving, self.not_saved = LinkNotice(say), Banner(), Banner()
        self.emergency = Banner(button(say("Open"), lambda: self.open_visit(self._elsewhere()[0].id)))
        self._stack = Pages()
        for page in self.pages.values():
            self._stack.addWidget(page)
        notices = self.emergency, self.link_notice, self.not_saved, self.not_serving, self.trouble
        # On a screen smaller than it was made for, the page scrolls and nothing is out of reach.
        page_area = column(self._header, *notices, (scrolled(column(self._stack)), 1), gap=0)
        self._body = panel(row(self.rail, (page_area, 1), gap=0))
        self._layout.addWidget(self._body)
        self._name_patient()

    def _connect(self) -> None:
        self.current.failed.connect(self.complain)
        self.current.failed.connect(lambda _: self._say_what_is_not_saved())
        self.current.saved.connect(self._say_what_is_not_saved)
        self.current.changed.connect(self._name_patient)
        self.current.changed.connect(self._prepare_follow_up)
        self.current.opened.connect(lambda: self._left.forget("visit"))
        self.current.lost.connect(lambda: self.show_page("today") if self.shown == "visit" else None)
        self.today.visit_opened.connect(self.open_visit)
        self.today.listed.connect(self._call_physician)
        self.current.opened.connect(self._call_physician)
        self.link_notice.changed.connect(self.current.changed.emit)  # a shot may have begun to wait
        if self._link:
            self.link_notice.follow(self._link)
        self.today.calibration_wanted.connect(partial(self.show_page, "calibration"))
        self.today.studies_wanted.connect(self._show_studies)
        QShortcut("Ctrl+N", self._body, self._new_patient)

    def _build_a_piece(self) -> None:
        if next(self._unbuilt, True):
            self._builder.stop()
            self._come_back()
            if self._wanted_visit:
                self.open_visit(self._wanted_visit)

    def _make(self, key: str) -> QWidget:
        from app.ui import other_pages

        station, login, screener, say = self.station, self.login, self.clinic.screener, self._say
        match key:
            case "patients":
                patients = other_pages.PatientsPage(login, screener, say)
                patients.visit_opened.connect(self.open_visit)
                return patients
            case "department":
                department = other_pages.DepartmentPage(login, screener, say)
                department.visit_opened.connect(self.open_visit)
                department.reading.connect(lambda on: self._header.setHidden(on or self.shown == "visit"))
                return department
            case "set-up":
                guide = other_pages.SetUpPage(station, screener.inspector, say, self._before_patients)
                guide.left.connect(partial(self.show_page, "today"))
                return guide
            case "calibration":
                return other_pages.CalibrationPage(station.instrument, station.calibrations, say)
            case "models":
                models = other_pages.ModelsPage(login, screener.risks, say)
                models.changed.connect(self._models_changed)
                models.changed.connect(self.trouble.clear)  # the notice at the start may no longer hold
                return models
            case "grades":
                grades = other_pages.GradesPanel(login, screener.assessor, say)
                grades.changed.connect(self._models_changed)
                grades.changed.connect(self.trouble.clear)
                return grades
            case "settings":
                return other_pages.AdminPage(login, screener, say, self._host)
        return other_pages.SelfCheckPage(login.records.folder, station.instrument, say)

    def _models_changed(self) -> None:
        """Every room then assesses its open visit again."""
        self.login.records.store.announce({MODELS})

    def _announced(self, ids: set[str]) -> None:
        if EVERYTHING in ids:  # what failed while the link was down has been taken up again
            self.trouble.clear()
            self.today.banner.clear()
        if SETTINGS_OR_ACCOUNTS in ids or EVERYTHING in ids:
            self.today.refresh_queues_and_orders()
        if MODELS in ids:
            self._ask_what_is_stopped()
        if ROOMS in ids and self._host:
            self.not_serving.tell(self._say(self._host.trouble or ""))

    def _elsewhere(self) -> list[VisitSummary]:
        """The emergencies that another room may have found, and that the page in sight does not show."""
        if self.shown == "today" or not self.login.records.shared:
            return []
        in_sight = self.current.visit.id if self.current.visit and self.shown == "visit" else None
        return [line for line in self.today.urgent if line.id != in_sight]

    def _call_physician(self) -> None:
        calls = self.today.calls(self._elsewhere())
        if calls and self.shown == "visit":  # or it might be read as being about the patient in sight
            calls = self._say("Another patient · {calls}", calls=calls)
        self.emergency.tell(calls, "emergency")

    def _say_what_is_not_saved(self) -> None:
        usual = text("What was typed for {name} is not saved yet. It will be when the records answer.")
        urgent = text(
            "The other rooms have not been told of the emergency of {name}. Fetch a physician yourself."
        )
        stranded = self.current.stranded
        lines = [
            self._say(urgent if calls else usual, name=it.patient.identity.name) for it, calls in stranded
        ]
        self.not_saved.tell(
            "\n".join(lines), "emergency" if any(calls for _, calls in stranded) else "warning"
        )

    def _new_patient(self) -> None:
        self.show_page("today")
        self.today.new_patient()

    def _show_studies(self) -> None:
        if not self._is_loaded:
            self._once_loaded = self._show_studies
            return
        cast("DepartmentPage", self._page("department")).show_studies()
        self.show_page("department")

    def _prepare_follow_up(self) -> None:
        """Not before the photos are taken and analysed, which it would slow."""
        if (examined := self.current.examined) and examined.visit.state != VisitState.PHOTOS:
            self.remeasuring.put_patient_first(examined.visit.patient.id)

    def _name_patient(self) -> None:
        visit = self.current.visit
        words = self._say("Current patient: {name}", name=visit.patient.identity.name) if visit else ""
        self.patient.setText(words.replace("&", "&&"))
        self.patient.setVisible(visit is not None)
        self.rail.buttons["visit"].setEnabled(visit is not None)

    def _ask_what_is_stopped(self) -> None:
        """The records' PC is asked, since it may have no window. A locked room is told after its login."""

        def tell(stops: list[Text]) -> None:
            if stops:
                self.complain(joined([*stops, *filter(None, [self.clinic.grades_fault])]), "warning")

        self.current.reader.run(StoppedPacks(self.login.records.session).notices, tell, lambda _: None)

    def _remind_of_withdrawals(self) -> None:
        def tell(reminder: Text | None) -> None:
            if reminder:
                self.today.banner.tell(self._say(reminder), "warning")

        if not (records := self.login.records).session.remote:
            self._reminding.run(partial(withdrawals_waiting, records), tell)

    def _say_what_is_set_aside(self) -> None:
        conditions = [condition_name(each) for each in self.clinic.screener.risks.refused]
        models = text(
            "The clinic's own model is not in use for: {conditions}. The Models page says why.",
            conditions=conditions,
        )
        if notices := list(filter(None, (models if conditions else None, self.clinic.grades_fault))):
            self.complain(joined(notices), "warning")
