"""What the recipes of the bundled packs share: choosing the patients, fitting, testing and writing."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from models.recipes.risk_packs import cards
from models.recipes.risk_packs.sources import CohortRow
from models.risk import equation as equations
from models.risk.card import Card
from models.risk.eligibility import exclusions_of, intake_objection
from models.risk.equation import Equation
from models.risk.pack import Input, Manifest, Pack, Validation, write_pack
from models.validation.card import exclusion_lines, input_lines, score_line
from models.validation.evaluation import HeldOut
from models.validation.statistics import Array, auc, brier, calibration
from resources.language import Text, text

FOLDS = 10
REFERENCE_PATIENTS = 16
# Fatty liver rises with age in women and falls in men. Splines and boosting gain nothing more.
BODY_TERMS = ("age", "sex=male", "age*sex=male", "bmi", "whr")


def covered(cohort: list[CohortRow], wanted: Sequence[Input], condition: str) -> list[CohortRow]:
    """Those with a known outcome whom the station would score."""
    labelled = (member for member in cohort if condition in member.outcomes)
    return [member for member in labelled if not intake_objection(condition, member.intake, wanted)]


def outcomes_of(cohort: list[CohortRow], condition: str) -> Array:
    return np.array([member.outcomes[condition] for member in cohort], int)


def fit(
    terms: Sequence[str], cohort: list[CohortRow], condition: str, others: Sequence[CohortRow] = ()
) -> Equation:
    """`others` are another population. They share the terms, and have an intercept of their own."""
    shape, everyone = Equation(0, dict.fromkeys(terms, 0)), [*cohort, *others]
    design = shape.products(shape.rows(member.intake for member in everyone))
    if others:
        design = np.c_[design, np.arange(len(everyone)) >= len(cohort)]
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    model.fit(design, outcomes_of(everyone, condition))
    coefficients = model.coef_[0, : len(terms)].round(6).tolist()
    return Equation(round(float(model.intercept_[0]), 6), dict(zip(terms, coefficients, strict=True)))


def cross_validated(
    terms: Sequence[str], cohort: list[CohortRow], condition: str, others: Sequence[CohortRow] = ()
) -> HeldOut:
    probabilities, folds = np.empty((len(cohort), 2)), StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    for seen, unseen in folds.split(probabilities, outcomes_of(cohort, condition)):
        equation = fit(terms, [cohort[row] for row in seen], condition, others)
        probabilities[unseen] = equation.predict(equation.rows(cohort[row].intake for row in unseen))
    return held_out(cohort, condition, probabilities)


def with_background(equation: Equation, cohort: list[CohortRow], strata: int = 1) -> Equation:
    """The means of equal groups ranked by risk: they average like the cohort, and none is a person.

    Where the risk bends with age, a mean age is not a mean risk: `strata` of sex and age are then kept apart.
    """
    if strata > 1:
        cohort = sorted(cohort, key=lambda member: (member.intake.sex, member.intake.age_years))
    groups = []
    for rows in np.array_split(equation.rows(member.intake for member in cohort), strata):
        ranked = rows[np.argsort(equation.predict(rows)[:, 1], kind="stable")]
        groups += np.array_split(ranked, REFERENCE_PATIENTS // strata)
    background = tuple(tuple(group.mean(axis=0).round(3).tolist()) for group in groups)
    return msgspec.structs.replace(equation, background=background)


def held_out(cohort: list[CohortRow], condition: str, probabilities: Array) -> HeldOut:
    ages, sexes = [p.intake.age_years for p in cohort], [p.intake.sex for p in cohort]
    return HeldOut(outcomes_of(cohort, condition), probabilities, probabilities, ages=ages, sexes=sexes)


def tested(equation: Equation, cohort: list[CohortRow], condition: str) -> HeldOut:
    return held_out(cohort, condition, equation.predict(equation.rows(member.intake for member in cohort)))


def figures_line(cohort: Text, held: HeldOut) -> Text:
    cases, scores = held.outcomes == 1, held.probabilities[:, 1]
    name = text("{cohort} ({count:,} people)", cohort=cohort, count=len(cases))
    shares = float(scores.mean()), float(cases.mean())
    return score_line(name, auc(cases, scores), calibration(cases, scores), brier(cases, scores), shares)


def write(
    out: Path,
    name: str,
    model: list[Equation],
    wanted: tuple[Input, ...],
    held: HeldOut,
    performance: tuple[Text, ...],
    described: tuple[str, str, Text, Card] | None = None,
    practice: bool = False,
) -> Pack:
    """`described` stands in for the shipped pack's entry in `CARDS`."""
    condition, pack_id, title, card = described or cards.CARDS[name]
    folder, share = out / name, float(held.outcomes.mean())
    folder.mkdir(parents=True, exist_ok=True)
    (folder / equations.FILE).write_bytes(msgspec.json.format(msgspec.json.encode(model), indent=0) + b"\n")
    card = msgspec.structs.replace(
        card,
        inputs=(*input_lines(wanted), *card.inputs),
        performance=(*performance, *card.performance),
        not_for=(*card.not_for, *exclusion_lines(exclusions_of(condition))),
    )
    manifest = Manifest(
        id=pack_id,
        condition=condition,
        title=title,
        method=equations.METHOD,
        practice=practice,
        class_shares=(1 - share, share),
        inputs=wanted,
        exclusions=exclusions_of(condition),
        validation=Validation(
            len(held.outcomes), int(held.outcomes.sum()), auc(held.outcomes, held.probabilities)
        ),
        card=card,
    )
    return write_pack(folder, manifest)
