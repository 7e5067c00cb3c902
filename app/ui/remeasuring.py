"""When old photos are measured again: the open patient's at once, and the rest while the station is idle."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from app.clinic.remeasuring import remeasure
from app.records.entities import Visit
from app.records.storage.store import Store
from app.records.visits.remeasured import outdated_visit_ids
from app.screening.screener import Screener
from app.ui.background import Background
from resources.language import Text

_REST_TO_WORK = 3  # so that an old PC stays responsive, it works a quarter of the time
_LONGEST_WORK_S = 10  # any longer, and the computer was asleep
_POLL_MS = 2000  # while a visit is on the screen


class Remeasuring(QObject):
    measured = Signal(object)  # the Visit, or None if it could not be measured
    failed = Signal(object)  # Text, for the first failure only

    def __init__(self, parent: QObject, store: Store, screener: Screener, in_use: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._store, self._screener, self._in_use = store, screener, in_use
        self.urgent: list[str] = []  # visit ids; both lists are worked from the end
        self.backlog: list[str] = []
        self._patient_id: str | None = None
        self._has_failed = self._stopped = False
        self._background = Background(self, self._fail)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._next)
        self._background.run(partial(outdated_visit_ids, store), self._take_backlog)

    def put_patient_first(self, patient_id: str) -> None:
        if self.backlog and patient_id != self._patient_id:
            self._patient_id = patient_id
            self._background.run(partial(outdated_visit_ids, self._store, patient_id), self.put_first)

    def put_first(self, visit_ids: list[str]) -> None:
        self.urgent += visit_ids
        self._timer.start(0)

    def shut_down(self) -> None:
        self._stopped = True

    def _take_backlog(self, visit_ids: list[str]) -> None:
        self.backlog = visit_ids
        self._timer.start(0 if self.urgent else _POLL_MS)

    def _next(self) -> None:
        if self._stopped or not (self.urgent or self.backlog):
            return
        if self._background.busy or (self._in_use() and not self.urgent):
            self._timer.start(_POLL_MS)
            return
        visit_id = self.urgent[-1] if self.urgent else self.backlog.pop()
        done = partial(self._done, visit_id, time.monotonic())

        def failed(reason: Text) -> None:
            self._fail(reason)
            done(None)

        self._background.run(partial(remeasure, self._store, self._screener, visit_id), done, failed)

    def _done(self, visit_id: str, started: float, visit: Visit | None) -> None:
        self.urgent = [each for each in self.urgent if each != visit_id]
        work_s = min(time.monotonic() - started, _LONGEST_WORK_S)
        self._timer.start(0 if self.urgent else round(1000 * _REST_TO_WORK * work_s))
        self.measured.emit(visit)

    def _fail(self, reason: Text) -> None:
        """The visit stays outdated, and is tried again at the next start."""
        if not self._has_failed:
            self._has_failed = True
            self.failed.emit(reason)
