"""From the metrics to what the nurse should do, most urgent first.

"Good" photos below are those of the half of the people that the thresholds were set on.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from models.quality.metrics import FaceMetrics, QualityMetrics
from models.subject import View
from resources.language import Text, text

_DARKEST = 70  # the darkest good face has 115
_MAX_CLIPPED = 0.4  # bright tongues clip their red long before they lose their colour
_MAX_GLARE = 0.04  # a moist tongue's glints stay well below it
_SMALLEST_PX: dict[View, int] = {"tongue": 80, "face": 160}  # under these the readers would see mostly blur
_MAX_OFF_CENTRE = 0.36  # a chin rest puts the tongue low in the picture, so only the very margin counts
_MAX_AT_EDGE = 0.48  # good photos reach 0.42, and those cut off by a fifth begin at 0.54
_MAX_BEYOND = 0.06  # good photos have none
_MAX_HIDDEN = 0.03  # good photos have none, and those covered by a fifth nearly always 0.04 or more
_MAX_HAIR = 0.12  # a fringe that ends between the brows and the eyes stays under it
_MAX_LOW_HAIR = 0.05  # good faces have none
_MAX_GLASSES = 0.08  # good faces have none
_MAX_IN_MOUTH = 0.5  # where the lips show, nearly every tongue has under 0.1 or over 0.9
_LIP_IN_VIEW = 0.05  # in a tighter crop, dark ground round the tip can pass for a mouth
_SHORTEST_TONGUE = 0.53  # 1 in 200 good tongues is shorter; the median is 1.05
_MAX_TURN_DEG = 15  # our own choice, outside the range of good faces
_SLIGHT_TURN_DEG = 12  # from here a cheek can read as hidden, and few covers read as such a turn
_MAX_NOD_DEG = 20  # level faces read up to 12, and a beard that hangs below the chin adds to that
_WIDEST_MOUTH = 0.1  # our own choice, outside the range of good faces
_MAX_DEFOCUS = 0.004  # about half way from good photos to those blurred by 0.01
_MAX_STREAK = 0.016  # likewise, to those streaked by 0.04
_MIN_COLOUR = 0.012  # round good tongues and faces 0.02 or more; real toned prints reach 0.009
_MIN_COLOUR_ANYWHERE = 0.008  # of a whole picture with no subject, which may be a grey chamber
_BEYOND_OVERRIDE = ("monochrome", "unreadable")  # whatever was measured would be made up


@dataclass(frozen=True)
class Problem:
    code: str  # stable, for scripts; the list is in docs/quality.md
    advice: Text  # the cause, and what the nurse should do

    @property
    def overridable(self) -> bool:
        return self.code not in _BEYOND_OVERRIDE


BLURRED = Problem("blurred", text("The picture is blurred: focus again, with the chin on the rest."))


def tongue_problems(metrics: QualityMetrics) -> tuple[Problem, ...]:
    shown = list(_framing("tongue", metrics))
    if metrics.in_mouth > _MAX_IN_MOUTH and metrics.below > _LIP_IN_VIEW:
        advice = text("The tongue is inside the mouth: ask the patient to put it out over the lower lip.")
        shown.append(Problem("not_out", advice))
    elif metrics.hidden > _MAX_HIDDEN:
        advice = text("The tongue is partly covered: keep lips, teeth, fingers and mask clear of it.")
        shown.append(Problem("covered", advice))
    if metrics.length < _SHORTEST_TONGUE and not shown:  # only a whole tongue has a length
        shown.append(Problem("not_out", text("Ask the patient to open wide and put the tongue out further.")))
    return (*_exposure(metrics), *shown, *_finish(metrics))


def face_problems(metrics: QualityMetrics, face: FaceMetrics) -> tuple[Problem, ...]:
    # The surface reader knows faces only from the front, and takes a turned cheek for a cover. The mesh
    # guesses at what it cannot see, but a cover seldom makes it guess a large turn.
    framing, pose = list(_framing("face", metrics)), list(_pose(metrics, face))
    shown = pose + framing if pose else [*framing, *_face_cover(metrics, face)] or list(_mouth(face))
    return (*_exposure(metrics), *shown, *_finish(metrics))


def monochrome(spread: float | None, of_subject: bool) -> Iterator[Problem]:
    if spread is not None and spread < (_MIN_COLOUR if of_subject else _MIN_COLOUR_ANYWHERE):
        advice = text("The picture is black and white, or all in one tint: use a photo in natural colour.")
        yield Problem("monochrome", advice)


def turned(quarter_turns: int) -> Iterator[Problem]:
    """Anticlockwise from upright."""
    if quarter_turns == 2:
        yield Problem("turned", text("The picture is upside down: turn it upright, or shoot again."))
    elif quarter_turns:
        yield Problem("turned", text("The picture is on its side: turn it upright, or shoot again."))


def darkness(brightness: int) -> Iterator[Problem]:
    if brightness < _DARKEST:
        yield Problem("too_dark", text("The picture is too dark: check that the lamp is on."))


def _exposure(metrics: QualityMetrics) -> Iterator[Problem]:
    yield from darkness(metrics.brightness)
    if metrics.clipped > _MAX_CLIPPED:
        yield Problem("too_bright", text("The picture is too bright: check the lamp and the exposure."))


def _framing(view: View, metrics: QualityMetrics) -> Iterator[Problem]:
    if metrics.at_edge > _MAX_AT_EDGE or metrics.beyond > _MAX_BEYOND:
        advice = (
            text("The tongue is cut off at the edge of the picture: bring all of it into view.")
            if view == "tongue"
            else text("The face is cut off at the edge of the picture: bring all of it into view.")
        )
        yield Problem("cut_off", advice)
    elif metrics.size_px < _SMALLEST_PX[view]:
        yield Problem("too_small", text("Too far away: ask the patient to come closer, chin on the rest."))
    elif metrics.off_centre > _MAX_OFF_CENTRE:
        yield Problem("off_centre", text("Ask the patient to move to the middle of the picture."))


def _face_cover(metrics: QualityMetrics, face: FaceMetrics) -> Iterator[Problem]:
    if metrics.hidden > _MAX_HIDDEN:
        yield Problem(
            "covered", text("The face is partly covered: ask the patient to lower the hand or mask.")
        )
    elif face.glasses > _MAX_GLASSES:
        yield Problem("covered", text("Glasses cover part of the face: ask the patient to take them off."))
    elif face.hair > _MAX_HAIR or face.low_hair > _MAX_LOW_HAIR:
        yield Problem(
            "covered", text("Hair or a hat covers part of the face: ask the patient to move it back.")
        )


def _pose(metrics: QualityMetrics, face: FaceMetrics) -> Iterator[Problem]:
    excess_deg, advice = max(
        (abs(face.yaw_deg) - _MAX_TURN_DEG, text("Ask the patient to turn and look straight at the camera.")),
        (abs(face.roll_deg) - _MAX_TURN_DEG, text("Ask the patient to hold the head upright.")),
        (face.pitch_deg - _MAX_NOD_DEG, text("Ask the patient to raise the chin a little.")),
        (-face.pitch_deg - _MAX_NOD_DEG, text("Ask the patient to lower the chin a little.")),
        key=lambda turn: turn[0],
    )
    if excess_deg > 0:
        yield Problem("pose", advice)
    elif abs(face.yaw_deg) > _SLIGHT_TURN_DEG and metrics.hidden > _MAX_HIDDEN:
        advice = text("Ask the patient to turn and look straight at the camera, with nothing over the face.")
        yield Problem("pose", advice)


def _mouth(face: FaceMetrics) -> Iterator[Problem]:
    if face.mouth_gap > _WIDEST_MOUTH:
        yield Problem("mouth_open", text("Ask the patient to close the mouth and relax the face."))


def _finish(metrics: QualityMetrics) -> Iterator[Problem]:
    defocus, streak = metrics.defocus / _MAX_DEFOCUS, metrics.streak / _MAX_STREAK
    if defocus + streak > 1:  # summed, since a blur may be of both kinds or the network unsure which
        yield (
            BLURRED
            if defocus >= streak
            else Problem("motion", text("The picture is blurred by movement: ask the patient to hold still."))
        )
    if metrics.glare > _MAX_GLARE and metrics.clipped <= _MAX_CLIPPED:
        yield Problem(
            "glare", text("Glare hides the colour: shut out other light, and blot or swallow first.")
        )
