"""The fields that choose the camera and the instrument's profile."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from app.station.instrument import SOURCES, Choices, Instrument, Source
from app.ui.capture.video_chooser import VideoChooser
from app.ui.records.forms import FolderLine
from app.ui.widgets import Banner, ChoiceButtons, button, column, label, named, panel, row
from devices.profile import ALWAYS, Setting, shown
from devices.setup import LABELS
from resources.language import Language, Text, text

_SOURCE_NAMES: dict[Source, Text] = {
    "canon": text("Canon on USB"),
    "digicam": text("Canon through digiCamControl"),
    "video": text("USB video camera"),
    "folder": text("Watched folder"),
}


class CameraForm(QWidget):
    changed = Signal()  # a field, and perhaps the form's height with it

    def __init__(self, instrument: Instrument, say: Language) -> None:
        super().__init__()
        self._instrument, self._say = instrument, say
        self._relearning = False
        instrument.read_profiles()
        choices = instrument.choices
        source_part = self._source_part()
        self.profile = named(QComboBox(), say("Instrument"))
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
        self.faults.tell(" ".join(map(say, instrument.profile_faults)), "warning")
        self._offer_profiles()
        self.source.chosen.connect(self._offer_profiles)
        self.profile.currentTextChanged.connect(self._refresh)

    def choices(self) -> Choices:
        before, source = self._instrument.choices, self.source.value()
        return replace(
            before,
            source=source,
            folder=self.folder.text().strip(),
            port=self.port.value(),
            video_device=self.video.chosen(),
            quarter_turns=self.video.turn.currentData() if source == "video" else before.quarter_turns,
            profile=self.profile.currentText(),
            site_values=self._site_values(),
            veins=self.veins.isChecked(),
        )

    def saving(self) -> Callable[[], None]:
        """Reads the fields, and returns work for the background, which may raise a `UserError`."""
        return partial(self._instrument.choose, self.choices())

    def note_saved(self) -> None:
        """Or the settings that are learnt from now on would be forgotten too."""
        self._relearning = False

    def _source_part(self) -> QWidget:
        say, choices, chosen = self._say, self._instrument.choices, self._instrument.suggested_source
        if chosen == "canon" and chosen not in SOURCES:  # the settings came from another system
            chosen = "folder"
        names = {source: say(_SOURCE_NAMES[source]) for source in (*SOURCES, chosen)}
        self.source = ChoiceButtons(names, chosen, optional=False)
        chooser = FolderLine(say, say("Watched folder"))
        self.folder = chooser.line
        self.folder.setText(choices.folder)
        removal = say(
            "Let the camera's software save here. Each photo is removed once it is stored encrypted."
        )
        self.port = named(QSpinBox(minimum=1, maximum=65535), say("Port"))
        self.port.setValue(choices.port)
        start = label(say("Start digiCamControl, and switch on its web server."), wrap=True)
        firewall = say(
            "That server has no password, and shows the live view to the whole network. "
            "Block digiCamControl's incoming connections in Windows Firewall."
        )
        self.video = VideoChooser(choices, say)
        self._parts: dict[Source, QWidget] = {
            "digicam": panel(
                column(row((start, 1), label(say("Port")), self.port), label(firewall, "caution", wrap=True))
            ),
            "video": self.video,
            "folder": panel(column(chooser, label(removal, "small", wrap=True))),
        }
        return panel(column(label(say("Camera"), "strong"), self.source, *self._parts.values()))

    def _offer_profiles(self) -> None:
        names = self._instrument.profiles_for(self.source.value())
        wanted = (
            self.profile.currentText()
            if self.profile.currentText() in names
            else self._instrument.profile.name
        )
        with QSignalBlocker(self.profile):
            self.profile.clear()
            self.profile.addItems(names)
            self.profile.setCurrentText(wanted)
        self._refresh()

    def _site_values(self) -> dict[Setting, str]:
        choices = self._instrument.choices
        same = self.profile.currentText() == choices.profile and self.source.value() == choices.source
        return choices.site_values if same and not self._relearning else {}

    def _refresh(self) -> None:
        say = self._say
        profile = self._instrument.profiles[self.profile.currentText()].at_site(self._site_values())
        self._about.setText(profile.about.get(say.code) or next(iter(profile.about.values()), ""))
        held = _listed({setting: allowed[0] for setting, allowed in profile.settings.items()})
        words = text(
            "Each photo is checked for: {settings}. On a Canon, also for: {canon}.",
            settings=held,
            canon=_listed(ALWAYS),
        )
        self._settings.setText(say(words) if held else "")
        self.relearn.setVisible(bool(self._site_values()))
        self._settings.setVisible(bool(held))
        for source, part in self._parts.items():
            part.setVisible(source == self.source.value())
        self.changed.emit()

    def _forget(self) -> None:
        self._relearning = True
        self._refresh()


def _listed(values: dict[str, str]) -> list[Text]:
    return [
        text("{setting} {value}", setting=LABELS[setting], value=shown(setting, value))
        for setting, value in values.items()
    ]
