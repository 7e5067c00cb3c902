"""What stands between the physician and a signature, when a review contradicts itself."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from app.ui.dialogs import Dialog
from app.ui.widgets import label
from models.findings.contradictions import Contradiction
from resources.language import Language


def show_contradictions(
    parent: QWidget, say: Language, found: Sequence[Contradiction], sign: Callable[[], object]
) -> None:
    """Enter goes back to the review. Only a click signs, and nothing signs what is impossible."""
    lines = [label(f"• {say(each.words)}", wrap=True) for each in found]
    advice = say("Go back and make them agree.")
    if any(each.of_description for each in found):
        advice = say("Go back and edit the description, or press “Draft again” beside it.")
    title, parts = say("The report contradicts itself"), (*lines, label(advice, "muted", wrap=True))
    dialog = Dialog(
        parent, say, title, *parts, action=say("Sign as it is"), then=lambda _: sign(), role="danger"
    )
    dialog.action.setHidden(any(each.certain for each in found))
    dialog.cancel.setText(say("Go back"))
    dialog.cancel.setDefault(True)
    dialog.open()
