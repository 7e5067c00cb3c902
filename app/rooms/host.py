"""What the records' PC does: it serves rooms and commands, feeds the hospital and watches the packs."""

from __future__ import annotations

import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from app.records.access.rights import Right
from app.records.storage.changes import ROOMS
from app.rooms.addresses import EVERY_NETWORK, LOOPBACK, Address
from app.rooms.folder import SERVER_KEY, Serving, read_serving, write_serving
from resources.error_log import report_error
from resources.files import write_whole
from resources.held_files import patiently
from resources.language import Text, UserError, text

if TYPE_CHECKING:  # the server's libraries are loaded only where it runs
    from app.records.access.session import Session
    from app.records.storage.store import Store
    from app.rooms.discovery import Announcement
    from app.rooms.pairing_codes import PairingCodes
    from app.rooms.server import Server
    from app.screening.screener import Screener

# A command leaves the first in the folder, and holds the third locked while it runs. The second answers it.
KNOCK, DOOR, VISITING = ".knock", ".door", ".visiting"
_TICK_S = 0.25
_RETRY_S = 5  # after a reboot, the network's address may come up later than the station


class Host:
    """Safe to use from any thread. On a single PC it listens only while one of its commands is running."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.serving: Serving | None = None
        self.trouble: Text | None = None  # why it is not listening, although it should be
        self._server: Server | None = None
        self._announcement: Announcement | None = None
        self._unlocked: tuple[Store, Screener] | None = None
        self._checked_s = 0.0
        self._lock, self._closed = threading.RLock(), threading.Event()
        self._thread = threading.Thread(target=self._watch, name="host", daemon=True)
        self._on_close = ExitStack()

    @property
    def address(self) -> Address | None:
        server = self._server
        return server.address if server and self.serving else None

    @property
    def codes(self) -> PairingCodes:
        if not (self.serving and (server := self._server)):
            raise UserError(self.trouble or text("Other rooms are not being served."))
        return server.service.codes

    def start(self) -> None:
        """Before the first login: if serving is switched on, the rooms are told what they are waiting for."""
        with self._lock:
            if not self._closed.is_set() and self._thread.ident is None:
                self._thread.start()
                if not self._server:
                    self._try_to_serve()

    def unlock(self, store: Store, screener: Screener) -> None:
        from app.hospital.courier import Courier
        from app.packs.watcher import Watcher

        with self._lock:
            self.start()
            self._on_close.enter_context(closing(Courier(store))).start()
            self._on_close.enter_context(closing(Watcher(store, screener.risks))).start()
            self._unlocked = store, screener
            if self._server and self._server.service.identity.certificate not in self._stored_identity():
                self._stop()  # a restore has brought another
            if self._server:
                self._server.service.unlock(store, screener)
            self._name_room()
            self._checked_s = 0

    def serve(self, serving: Serving) -> None:
        """For this run only."""
        with self._lock:
            if not (server := self._server) or server.address != serving.address:
                self._stop()
                server = self._listen(serving.address)
            self.serving, self.trouble = Serving(server.address, serving.room), None
            self._announce(self.serving)
            self._name_room()

    def switch(self, session: Session, serving: Serving | None) -> None:
        """On or off, from now on."""
        from app.records.access.rooms import refuse_name_in_use

        session.require(Right.ADMINISTER)
        with self._lock:
            if serving:
                refuse_name_in_use(session.store, serving.room, session.store.room)
                self.serve(serving)
            else:
                self._stop()
                self.serving = self.trouble = None
            write_serving(self._folder, self.serving)
            with session.transaction(Right.ADMINISTER) as tx:
                tx.log("serving" if serving else "not_serving", detail=str(self.address or ""))
            self._name_room()

    def close(self) -> None:
        self._closed.set()
        with self._lock, self._on_close:
            self._stop()
        if self._thread.ident:
            self._thread.join()

    def _watch(self) -> None:
        while not self._closed.wait(_TICK_S):
            with self._lock:
                try:
                    if not self._closed.is_set():
                        self._tick()
                except Exception as error:
                    report_error(error)

    def _tick(self) -> None:
        if self._unlocked:
            self._unlocked[0].presence.forget_silent_rooms()
            self._answer_knock()
        if time.monotonic() - self._checked_s > _RETRY_S:
            self._checked_s = time.monotonic()
            if self.trouble or not self._server:
                self._try_to_serve()
            elif self.serving and self._announcement and self._announcement.is_outdated():
                self._announce(self.serving)

    def _try_to_serve(self) -> None:
        before = self.trouble
        try:
            if serving := self.serving or read_serving(self._folder):
                self.serving = serving
                self.serve(serving)
        except UserError as error:
            self.trouble = error.message
            if self.trouble != before:
                self._name_room()

    def _answer_knock(self) -> None:
        if (knock := self._folder / KNOCK).exists():
            try:
                address = (self._server or self._listen(Address(LOOPBACK, 0))).address
                near = Address(LOOPBACK, address.port) if address.host == EVERY_NETWORK else address
                write_whole(self._folder / DOOR, str(near).encode())
            finally:
                patiently(knock.unlink, missing_ok=True)
        elif self._server and not self._announcement and not _is_held(self._folder / VISITING):
            self._stop()

    def _listen(self, address: Address) -> Server:
        from app.rooms.certificates import ServerIdentity
        from app.rooms.server import Server
        from app.rooms.service import Service

        self._server = Server(Service(ServerIdentity(self._folder)), address)
        if self._unlocked:
            self._server.service.unlock(*self._unlocked)
        return self._server

    def _announce(self, serving: Serving) -> None:
        from app.rooms.discovery import Announcement

        assert self._server
        if self._announcement:
            self._announcement.close()
        self._announcement = Announcement(
            self._server.address, serving.room, self._server.service.identity.fingerprint
        )

    def _stop(self) -> None:
        for part in (self._announcement, self._server):
            if part:
                part.close()
        self._server = self._announcement = None

    def _name_room(self) -> None:
        if self._unlocked:
            self._unlocked[0].room = self.serving.room if self.serving else ""
            self._unlocked[0].announce({ROOMS})

    def _stored_identity(self) -> str:
        path = self._folder / SERVER_KEY
        return patiently(path.read_text, "ascii", "replace") if path.exists() else ""


def _is_held(path: Path) -> bool:
    from filelock import FileLock, Timeout

    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True
