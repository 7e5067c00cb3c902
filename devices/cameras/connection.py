"""One connection to a camera, with a watchdog on every call.

A call into a driver cannot be interrupted. So each connection has a thread of its own, and when a call
hangs, the thread is left behind to close the camera if it ever returns.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue
from typing import Any, TypeVar

from devices.cameras.camera import HUNG, Camera, CameraLost, Capture

Answer = TypeVar("Answer")


class Connection:
    def __init__(self, camera: Camera, patience_s: float, set_aside: Callable[[Capture], None]) -> None:
        self.camera = camera
        self.hung = False
        self._patience_s = patience_s
        self._set_aside = set_aside
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="camera driver", daemon=True)
        self._thread.start()

    @property
    def open(self) -> bool:
        return self._thread.is_alive()

    def call(self, work: Callable[[], Answer]) -> Answer:
        future: Future[Answer] = Future()
        self._calls.put((work, future))
        if not wait([future], self._patience_s).done:
            self.hung = True
            future.add_done_callback(self._keep_late_photos)
            raise CameraLost(HUNG)
        return future.result()

    def close(self) -> None:
        self._calls.put(None)
        if not self.hung:
            self._thread.join(self._patience_s)

    def _serve(self) -> None:
        while call := self._calls.get():
            work, future = call
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
            del call, work, future  # the answer may be a photo
        for capture in self.camera.close():
            self._set_aside(capture)

    def _keep_late_photos(self, future: Future[Any]) -> None:
        answer = future.exception() or future.result()
        for each in answer if isinstance(answer, list) else [answer]:
            if isinstance(each, Capture):
                self._set_aside(each)
