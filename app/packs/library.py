"""The clinic's packs, in the `packs` folder of its data, and which of them are active."""

import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct

from app.packs.history import Activation, History, Origin, Trial
from app.packs.kept_trials import keep_trial, kept_trials
from app.packs.stops import stop_of
from app.packs.stored import read_stored
from models.risk.assessor import RiskAssessor
from models.risk.pack import (
    MANIFEST,
    Manifest,
    Pack,
    SiteSettings,
    bundled_packs,
    load_pack,
    read_manifest,
)
from models.risk.photo.compatibility import require_compatible
from resources.files import is_vacant, make_folder, temporary_folder, write_faults, write_whole
from resources.held_files import patiently, remove_tree
from resources.language import Text, UserError, text

if TYPE_CHECKING:
    from models.validation.figures import Evaluation

MIN_PREVALENCE = 0.001  # below this, a cohort of hundreds says nothing about the site's probabilities
INDEX = "library.json"
_FIGURES = "validation.json"


class _Index(Struct):
    format: Literal[1] = 1
    conditions: dict[str, History] = {}

    def of(self, condition: str) -> History:
        return self.conditions.setdefault(condition, History())


def site_settings_error(
    manifest: Manifest, prevalence: Sequence[float], threshold: str | None
) -> Text | None:
    """`prevalence` is the site's share of each class, in the manifest's order."""
    if len(prevalence) != len(manifest.classes) or not all(round(s, 6) >= MIN_PREVALENCE for s in prevalence):
        return text("Give this clinic's prevalence, from 0.1% to 99.9%.")
    if not math.isclose(sum(prevalence), 1, abs_tol=0.005):
        return text("The shares add up to {total:.1%}, not 100%.", total=sum(prevalence))
    return None if threshold in (manifest.thresholds or [None]) else text("Choose a threshold.")


@dataclass(frozen=True)
class PackLibrary:
    """Rights and the audit are the caller's. Change it from one thread at a time."""

    data: Path
    practice: bool = False

    @property
    def folder(self) -> Path:
        return self.data / "packs"

    def history(self, condition: str) -> History:
        return self._read_index().of(condition)

    def packs(self) -> list[Pack]:
        """The latest attempt first, without checking their files. One with a damaged manifest is left out."""
        found = []
        for manifest in self.folder.glob(f"[!.]*/{MANIFEST}"):
            try:
                found.append(Pack(manifest.parent, read_manifest(manifest.parent)))
            except UserError:
                continue
        return sorted(found, key=lambda pack: (pack.manifest.attempt, pack.manifest.id), reverse=True)

    def add(self, source: Path, own: bool = False, pooled: bool = False) -> Pack:
        """Copy a pack in. It counts as an attempt whether or not it passed the gate.

        One that is not the clinic's `own` must be validated here before it can be activated.
        """
        manifest, index = self._load(source).manifest, self._read_index()
        if not manifest.validation.gain:
            raise UserError(text("The model pack {pack} was not trained by a clinic.", pack=source.name))
        target = self.folder / manifest.id
        existing = next((pack.manifest for pack in self.packs() if pack.folder == target), None)
        if existing is None:
            history = index.of(manifest.condition)
            history.attempts = max(history.attempts + 1, manifest.attempt)
            history.origins[manifest.id] = Origin(own, _written(source), pooled)
        elif existing != manifest:
            raise UserError(text("Another pack named {pack} is here already.", pack=manifest.id))
        _copy(source, manifest, target)  # the same pack again mends a damaged copy
        self._save(index)
        return Pack(target, manifest)

    def activate(self, pack_id: str, prevalence: Sequence[float], threshold: str | None, by: str) -> None:
        pack, index = self._usable(pack_id), self._read_index()
        if error := site_settings_error(pack.manifest, prevalence, threshold):
            raise UserError(error)
        history, shares = index.of(pack.manifest.condition), tuple(it / sum(prevalence) for it in prevalence)
        trial, evaluation = next(reversed(history.trials_of(pack_id)), None), self.evaluation(pack)
        figures = evaluation.site if evaluation else None
        site = SiteSettings(
            shares,
            threshold,
            figures.recalibration_for(shares) if figures else None,
            figures.points[threshold].level if figures and threshold else None,
            trial.tested if trial else None,
        )
        rests_on = (trial.number, trial.reference) if trial else (0, None)
        history.activations.append(Activation(pack_id, site, by, datetime.now().astimezone(), *rests_on))
        self._save(index)

    def add_trial(self, condition: str, trial: Trial, evaluation: "Evaluation") -> None:
        """It is counted first, so that a try whose figures cannot be written still counts."""
        index = self._read_index()
        keep_trial(self.data, condition, trial)
        index.of(condition).trials.append(trial)
        self._save(index)
        write_whole(self._trial_file(trial), msgspec.json.encode(evaluation))

    def evaluation(self, pack: Pack) -> "Evaluation | None":
        """The figures that an activation rests on: the latest local validation's, or else the pack's own."""
        from models.validation.figures import Evaluation

        trials = self.history(pack.manifest.condition).trials_of(pack.manifest.id)
        if not trials and _FIGURES not in pack.manifest.files:
            return None
        file = self._trial_file(trials[-1]) if trials else pack.folder / _FIGURES
        damaged = text(
            "The figures in {path} are missing or damaged. Validate the pack again.", path=str(file)
        )
        return read_stored(file, Evaluation, damaged)

    def made(self, pack: Pack) -> date:
        """A day by which it had been trained."""
        history, pack_id = self.history(pack.manifest.condition), pack.manifest.id
        days = [it.at.date() for it in history.activations if it.pack == pack_id]
        days += [history.origins[pack_id].made] if pack_id in history.origins else []
        return min([*days, _written(pack.folder)])

    def why_unproven(self, manifest: Manifest) -> Text | None:
        """Why a pack that passed its gate must be validated here before it is activated."""
        return self._objection(manifest, self.history(manifest.condition).trials_of(manifest.id))

    def save_copy(self, pack: Pack, parent: Path) -> Path:
        """The pack alone, without what the clinic has settled about it."""
        whole, target = load_pack(pack.folder), parent / pack.manifest.id
        with write_faults(target):
            if not is_vacant(target):
                raise UserError(text("{path} exists already. Choose another folder.", path=str(target)))
        _copy(whole.folder, whole.manifest, target)
        return target

    def roll_back(self, condition: str) -> None:
        """To what was in force before the last activation, and in the end to no pack of the clinic's."""
        index = self._read_index()
        del index.of(condition).activations[-1:]
        self._save(index)

    def remove(self, pack: Pack) -> None:
        if any(each.pack == pack.manifest.id for each in self.history(pack.manifest.condition).activations):
            raise UserError(text("This pack is in use, or is kept for rolling back to."))
        remove_tree(self.folder / pack.manifest.id)

    def active(self) -> tuple[list[Pack], dict[str, Text]]:
        """The active packs, each checked again, and by condition why any was refused."""
        packs, refused = [], {}
        for condition, history in self._read_index().conditions.items():
            if activation := history.in_force:
                try:
                    pack = self._usable(activation.pack)
                    self._require_current(pack.manifest, activation, history)
                except UserError as error:
                    refused[condition] = error.message
                else:
                    packs.append(replace(pack, site=activation.site))
        return packs, refused

    def load_into(self, assessor: RiskAssessor) -> None:
        """Screening goes on whatever is damaged here, and each result says which model is missing."""
        try:
            assessor.use(*self.active())
        except UserError as error:
            assessor.use((), {pack.manifest.condition: error.message for pack in self.packs()})

    def _usable(self, pack_id: str) -> Pack:
        pack = self._load(self.folder / pack_id)
        if not pack.manifest.validation.usable:
            why = pack.manifest.validation.reason or ""
            raise UserError(text("The gate refused this pack, so it cannot be activated. {why}", why=why))
        if reason := self.why_unproven(pack.manifest):
            raise UserError(reason)
        return pack

    def _objection(self, manifest: Manifest, trials: Sequence[Trial]) -> Text | None:
        stop = stop_of(self.data, manifest.id)
        if stop and not (trials and trials[-1].at > stop.at):
            return stop.message
        if trials:
            failed = text("It failed its validation on this clinic's patients. {why}", why=trials[-1].verdict)
            return None if trials[-1].passed else failed
        if _doubted(manifest):
            return text(
                "This model passed an earlier gate, which could pass a worthless one. It must be validated "
                "again on this clinic's patients before it gives any risk."
            )
        history = self.history(manifest.condition)
        if history.pooled_here(manifest.id):
            return text(
                "It was trained on cohort files. Give it to the clinics with More > Save for another clinic. "
                "Each one, this one too, must validate it on its own patients before it is used."
            )
        if history.received(manifest.id):
            return text("A received pack must be validated on this clinic's own patients before it is used.")
        return None

    def _require_current(self, manifest: Manifest, activation: Activation, history: History) -> None:
        """A validation that lifts an objection does not bring back the recalibration from before it."""
        trials = history.trials_of(manifest.id)
        then, since = trials[: activation.trial], trials[activation.trial :]
        if since and (self._objection(manifest, then) or not all(trial.passed for trial in since)):
            raise UserError(text("This model has been validated again, and waits to be activated."))

    def _trial_file(self, trial: Trial) -> Path:
        return self.folder / f"{trial.pack}@{trial.number}.json"  # no pack's name holds an @

    def _load(self, folder: Path) -> Pack:
        pack = load_pack(folder)
        if pack.manifest.practice and not self.practice:
            raise UserError(text("A practice pack runs in practice mode only."))
        require_compatible(pack)
        return pack

    def _read_index(self) -> _Index:
        index = self._stored_index()
        for kept in kept_trials(self.data):
            history = index.of(kept.condition)
            if kept.trial.number > len(history.trials_of(kept.trial.pack)):
                history.trials.append(kept.trial)
        return index

    def _stored_index(self) -> _Index:
        file = self.folder / INDEX
        try:
            return msgspec.json.decode(patiently(file.read_bytes), type=_Index)
        except FileNotFoundError:
            return _Index()
        except (OSError, ValueError):
            raise UserError(
                text(
                    "The list of active models, {path}, is damaged. Restore it from a backup.", path=str(file)
                )
            ) from None

    def _save(self, index: _Index) -> None:
        make_folder(self.folder)
        write_whole(self.folder / INDEX, msgspec.json.format(msgspec.json.encode(index), indent=1))


def is_proven(manifest: Manifest) -> bool:
    """Whether today's gate judged it, and not the first release's."""
    return manifest.validation.gate > 1


def _doubted(manifest: Manifest) -> bool:
    """Whether the first gate may have passed it wrongly.

    That gate took a photo's site, camera or date for a gain, missed near-duplicate photos, and never asked
    a pack to beat the bundled model that it displaces.
    """
    if is_proven(manifest):
        return False
    return bool(manifest.views) or any(it.manifest.condition == manifest.condition for it in bundled_packs())


def _written(folder: Path) -> date:
    """Copying a pack can only make this later."""
    return min(date.fromtimestamp((folder / MANIFEST).stat().st_mtime), date.today())


def _copy(source: Path, manifest: Manifest, target: Path) -> None:
    make_folder(target.parent)
    with write_faults(target), temporary_folder(target.parent, ".") as scratch:
        make_folder(copy := scratch / "new")
        for name in (*manifest.files, MANIFEST):
            patiently(shutil.copyfile, source / name, copy / name)
        if target.exists():
            patiently(target.rename, scratch / "old")
        patiently(copy.rename, target)
