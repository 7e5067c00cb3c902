"""The Models page's questions: how to train, how to activate, and the validation report."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from app.packs.administration import default_method
from app.packs.library import site_settings_error
from app.packs.protocol import TrainingPlan
from app.ui.dialogs import Dialog, choose_destination, choose_folder
from app.ui.paper import sheet
from app.ui.records.forms import form
from app.ui.widgets import ChoiceButtons, button, column, combo, label, row, scrolled
from models.risk.pack import Pack
from models.risk.result import PRACTICE, THRESHOLD_NAMES, class_name, condition_name
from models.validation.figures import Evaluation, OperatingPoint
from resources.files import SHARED
from resources.language import Language, text
from resources.outputs import agreed, write_output

_METHODS = {
    "gated-fusion": text("gated-fusion: tongue and face"),
    "tonguenet": text("tonguenet: tongue and age"),
    "selectornet": text("selectornet: tongue and body measurements"),
    "cmpod": text("cmpod: tongue and description"),
    "face-regions": text("face-regions: regions of the face"),
}


class TrainDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        say: Language,
        condition: str,
        attempt: int,
        then: Callable[[TrainingPlan], object],
    ) -> None:
        self._folder: str | None = None
        self.method = combo({method: say(name) for method, name in _METHODS.items()})
        self.method.setCurrentIndex(self.method.findData(default_method(condition)))
        self.method.setEnabled(condition != PRACTICE)
        budgets = {"quick": say("Quick (minutes)"), "full": say("Full (needs a GPU, or days)")}
        self.budget = ChoiceButtons(budgets, "quick", optional=False)
        self._weights = label(say("Downloaded once from the Hugging Face hub"), wrap=True)
        choose = button(
            say("Use a folder…"), lambda: choose_folder(self, say("Pretrained weights"), self.use_weights)
        )
        fields = form(
            (say("Method"), self.method),
            (say("Budget"), self.budget),
            (say("Pretrained weights"), row((self._weights, 1), choose)),
        )
        words = say(
            "This is attempt {attempt}, and the card will say so. Screening goes on meanwhile, "
            "and no patient data leaves this computer.",
            attempt=attempt,
        )
        title = say("Train a model: {name}", name=condition_name(condition))
        super().__init__(
            parent, say, title, fields, label(words, "muted", True), action=say("Start training")
        )
        self.setMinimumWidth(620)
        self.accepted.connect(
            lambda: then(
                TrainingPlan(condition, self.method.currentData(), self.budget.value(), self._folder)
            )
        )

    def use_weights(self, folder: Path) -> None:
        self._folder = str(folder.absolute())
        self._weights.setText(self._folder)


class ActivateDialog(Dialog):
    """Neither prevalence nor threshold has a default: the cohort's own would be wrong for a clinic."""

    def __init__(
        self,
        parent: QWidget,
        say: Language,
        pack: Pack,
        evaluation: Evaluation,
        then: Callable[[list[float], str | None], object],
    ) -> None:
        self._manifest = manifest = pack.manifest
        self._points = {name: evaluation.by_class[0].model.points[name] for name in manifest.thresholds}
        asked = manifest.classes[1:] if len(manifest.classes) == 2 else manifest.classes
        self.shares = [QDoubleSpinBox(decimals=1, maximum=99.9, suffix=" %") for _ in asked]
        names = [say("Prevalence here") if len(asked) == 1 else say(class_name(name)) for name in asked]
        lines: list[tuple[str, QWidget]] = list(zip(names, self.shares, strict=True))
        for box in self.shares:
            box.setSpecialValueText(" ")  # blank until it is given
            box.valueChanged.connect(self._show_effect)
        self.threshold = (
            ChoiceButtons({name: say(THRESHOLD_NAMES[name]) for name in self._points})
            if self._points
            else None
        )
        self._effect = label(role="strong", wrap=True)
        self._effect.setMinimumHeight(44)
        if self.threshold:
            self.threshold.chosen.connect(self._show_effect)
            lines.append((say("Threshold"), self.threshold))
        words = say(
            "Give the share of this clinic's screened patients who have the outcome. The cohort's share "
            "is usually far higher, and every probability is corrected to yours."
        )
        title = say("Activate {name}", name=manifest.title)
        super().__init__(
            parent, say, title, label(words, wrap=True), form(*lines), self._effect, action=say("Activate")
        )
        self.accepted.connect(lambda: then(self.prevalence, self.chosen_threshold))

    def act(self) -> None:
        if fault := site_settings_error(self._manifest, self.prevalence, self.chosen_threshold):
            self.complain(fault)
        else:
            self.accept()

    @property
    def prevalence(self) -> list[float]:
        given = [box.value() / 100 for box in self.shares]
        return [1 - given[0], *given] if len(given) == 1 else given

    @property
    def chosen_threshold(self) -> str | None:
        return self.threshold.value() if self.threshold else None

    def _show_effect(self) -> None:
        self.banner.clear()
        point, share = self._points.get(self.chosen_threshold or ""), self.prevalence[-1]
        self._effect.setText(self._in_a_thousand(point, share) if point and share else "")

    def _in_a_thousand(self, point: OperatingPoint, share: float) -> str:
        found, cleared = point.sensitivity.value, point.specificity.value
        return self._say(
            "Of 1,000 patients here, about {found:.0f} cases would be flagged and {missed:.0f} missed, "
            "with {false:.0f} false alarms.",
            found=1000 * share * found,
            missed=1000 * share * (1 - found),
            false=1000 * (1 - share) * (1 - cleared),
        )


class ReportDialog(Dialog):
    def __init__(
        self, parent: QWidget, say: Language, name: str, pdf: bytes, pages: Sequence[QImage]
    ) -> None:
        self._name, self._pdf = name, pdf
        sheets = [sheet(page, parent.devicePixelRatioF()) for page in pages]
        paper = scrolled(column(*sheets))
        paper.setMinimumWidth(sheets[0].sizeHint().width() + 20)
        super().__init__(parent, say, say("Validation report"), (paper, 1), action=say("Save PDF…"))
        self.resize(self.sizeHint().width(), parent.window().height() - 40)

    def act(self) -> None:
        choose_destination(self, self.windowTitle(), self._name, "PDF (*.pdf)", self._save)

    def _save(self, path: Path) -> None:
        self.background.run(partial(write_output, path, self._pdf, agreed, SHARED), self.succeed)
