"""`model.json`: everything of a trained pack that is not a network."""

from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct, field

from models.intake import Intake
from models.risk.model_input import Photos
from models.risk.pack import Name, damaged
from models.risk.photo import wording
from models.risk.photo.baseline import Regression
from models.risk.photo.familiarity import FeatureGaussian
from models.risk.photo.layouts import LAYOUTS, Layout
from models.subject import View
from resources.held_files import patiently

FILE = "model.json"
CLASSIFIER = "classifier.onnx"
ENCODER_PREFIX = "encoder-"


class InputSpec(Struct, frozen=True):
    """How a patient becomes a method's input. A cohort settles it, and the station keeps to it."""

    method: str
    photos: bool = True  # only `selectornet` can do without
    words: Literal["physician", "findings"] | None = None

    @property
    def layout(self) -> Layout:
        return LAYOUTS[self.method] if self.photos else Layout({}, answers=LAYOUTS[self.method].answers)

    def phrases(self, intake: Intake, photos: Photos) -> list[str]:
        if self.words == "findings":
            return wording.phrases(wording.from_findings(photos["tongue"].findings))
        return wording.phrases(intake.description)


class ModelSpec(Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    input_spec: InputSpec = field(name="reading")
    encoders: dict[str, Name]  # the file of each stream; streams share a frozen encoder
    vocabulary: dict[str, int]
    any_length: bool = False  # release 0.1.0's text encoder reads `wording.LENGTH` tokens, and no fewer
    variants: list[str]
    model: Regression  # on the risk factors and the method's scores
    baseline: Regression
    method_alone: Regression
    # For each view, that of its appearance and that of its encoder's mean token.
    gaussians: dict[View, tuple[FeatureGaussian, FeatureGaussian]] = field(name="clouds")
    # Reference patients for SHAP. Each is the mean of several real ones.
    named_background: list[list[float]]  # the factors' columns, then the measurements
    deep_background: dict[str, list[list[float]]]  # by branch; one row stands for all of them

    def save(self, folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(self))

    @classmethod
    def load(cls, folder: Path) -> "ModelSpec":
        try:
            return msgspec.json.decode(patiently((folder / FILE).read_bytes), type=cls)
        except (OSError, ValueError):
            raise damaged(folder, FILE) from None


def branch_file(branch: str) -> str:
    return f"branch-{branch}.onnx"


def variant_file(variant: str) -> str:
    return f"variant-{variant}.onnx"
