"""Choosing the camera and the instrument's profile."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from app.station.instrument import CAN_TETHER, Instrument
from app.ui.dialogs import Dialog
from app.ui.records.forms import FolderLine
from app.ui.widgets import ChoiceButtons, button, column, label, named, panel
from devices.profile import Setting, shown
from devices.setup import LABELS
from resources.language import Language, text


class CameraDialog(Dialog):
    def __init__(self, parent: QWidget, instrument: Instrument, say: Language) -> None:
        instrument.read_profiles()
        choices = instrument.choices
        sources = {"canon": say("Canon on USB")} if CAN_TETHER else {}
        source = ChoiceButtons(sources | {"folder": say("Watched folder")}, choices.source, optional=False)
        chooser = FolderLine(say, say("Watched folder"))
        chooser.line.setText(choices.folder)
        removal = say(
            "Let the camera's software save here. Each photo is removed once it is stored encrypted."
        )
        folder_part = panel(column(chooser, label(removal, "small", wrap=True)))
        source_part = panel(column(label(say("Camera"), "strong"), source, folder_part))
        profile = named(QComboBox(), say("Instrument"))
        profile.addItems(list(instrument.profiles))
        profile.setCurrentText(instrument.profile.name)
        about, settings = label(role="muted", wrap=True), label(wrap=True)
        relearn = button(say("Take the settings anew from the next good photo"), self._forget)
        own = say("A clinic's own profiles go in {path}.", path=str(instrument.profile_folder))
        heading, footnote = label(say("Instrument"), "strong"), label(own, "small", wrap=True)
        veins = QCheckBox(say("Ask for a photo of the sublingual veins at every visit"))
        veins.setChecked(choices.veins)
        parts = source_part, heading, profile, about, settings, relearn, footnote, veins
        super().__init__(
            parent, say, say("Camera and instrument"), *parts, action=say("Save"), gather=self._saving
        )
        self.source, self.folder, self.profile, self.relearn = source, chooser.line, profile, relearn
        self._about, self._settings, self._folder_part = about, settings, folder_part
        self.veins, self._instrument = veins, instrument
        self._relearning = False
        source_part.setVisible(not instrument.practice)
        source.chosen.connect(self._refresh)
        profile.currentTextChanged.connect(self._refresh)
        self.banner.tell(" ".join(map(say, instrument.profile_faults)), "warning")
        self.setFixedWidth(560)
        self._refresh()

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
        self.adjustSize()

    def _forget(self) -> None:
        self._relearning = True
        self._refresh()

    def _saving(self) -> Callable[[], None]:
        choices = replace(
            self._instrument.choices,
            source=self.source.value(),
            folder=self.folder.text().strip(),
            profile=self.profile.currentText(),
            site_values=self._site_values(),
            veins=self.veins.isChecked(),
        )
        return partial(self._instrument.choose, choices)
