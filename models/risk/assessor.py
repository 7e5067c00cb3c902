"""A risk, or the reason why there is none, for every condition."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from models.intake import Intake
from models.risk import eligibility, equation, explanation, inputs
from models.risk.model_input import Abstention, Model, ModelInput, Photos, Rows, shown_class
from models.risk.pack import Pack, bundled_packs
from models.risk.result import CONDITIONS, Risk, condition_name
from resources.language import Text, text

if TYPE_CHECKING:
    from models.risk.photo.encoder import Encoders

NO_MODEL = text("Not screened for. The clinic can train a model on its own confirmed diagnoses.")


class RiskAssessor:
    """The bundled packs, and beside them the clinic's active ones. Safe to call from several threads."""

    def __init__(self, clinic_packs: Iterable[Pack] = (), practice: bool = False) -> None:
        self._practice = practice
        self.use(clinic_packs)

    def use(self, clinic_packs: Iterable[Pack], refused: Mapping[str, Text] | None = None) -> None:
        """Change the clinic's packs. An assessment under way finishes with the old ones.

        `refused` says, by condition, why an active pack could not be loaded; each result then says so too.
        """
        allowed = [
            pack
            for pack in clinic_packs
            if pack.manifest.validation.usable and (self._practice or not pack.manifest.practice)
        ]
        encoders: Encoders = {}
        scorers: dict[str, _Scorer | Text] = {it.manifest.condition: _Scorer(it, encoders) for it in allowed}
        self._clinic = scorers | dict(refused or {})

    @property
    def refused(self) -> list[str]:
        """The conditions whose active pack could not be loaded."""
        return [condition for condition, own in self._clinic.items() if isinstance(own, Text)]

    @property
    def reads_description(self) -> bool:
        """Whether a result depends on what the physician writes about the tongue."""
        return any(isinstance(own, _Scorer) and own.reads_description for own in self._clinic.values())

    @cached_property
    def _bundled(self) -> dict[str, list["_Scorer"]]:
        """By condition. The pack that asks for the most comes first."""
        scorers: dict[str, list[_Scorer]] = {}
        for pack in sorted(bundled_packs(), key=lambda pack: -len(pack.manifest.inputs)):
            scorers.setdefault(pack.manifest.condition, []).append(_Scorer(pack))
        return scorers

    def warm(self) -> None:
        """Load what the first assessment would wait for."""
        for scorer in (*chain(*self._bundled.values()), *self._clinic.values()):
            if isinstance(scorer, _Scorer):
                scorer.warm()

    def assess(self, intake: Intake, photos: Photos) -> dict[str, Risk]:
        bundled, clinic = self._bundled, self._clinic
        # One after another: side by side, OpenCV splits its sums differently each time,
        # and a signature names the exact results.
        return {
            condition: _assess(condition, bundled.get(condition, ()), clinic.get(condition), intake, photos)
            for condition in dict.fromkeys((*CONDITIONS, *clinic))
        }


def _assess(
    condition: str, bundled: Sequence["_Scorer"], own: "_Scorer | Text | None", intake: Intake, photos: Photos
) -> Risk:
    name = condition_name(condition)
    if known := eligibility.settled(condition, name, intake):
        return known
    plain = _without_photos(bundled, intake)
    if own is None:
        return plain or Risk(condition, name, "no_model", NO_MODEL)
    risk = own.score(intake, photos) if isinstance(own, _Scorer) else Risk(condition, name, "abstained", own)
    if risk.status == "scored":
        return replace(risk, without_photos=plain)
    if plain and plain.needs_check and not risk.needs_check:
        return replace(risk, notes=plain.notes, needs_check=True)
    if plain is None or plain.status != "scored" or risk.reason is None:
        return risk
    why = text("The clinic's own model abstained. {reason}", reason=risk.reason)
    return replace(plain, notes=(*plain.notes, why))


def _without_photos(bundled: Sequence["_Scorer"], intake: Intake) -> Risk | None:
    """From the first pack that is for this patient. The last covers the most, so its refusal stands."""
    risk = None
    for scorer in bundled:
        risk = scorer.score(intake, {})
        if risk.status == "scored":
            return replace(risk, notes=(*risk.notes, *_thin_ground(bundled[0].pack, scorer.pack, intake)))
    return risk


def _thin_ground(first: Pack, used: Pack, intake: Intake) -> tuple[Text, ...]:
    """The first pack's ranges are those of the Chinese cohort. A wider pack reaches beyond them on others."""
    read = {wanted.name for wanted in used.manifest.inputs}
    beyond = [
        inputs.label(it.name)
        for it in first.manifest.inputs
        if it.range
        and it.name in read
        and not it.range[0] <= float(inputs.value(intake, it.name) or 0) <= it.range[1]
    ]
    note = text("Less certain, as the data held almost no Chinese adults alike in: {fields}.", fields=beyond)
    return (note,) if beyond else ()


class _Scorer:
    def __init__(self, pack: Pack, encoders: "Encoders | None" = None) -> None:
        self.pack, self._encoders = pack, encoders

    @cached_property
    def _model(self) -> Model:
        if self.pack.manifest.method == equation.METHOD:
            return equation.EquationModel(self.pack)
        from models.risk.photo.model import load_model

        return load_model(self.pack, self._encoders)

    @cached_property
    def reads_description(self) -> bool:
        if self.pack.manifest.method == equation.METHOD:
            return False
        from models.risk.photo.spec import ModelSpec

        reading = ModelSpec.load(self.pack.folder).input_spec
        return reading.words == "physician" and reading.layout.reads_words

    def warm(self) -> None:
        self._model.warm()
        if self.pack.manifest.views:
            explanation.warm()

    def score(self, intake: Intake, photos: Photos) -> Risk:
        manifest = self.pack.manifest
        name = condition_name(manifest.condition)
        risk = Risk(manifest.condition, name, "abstained", model=manifest.id, practice=manifest.practice)
        if reason := eligibility.objection(manifest, intake, photos):
            return self._abstain(risk, reason, intake)
        try:
            model_input = self._model.prepare(intake, photos)
        except Abstention as abstention:
            return self._abstain(risk, abstention.message, intake)
        answer = self._answer(risk, model_input, eligibility.unasked(manifest, intake))
        return replace(answer, notes=(*eligibility.cautions(manifest, intake), *answer.notes))

    def _abstain(self, risk: Risk, reason: Text, intake: Intake) -> Risk:
        cause = eligibility.cause_for_check(self.pack.manifest, intake)
        return replace(risk, reason=reason, notes=(cause,) if cause else (), needs_check=bool(cause))

    def _answer(self, risk: Risk, model_input: ModelInput, notes: tuple[Text, ...]) -> Risk:
        pack, classes = self.pack, self.pack.manifest.classes

        def at_site(rows: Rows) -> Rows:
            return pack.at_site(np.asarray(model_input.predict(rows), float))

        probabilities = at_site(model_input.row[None])[0]
        if not np.isfinite(probabilities).all():
            return replace(risk, reason=text("The model could not work with these inputs."))
        shown = shown_class(probabilities)
        probability, threshold = float(probabilities[shown]), pack.threshold
        weights = None
        if pack.site:
            weights = pack.reference_weights(np.asarray(model_input.predict(model_input.background), float))
        return replace(
            risk,
            status="scored",
            basis=pack.basis,
            probability=probability,
            threshold=threshold,
            raised=None if threshold is None else probability >= threshold,
            uses_photos=bool(pack.manifest.views),
            explanation=explanation.explain(model_input, lambda rows: at_site(rows)[:, shown], weights),
            notes=(*model_input.notes, *notes),
            probabilities=dict(zip(classes, probabilities.tolist(), strict=True)) if len(classes) > 2 else {},
            weights=model_input.weights,
            heat_maps=model_input.heat_maps,
        )
