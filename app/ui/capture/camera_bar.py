"""Under the picture: the camera's state, what to do about it, and the way to the settings and the tray."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from app.station.instrument import Instrument
from app.ui.background import Background
from app.ui.widgets import Banner, ElidedLabel, button, column, label, panel, row
from devices.cameras.camera import Notice
from devices.cameras.practice import SimulatedFault
from resources.language import Language, Text, text

_MISHAPS: dict[SimulatedFault, Text] = {
    "blur": text("Blur"),
    "cover": text("Cover"),
    "tint": text("Tint"),
    "unplug": text("Unplug"),
}


def camera_name(instrument: Instrument, say: Language) -> str:
    status = instrument.link.status
    name = status.name or (text("No camera") if status.notice else text("Connecting…"))
    return f"{say(name)} · {instrument.profile.name}"


class CameraBar(QWidget):
    settings_wanted = Signal()
    tray_wanted = Signal()
    failed = Signal(object)

    def __init__(self, instrument: Instrument, say: Language) -> None:
        super().__init__()
        self._instrument, self._say = instrument, say
        self._background = Background(self, self.failed.emit)  # a remedy may take seconds
        self._notice: Notice | None = None
        self.remedy = button("", self._apply_remedy)
        self.notice = Banner(self.remedy)
        self.name = ElidedLabel("muted")
        self.auto = QCheckBox(say("Auto shutter"))
        self.auto.setChecked(instrument.choices.auto_shutter)
        self.auto.toggled.connect(lambda on: self._background.run(partial(instrument.set_auto_shutter, on)))
        self.settings = button(say("Camera…"), self.settings_wanted.emit, "quiet")
        self.tray = button("", self.tray_wanted.emit, "quiet")
        self.mishaps = {mishap: button(say(name), role="choice") for mishap, name in _MISHAPS.items()}
        for mishap, each in self.mishaps.items():
            each.setCheckable(True)
            each.toggled.connect(partial(instrument.mishaps.switch, mishap))
        drill = panel(row(label(say("Practise a mishap:"), "muted"), *self.mishaps.values(), None, gap=4))
        tools = row((self.name, 1), self.auto, self.tray, self.settings, gap=4)
        self.setLayout(column(self.notice, tools, drill, gap=4))
        drill.setVisible(instrument.practice)
        self.show_tray(0)

    def show_tray(self, count: int) -> None:
        self.tray.setText(self._say("Unassigned ({count})", count=count))
        self.tray.setVisible(count > 0)

    def refresh(self, told: Text | None, otherwise: Text | None) -> None:
        """`told` is the instruction above the picture, which need not be said twice."""
        say, status = self._say, self._instrument.link.status
        self.name.setText(camera_name(self._instrument, say))
        self.auto.setVisible(status.tethered)
        notice = (
            status.notice
            if status.notice and (status.notice.remedy or status.notice.message != told)
            else None
        )
        notice = notice or (Notice(otherwise) if otherwise else None)
        if notice != self._notice:
            trouble = notice is status.notice and not status.ready
            self.notice.tell(say(notice.message) if notice else "", "danger" if trouble else "warning")
            self.remedy.setText(say(notice.remedy.label) if notice and notice.remedy else "")
            self.remedy.setVisible(bool(notice and notice.remedy))
        self._notice = notice

    def _apply_remedy(self) -> None:
        if self._notice and self._notice.remedy and not self._background.busy:
            self._background.run(self._notice.remedy.act)
