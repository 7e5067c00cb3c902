"""The bundled risk packs, from a clinic's own table of patients."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from models.intake import FIELDS, parse_answer, parse_intake
from models.recipes.rebuild.budget import Budget
from models.recipes.rebuild.tables import at_line, not_a_choice, read_rows
from models.recipes.risk_packs import steps
from models.recipes.risk_packs.cards import CARDS
from models.recipes.risk_packs.recipe import BODY_NUMBERS, CAD_BASIC, CAD_CLINICAL, cad_inputs
from models.recipes.risk_packs.sources import CohortRow, raised_pressure
from models.risk import inputs
from models.risk.card import Card
from models.risk.eligibility import intake_objection
from models.risk.pack import BUNDLED, Input, Pack, load_pack
from models.validation.card import subgroup_line
from models.validation.evaluation import subgroups
from resources.language import Text, UserError, text
from resources.weights import TRIAL, DataSource

TABLE = "patients.csv"
COLUMNS = ("age", "sex", "height", "weight", "waist", "hip", "systolic", "diastolic", "fatty_liver")
CAD = "cad"
_OUTCOMES = {"fatty_liver": "脂肪肝", CAD: "冠心病"}
_HEADINGS = {
    **{
        word: name
        for name, field in FIELDS.items()
        if field.kind != "text"
        for word in (name, *field.headings)
    },
    **{word: name for name, chinese in _OUTCOMES.items() for word in (name, chinese)},
}
_WAIST_NUMBERS = ("age", "height", "weight", "waist", "bmi")
# By pack, its inputs and terms. The shipped pack's spans of age need more young adults than a clinic sees.
_FITTED = {
    "fatty_liver": (BODY_NUMBERS, steps.BODY_TERMS),
    "fatty_liver_waist": (_WAIST_NUMBERS, ("age", "sex=male", "age*sex=male", "1/bmi", "1/waist")),
    "hypertension": (BODY_NUMBERS, steps.BODY_TERMS),
}
PACKS = (*_FITTED, CAD)


def read_patients(table: Path, budget: Budget, problems: list[Text]) -> list[CohortRow]:
    name, patients, earlier = f"{table.parent.name}/{table.name}", [], len(problems)
    for line, row in read_rows(table, name, COLUMNS, problems, _HEADINGS).items():
        try:
            patients.append(_patient(row))
        except UserError as error:
            problems.append(at_line(name, line, error.message))
    if len(problems) > earlier:
        return []
    for pack in PACKS if _has_cad(patients) else _FITTED:
        cohort = _covered(pack, patients)[1]
        cases = int(steps.outcomes_of(cohort, CARDS[pack][0]).sum())
        if min(cases, len(cohort) - cases) < budget.least_cases or len({it.intake.sex for it in cohort}) < 2:
            problems.append(
                text(
                    "{path}: {model} needs both sexes, and {least} patients each with and without the "
                    "outcome. There are {cases} and {others}.",
                    path=name,
                    model=CARDS[pack][2],
                    least=budget.least_cases,
                    cases=cases,
                    others=len(cohort) - cases,
                )
            )
    return patients


def write_packs(
    patients: list[CohortRow], source: DataSource | None, trial: bool, out: Path
) -> Iterator[Pack]:
    if source:
        yield from (_written(name, patients, source, trial, out) for name in _FITTED)
    if source and _has_cad(patients):
        yield _written(CAD, patients, source, trial, out)
    else:  # its equations are published, and its card sets no limit on their use
        yield load_pack(shutil.copytree(BUNDLED / CAD, out / CAD, dirs_exist_ok=True))


def _patient(row: dict[str, str]) -> CohortRow:
    intake = parse_intake(row)
    outcomes = raised_pressure(*(str(intake[name] or "") for name in ("systolic", "diastolic")))
    for condition in _OUTCOMES:
        if (found := _outcome(condition, row.get(condition, ""))) is not None:
            outcomes[condition] = found
    if intake["bp_medicine"]:  # a treated pressure is not the one that the body would give
        outcomes.pop("hypertension", None)
    return CohortRow(intake, outcomes)


def _outcome(condition: str, typed: str) -> bool | None:
    """It takes the same words as the question whether the disease is known."""
    try:
        answer = parse_answer(f"known_{condition}", typed)
    except UserError:
        raise UserError(not_a_choice(condition, typed, ("yes", "no", "是", "否", "1", "0"))) from None
    return None if answer is None else bool(answer)


def _has_cad(patients: list[CohortRow]) -> bool:
    return any(CAD in patient.outcomes for patient in patients)


def _covered(pack: str, patients: list[CohortRow]) -> tuple[tuple[Input, ...], list[CohortRow]]:
    """The pack's inputs with the ranges that these patients have, and the patients whom it would score."""
    condition, numbers = CARDS[pack][0], ("age",) if pack == CAD else _FITTED[pack][0]
    asked = [Input(name) for name in ("sex", *numbers)]
    known = [
        it
        for it in patients
        if condition in it.outcomes and not intake_objection(condition, it.intake, asked)
    ]
    if not known:
        return (), []
    ranges = (inputs.observed(name, (it.intake for it in known)) for name in numbers)
    wanted = cad_inputs(known) if pack == CAD else (Input("sex"), *ranges)
    return wanted, steps.covered(known, wanted, condition)


def _written(name: str, patients: list[CohortRow], source: DataSource, trial: bool, out: Path) -> Pack:
    (condition, _, title, shipped), (wanted, cohort) = CARDS[name], _covered(name, patients)
    if name == CAD:
        equations, held = [CAD_BASIC], steps.tested(CAD_BASIC, cohort, CAD)
        if all(it.intake[key] is not None for it in cohort for key in CAD_CLINICAL.terms if key.isalpha()):
            equations.insert(0, CAD_CLINICAL)
    else:
        terms = _FITTED[name][1]
        equations, held = (
            [steps.fit(terms, cohort, condition)],
            steps.cross_validated(terms, cohort, condition),
        )
    performance = (steps.figures_line(text("The clinic's table"), held), *map(subgroup_line, subgroups(held)))
    pack_id = f"{name.replace('_', '-')}-{'trial' if trial else 'own'}-{source.sha256[:8]}"
    described = condition, pack_id, title, _card(name, shipped, source, trial)
    model = [steps.with_background(equation, cohort) for equation in equations]
    return steps.write(out, name, model, wanted, held, performance, described, practice=trial)


def _card(name: str, shipped: Card, source: DataSource, trial: bool) -> Card:
    """Whatever the shipped card says of its own data and results is left out."""
    table = text("The clinic's table: {origin} Terms: {terms}", origin=source.origin, terms=source.terms)
    card = replace(shipped, data=(*([TRIAL] if trial else []), table), performance=())
    if name == CAD:
        split = text(
            "The basic equation was tested on the table's patients with chest pain. Intervals are 95%."
        )
        return replace(
            card,
            data=(
                *card.data,
                text(
                    "The equations are the CAD Consortium's (Genders et al., BMJ 2012;344:e3485), and were "
                    "not refitted."
                ),
            ),
            split=(split,),
        )
    outcome = (
        text("A measured pressure of 140/90 mmHg or more, which is not a diagnosis of hypertension.")
        if name == "hypertension"
        else text("Fatty liver, as the clinic's table records it.")
    )
    return replace(
        card,
        outcome=(outcome,),
        inputs=(text("Logistic regression on age, sex and the body measurements. No photo is used."),),
        split=(text("Ten-fold cross-validation on that table, and on no other. Intervals are 95%."),),
    )
