"""The clinic's packs, in the `packs` folder of its data, and which of them are active."""

import math
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from models.risk.assessor import RiskAssessor
from models.risk.pack import MANIFEST, Manifest, Name, Pack, SiteSettings, load_pack, read_manifest
from models.risk.photo.compatibility import require_compatible
from resources.files import make_folder, write_faults, write_whole
from resources.language import Text, UserError, text

MIN_PREVALENCE = 0.001  # below this, a cohort of hundreds says nothing about the site's probabilities
INDEX = "library.json"


class Activation(Struct, frozen=True):
    pack: Name
    site: SiteSettings
    by: str
    at: datetime


class History(Struct):
    attempts: int = 0  # never goes down, whatever is removed
    activations: list[Activation] = []  # the last is in force; rolling back drops it

    @property
    def in_force(self) -> Activation | None:
        return self.activations[-1] if self.activations else None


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

    def add(self, source: Path) -> Pack:
        """Copy a pack in. It counts as an attempt whether or not it passed the gate."""
        manifest, index = self._load(source).manifest, self._read_index()
        if not manifest.validation.gain:
            raise UserError(text("The model pack {pack} was not trained by a clinic.", pack=source.name))
        target = self.folder / manifest.id
        existing = next((pack.manifest for pack in self.packs() if pack.folder == target), None)
        if existing is None:
            history = index.of(manifest.condition)
            history.attempts = max(history.attempts + 1, manifest.attempt)
        elif existing != manifest:
            raise UserError(text("Another pack named {pack} is here already.", pack=manifest.id))
        self._copy(source, manifest, target)  # the same pack again mends a damaged copy
        self._save(index)
        return Pack(target, manifest)

    def activate(self, pack_id: str, prevalence: Sequence[float], threshold: str | None, by: str) -> None:
        manifest = self._usable(pack_id).manifest
        if error := site_settings_error(manifest, prevalence, threshold):
            raise UserError(error)
        index, site = self._read_index(), SiteSettings(tuple(prevalence), threshold)
        index.of(manifest.condition).activations.append(
            Activation(pack_id, site, by, datetime.now().astimezone())
        )
        self._save(index)

    def roll_back(self, condition: str) -> None:
        """To what was in force before the last activation, and in the end to no pack of the clinic's."""
        index = self._read_index()
        del index.of(condition).activations[-1:]
        self._save(index)

    def remove(self, pack: Pack) -> None:
        if any(each.pack == pack.manifest.id for each in self.history(pack.manifest.condition).activations):
            raise UserError(text("This pack is in use, or is kept for rolling back to."))
        shutil.rmtree(self.folder / pack.manifest.id)

    def active(self) -> tuple[list[Pack], dict[str, Text]]:
        """The active packs, each checked again, and by condition why any was refused."""
        packs, refused = [], {}
        for condition, history in self._read_index().conditions.items():
            if activation := history.in_force:
                try:
                    pack = self._usable(activation.pack)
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
            raise UserError(
                text("This pack did no better than risk factors alone, so it cannot be activated.")
            )
        return pack

    def _load(self, folder: Path) -> Pack:
        pack = load_pack(folder)
        if pack.manifest.practice and not self.practice:
            raise UserError(text("A practice pack runs in practice mode only."))
        require_compatible(pack)
        return pack

    def _copy(self, source: Path, manifest: Manifest, target: Path) -> None:
        make_folder(self.folder)
        with write_faults(target), tempfile.TemporaryDirectory(prefix=".", dir=self.folder) as scratch:
            make_folder(copy := Path(scratch, "new"))
            for name in (*manifest.files, MANIFEST):
                shutil.copyfile(source / name, copy / name)
            if target.exists():
                target.rename(Path(scratch, "old"))
            copy.rename(target)

    def _read_index(self) -> _Index:
        file = self.folder / INDEX
        try:
            return msgspec.json.decode(file.read_bytes(), type=_Index)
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
