"""Fit, test and write the three packs."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from models.recipes.risk_packs import cards, sources
from models.recipes.risk_packs.sources import CohortRow
from models.risk import equation as equations
from models.risk import inputs
from models.risk.eligibility import exclusions_of, intake_objection
from models.risk.equation import Equation
from models.risk.pack import Input, Manifest, Pack, Validation, write_pack
from models.validation.card import exclusion_lines, input_lines, score_line, subgroup_line
from models.validation.evaluation import HeldOut, subgroups
from models.validation.statistics import Array, auc, brier, calibration
from resources.language import Text, text

FOLDS = 10
REFERENCE_PATIENTS = 16
# Fatty liver rises with age in women and falls in men. Splines and boosting gain nothing more.
BODY_TERMS = ("age", "sex=male", "age*sex=male", "bmi", "whr")
BODY_NUMBERS = ("age", "height", "weight", "waist", "hip", "bmi", "whr")

# Genders et al., BMJ 2012;344:e3485, for the low-prevalence setting.
CAD_BASIC = Equation(
    -6.917, {"age": 0.063, "sex=male": 1.358, "chest_pain=atypical": 0.658, "chest_pain=typical": 1.975}
)
CAD_CLINICAL = Equation(
    -7.539,
    {
        "age": 0.062,
        "sex=male": 1.332,
        "chest_pain=atypical": 0.633,
        "chest_pain=typical": 1.998,
        "diabetes": 0.828,
        "hypertension": 0.338,
        "dyslipidaemia": 0.422,
        "smoking": 0.461,
        "diabetes*chest_pain=typical": -0.402,
    },
)


def build_packs(tables: Path, out: Path) -> list[Pack]:
    fuqing, nhanes = list(sources.fuqing(tables)), list(sources.nhanes(tables))
    fitted = [_fitted_pack(condition, fuqing, nhanes, out) for condition in ("fatty_liver", "hypertension")]
    return [*fitted, _cad_pack(sources.z_alizadeh_sani(tables), out)]


def _fitted_pack(condition: str, fuqing: list[CohortRow], nhanes: list[CohortRow], out: Path) -> Pack:
    wanted = (Input("sex"), *(inputs.observed(name, (m.intake for m in fuqing)) for name in BODY_NUMBERS))
    cohort = _covered(fuqing, wanted, condition)
    rows = Equation(0, dict.fromkeys(BODY_TERMS, 0)).rows(member.intake for member in cohort)
    outcomes = _outcomes(cohort, condition)
    probabilities = np.empty((len(cohort), 2))
    for fit, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(rows, outcomes):
        probabilities[test] = _fit(rows[fit], outcomes[fit]).predict(rows[test])
    held, equation = _held_out(cohort, condition, probabilities), _fit(rows, outcomes)
    abroad = _covered(nhanes, wanted, condition)
    asians = [member for member in abroad if member.asian]
    any_size = _covered(nhanes, (), condition)
    performance = (
        _line(text("Fuqing, cross-validated"), held),
        *map(subgroup_line, subgroups(held)),
        _line(text("NHANES, any age and size"), _tested(equation, any_size, condition)),
        _line(text("NHANES, within the ranges"), _tested(equation, abroad, condition)),
        _line(text("NHANES, Asian, within the ranges"), _tested(equation, asians, condition)),
    )
    return _write(out, condition, [_with_background(equation, cohort)], wanted, held, performance)


def _cad_pack(tehran: list[CohortRow], out: Path) -> Pack:
    wanted = (
        Input("sex"),
        inputs.observed("age", (member.intake for member in tehran)),
        Input("chest_pain", choices=("nonspecific", "atypical", "typical")),
    )
    cohort = _covered(tehran, wanted, "cad")
    clinical, basic = _tested(CAD_CLINICAL, cohort, "cad"), _tested(CAD_BASIC, cohort, "cad")
    performance = (
        _line(text("Z-Alizadeh Sani, basic equation"), basic),
        _line(text("Z-Alizadeh Sani, full equation"), clinical),
        *map(subgroup_line, subgroups(clinical)),
    )
    both = [_with_background(equation, cohort) for equation in (CAD_CLINICAL, CAD_BASIC)]
    return _write(out, "cad", both, wanted, basic, performance)  # the lower figure holds for either


def _covered(cohort: list[CohortRow], wanted: Sequence[Input], condition: str) -> list[CohortRow]:
    """Those with a known outcome whom the station would score."""
    labelled = (member for member in cohort if condition in member.outcomes)
    return [member for member in labelled if not intake_objection(condition, member.intake, wanted)]


def _outcomes(cohort: list[CohortRow], condition: str) -> Array:
    return np.array([member.outcomes[condition] for member in cohort], int)


def _fit(rows: Array, outcomes: Array) -> Equation:
    products = Equation(0, dict.fromkeys(BODY_TERMS, 0)).products(rows)
    model = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(products, outcomes)
    terms = dict(zip(BODY_TERMS, model.coef_[0].round(6).tolist(), strict=True))
    return Equation(round(float(model.intercept_[0]), 6), terms)


def _with_background(equation: Equation, cohort: list[CohortRow]) -> Equation:
    """The means of equal groups ranked by risk: they average like the cohort, and none is a person."""
    rows = equation.rows(member.intake for member in cohort)
    groups = np.array_split(rows[np.argsort(equation.predict(rows)[:, 1], kind="stable")], REFERENCE_PATIENTS)
    background = tuple(tuple(group.mean(axis=0).round(3).tolist()) for group in groups)
    return msgspec.structs.replace(equation, background=background)


def _held_out(cohort: list[CohortRow], condition: str, probabilities: Array) -> HeldOut:
    ages, sexes = [p.intake.age_years for p in cohort], [p.intake.sex for p in cohort]
    return HeldOut(_outcomes(cohort, condition), probabilities, probabilities, ages=ages, sexes=sexes)


def _tested(equation: Equation, cohort: list[CohortRow], condition: str) -> HeldOut:
    return _held_out(cohort, condition, equation.predict(equation.rows(member.intake for member in cohort)))


def _line(cohort: Text, held: HeldOut) -> Text:
    cases, scores = held.outcomes == 1, held.probabilities[:, 1]
    name = text("{cohort} ({count:,} people)", cohort=cohort, count=len(cases))
    shares = float(scores.mean()), float(cases.mean())
    return score_line(name, auc(cases, scores), calibration(cases, scores), brier(cases, scores), shares)


def _write(
    out: Path,
    condition: str,
    model: list[Equation],
    wanted: tuple[Input, ...],
    held: HeldOut,
    performance: tuple[Text, ...],
) -> Pack:
    pack_id, title, card = cards.CARDS[condition]
    folder, share = out / condition, float(held.outcomes.mean())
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
        class_shares=(1 - share, share),
        inputs=wanted,
        exclusions=exclusions_of(condition),
        validation=Validation(
            len(held.outcomes), int(held.outcomes.sum()), auc(held.outcomes, held.probabilities)
        ),
        card=card,
    )
    return write_pack(folder, manifest)
