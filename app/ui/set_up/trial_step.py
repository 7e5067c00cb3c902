"""The last step: a test shot and its verdict. The rules are in `app/capture/trial.py`."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QWidget

from app.capture.trial import ASPECTS, Trial, TrialState
from app.self_check import Health
from app.station.instrument import Instrument
from app.ui import theme
from app.ui.background import Background
from app.ui.capture.live_view import LiveView
from app.ui.widgets import (
    Banner,
    Tone,
    badge,
    button,
    card,
    column,
    fixed_width,
    label,
    panel,
    restyle,
    row,
    scrolled,
    set_status,
)
from resources.language import Language, Text, text

_POLL_MS = 30
_STATES: dict[Health, tuple[Text, Tone]] = {
    "good": (text("Ready"), "good"),
    "warning": (text("Attention"), "warning"),
    "fault": (text("To put right"), "danger"),
}


class TrialStep(QWidget):
    changed = Signal()  # a verdict has come or gone

    def __init__(self, trial: Trial, instrument: Instrument, say: Language) -> None:
        super().__init__()
        self._trial, self._link, self._say = trial, instrument.link, say
        self.state, self.error, self.notice = TrialState(), Banner(), Banner()
        self._background = Background.with_banner(self, self.error, say)
        self._background.awaited = False  # it looks at frames without end
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(lambda: None if self._background.busy else self._step())
        self.instruction = label(role="title", wrap=True, centred=True)
        self.instruction.setFixedHeight(76)  # two lines, so that the picture never jumps
        self.live_view = LiveView()
        self.live_view.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.states = {aspect: badge("") for aspect in ASPECTS}
        self.remarks = {aspect: label(wrap=True) for aspect in ASPECTS}
        self.action = button("", self._act, "primary")
        QShortcut(Qt.Key.Key_Space, self, self._act, autoRepeat=False)  # so the pedal can be tried too
        self._lay_out()
        self._show(self.state)

    def _lay_out(self) -> None:
        say = self._say
        about = say(
            "Take one photo of your own tongue or a colleague's. It is checked as a patient's would be, "
            "and is not kept."
        )
        aspects = [
            column(row(label(say(name), "strong"), None, self.states[aspect]), self.remarks[aspect], gap=4)
            for aspect, name in ASPECTS.items()
        ]
        verdict = card(
            label(about, "muted", wrap=True), (scrolled(column(*aspects, None, gap=16)), 1), gap=16
        )
        side = fixed_width(panel(column((verdict, 1), self.action)), 400)
        picture = column(self.instruction, self.error, (self.live_view, 1), self.notice, gap=6)
        self.setLayout(row((picture, 1), side, gap=theme.GAP, margin=theme.GAP))

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._do(partial(self._trial.start, self.state if self.state.concluded else None))
            self._timer.start()
            self.live_view.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():  # minimised, she may be using the camera's own software
            self._trial.call_off()
            self._timer.stop()
            self._background.drop("state")
            self._background.run(self._trial.stop)

    def forget(self) -> None:
        """The verdict no longer holds, as the camera or the calibration has changed."""
        self._show(TrialState())

    def hand_over(self) -> Callable[["TrialStep"], None]:
        state = self.state if self.state.concluded else TrialState()
        return lambda step: step._show(state)

    def shut_down(self) -> None:
        self.hide()

    def _act(self) -> None:
        self.error.clear()
        self._do(self._trial.start if self.state.concluded else self._trial.shoot)

    def _do(self, command: Callable[[], None]) -> None:
        self._background.run(command)
        self._step()

    def _step(self) -> None:
        self._background.run(self._trial.step, self._show, key="state")

    def _show(self, state: TrialState) -> None:
        say, cue, before, self.state = self._say, state.cue, self.state, state
        set_status(self.instruction, say(cue.instruction), cue.mood)
        self.live_view.show_picture(state.picture, "" if state.concluded else say("No live picture"))
        self.live_view.show_guide(
            None if state.concluded else "tongue", cue.steadiness if cue.mood == "good" else None
        )
        warning = self._link.status.warning_beside_chart
        if (notice := say(warning or "")) != self.notice.text():
            self.notice.tell(notice, "warning")
        for aspect in ASPECTS:
            remark = state.remarks and state.remarks[aspect]
            words, tone = _STATES[remark.state] if remark else (text("Not yet checked"), "neutral")
            set_status(self.states[aspect], say(words), tone)
            self.remarks[aspect].setText("\n".join(map(say, remark.lines)) if remark else "")
        self.action.setText(say("Shoot again") if state.concluded else say("Shoot (space bar)"))
        self.action.setVisible(state.concluded or self._link.status.tethered)
        self.action.setEnabled(state.concluded or state.can_shoot)
        restyle(self.action, role="plain" if state.passed else "primary")
        if state.passed != before.passed:
            self.changed.emit()
