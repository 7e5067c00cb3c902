"""From a stream of checked frames to one calm instruction, and the moment to shoot."""

from collections import Counter, deque
from dataclasses import dataclass
from typing import Literal, TypeAlias

from app.records.entities import PhotoKind
from models.quality import Inspection
from models.subject import Square
from resources.language import Text, text

Mood: TypeAlias = Literal["neutral", "info", "good", "warning", "danger"]

# These are design choices, not fitted to patients.
VOTE_S = 0.6  # the instruction is the commonest over this long: five frames of the slowest live view
READ_S = 1.2  # and stays at least this long, so that it can be read
STEADY_S = 0.7
DRIFT = 0.04  # of the subject's size: the masks of a still subject wander by about 1%
TREMOR_S = 2.0  # a tongue that is good but never still is shot after this long
TREMOR_SHARE = 0.7  # of its frames are good
TIRED_S = 6.0  # held out longer, a tongue darkens
REST_S = 3.0
GAP_S = 1.0  # frames further apart say nothing of the time between them

HOLD_STILL = text("Good. Hold still.")
REST = text("Ask the patient to draw the tongue in and rest: held out, it changes colour.")


@dataclass(frozen=True)
class Cue:
    instruction: Text
    mood: Mood = "neutral"
    steadiness: float = 0  # at 1, shoot


@dataclass(frozen=True)
class _Glance:
    at_s: float
    instruction: Text
    square: Square | None  # None unless the frame is good


class Coach:
    def __init__(self, view: PhotoKind) -> None:
        self._view = view
        self._glances: deque[_Glance] = deque()
        self._shown: Text | None = None
        self._shown_s = 0.0
        self._out_since_s: float | None = None
        self._in_since_s: float | None = None
        self.resting = False

    def see(self, inspection: Inspection, now_s: float) -> Cue:
        if self._glances and now_s - self._glances[-1].at_s > GAP_S:
            self.start_again()
        if self._view == "tongue":
            self._time_tongue(inspection, now_s)
        if self.resting:
            self.start_again()
            return Cue(REST, "info")
        square = inspection.subject.square if inspection.subject and inspection.ok else None
        self._glances.append(_Glance(now_s, HOLD_STILL if square else inspection.problems[0].advice, square))
        while len(self._glances) > 1 and now_s - self._glances[1].at_s >= TREMOR_S:
            self._glances.popleft()
        steadiness = max(self._stillness(now_s), self._trembling_but_good(now_s))
        instruction = self._instruction(now_s, firing=steadiness >= 1)
        good = instruction == HOLD_STILL
        return Cue(instruction, "good" if good else "warning", steadiness if good else 0)

    def start_again(self) -> None:
        """After a shot or a pause, earlier frames count for nothing. The tongue stays as tired as it was."""
        self._glances.clear()
        self._shown = None

    def _time_tongue(self, inspection: Inspection, now_s: float) -> None:
        if inspection.subject and all(problem.code != "not_out" for problem in inspection.problems):
            self._in_since_s = None
            self._out_since_s = now_s if self._out_since_s is None else self._out_since_s
            self.resting = now_s - self._out_since_s > TIRED_S
        else:
            self._in_since_s = now_s if self._in_since_s is None else self._in_since_s
            if now_s - self._in_since_s >= (REST_S if self.resting else REST_S / 3):
                self._out_since_s, self.resting = None, False

    def _instruction(self, now_s: float, firing: bool) -> Text:
        votes = Counter(glance.instruction for glance in self._glances if now_s - glance.at_s <= VOTE_S)
        leader, count = votes.most_common(1)[0]
        if firing:
            leader = HOLD_STILL
        elif self._shown and (now_s - self._shown_s < READ_S or count <= 2 * votes[self._shown]):
            leader = self._shown
        if leader != self._shown:
            self._shown, self._shown_s = leader, now_s
        return leader

    def _stillness(self, now_s: float) -> float:
        latest, since_s = self._glances[-1].square, now_s
        for glance in reversed(self._glances):
            if latest is None or glance.square is None or _drift(glance.square, latest) > DRIFT:
                break
            since_s = glance.at_s
        return min((now_s - since_s) / STEADY_S, 1)

    def _trembling_but_good(self, now_s: float) -> bool:
        good = [glance.square is not None for glance in self._glances]
        long_enough = now_s - self._glances[0].at_s >= TREMOR_S
        return self._view == "tongue" and long_enough and good[-1] and sum(good) >= TREMOR_SHARE * len(good)


def _drift(one: Square, other: Square) -> float:
    return max(
        abs(one.left - other.left) / other.width,
        abs(one.top - other.top) / other.height,
        abs(one.width - other.width) / other.width,
    )
