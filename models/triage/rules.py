"""The one table of triage rules. Within a topic, the first rule that applies is the answer.

A rule's words may hold `{pressure}`, the reading, and `{limit}`, the rule's own limit for this patient.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, TypeAlias

from models.intake import Intake
from models.triage import limits
from models.triage.limits import child_limit, is_low, least_systolic, reaches, systolic_under, target
from resources.language import Text, text

PressureCategory: TypeAlias = Literal[
    "very_high", "raised", "uncontrolled", "not_raised", "low", "very_low", "unjudged"
]


class Urgency(IntEnum):
    ROUTINE = 0  # no alert
    SOON = 1
    TODAY = 2
    NOW = 3  # an emergency


@dataclass(frozen=True)
class Rule:
    code: str  # stored with results, so it keeps its meaning
    applies: Callable[[Intake], object]
    source: str
    urgency: Urgency = Urgency.ROUTINE
    sign: Text | None = None  # what an alert names
    advice: Text | None = None
    verdict: PressureCategory | None = None  # of a pressure
    reading: Text | None = None  # the pressure and how it was judged, as a sentence
    limit: Callable[[Intake], object] = lambda intake: ""

    @property
    def raised(self) -> bool | None:
        """None for a pressure that was not judged."""
        return None if self.verdict == "unjudged" else self.verdict in ("very_high", "raised", "uncontrolled")


CHINESE = "Chinese Guidelines for Prevention and Treatment of Hypertension, 2018"
PRIMARY_CARE = "National guideline for managing hypertension in primary care, China, 2017"
PREGNANCY = "NICE NG133, Hypertension in pregnancy"
CHILDREN = "American Academy of Pediatrics, high blood pressure in children and adolescents, 2017"
PALS = "American Heart Association, Pediatric Advanced Life Support"
CHEST_PAIN = "NICE CG95, Recent-onset chest pain of suspected cardiac origin"
HYPOTENSION = "The customary definition of hypotension"
FALLS = "Health, Aging and Body Composition Study, Eur J Ageing 2018;15:321"
OVERTREATMENT = "Low systolic pressure from treatment, Am J Prev Med 2018;55:488"
OWN = "The station's own rule"

_PRESSURE = text("blood pressure {pressure} mmHg")
_IN_PREGNANCY = text("blood pressure {pressure} mmHg in pregnancy")
_LOW_PRESSURE = text("low blood pressure, {pressure} mmHg")
_ABOVE_LIMIT = text("Measured {pressure} mmHg: at or above {limit}.")
_ABOVE_IN_PREGNANCY = text("Measured {pressure} mmHg: at or above {limit} in pregnancy.")
_NOT_CONTROLLED = text("Measured {pressure} mmHg: not controlled, since the target is below {limit}.")
_ONE_READING = text("Measured {pressure} mmHg: at or above 140/90. One reading is not a diagnosis.")
_UNDER_LIMIT = text("Measured {pressure} mmHg: low, under {limit}.")
_SYSTOLIC_UNDER_LIMIT = text("Measured {pressure} mmHg: low, with a systolic pressure under {limit}.")
_URGENT_CARE = text("This needs urgent care, and cannot wait for another day.")
_REVIEW_TREATMENT = text("Review the treatment with a physician. Do not change any medicine on your own.")
_MEASURE_LOW_AGAIN = text("Measure it again at rest. With dizziness or fainting, see a physician now.")


def _chest_pain(intake: Intake) -> bool:
    return intake.chest_pain not in (None, "none")


def _very_low_systolic(intake: Intake) -> float:
    return min(least_systolic(intake), limits.VERY_LOW_SYSTOLIC)


def _child_within_limit(intake: Intake) -> bool:
    old_enough = (intake.age_years or 0) >= limits.YOUNGEST_JUDGED_YEARS
    return intake.is_child and old_enough and not reaches(intake, child_limit(intake, "female"))


def _pregnancy_unasked(intake: Intake) -> bool:
    youngest, oldest = limits.CHILDBEARING_YEARS
    of_age = intake.age_years is None or youngest <= int(intake.age_years) <= oldest
    return intake.sex == "female" and intake.pregnant is None and of_age


PRESSURE_RULES = (
    Rule(
        "pregnancy_severe",
        lambda intake: intake.pregnant and reaches(intake, limits.SEVERE_IN_PREGNANCY),
        PREGNANCY,
        Urgency.NOW,
        _IN_PREGNANCY,
        text("This is an obstetric emergency."),
        "very_high",
        _ABOVE_IN_PREGNANCY,
        lambda intake: limits.SEVERE_IN_PREGNANCY,
    ),
    Rule(
        "grade_3_treated",
        lambda intake: intake.is_hypertensive and reaches(intake, limits.GRADE_3),
        CHINESE,
        Urgency.NOW,
        _PRESSURE,
        text("This needs urgent care, and then a review of the treatment."),
        "very_high",
        _NOT_CONTROLLED,
        target,
    ),
    Rule(
        "grade_3",
        lambda intake: reaches(intake, limits.GRADE_3),
        CHINESE,
        Urgency.NOW,
        _PRESSURE,
        _URGENT_CARE,
        "very_high",
        _ABOVE_LIMIT,
        lambda intake: limits.GRADE_3,
    ),
    Rule(
        "child_severe",
        lambda intake: (
            intake.is_child and reaches(intake, child_limit(intake), limits.CHILD_EMERGENCY_MARGIN)
        ),
        CHILDREN,
        Urgency.NOW,
        text("blood pressure {pressure} mmHg in a child"),
        _URGENT_CARE,
        "very_high",
        text("Measured {pressure} mmHg: far above {limit}, the screening limit for a child of this age."),
        child_limit,
    ),
    Rule(
        "very_low",
        lambda intake: systolic_under(intake, _very_low_systolic(intake)),
        OWN,  # far enough under the published 90 that a healthy person seldom has it
        Urgency.NOW,
        _LOW_PRESSURE,
        _URGENT_CARE,
        "very_low",
        _SYSTOLIC_UNDER_LIMIT,
        _very_low_systolic,
    ),
    Rule(
        "low_with_chest_pain",
        lambda intake: _chest_pain(intake) and systolic_under(intake, least_systolic(intake)),
        CHEST_PAIN,
        Urgency.NOW,
        text("low blood pressure, {pressure} mmHg, with chest pain"),
        _URGENT_CARE,
        "low",
        _SYSTOLIC_UNDER_LIMIT,
        least_systolic,
    ),
    Rule(
        "pregnancy_raised",
        lambda intake: intake.pregnant and reaches(intake, limits.RAISED),
        PREGNANCY,
        Urgency.TODAY,
        _IN_PREGNANCY,
        text("This needs obstetric review the same day."),
        "raised",
        _ABOVE_IN_PREGNANCY,
        lambda intake: limits.RAISED,
    ),
    Rule(
        "child_low",
        lambda intake: intake.is_child and is_low(intake),
        PALS,
        Urgency.TODAY,
        text("low blood pressure, {pressure} mmHg, in a child"),
        _MEASURE_LOW_AGAIN,
        "low",
        _SYSTOLIC_UNDER_LIMIT,
        least_systolic,
    ),
    Rule(
        "child_raised",
        lambda intake: intake.is_child and reaches(intake, child_limit(intake)),
        CHINESE,
        Urgency.SOON,
        text("blood pressure {pressure} mmHg in a child"),
        text("Measure it again with a cuff of the right size, and have a paediatrician judge it."),
        "raised",
        text("Measured {pressure} mmHg: at or above {limit}, the screening limit for a child of this age."),
        child_limit,
    ),
    Rule(
        "uncontrolled_grade_2",
        lambda intake: intake.is_hypertensive and reaches(intake, limits.GRADE_2),
        CHINESE,
        Urgency.SOON,
        text("blood pressure {pressure} mmHg, which is not controlled"),
        _REVIEW_TREATMENT,
        "uncontrolled",
        _NOT_CONTROLLED,
        target,
    ),
    Rule(
        "uncontrolled",
        lambda intake: intake.is_hypertensive and reaches(intake, target(intake)),
        PRIMARY_CARE,
        advice=_REVIEW_TREATMENT,
        verdict="uncontrolled",
        reading=_NOT_CONTROLLED,
        limit=target,
    ),
    Rule(
        "grade_2",
        lambda intake: reaches(intake, limits.GRADE_2),
        CHINESE,
        Urgency.SOON,
        _PRESSURE,
        text("Measure it again at rest. If it stays this high, treatment should not wait."),
        "raised",
        _ONE_READING,
    ),
    Rule(
        "raised",
        lambda intake: not intake.is_hypertensive and reaches(intake, limits.RAISED),
        CHINESE,
        advice=text("The usual check is to measure blood pressure at rest on three different days."),
        verdict="raised",
        reading=_ONE_READING,
    ),
    Rule(
        "low_on_medicine",
        lambda intake: intake.bp_medicine and is_low(intake),
        OVERTREATMENT,
        Urgency.SOON,
        text("low blood pressure, {pressure} mmHg, on blood pressure medicine"),
        _REVIEW_TREATMENT,
        "low",
        _UNDER_LIMIT,
        lambda intake: limits.LOW,
    ),
    Rule(
        "low_in_old_age",
        lambda intake: (intake.age_years or 0) >= limits.OLD_YEARS and is_low(intake),
        FALLS,
        Urgency.SOON,
        _LOW_PRESSURE,
        text("Measure it standing as well: at this age, a low pressure can cause falls."),
        "low",
        _UNDER_LIMIT,
        lambda intake: limits.LOW,
    ),
    Rule(
        "low_systolic",
        lambda intake: systolic_under(intake, least_systolic(intake)),
        HYPOTENSION,
        Urgency.SOON,
        _LOW_PRESSURE,
        _MEASURE_LOW_AGAIN,
        "low",
        _UNDER_LIMIT,
        lambda intake: limits.LOW,
    ),
    Rule(
        "low_diastolic",
        is_low,
        HYPOTENSION,
        advice=_MEASURE_LOW_AGAIN,
        verdict="low",
        reading=_UNDER_LIMIT,
        limit=lambda intake: limits.LOW,
    ),
    Rule(
        "one_number",
        lambda intake: not (intake.systolic_mmhg and intake.diastolic_mmhg),
        OWN,
        verdict="unjudged",
        reading=text("Measured {pressure} mmHg. Both numbers are needed to judge it."),
    ),
    Rule(
        "child_not_raised",
        _child_within_limit,
        CHINESE,
        verdict="not_raised",
        reading=text("Measured {pressure} mmHg: below {limit}, the screening limit for a child of this age."),
        limit=lambda intake: child_limit(intake, "female"),
    ),
    Rule(
        "child_unjudged",  # under three, or of unknown sex and between a girl's limit and a boy's
        lambda intake: intake.is_child,
        OWN,
        advice=text("Have a paediatrician judge it."),
        verdict="unjudged",
        reading=text("Measured {pressure} mmHg. Adult limits do not apply to a child."),
    ),
    Rule(
        "on_target_from_80",
        lambda intake: reaches(intake, limits.RAISED),
        PRIMARY_CARE,
        verdict="not_raised",
        reading=text("Measured {pressure} mmHg: below {limit}, the target of treatment from the age of 80."),
        limit=target,
    ),
    Rule(
        "not_raised",
        lambda intake: True,
        CHINESE,
        verdict="not_raised",
        reading=text("Measured {pressure} mmHg: below 140/90."),
    ),
)

CHEST_PAIN_RULES = (
    Rule(
        "unstable_pain",
        lambda intake: intake.chest_pain == "unstable",
        CHEST_PAIN,
        Urgency.NOW,
        text("chest pain that is new, worsening or at rest"),
    ),
    Rule(
        "typical_angina",
        lambda intake: intake.chest_pain == "typical",
        CHEST_PAIN,
        Urgency.SOON,
        text("typical angina"),
        text("It needs an ECG and a cardiologist, whatever the estimate. Pain at rest is an emergency."),
    ),
    Rule(
        "atypical_angina",
        lambda intake: intake.chest_pain == "atypical",
        CHEST_PAIN,
        Urgency.SOON,
        text("atypical angina"),
        text("It needs an ECG and a cardiologist, whatever the estimate. Pain at rest is an emergency."),
    ),
)

# A question that nobody asked is not a "no", and here a "yes" would change what must be done.
UNASKED_RULES = (
    Rule(
        "pregnancy_unasked_severe",
        lambda intake: _pregnancy_unasked(intake) and reaches(intake, limits.SEVERE_IN_PREGNANCY),
        PREGNANCY,
        Urgency.SOON,
        text("pregnancy was not asked about"),
        text("If she is pregnant, this pressure is an obstetric emergency."),
    ),
    Rule(
        "pregnancy_unasked",
        lambda intake: _pregnancy_unasked(intake) and reaches(intake, limits.RAISED),
        PREGNANCY,
        Urgency.SOON,
        text("pregnancy was not asked about"),
        text("If she is pregnant, this pressure needs obstetric review the same day."),
    ),
)

RULES = {rule.code: rule for rule in (*PRESSURE_RULES, *CHEST_PAIN_RULES, *UNASKED_RULES)}
