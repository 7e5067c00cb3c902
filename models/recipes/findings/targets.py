"""What the tongue map is taught to say of a labelled tongue, and of a painted one."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from models.measurements.colour import Plane
from models.measurements.image import smoothed
from models.measurements.tongue_map import LAYERS, MAP_SIDE
from models.recipes import painting
from models.recipes.findings.labels import Answers, answer
from models.subject import Labels, Pixels
from resources.colour import picture_lab


@dataclass(frozen=True)
class Cut:
    """A score should lie above `at` for the answers in `yes`, and below it for those in `no`."""

    score: str
    item: str  # of the labelling guide
    no: set[str]
    yes: set[str]
    at: float = 0


_STEP = 4  # between the cuts of a score with three grades
_N, _Y = {"n"}, {"y"}
CUTS = (
    Cut("cracks", "cracks", {"0"}, {"1", "2"}),
    Cut("cracks", "cracks", {"0", "1"}, {"2"}, _STEP),
    Cut("tooth_marks", "teeth", {"0"}, {"1", "2"}),
    Cut("tooth_marks", "teeth", {"0", "1"}, {"2"}, _STEP),
    Cut("spots", "spots", _N, _Y),
    Cut("stasis", "stasis", _N, _Y),
    Cut("peeling", "peel", _N, _Y),
    Cut("grey_black", "coat", {"white", "light_yellow", "yellow"}, {"grey_black"}),
    Cut("unusual", "photo", {"ok", "inside"}, {"unusual"}),
    Cut("thickness", "amount", {"none"}, {"thin", "thick"}, -1.5 * _STEP),
    Cut("thickness", "amount", {"none", "thin"}, {"thick"}),
    Cut("greasiness", "greasy", _N, _Y),
    Cut("yellowness", "coat", {"white"}, {"light_yellow", "yellow"}),
    Cut("yellowness", "coat", {"white", "light_yellow"}, {"yellow"}, _STEP),
    Cut("red_tip", "tip", _N, _Y),
    Cut("breadth", "size", {"thin"}, {"normal", "enlarged"}, -1.5 * _STEP),
    Cut("breadth", "size", {"thin", "normal"}, {"enlarged"}),
    Cut("wetness", "wet", {"dry"}, {"moist", "slippery"}, -1.5 * _STEP),
    Cut("wetness", "wet", {"dry", "moist"}, {"slippery"}),
    # TonguExpert's authors name a sign sooner than the guide does.
    Cut("cracks", "their_cracks", {"0"}, {"1", "2"}, -1.5),
    Cut("cracks", "their_cracks", {"0", "1"}, {"2"}, 2),
    Cut("tooth_marks", "their_teeth", {"0"}, {"1", "2"}, -2.5),
    Cut("tooth_marks", "their_teeth", {"0", "1"}, {"2"}, 1),
    Cut("yellowness", "their_coat", {"white"}, {"light_yellow", "yellow"}, -1.5),
    Cut("yellowness", "their_coat", {"white", "light_yellow"}, {"yellow"}, 3.5),
    Cut("redness", "body", {"pale", "light_red", "dusky"}, {"red", "crimson", "dark_red"}),
    Cut("dullness", "body", {"pale", "light_red", "red", "crimson"}, {"dusky", "dark_red", "purple"}),
    Cut("redness", "their_body", {"pale"}, {"light_red", "red"}, -_STEP),
    Cut("redness", "their_body", {"pale", "light_red"}, {"red"}, -0.5),
)

# No one has outlined a coating, so its outline is drawn from the colour: it is what is less red than this
# share of the tongue's bare parts, within the percentiles of the tongue that its labelled amount allows.
_COATED = 0.8
_COATED_PERCENT = {"none": (0, 10), "thin": (35, 70), "thick": (55, 85), "": (20, 80)}
_PAINTED_SHARES = {"unusual": 0.36, "grey_black": 0.2, "peeling": 0.13, "stasis": 0.13, "thick": 0.18}


def cut_targets(answers: Answers) -> Plane:
    """1 or 0 for each of CUTS, and NaN where the labels do not say."""
    return np.array([answer(answers, cut.item, cut.no, cut.yes) for cut in CUTS], np.float32)


def coating_outline(rgb: Pixels, mask: Labels, answers: Answers) -> Plane:
    lab, inside = picture_lab(small(rgb)), small(mask * np.uint8(255)) > 200
    redness = smoothed(lab[..., 1] / (lab[..., 0] + 16), inside, 0.8)
    redness /= max(float(np.percentile(redness[inside], 90)), 0.01)
    amount = min(answers["amount"]) if len(answers.get("amount", ())) == 1 else ""
    line = np.clip(_COATED, *np.percentile(redness[inside], _COATED_PERCENT.get(amount, _COATED_PERCENT[""])))
    return 1 / (1 + np.exp(np.clip((redness - line) * 30, -20, 20)))


def painted(
    rng: Generator, rgb: Pixels, mask: Labels, answers: Answers
) -> tuple[Pixels, Answers, dict[str, Plane]]:
    """The tongue with one rare sign, the labels that then hold, and the sign's place by its layer."""
    sign = str(rng.choice(list(_PAINTED_SHARES), p=list(_PAINTED_SHARES.values())))
    kept: Answers = {item: answers[item] for item in ("photo", "stasis", "peel") if item in answers}
    if sign == "thick":
        yellow = rng.choice((0, rng.uniform(0.5, 1)))
        rgb, where = painting.thick_coating(rgb, mask, rng, yellow)
        said = {
            "amount": {"thick"},
            "greasy": _Y,
            "coat": {"light_yellow", "yellow"} if yellow else {"white"},
        }
        kept.pop("peel", None)
    elif sign == "grey_black":
        (rgb, where), said = painting.grey_black(rgb, mask, rng), {"coat": {"grey_black"}}
    elif sign == "peeling":
        (rgb, where), said = painting.peeling(rgb, mask, rng), {"peel": _Y, "coat": {"white", "yellow"}}
    elif sign == "stasis":
        (rgb, where), said = painting.stasis(rgb, mask, rng), {"stasis": _Y}
        kept = {item: given for item, given in answers.items() if not item.endswith("body")}
    else:
        (rgb, where), said, kept = painting.lesion(rgb, mask, rng), {"photo": {"unusual"}}, {}
    places = {sign: small(where)} if sign in LAYERS else {}
    return rgb, kept | {item: frozenset(words) for item, words in said.items()}, places


def layer_targets(cuts: Plane, places: dict[str, Plane]) -> Plane:
    """A sign that is absent lies nowhere. One that is present lies where it was painted, or else NaN."""
    layers = np.full((len(LAYERS), MAP_SIDE, MAP_SIDE), np.nan, np.float32)
    for cut, target in zip(CUTS, cuts, strict=True):
        if cut.score in LAYERS and cut.at == 0 and target == 0:
            layers[LAYERS.index(cut.score)] = 0
    for name, place in places.items():
        layers[LAYERS.index(name)] = place
    return layers


def small(picture: np.ndarray) -> np.ndarray:
    return cv2.resize(picture, (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_AREA)
