"""The questions that lead to each grade, before their weights and bands are fitted."""

from dataclasses import dataclass

from models.recipes.findings.labels import UNSURE, Answers


@dataclass(frozen=True)
class Plan:
    keys: tuple[str, ...]  # of the evidence
    no: "str | Plan"
    yes: "str | Plan"
    # The odds of yes, with both answers equally common, below which it is no and above which it is yes.
    band: tuple[float, float] = (1 / 3, 3)
    # Instead, for a grade too rare to fit: the shares of the other tongues that are not cleared, and that
    # are given it.
    alarms: tuple[float, float] | None = None
    clears: bool = True  # False where too many real cases score as low as the tongues without the sign
    manual_only: bool = False  # TonguExpert's authors set this line


@dataclass(frozen=True)
class ItemPlan:
    label: str  # the item in the labelling guide
    grades: dict[str, str]  # by the guide's answer, where the station's word differs
    first: Plan

    def given(self, answers: Answers) -> frozenset[str]:
        """What the passes answered, in the station's words."""
        return frozenset(self.grades.get(word, word) for word in answers[self.label])

    def plain(self, answers: Answers) -> str | None:
        """The grade, if the passes were sure of it and agreed."""
        grade, *others = self.given(answers)
        return None if others or grade == UNSURE else grade


def grades_under(branch: str | Plan) -> set[str]:
    return {branch} if isinstance(branch, str) else grades_under(branch.no) | grades_under(branch.yes)


# The bands were chosen on the instruments left out, to keep each item's wrong drafts within its bar.
_NO_BAND = (1, 1)  # between two degrees of one thing, where either is of use to the physician
_NARROW = (1 / 2, 2)
_RARE = (3, 30)  # a rare grade needs stronger evidence, or most of its drafts would be wrong

_SCORE, _SEEN = ("score",), {"n": "none", "y": "present"}
_DEGREES = {"0": "none", "1": "light", "2": "severe"}
_DEGREE = Plan(_SCORE, "light", "severe", _NO_BAND, manual_only=True)
_YELLOW = ("yellowness", "coating_a", "coating_b", "body_b")
_COATING, _SHAPE = ("thickness", "greasiness"), ("breadth", "length_to_width", "tip_fullness")

_PINK = Plan(("body_a", "body_b", "clipped"), "light_red", "pale", (0.8, 2.5), manual_only=True)
_RED = Plan(("whole_a",), "red", "crimson", (10, 30))
_FRESH = Plan(("redness", "body_a", "clipped"), _PINK, _RED, _NARROW)
_NOT_PURPLE = Plan(("dullness", "body_b"), _FRESH, Plan(("body_a",), "dusky", "dark_red", _NO_BAND), (1.5, 9))
_HOW_YELLOW = Plan(_YELLOW, "light_yellow", "yellow", _NO_BAND, manual_only=True)
_NOT_GREY = Plan(_YELLOW, "white", _HOW_YELLOW, _NARROW)
_NOT_THICK = Plan((*_COATING, "share"), "thin", "none", (2, 8))

_MAIN = {
    "body_colour": ItemPlan("body", {}, Plan(("body_b",), _NOT_PURPLE, "purple", alarms=(0.03, 0.02))),
    "coating_colour": ItemPlan(
        "coat", {}, Plan(("grey_black",), _NOT_GREY, "grey_black", alarms=(0.04, 0.02))
    ),
    "coating_amount": ItemPlan("amount", {}, Plan(_COATING, _NOT_THICK, "thick")),
    "coating_texture": ItemPlan("greasy", {"n": "none", "y": "greasy"}, Plan(_COATING, "none", "greasy")),
    "cracks": ItemPlan("cracks", _DEGREES, Plan(_SCORE, "none", _DEGREE, (1 / 3, 6))),
    "tooth_marks": ItemPlan("teeth", _DEGREES, Plan(_SCORE, "none", _DEGREE)),
    "red_tip": ItemPlan("tip", _SEEN, Plan(("score", "tip_excess"), "none", "present")),
    "spots": ItemPlan("spots", _SEEN, Plan(_SCORE, "none", "present")),
}
MAIN_ITEMS = tuple(_MAIN)
PLANS = _MAIN | {
    "stasis": ItemPlan("stasis", _SEEN, Plan(_SCORE, "none", "present", alarms=(0.002, 0.002), clears=False)),
    "peeling": ItemPlan("peel", _SEEN, Plan(_SCORE, "none", "present", alarms=(0.005, 0.005), clears=False)),
    "size": ItemPlan("size", {}, Plan(_SHAPE, Plan(_SHAPE, "normal", "thin", _RARE), "enlarged", (1 / 2, 8))),
    "moisture": ItemPlan(
        "wet", {}, Plan(("wetness",), Plan(("wetness",), "moist", "dry", _RARE), "slippery", _RARE)
    ),
    "unusual": ItemPlan(
        "photo",
        {"ok": "none", "inside": "none", "bad": UNSURE, "unusual": "present"},
        Plan(_SCORE, "none", "present", alarms=(0.015, 0.015)),
    ),
}
