"""Choosing the camera and the instrument's profile."""

from PySide6.QtWidgets import QWidget

from app.station.instrument import Instrument
from app.ui.capture.camera_form import CameraForm
from app.ui.dialogs import Dialog
from resources.language import Language


class CameraDialog(Dialog):
    def __init__(self, parent: QWidget, instrument: Instrument, say: Language) -> None:
        form = CameraForm(instrument, say)
        super().__init__(
            parent, say, say("Camera and instrument"), form, action=say("Save"), gather=form.saving
        )
        self.form = form
        self.setFixedWidth(560)
        form.changed.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        self.form.adjustSize()
        self.adjustSize()
