"""The fields that choose the camera and the instrument's profile."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from app.station.instrument import CAN_TETHER, Instrument
from app.ui.records.forms import FolderLine
from app.ui.widgets import Banner, ChoiceButtons, button, column, label, named, panel
from devices.profile import Setting, shown
from devices.setup import LABELS
from resources.language import Language, text


class CameraForm(QWidget):
    changed = Signal()  # a field, and perhaps the form's height with it

    def __init__(self, instrument: Instrument, say: Language) -> None:
        super().__init__()
        self._instrument, self._say = instrument, say
        self._relearning = False
        instrument.read_profiles()
        choices = instrument.choices
        sources = {"canon": say("Canon on USB")} if CAN_TETHER else {}
        sources["folder"] = say("Watched folder")
        self.source = ChoiceButtons(sources, choices.source, optional=False)
        chooser = FolderLine(say, say("Watched folder"))
        self.folder = chooser.line
        self.folder.setText(choices.folder)
        removal = say(
            "Let the camera's software save here. Each photo is removed once it is stored encrypted."
        )
        self._folder_part = panel(column(chooser, label(removal, "small", wrap=True)))
        source_part = panel(column(label(say("Camera"), "strong"), self.source, self._folder_part))
        self.profile = named(QComboBox(), say("Instrument"))
        self.profile.addItems(list(instrument.profiles))
        self.profile.setCurrentText(instrument.profile.name)
        self._about, self._settings = label(role="muted", wrap=True), label(wrap=True)
        self.relearn = button(say("Take the settings anew from the next good photo"), self._forget)
        own = say("A clinic's own profiles go in {path}.", path=str(instrument.profile_folder))
        self.veins = QCheckBox(say("Ask for a photo of the sublingual veins at every visit"))
        self.veins.setChecked(choices.veins)
        self.faults = Banner()
        self.setLayout(
            column(
                source_part,
                label(say("Instrument"), "strong"),
                self.profile,
                self._about,
                self._settings,
                self.relearn,
                label(own, "small", wrap=True),
                self.veins,
                self.faults,
                gap=12,
            )
        )
        source_part.setVisible(not instrument.practice)
        self.source.chosen.connect(self._refresh)
        self.profile.currentTextChanged.connect(self._refresh)
        self.faults.tell(" ".join(map(say, instrument.profile_faults)), "warning")
        self._refresh()

    def saving(self) -> Callable[[], None]:
        """Reads the fields, and returns work for the background, which may raise a `UserError`."""
        choices = replace(
            self._instrument.choices,
            source=self.source.value(),
            folder=self.folder.text().strip(),
            profile=self.profile.currentText(),
            site_values=self._site_values(),
            veins=self.veins.isChecked(),
        )
        return partial(self._instrument.choose, choices)

    def _site_values(self) -> dict[Setting, str]:
        choices = self._instrument.choices
        same = self.profile.currentText() == choices.profile and self.source.value() == choices.source
        return choices.site_values if same and not self._relearning else {}

    def _refresh(self) -> None:
        say = self._say
        profile = self._instrument.profiles[self.profile.currentText()].at_site(self._site_values())
        self._about.setText(profile.about.get(say.code) or next(iter(profile.about.values()), ""))
        held = [
            text("{setting} {value}", setting=LABELS[setting], value=shown(setting, allowed[0]))
            for setting, allowed in profile.settings.items()
        ]
        self._settings.setText(say("Each photo is checked for: {settings}.", settings=held) if held else "")
        self.relearn.setVisible(bool(self._site_values()))
        self._folder_part.setVisible(self.source.value() == "folder")
        self.changed.emit()

    def _forget(self) -> None:
        self._relearning = True
        self._refresh()
