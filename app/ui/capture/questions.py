"""What changes the look of a tongue or a face, and only the patient can tell."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from app.records.entities import PreShotAnswers
from app.ui.widgets import ChoiceButtons, button, card, column, label, row
from resources.language import Language

SETTLED_HOURS = 2  # the DS01-B protocol shoots about two hours after a meal
_USUAL = {"hours_since_meal": SETTLED_HOURS, "stained": False, "scraped": False, "make_up": False}


class Questions(QWidget):
    answered = Signal(object)  # a `PreShotAnswers`

    def __init__(self, say: Language) -> None:
        super().__init__()
        self._say = say
        yes_no = {True: say("Yes"), False: say("No")}
        hours = {0: say("< 1 h"), 1: say("1-2 h"), SETTLED_HOURS: say("No")}  # whole hours gone by
        asked: dict[str, tuple[str, dict[Any, str]]] = {
            "hours_since_meal": (say("Ate in the last 2 hours"), hours),
            "stained": (say("Tongue stained by food, drink or medicine"), yes_no),
            "scraped": (say("Tongue scraped or brushed today"), yes_no),
            "make_up": (say("Make-up or lipstick"), yes_no),
        }
        self.choices = {name: ChoiceButtons(options) for name, (_, options) in asked.items()}
        grid = QGridLayout()
        grid.setSpacing(4)
        grid.setColumnStretch(0, 1)
        for place, (name, choice) in enumerate(self.choices.items()):
            choice.setAccessibleName(asked[name][0])
            choice.chosen.connect(self._announce)
            wide = len(choice.buttons) > 2
            grid.addWidget(label(asked[name][0], wrap=True), place, 0, 1, 2 - wide)
            grid.addWidget(choice, place, 2 - wide, 1, 1 + wide)
        self.all_no = button(say("No to the rest"), self._deny_rest, "quiet")
        self.note = label(role="small", wrap=True)
        heading = row(label(say("Ask the patient"), "heading"), None, self.all_no)
        self.setLayout(column(card(heading, grid, self.note, gap=4)))

    @property
    def complete(self) -> bool:
        return all(choice.value() is not None for choice in self.choices.values())

    def show_answers(self, answers: PreShotAnswers) -> None:
        for name, choice in self.choices.items():
            value = getattr(answers, name)
            is_hours = name == "hours_since_meal" and value is not None
            choice.set_value(min(int(value), SETTLED_HOURS) if is_hours else value)
        self._advise()

    def _answers(self) -> PreShotAnswers:
        return PreShotAnswers(**{name: choice.value() for name, choice in self.choices.items()})

    def _deny_rest(self) -> None:
        for name, choice in self.choices.items():
            if choice.value() is None:
                choice.set_value(_USUAL[name])
        self._announce()

    def _announce(self) -> None:
        self._advise()
        self.answered.emit(self._answers())

    def _advise(self) -> None:
        say, answers = self._say, self._answers()
        if answers.stained:
            note = say("Have the mouth rinsed. While the stain stays, the tongue's colour is not graded.")
        elif answers.make_up:
            note = say("Have it wiped off. While it stays, the complexion is not graded.")
        elif answers.scraped or answers.hours_since_meal in (0, 1):
            note = say("The coating may look thinner than it is.")
        else:
            note = ""
        self.note.setText(note)
        self.note.setVisible(bool(note))
