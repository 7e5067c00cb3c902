"""The one owner of the camera. It connects, reconnects and polls by itself, and never makes a caller wait."""

import atexit
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from weakref import WeakSet

from devices.cameras.camera import (
    HUNG,
    WITHDRAWN,
    Camera,
    CameraError,
    CameraLost,
    Capture,
    Notice,
    Permit,
    Scene,
)
from devices.cameras.connection import Connection
from resources.error_log import report_error
from resources.language import Text

MAX_HUNG = 3  # threads stuck in the driver, after which only a power cycle is worth waiting for


@dataclass(frozen=True)
class Timing:
    patience_s: float = 30  # for one call: above a Canon's own limits for focus, retries and the file
    poll_s: float = 0.2
    frame_s: float = 1 / 30
    first_retry_s: float = 0.5
    last_retry_s: float = 4  # the delay doubles up to this, so a cable put back is found while she waits


TIMING = Timing()


@dataclass(frozen=True)
class Status:
    name: Text | None = None  # None while there is no connection
    tethered: bool = True
    notice: Notice | None = None  # why no photo can be taken, or else a warning
    ready: bool = False
    lock: str | None = None  # as `Camera.lock` gives it

    @property
    def trouble(self) -> Text | None:
        return self.notice.message if self.notice and not self.ready else None

    @property
    def warning(self) -> Text | None:
        return self.notice.message if self.notice and self.ready else None

    @property
    def warning_beside_chart(self) -> Text | None:
        """For pages that lead to the chart anyway, and need not be told that a video camera wants one."""
        return None if self.lock == "" else self.warning


@dataclass(frozen=True)
class Frame:
    number: int
    jpeg: bytes


@dataclass(eq=False)
class _Request:
    future: Future[Capture]
    scene: Scene
    since_s: float | None = None  # when the camera's thread took it up
    permit: Permit = field(default_factory=Permit)


class CameraLink:
    def __init__(self, make_camera: Callable[[], Camera], timing: Timing = TIMING) -> None:
        """`make_camera` is asked at every connection."""
        self.status = Status()
        self.frame: Frame | None = None
        self.strays: deque[Capture] = deque()
        """Photos that came late or unasked, for the unassigned tray."""
        self._make_camera = make_camera
        self._timing = timing
        self._scene: Scene = "tongue"
        self._watchers: set[int] = set()
        self._frames = 0
        self._retry_s = timing.first_retry_s
        self._request: _Request | None = None
        self._spare: WeakSet[Future[Capture]] = WeakSet()
        self._hung: list[Connection] = []
        self._lock = threading.RLock()
        self._wake, self._stale, self._closing = threading.Event(), threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="camera link", daemon=True)
        self._thread.start()
        atexit.register(self.close)  # or the mirror stays up

    def watch(self, who: object, on: bool) -> None:
        """Live view runs, and the mirror is up, only while someone watches."""
        if on != (id(who) in self._watchers):
            (self._watchers.add if on else self._watchers.discard)(id(who))
            self._wake.set()

    def present(self, scene: Scene) -> None:
        """Say what should be in front of the lens. Only the practice camera can oblige."""
        self._scene = scene

    def shoot(self, spare: bool = False) -> Future[Capture]:
        """Fire the shutter or, if the camera is not tethered, wait for the next photo taken from now on.

        A `spare` shot is of no patient, so its photo is thrown away if it is withdrawn. A folder's never is.
        """
        request = _Request(Future(), self._scene)
        request.future.set_running_or_notify_cancel()  # so that only `cancel` below can withdraw it
        with self._lock:
            self.call_off()
            self._request = request
            if spare and self.status.ready and self.status.tethered:
                self._spare.add(request.future)
            if self.status.trouble or self._closing.is_set():
                self._answer(request, CameraError(self.status.trouble or WITHDRAWN))
        self._wake.set()
        return request.future

    def cancel(self, future: Future[Capture]) -> None:
        """Withdraw a request and its permit. If its photo has come, or still does, that is a stray."""
        with self._lock:
            if self._request and self._request.future is future:
                self.call_off()
            elif not future.exception():
                self._set_aside(future.result(), future)

    def call_off(self) -> None:
        """Withdraw whichever request is open, without waiting for the thread that made it."""
        with self._lock:
            self._answer(self._request, CameraError(WITHDRAWN))

    def reconnect(self) -> None:
        """Start afresh, with whichever camera and protocol are now chosen."""
        with self._lock:
            self._stale.set()
            self._fail(Status(), CameraError(WITHDRAWN))
        self._wake.set()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._closing.set()
        self.reconnect()
        self._thread.join(5)  # time enough to lower the mirror, and a hung camera does not hold up the exit

    def _run(self) -> None:
        while not self._closing.is_set():
            self._stale.clear()
            try:
                self._connect_and_serve()
            except Exception as error:
                self._lose(self._explain(error))
                if not self._closing.is_set():
                    self._stale.wait(self._retry_s)
                self._retry_s = min(2 * self._retry_s, self._timing.last_retry_s)

    def _lose(self, error: CameraError) -> None:
        self._fail(Status(tethered=self.status.tethered, notice=error.notice), error)

    def _explain(self, error: Exception) -> CameraError:
        if any(connection.open for connection in self._hung):  # it is we who hold the camera
            return CameraLost(HUNG)
        if isinstance(error, CameraError):
            return error
        report_error(error, tell=True)
        return CameraLost(HUNG)

    def _connect_and_serve(self) -> None:
        self._hung = [connection for connection in self._hung if connection.open]
        if len(self._hung) >= MAX_HUNG:
            raise CameraLost(HUNG)
        connection = Connection(self._make_camera(), self._timing.patience_s, self.strays.append)
        try:
            name = connection.call(connection.camera.connect)
            while not self._stale.is_set() and not self._closing.is_set():
                self._wake.clear()
                started_s = time.monotonic()
                pause_s = self._serve(connection, name)
                self._retry_s = self._timing.first_retry_s
                self._wake.wait(max(started_s + pause_s - time.monotonic(), 0))
        except CameraError as error:  # told at once, as closing a camera that does not answer takes long
            self._lose(self._explain(error))
            raise
        finally:
            self.frame = None
            connection.close()
            if connection.open:
                self._hung.append(connection)

    def _serve(self, connection: Connection, name: Text) -> float:
        """One round. Returns how long after its start the next is due."""
        camera, request = connection.camera, self._request
        if request and request.since_s is None:
            request.since_s = time.monotonic()
        for capture in connection.call(camera.poll):
            asked = request and request.since_s is not None and capture.made_after_s >= request.since_s
            # A chart is the day's first photo, before a slow camera clock is known, and can be nobody's.
            chart = request and request.scene == "chart" and not camera.tethered
            self._answer(request if asked or chart else None, capture)
        advice, warning = camera.advice(), camera.warning()
        with self._lock:
            if not self._stale.is_set():
                self.status = Status(name, camera.tethered, advice or warning, advice is None, camera.lock())
        if request and advice:
            self._answer(request, CameraError(advice.message))
        elif request and request is self._request and camera.tethered:
            self._shoot(connection, request)
            return 0
        if not (self._watchers and camera.tethered):
            self.frame = None
            connection.call(camera.rest)
            return self._timing.poll_s
        if jpeg := connection.call(partial(camera.preview, self._scene)):
            self._frames += 1
            self.frame = Frame(self._frames, jpeg)
        return self._timing.frame_s

    def _shoot(self, connection: Connection, request: _Request) -> None:
        self.frame = None
        shoot = partial(connection.camera.shoot, request.scene, request.permit)
        try:
            self._answer(request, connection.call(shoot))
        except CameraLost:
            raise
        except CameraError as error:
            self._answer(request, error)

    def _fail(self, status: Status, error: CameraError) -> None:
        with self._lock:
            self.status = status
            self._answer(self._request, error)

    def _set_aside(self, capture: Capture, asked_by: Future[Capture] | None) -> None:
        capture.release() if asked_by in self._spare else self.strays.append(capture)

    def _answer(self, request: _Request | None, answer: Capture | CameraError) -> None:
        """The only place where a photo meets a request."""
        with self._lock:
            if request is None or request is not self._request:
                if isinstance(answer, Capture):
                    self._set_aside(answer, request.future if request else None)
                return
            self._request = None
            request.permit.end()
            if isinstance(answer, Capture):
                request.future.set_result(answer)
            else:
                request.future.set_exception(answer)
