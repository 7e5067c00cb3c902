"""Work off the window's thread, with the answer delivered back on it."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QObject, Qt, Signal
from shiboken6 import isValid

from app.ui.widgets import Banner
from resources.error_log import report_error
from resources.language import Language, Text

Answer = TypeVar("Answer")
Observer = TypeVar("Observer")


@dataclass(eq=False)
class _Job:
    future: Future[Any]
    done: Callable[[Any], object] | None
    failed: Callable[[Text], object]
    key: str | None
    wanted: bool = True


class _Relay(QObject):
    """The one Qt object that other threads touch. It lasts as long as the application, and never changes.

    PySide lets go of the GIL to emit, so the process dies if the window's thread deletes a sender meanwhile.
    """

    posted = Signal(object)

    def __init__(self, application: QObject) -> None:
        super().__init__(application)
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @classmethod
    def of_application(cls) -> "_Relay":
        application = QCoreApplication.instance()
        assert application
        return application.findChild(cls) or cls(application)

    def _call(self, call: Callable[[], object]) -> None:
        call()


class Background(QObject):
    """One thread, which runs jobs in the order given. A job must not touch a widget or emit a signal.

    `failed` is told of any job's error, unless that job names its own. No answer arrives once the
    parent is gone.
    """

    busy_changed = Signal(bool)
    awaited = True  # by a switch of language. Not if it outlives the pages, or its answer can be spared
    niceness = 0  # of the thread, and so of the threads that it starts. Only Linux keeps one for each thread

    def __init__(self, parent: QObject, failed: Callable[[Text], object]) -> None:
        super().__init__(parent)
        self.failed = failed
        give_way = partial(os.nice, self.niceness) if sys.platform == "linux" and self.niceness else None
        self._thread = thread = ThreadPoolExecutor(1, type(parent).__name__, give_way)
        self.destroyed.connect(lambda: thread.shutdown(wait=False))  # what is queued still runs
        self._jobs: list[_Job] = []
        self._posted = _Relay.of_application().posted

    @classmethod
    def with_banner(cls, parent: QObject, banner: Banner, say: Language) -> "Background":
        """The usual way to show a job's error."""
        return cls(parent, lambda message: banner.tell(say(message)))

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    @property
    def at_work(self) -> bool:
        return self.awaited and self.busy

    def run(
        self,
        work: Callable[[], Answer],
        done: Callable[[Answer], object] | None = None,
        failed: Callable[[Text], object] | None = None,
        *,
        key: str | None = None,
    ) -> None:
        """A job with a `key` replaces earlier ones with that key: they are skipped, or go unanswered."""
        if key is not None:
            self.drop(key)
        job = _Job(self._thread.submit(work), done, failed or self.failed, key)
        self._jobs.append(job)
        job.future.add_done_callback(lambda _: self.post(lambda: self._deliver(job)))
        if len(self._jobs) == 1:
            self.busy_changed.emit(True)

    def drop(self, key: str) -> None:
        for job in self._jobs:
            if job.key == key:
                job.wanted = False
                job.future.cancel()

    def finish(self) -> None:
        """Block until what was asked for so far has run. For closing down."""
        if self._jobs:
            self._thread.submit(lambda: None).result()

    def post(self, call: Callable[[], object]) -> None:
        """From any thread, have `call` made on the window's."""
        with suppress(RuntimeError):  # the application has ended
            self._posted.emit(lambda: isValid(self) and call())

    def observe(self, observers: list[Observer], observer: Observer) -> None:
        """It is among the `observers` until the parent goes."""
        observers.append(observer)
        self.destroyed.connect(lambda: observers.remove(observer))

    def on_change(self, changed_id: str, call: Callable[[], object]) -> Callable[[set[str]], None]:
        """An observer of the records, which makes `call` on the window's thread."""
        return lambda ids: self.post(call) if changed_id in ids else None

    def _deliver(self, job: _Job) -> None:
        self._jobs.remove(job)
        future = job.future
        del job.future  # it holds the answer, often a photo, in a cycle with the job
        if not self._jobs:
            self.busy_changed.emit(False)
        if job.wanted and (error := future.exception()):
            job.failed(report_error(error))
        elif job.wanted and job.done:
            job.done(future.result())


def is_at_work(page: QObject, but: QObject | None = None) -> bool:
    """Whether any part of it says `at_work`, as a `Background` does while an answer is due."""
    return any(getattr(part, "at_work", False) for part in page.findChildren(QObject) if part is not but)
