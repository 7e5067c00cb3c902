"""Fcitx over D-Bus. Version 5 can stand in for IBus, but version 4, of Kylin and UOS, needs a client."""

import os
import re
from collections import deque
from contextlib import suppress

from jeepney import DBusAddress, HeaderFields, MatchRule, Message, MessageFlag, MessageType, new_method_call
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import DBusConnection, open_dbus_connection
from PySide6.QtCore import QEvent, QObject, QRect, QSocketNotifier, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodEvent, QInputMethodQueryEvent, QKeyEvent, QWindow

_PATIENCE_S = 2  # an answer takes a millisecond, unless a dictionary is being loaded
_NO_BUS = (OSError, KeyError, RuntimeError, ValueError)  # unreachable, not named, of another kind, refusing
_CONTEXT = "org.fcitx.Fcitx.InputContext"
# The X keysyms that Fcitx sends back to a field, as when it puts the cursor between a pair of brackets.
_FORWARDED = {
    0xFF08: Qt.Key.Key_Backspace,
    0xFF0D: Qt.Key.Key_Return,
    0xFF51: Qt.Key.Key_Left,
    0xFF53: Qt.Key.Key_Right,
}


def answers_as_ibus() -> bool:
    with suppress(*_NO_BUS), open_dbus_connection() as bus:
        (names,) = bus.send_and_get_reply(message_bus.ListNames(), timeout=_PATIENCE_S).body
        return "org.fcitx.Fcitx5" in names and "org.freedesktop.portal.IBus" in names
    return False


def type_through_fcitx4() -> None:
    application = QGuiApplication.instance()
    assert isinstance(application, QGuiApplication)
    with suppress(*_NO_BUS):
        Fcitx4(application, open_dbus_connection())


class Fcitx4(QObject):
    """Offers Fcitx each key that a text field would get, and puts the characters that it returns there.

    Fcitx shows the unfinished pinyin in its own window, beside the cursor.
    """

    def __init__(self, application: QGuiApplication, bus: DBusConnection) -> None:
        super().__init__(application)
        display = re.search(r":(\d+)", os.environ.get("DISPLAY", ""))
        self._service = f"org.fcitx.Fcitx-{display[1] if display else 0}"
        self._bus = bus
        self._context: DBusAddress | None = None
        self._asked = 0  # the serial number of the request for a context
        self._offered: tuple[int, int] | None = None  # the key that is about to be pressed, and its time
        self._taken = False
        self._inbox: deque[Message] = deque()
        bus.filter(MatchRule(), queue=self._inbox)
        self._notifier = QSocketNotifier(bus.sock.fileno(), QSocketNotifier.Type.Read, self)
        self._notifier.activated.connect(self._read)
        restarts = MatchRule(type="signal", sender=message_bus.bus_name, member="NameOwnerChanged")
        restarts.add_arg_condition(0, self._service)
        self._send(message_bus.AddMatch(restarts))
        self._ask_for_context()
        application.focusWindowChanged.connect(self._watch)
        application.focusObjectChanged.connect(self._follow_focus)
        application.inputMethod().cursorRectangleChanged.connect(self._follow_cursor)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or not self._context or not _takes_text():
            return False
        if event.type() == QEvent.Type.KeyRelease:
            return self._offer(event)
        # Qt announces a press before it looks for a shortcut. Fcitx is asked then, so that Enter and Escape
        # end the pinyin and do not also work the page.
        key = event.nativeScanCode(), event.timestamp()
        announced = event.type() == QEvent.Type.ShortcutOverride
        if announced or key != self._offered:
            self._taken = self._offer(event)
        self._offered = key if announced else None
        if self._taken:
            event.accept()
        return self._taken

    def _offer(self, event: QKeyEvent) -> bool:
        """Whether Fcitx took the key. Waiting for its answer keeps what is typed in order."""
        key = event.nativeVirtualKey(), event.nativeScanCode(), event.nativeModifiers()
        released, time = int(event.type() == QEvent.Type.KeyRelease), event.timestamp() % 2**32
        request = new_method_call(self._context, "ProcessKeyEvent", "uuuiu", (*key, released, time))
        answer = None
        with suppress(OSError):
            answer = self._bus.send_and_get_reply(request, timeout=_PATIENCE_S)
        if answer is None or answer.header.message_type is MessageType.error:
            self._tell("DestroyIC")  # keys go straight to the field until Fcitx answers again
            self._ask_for_context()
            return False
        self._read()
        return bool(answer.body[0])

    def _ask_for_context(self) -> None:
        self._context = None
        fcitx = DBusAddress("/inputmethod", self._service, "org.fcitx.Fcitx.InputMethod")
        self._asked = self._send(new_method_call(fcitx, "CreateICv3", "si", ("wangzhen", os.getpid())))

    def _read(self) -> None:
        try:
            while True:
                self._bus.recv_messages(timeout=0)
        except TimeoutError:
            pass  # everything has been read
        except OSError:  # the desktop's session is ending
            self._notifier.setEnabled(False)
            self._context = None
        while self._inbox:
            self._handle(self._inbox.popleft())

    def _handle(self, message: Message) -> None:
        fields, body = message.header.fields, message.body
        name = fields.get(HeaderFields.member)
        if fields.get(HeaderFields.reply_serial) == self._asked:
            if message.header.message_type is MessageType.method_return:
                self._adopt(f"/inputcontext_{body[0]}")
        elif name == "NameOwnerChanged":
            self._ask_for_context()
        elif self._context and fields.get(HeaderFields.path) == self._context.object_path and _takes_text():
            if name == "CommitString":
                _insert(body[0])
            elif name == "ForwardKey":
                _forward(keysym=body[0], released=bool(body[2]))

    def _adopt(self, path: str) -> None:
        self._context = DBusAddress(path, self._service, _CONTEXT)
        self._send(message_bus.AddMatch(MatchRule(type="signal", sender=self._service, path=path)))
        self._follow_focus()

    def _watch(self, window: QWindow | None) -> None:
        """The windows and not the application, whose every event would then wait for Python."""
        if window is not None:
            window.installEventFilter(self)

    def _follow_focus(self) -> None:
        self._tell("Reset")  # half a name must not be finished in another field
        self._tell("FocusIn" if _takes_text() else "FocusOut")
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        if (window := QGuiApplication.focusWindow()) and _takes_text():
            cursor, scale = (
                QGuiApplication.inputMethod().cursorRectangle().toRect(),
                window.devicePixelRatio(),
            )
            corner = window.screen().geometry().topLeft()  # Qt scales each screen about its own corner
            place = QRect(
                corner + (window.mapToGlobal(cursor.topLeft()) - corner) * scale, cursor.size() * scale
            )
            self._tell("SetCursorRect", "iiii", place.x(), place.y(), place.width(), place.height())

    def _tell(self, method: str, signature: str | None = None, *arguments: int) -> None:
        if self._context:
            self._send(new_method_call(self._context, method, signature, arguments))

    def _send(self, message: Message) -> int:
        """Without waiting. Gives the serial number that the answer will bear."""
        serial: int = next(self._bus.outgoing_serial)
        message.header.flags |= MessageFlag.no_auto_start
        with suppress(OSError):
            self._bus.send(message, serial=serial)
        return serial


def _takes_text() -> bool:
    """A password is never shown to the input method."""
    if (field := QGuiApplication.focusObject()) is None:
        return False
    asked = QInputMethodQueryEvent(Qt.InputMethodQuery.ImEnabled | Qt.InputMethodQuery.ImHints)
    QGuiApplication.sendEvent(field, asked)
    hints = asked.value(Qt.InputMethodQuery.ImHints) or 0
    hidden = hints & Qt.InputMethodHint.ImhHiddenText.value
    return bool(asked.value(Qt.InputMethodQuery.ImEnabled)) and not hidden


def _insert(characters: str) -> None:
    event = QInputMethodEvent()
    event.setCommitString(characters)
    QGuiApplication.sendEvent(QGuiApplication.focusObject(), event)


def _forward(keysym: int, released: bool) -> None:
    if key := _FORWARDED.get(keysym):
        kind = QEvent.Type.KeyRelease if released else QEvent.Type.KeyPress
        event = QKeyEvent(kind, key, Qt.KeyboardModifier.NoModifier)
        QGuiApplication.sendEvent(QGuiApplication.focusObject(), event)
    elif not released and ord(" ") <= keysym <= ord("~"):
        _insert(chr(keysym))
