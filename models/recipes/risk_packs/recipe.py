"""Fit, test and write the bundled packs."""

from pathlib import Path

from models.recipes.risk_packs import sources
from models.recipes.risk_packs.sources import CohortRow
from models.recipes.risk_packs.steps import (
    BODY_TERMS,
    covered,
    cross_validated,
    figures_line,
    fit,
    tested,
    with_background,
    write,
)
from models.recipes.risk_packs.waist import waist_pack
from models.risk import inputs
from models.risk.equation import Equation
from models.risk.pack import Input, Pack
from models.validation.card import subgroup_line
from models.validation.evaluation import subgroups
from resources.language import text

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
    waist = waist_pack(fuqing, list(sources.nagala(tables)), nhanes, fitted[0], out)
    return [*fitted, waist, _cad_pack(sources.z_alizadeh_sani(tables), out)]


def _fitted_pack(condition: str, fuqing: list[CohortRow], nhanes: list[CohortRow], out: Path) -> Pack:
    wanted = (Input("sex"), *(inputs.observed(name, (m.intake for m in fuqing)) for name in BODY_NUMBERS))
    cohort = covered(fuqing, wanted, condition)
    held, equation = cross_validated(BODY_TERMS, cohort, condition), fit(BODY_TERMS, cohort, condition)
    abroad = covered(nhanes, wanted, condition)
    asians = [member for member in abroad if member.asian]
    any_size = covered(nhanes, (), condition)
    performance = (
        figures_line(text("Fuqing, cross-validated"), held),
        *map(subgroup_line, subgroups(held)),
        figures_line(text("NHANES, any age and size"), tested(equation, any_size, condition)),
        figures_line(text("NHANES, within the ranges"), tested(equation, abroad, condition)),
        figures_line(text("NHANES, Asian, within the ranges"), tested(equation, asians, condition)),
    )
    return write(out, condition, [with_background(equation, cohort)], wanted, held, performance)


def cad_inputs(cohort: list[CohortRow]) -> tuple[Input, ...]:
    return (
        Input("sex"),
        inputs.observed("age", (member.intake for member in cohort)),
        Input("chest_pain", choices=("nonspecific", "atypical", "typical")),
    )


def _cad_pack(tehran: list[CohortRow], out: Path) -> Pack:
    wanted = cad_inputs(tehran)
    cohort = covered(tehran, wanted, "cad")
    clinical, basic = tested(CAD_CLINICAL, cohort, "cad"), tested(CAD_BASIC, cohort, "cad")
    performance = (
        figures_line(text("Z-Alizadeh Sani, basic equation"), basic),
        figures_line(text("Z-Alizadeh Sani, full equation"), clinical),
        *map(subgroup_line, subgroups(clinical)),
    )
    both = [with_background(equation, cohort) for equation in (CAD_CLINICAL, CAD_BASIC)]
    return write(out, "cad", both, wanted, basic, performance)  # the lower figure holds for either
