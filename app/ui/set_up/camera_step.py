"""The first step: choosing the camera, and seeing that it answers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from app.capture.live_picture import live_picture
from app.station.instrument import Instrument
from app.ui import theme
from app.ui.background import Background
from app.ui.capture.camera_bar import camera_name
from app.ui.capture.camera_form import CameraForm
from app.ui.capture.live_view import LiveView
from app.ui.widgets import Banner, ElidedLabel, Tone, button, card, column, label, row, scrolled
from devices.cameras.camera import Remedy
from models.subject import Pixels
from resources.language import Language, Text, UserError, text

_POLL_MS = 66


class CameraStep(QWidget):
    saved = Signal()

    def __init__(self, instrument: Instrument, say: Language) -> None:
        super().__init__()
        self._instrument, self._link, self._say = instrument, instrument.link, say
        self.remedy = button("", self._apply_remedy)
        self.form, self.error, self.state = CameraForm(instrument, say), Banner(), Banner(self.remedy)
        self.use = button(say("Use this camera"), self.save)
        self.live_view, self.name = LiveView(), ElidedLabel("muted")
        self._background = Background.with_banner(self, self.error, say)
        self._live = Background(self, lambda _: None)
        self._live.awaited = False
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._frame_number = 0
        self.state.setMinimumHeight(58)  # two lines, so that the picture does not jump
        about = label(say("Switch on the lamp and the camera, and plug the camera in."), "heading", wrap=True)
        choosing = card(about, (scrolled(column(self.form, None)), 1), self.error, self.use, gap=12)
        seeing = card(self.state, (self.live_view, 1), self.name)
        self.setLayout(row((choosing, 1), (seeing, 1), gap=theme.GAP, margin=theme.GAP))

    @property
    def unsaved(self) -> bool:
        return self.form.choices() != self._instrument.choices

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        def saved(_: object) -> None:
            self.form.note_saved()
            self.saved.emit()
            then()

        self.error.clear()
        try:
            self._background.run(self.form.saving(), saved, key="save")
        except UserError as error:
            self._background.failed(error.message)

    def showEvent(self, event: QShowEvent) -> None:
        self._link.present("tongue")
        self._link.watch(self, True)
        self._timer.start()
        self._poll()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self._link.watch(self, False)

    def _poll(self) -> None:
        frame = self._link.frame
        message, tone = self._standing()
        if (words := self._say(message)) != self.state.text():
            self.state.tell(words, tone)
        self.name.setText(camera_name(self._instrument, self._say))
        remedy = self._remedy()
        self.remedy.setText(self._say(remedy.label) if remedy else "")
        self.remedy.setVisible(remedy is not None)
        if frame is None:
            self._live.drop("frame")
            self._show_picture(None)
        elif frame.number != self._frame_number and not self._live.busy:
            self._frame_number = frame.number
            self._live.run(partial(live_picture, frame, self._instrument), self._show_picture, key="frame")

    def _remedy(self) -> Remedy | None:
        """Not for a folder: earlier photos moved out of it now could be taken for the test shot."""
        status = self._link.status
        return status.notice.remedy if status.notice and status.tethered and not self.unsaved else None

    def _apply_remedy(self) -> None:
        if (remedy := self._remedy()) and not self._background.busy:
            self._background.run(remedy.act)

    def _standing(self) -> tuple[Text, Tone]:
        status = self._link.status
        if self.unsaved:
            return text("Press “Use this camera” to try what you have chosen."), "info"
        if message := status.trouble or status.warning_beside_chart:
            return message, "warning"
        if not status.ready:
            return text("Connecting…"), "neutral"
        if status.tethered:
            return text(
                "The camera answers. Check that the picture shows the chin rest, and press Next."
            ), "good"
        return text("The folder is being watched. Open the camera's own software, and press Next."), "good"

    def _show_picture(self, rgb: Pixels | None) -> None:
        self.live_view.show_picture(rgb, self._say("No live picture"))
