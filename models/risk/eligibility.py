"""Whom a model is for. Scoring, training and evaluation all ask here, so they mean the same patients.

The rule reads only what was known at the visit, never the outcome that a reference test gave.
"""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache

from models.intake import FIELDS, Intake, weight_query
from models.risk import equation, inputs
from models.risk.model_input import Observation, Photos
from models.risk.pack import Input, Manifest
from models.risk.result import Risk
from models.subject import View
from models.triage import triage
from resources.language import Text, text

PAST_CHILDBEARING_YEARS = 60
ANGINA = ("typical", "atypical")
# A "yes" to any of these means that the condition is already diagnosed.
DIAGNOSES = {
    "fatty_liver": ("known_fatty_liver",),
    "hypertension": ("hypertension", "bp_medicine"),
    "cad": ("known_cad",),
    "gynaecological": ("known_gynaecological",),
}
# The reference test itself, which no model may read.
_DEFINING = {"hypertension": ("systolic", "diastolic")}
# What a table's heading may call each condition, and the words beside it that change none of its rules.
_NAMES = {
    "fatty_liver": "(?:非酒精性|代谢(?:功能障碍)?相关性?)?脂肪(?:肝病?|性肝病)|[nm]afld|masld|fld"
    "|(?:nonalcoholic)?fattyliver(?:disease)?|(?:hepatic|liver)?steatosis",
    "hypertension": "(?:原发性)?高血[压壓][病症]?|血压升高|(?:essential|primary)?hypertension|hypertensive"
    "|htn|hbp|(?:high|raised)(?:bp|bloodpressure)",
    "cad": "冠心病|冠状动脉(?:粥样硬化性心脏病|疾病)|cad|chd|coronary(?:artery|heart)?disease",
    "gynaecological": "妇科疾?病|gyna?ecologic(?:al)?(?:diseases?)?",
    "organ": "脏腑|organ(?:group)?",
}
GRADE = "分[度级]|程度|grade|stage|severity"
_BESIDE = (
    "(?:是否|有无|与否|患有?|确诊|诊断|参考|最终|临床|结果|结论|结局|金标准|[b彩]超|超声|冠?脉?造影|分组|标签"
    "|has|is|of|by|on|diagnosis|diagnosed|dx|reference|final|confirmed|outcome|result|label|status|group"
    f"|ultrasound|us|cta?|angiography|yesno|{GRADE})*"
)
_GIRTHS_AND_WEIGHT = ("weight", "waist", "hip", "bmi", "whr", "whtr")
# The inputs with which each risk goes on rising, beyond the range of any model.
RISES_WITH = {
    "fatty_liver": _GIRTHS_AND_WEIGHT,
    "hypertension": (*_GIRTHS_AND_WEIGHT, "age"),
    "cad": (*_GIRTHS_AND_WEIGHT, "age"),
}
_DIAGNOSED = text("Already diagnosed or under treatment, so no estimate is made.")
VIEW_NAMES = {"tongue": text("a tongue photo"), "face": text("a face photo")}


@lru_cache(maxsize=256)
def condition_of(outcome: str) -> str:
    """The condition whose rules hold for an outcome, such as `fatty_liver` for NAFLD. Any other is its own.

    All of the name must be understood, because portal hypertension is another disease.
    """
    if outcome in _NAMES:  # which spares compiling the patterns
        return outcome
    plain = unicodedata.normalize("NFKC", outcome).casefold()
    letters = "".join(filter(str.isalnum, re.sub(r"\([^)]*[0-9][^)]*\)", "", plain)))  # without its legend
    found = (
        condition
        for condition, names in _NAMES.items()
        if re.fullmatch(f"{_BESIDE}(?:(?:{names}){_BESIDE}){{1,2}}", letters)  # perhaps in both languages
    )
    return next(found, outcome)


def barred_inputs(outcome: str) -> set[str]:
    """The fields that define the outcome or rule a patient out. Neither model nor baseline reads them."""
    condition = condition_of(outcome)
    return {outcome, *exclusions_of(outcome), *DIAGNOSES.get(condition, ()), *_DEFINING.get(condition, ())}


def as_studied(outcome: str, intake: Intake) -> Intake:
    """Whoever has a gynaecological diagnosis in a cohort is a woman, unless the cohort says otherwise."""
    return (
        replace(intake, sex=intake.sex or "female") if condition_of(outcome) == "gynaecological" else intake
    )


def exclusions_of(condition: str) -> tuple[str, ...]:
    """The papers that list exclusions all have pregnancy, and the liver paper's disease is non-alcoholic."""
    return ("pregnant", "alcohol") if condition_of(condition) == "fatty_liver" else ("pregnant",)


def objection(manifest: Manifest, intake: Intake, photos: Photos) -> Text | None:
    """Why this pack must abstain."""
    absent = [view for view in manifest.views if view not in photos]
    reason = intake_objection(manifest.condition, intake, manifest.inputs, absent, manifest.exclusions)
    return reason or photo_objection([photos[view] for view in manifest.views], manifest.calibrated)


def intake_objection(
    condition: str,
    intake: Intake,
    needed: Sequence[Input] = (),
    absent: Collection[View] = (),
    exclusions: Sequence[str] | None = None,
) -> Text | None:
    """Why a model with these inputs is not for this patient. What rules one out comes before what is missing.

    `absent` names the photos that it needs and lacks. A pack gives its own `exclusions`.
    """
    if reason := _not_screened(condition, intake):
        return reason
    if condition_of(condition) == "cad" and intake.chest_pain == "unstable":
        return text("Chest pain that is new, worsening or at rest needs a physician now, not an estimate.")
    exclusions = exclusions_of(condition) if exclusions is None else exclusions
    if excluded := [FIELDS[field].label for field in exclusions if intake[field]]:
        return text("The model does not apply with: {exclusions}.", exclusions=excluded)
    fields = inputs.fields_of(wanted.name for wanted in needed)
    if "weight" in fields and (query := weight_query(intake)):
        return query
    for wanted in needed:
        if reason := _out_of_range(wanted, intake):
            return reason
    if "chest_pain" in fields and intake.chest_pain is None:  # nothing else matters until there is some
        return text("Chest pain was not asked about.")
    missing = [FIELDS[field].label for field in fields if inputs.value(intake, field) is None]
    missing += [VIEW_NAMES[view] for view in absent]
    return text("Still needed: {missing}.", missing=missing) if missing else None


def photo_objection(photos: Collection[Observation], must_be_calibrated: bool = False) -> Text | None:
    if any(photo.discoloured for photo in photos):
        return text("A stained tongue or a face with make-up gets no risk from its photo.")
    if must_be_calibrated and not all(photo.calibrated for photo in photos):
        return text("The model learned from colour-calibrated photos, and these are not calibrated.")
    return None


def settled(condition: str, name: Text, intake: Intake) -> Risk | None:
    """The result where no model is called for, whichever packs there are.

    A measured pressure takes an estimate's place, but is no objection: for a cohort it is the reference test.
    """
    pressure = triage(intake).pressure if condition == "hypertension" else None
    rule, raised = (pressure.rule.code, pressure.rule.raised) if pressure else (None, None)
    name = text("Blood pressure") if pressure else name  # it may be low, or normal
    if (reason := _not_screened(condition, intake)) is _DIAGNOSED:
        notes = (pressure.reading,) if pressure else ()
        return Risk(condition, name, "known", reason, raised=raised, notes=notes, triage_rule=rule)
    if pressure:
        return Risk(condition, name, "measured", pressure.reading, raised=raised, triage_rule=rule)
    return Risk(condition, name, "abstained", reason) if reason else None


def _not_screened(condition: str, intake: Intake) -> Text | None:
    condition = condition_of(condition)
    if any(intake[field] for field in DIAGNOSES.get(condition, ())):
        return _DIAGNOSED
    return text("Does not apply to a man.") if (condition, intake.sex) == ("gynaecological", "male") else None


def _out_of_range(wanted: Input, intake: Intake) -> Text | None:
    answer = inputs.value(intake, wanted.name)
    if answer is None:
        return None
    if wanted.range and wanted.range[0] <= float(answer) <= wanted.range[1]:
        return None
    if not wanted.range and (not wanted.choices or answer in wanted.choices):
        return None
    if wanted.name == "chest_pain" and answer == "none":
        return text("No chest pain: this model is only for patients with stable chest pain.")
    return text(
        "{name} ({value}) is outside what the model covers: {seen}.",
        name=inputs.label(wanted.name),
        value=inputs.show(wanted.name, answer, unlike=wanted.range or ()),
        seen=inputs.show_range(wanted),
    )


def cause_for_check(manifest: Manifest, intake: Intake) -> Text | None:
    """Why a patient whom the model cannot score must not take that for a low risk."""
    condition = condition_of(manifest.condition)
    if condition == "cad" and intake.chest_pain in ANGINA:
        return text("No estimate does not clear a patient with angina.")
    beyond = [
        inputs.label(wanted.name)
        for wanted in manifest.inputs
        if wanted.range
        and wanted.name in RISES_WITH.get(condition, ())
        and float(inputs.value(intake, wanted.name) or 0) > wanted.range[1]
    ]
    if condition == "fatty_liver" and intake.alcohol:
        beyond.append(FIELDS["alcohol"].label)
    without_pain = condition == "cad" and intake.chest_pain != "nonspecific"
    if not beyond or intake.pregnant or without_pain:
        return None
    return text("No estimate does not mean a low risk. These point to a higher one: {causes}.", causes=beyond)


def cautions(manifest: Manifest, intake: Intake) -> tuple[Text, ...]:
    """What must be read with a score."""
    if condition_of(manifest.condition) != "cad" or intake.chest_pain not in ANGINA:
        return ()
    caution = text("A low figure does not clear a patient with angina.")
    if manifest.method != equation.METHOD:
        return (caution,)
    return caution, text(
        "In patients sent for angiography this equation ran far too low, above all in women."
    )


def unasked(manifest: Manifest, intake: Intake) -> tuple[Text, ...]:
    """A note of the exclusions that nobody asked about, which are never taken for a "no"."""
    fields = dict.fromkeys((*DIAGNOSES.get(condition_of(manifest.condition), ()), *manifest.exclusions))
    labels = [FIELDS[f].label for f in fields if intake[f] is None and _could_apply(f, intake)]
    return (text("Not asked, and would rule this estimate out: {fields}.", fields=labels),) if labels else ()


def _could_apply(field: str, intake: Intake) -> bool:
    if FIELDS[field].women_only and intake.sex == "male":
        return False
    return field != "pregnant" or (intake.age_years or 0) < PAST_CHILDBEARING_YEARS
