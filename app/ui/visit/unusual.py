"""At the top of Review: the request to look at an unusual tongue, and the physician's answer."""

from dataclasses import replace

from app.records.access.rights import Right
from app.screening.unusual import LOOK_NAMES
from app.ui.visit.current import CurrentVisit
from app.ui.widgets import Banner, ChoiceButtons, button, named
from models.findings.review import Look
from resources.language import Language


class UnusualBanner(Banner):
    def __init__(self, current: CurrentVisit, say: Language) -> None:
        show_place = button(say("Show the place"), role="quiet")
        look = ChoiceButtons({value: say(name) for value, name in LOOK_NAMES.items()})
        super().__init__(show_place, named(look, say("Unusual tongue")))
        self._current, self._say, self.show_place, self.look = current, say, show_place, look
        look.chosen.connect(self._answer)

    def refresh(self) -> None:
        current, say = self._current, self._say
        words = ""
        if current.visit and (marked := current.visit.unusual_photo):
            words = say("Part of the tongue looks unusual. Please look at the tongue itself.")
            if marked != current.visit.photos.get("tongue"):
                words = say("The tongue looked unusual in another shot. Please look at the tongue itself.")
        self.tell(words, "neutral" if current.review.look else "warning")
        self.look.set_value(current.review.look)
        self.look.setEnabled(current.may_edit(Right.REVIEW))

    def _answer(self, look: Look | None) -> None:
        self._current.edit_review(replace(self._current.review, look=look))
