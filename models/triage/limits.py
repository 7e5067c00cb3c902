"""The limits of blood pressure, in mmHg, that the rules compare with. The rules name their sources."""

from typing import NamedTuple

from models.intake import Intake


class Limit(NamedTuple):
    systolic: float
    diastolic: float

    def __str__(self) -> str:
        return f"{self.systolic:g}/{self.diastolic:g}"


RAISED = Limit(140, 90)
GRADE_2 = Limit(160, 100)
GRADE_3 = Limit(180, 110)
SEVERE_IN_PREGNANCY = Limit(160, 110)
TARGET_FROM_80 = Limit(150, 90)
LOW = Limit(90, 60)
VERY_LOW_SYSTOLIC = 80
CHILD_EMERGENCY_MARGIN = 30  # above the 95th percentile
YOUNGEST_JUDGED_YEARS = 3  # where the Chinese formula for children begins
OLD_YEARS, VERY_OLD_YEARS = 65, 80
CHILDBEARING_YEARS = (15, 49)  # the WHO's reproductive ages


def reaches(intake: Intake, limit: Limit, margin: float = 0) -> bool:
    """Either number alone is enough."""
    readings = (intake.systolic_mmhg or 0, intake.diastolic_mmhg or 0)
    return any(mmhg >= most + margin for mmhg, most in zip(readings, limit, strict=True))


def systolic_under(intake: Intake, mmhg: float) -> bool:
    return intake.systolic_mmhg is not None and intake.systolic_mmhg < mmhg


def is_low(intake: Intake) -> bool:
    """No published limit covers a child's diastolic pressure."""
    diastolic = None if intake.is_child else intake.diastolic_mmhg
    return systolic_under(intake, least_systolic(intake)) or (diastolic or LOW.diastolic) < LOW.diastolic


def least_systolic(intake: Intake) -> float:
    """70 plus twice the age, until it meets the adult's limit at ten."""
    return LOW.systolic if intake.age_years is None else min(70 + 2 * int(intake.age_years), LOW.systolic)


def child_limit(intake: Intake, sex_if_unknown: str = "male") -> Limit:
    """The screening formula for the 95th percentile. A boy's is the higher, and so is an older child's."""
    years = max(int(intake.age_years or 0), YOUNGEST_JUDGED_YEARS)
    per_year = 2 if (intake.sex or sex_if_unknown) == "male" else 1.5
    return Limit(100 + per_year * years, 65 + years)


def target(intake: Intake) -> Limit:
    """What treatment aims to stay under."""
    return TARGET_FROM_80 if (intake.age_years or 0) >= VERY_OLD_YEARS and not intake.diabetes else RAISED
