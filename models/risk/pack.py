"""A model pack: a folder with a manifest, a card, and the files whose sums the manifest holds."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from models.measurements.versions import is_newer
from models.risk.card import Card, card_markdown
from models.subject import View
from resources import FOLDER
from resources.digests import file_digest
from resources.held_files import patiently
from resources.language import CODES, Language, Text, UserError, Value, text
from resources.weights import in_use

MANIFEST = "manifest.json"
CARD = "card.md"
BUNDLED = FOLDER / "packs"
_LEAST = 1e-12  # of a probability, so that a recalibration can still move it
_SCALING_ROUNDS = 300  # enough to settle even where a model parts the classes almost perfectly
_WEIGHTING_ROUNDS = 30

Name = Annotated[str, Meta(pattern=r"\A\w[\w.-]{0,99}\Z")]  # safe as a file's or a folder's name
Probability = Annotated[float, Meta(ge=0, le=1)]


class Estimate(Struct, frozen=True):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def show(self, decimals: int = 3, sign: str = "") -> Text:
        value, low, high = (f"{number:{sign}.{decimals}f}" for number in (self.value, self.low, self.high))
        return text("{value} ({low} to {high})", value=value, low=low, high=high)


class Input(Struct, frozen=True, omit_defaults=True):
    """A patient field or a ratio that the model needs, with the values that it has seen."""

    name: str
    range: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()


class Validation(Struct, frozen=True):
    """On patients that the model was not fitted on."""

    patients: int
    cases: int
    auc: Estimate
    usable: bool = True
    reason: Text | None = None  # the gate's verdict
    baseline_auc: Estimate | None = None
    gain: Estimate | None = None  # paired, over the baseline
    gate: int = 1  # the version of the gate that judged it


class Manifest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    id: Name
    condition: str  # one of CONDITIONS, or the outcome column of a clinic's own study
    title: Text
    method: str  # "equation", or one of the five methods
    practice: bool = False
    attempt: int = 1
    classes: tuple[str, ...] = ("no", "yes")
    class_shares: tuple[Probability, ...]  # in the cohort that calibrated the probabilities
    inputs: tuple[Input, ...]
    exclusions: tuple[str, ...] = ()  # yes/no fields
    views: tuple[View, ...] = ()
    calibrated: bool = False  # trained on colour-calibrated photos alone
    measurements_version: int | None = None
    thresholds: dict[str, Probability] = {}  # "youden", "rule_out", "rule_in", at `class_shares`
    validation: Validation
    card: Card
    files: dict[Name, str] = {}  # SHA-256 by file name


class _Versions(Struct):
    """The part of a manifest that every version can read."""

    format: int = 1
    measurements_version: int | None = None


class Recalibration(Struct, frozen=True):
    """Each class's log-probability is multiplied by the slope, and that class's intercept is added."""

    slope: Annotated[float, Meta(gt=0)]
    intercepts: tuple[float, ...]

    def apply(self, probabilities: NDArray[np.floating]) -> NDArray[np.floating]:
        """The classes are the last axis."""
        weighted = probabilities.clip(_LEAST) ** self.slope * np.exp(self.intercepts)
        return weighted / weighted.sum(axis=-1, keepdims=True)

    def shifted(self, commoner: NDArray[np.floating]) -> "Recalibration":
        """Bayes' rule, for a population in which each class is so many times commoner."""
        return Recalibration(self.slope, tuple((self.intercepts + np.log(commoner)).tolist()))

    def with_mean(self, prevalence: Sequence[float], probabilities: NDArray[np.floating]) -> "Recalibration":
        """Shifted until the mean of these patients' probabilities is the prevalence."""
        moved = self
        for _ in range(_SCALING_ROUNDS):
            moved = moved.shifted(np.divide(prevalence, moved.apply(probabilities).mean(axis=0)))
        return moved


class LocalTest(Struct, frozen=True):
    """How a pack did on the clinic's own patients."""

    auc: Estimate
    patients: int


class SiteSettings(Struct, frozen=True, omit_defaults=True):
    """What is settled on activating a pack. Release 0.1.0 stored only the first two."""

    prevalence: Annotated[tuple[Annotated[float, Meta(gt=0, lt=1)], ...], Meta(min_length=2)]  # by class
    threshold: str | None = None  # a key of the manifest's thresholds
    recalibration: Recalibration | None = None  # by default, Bayes' rule from the cohort's shares
    level: Probability | None = None  # that threshold as chosen here, in place of the manifest's
    tested: LocalTest | None = None


@dataclass(frozen=True)
class Pack:
    folder: Path
    manifest: Manifest
    site: SiteSettings | None = None

    def at_site(self, probabilities: NDArray[np.floating]) -> NDArray[np.floating]:
        """The probabilities that the clinic shows, from the pack's own. The classes are the last axis."""
        if self.site is None:
            return probabilities
        unchanged = Recalibration(1.0, (0.0,) * len(self.site.prevalence))
        commoner = np.divide(self.site.prevalence, self.manifest.class_shares)
        return (self.site.recalibration or unchanged.shifted(commoner)).apply(probabilities)

    def reference_weights(self, probabilities: NDArray[np.floating]) -> NDArray[np.floating] | None:
        """For SHAP's reference patients, who are the cohort's. So weighted, they stand for the clinic's."""
        if self.site is None:
            return None
        shown, weights = self.at_site(probabilities), np.ones(len(probabilities))
        for _ in range(_WEIGHTING_ROUNDS):
            weights *= shown @ np.divide(self.site.prevalence, np.average(shown, 0, weights))
        return weights

    @property
    def threshold(self) -> float | None:
        """The chosen threshold, moved with the probabilities so that it parts the same patients."""
        if self.site is None or self.site.threshold is None:
            return None
        level = self.manifest.thresholds[self.site.threshold] if self.site.level is None else self.site.level
        return float(self.at_site(np.array([1 - level, level]))[1])

    @property
    def basis(self) -> Text:
        """One line on what a model is and how well it did: at this clinic, if it was tested here."""
        manifest, local = self.manifest, self.site.tested if self.site else None
        tested = local or manifest.validation
        values: dict[str, Value] = {
            "title": manifest.title,
            "photos": text("uses the photos") if manifest.views else text("does not use the photos"),
            "auc": tested.auc.show(2),
            "patients": tested.patients,
        }
        if local:
            return text(
                "{title}; {photos}. AUC {auc} in {patients:,} of this clinic's patients that it was not "
                "fitted on.",
                **values,
            )
        return text("{title}; {photos}. AUC {auc} in {patients:,} patients it was not fitted on.", **values)


def write_pack(folder: Path, manifest: Manifest) -> Pack:
    """Seal a folder that already holds the model's files. Subfolders are no part of the pack."""
    pages = (card_markdown(manifest.title, manifest.card, Language(code)) for code in CODES)
    (folder / CARD).write_bytes("\n".join(pages).encode())
    files = {f.name: file_digest(f) for f in sorted(folder.iterdir()) if f.is_file() and f.name != MANIFEST}
    content = msgspec.to_builtins(manifest) | {"files": files}
    sealed = msgspec.json.encode(content | {"seal": _seal(content)})
    (folder / MANIFEST).write_bytes(msgspec.json.format(sealed, indent=1) + b"\n")
    return Pack(folder, read_manifest(folder))


def load_pack(folder: Path) -> Pack:
    """A pack that is whole, and not from a newer version. See also `require_compatible`."""
    manifest = read_manifest(folder)
    for name, expected in manifest.files.items():
        if not (folder / name).is_file() or file_digest(folder / name) != expected:
            raise damaged(folder, name)
    return Pack(folder, manifest)


def read_manifest(folder: Path) -> Manifest:
    """The manifest alone, without reading the model's large files."""
    try:
        content = msgspec.json.decode(patiently((folder / MANIFEST).read_bytes))
        if isinstance(content, dict) and content.pop("seal", None) == _seal(content):
            _refuse_newer(folder, msgspec.convert(content, _Versions))
            return msgspec.convert(content, Manifest)
    except OSError:
        raise UserError(text("There is no model pack at {path}.", path=str(folder))) from None
    except msgspec.ValidationError as error:
        raise UserError(
            text(
                "The model pack {pack} is not in this version's format: {cause}.",
                pack=folder.name,
                cause=str(error),
            )
        ) from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        pass
    raise damaged(folder, MANIFEST)


def bundled_packs() -> list[Pack]:
    return [load_pack(manifest.parent) for manifest in sorted(in_use(BUNDLED).glob(f"*/{MANIFEST}"))]


def _refuse_newer(folder: Path, versions: _Versions) -> None:
    if versions.format > 1 or is_newer(versions.measurements_version or 0):
        raise UserError(
            text(
                "The model pack {pack} comes from a newer version of Wangzhen. Update this station.",
                pack=folder.name,
            )
        )


def damaged(folder: Path, file: str) -> UserError:
    return UserError(
        text("The model pack {pack} is damaged: {file} is missing or changed.", pack=folder.name, file=file)
    )


def _seal(content: dict[str, object]) -> str:
    """The manifest's own sum. It finds damage; it is no signature."""
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()
