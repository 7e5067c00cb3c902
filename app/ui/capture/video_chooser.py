"""Which USB video camera is the light box's. None is chosen for the user: it may be a laptop's own."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from app.station.instrument import Choices
from app.ui.background import Background
from app.ui.widgets import button, column, combo, label, named, row
from resources.language import Language


class VideoChooser(QWidget):
    def __init__(self, choices: Choices, say: Language) -> None:
        super().__init__()
        self._say = say
        self.device = named(QComboBox(), say("USB video camera"))
        self.device.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._background = Background(self, lambda message: self.device.setPlaceholderText(say(message)))
        self.again = button(say("Look again"), self._look)
        turns = (say("Upright"), say("Turn left"), say("Upside down"), say("Turn right"))
        self.turn = named(combo(dict(enumerate(turns))), say("Picture"))
        self.turn.setCurrentIndex(choices.quarter_turns % 4)
        self.setLayout(column(row((self.device, 1), self.again), row(label(say("Picture")), self.turn, None)))
        self._offer([], choices.video_device)

    def chosen(self) -> str:
        return self.device.currentText()

    def showEvent(self, event: QShowEvent) -> None:
        self._look()

    def _look(self) -> None:
        self._background.run(_names, lambda names: self._offer(names, self.chosen()), key="look")

    def _offer(self, names: list[str], chosen: str) -> None:
        """The chosen one stays in the list while it is unplugged."""
        say = self._say
        self.device.clear()
        self.device.setPlaceholderText(
            say("Choose the light box's camera") if names else say("No video camera is plugged in")
        )
        self.device.addItems(list(dict.fromkeys(filter(None, (*names, chosen)))))
        self.device.setCurrentIndex(self.device.findText(chosen))


def _names() -> list[str]:
    from devices.cameras.video_stream import video_devices

    return list(video_devices())
