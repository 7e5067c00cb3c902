"""Tongue and age: a ViT and a ResNet aligned with the description, then an RBF SVM."""

from collections.abc import Sequence

import numpy as np
import torch
from imblearn.over_sampling import BorderlineSMOTE
from sklearn.svm import SVC
from torch import Tensor, nn
from torch.nn import functional

from models.training.methods.method import Branch, Method, TrainingSet
from models.training.networks.augmentation import Augmentation
from models.training.networks.encoders import mean_token
from models.training.networks.layers import Projection, side_by_side, zeroed
from models.training.networks.loop import Criterion, Schedule, adamw
from resources.language import text

WIDTH = 32  # of the shared space
CONTRASTIVE_WEIGHT = 0.2
TEMPERATURE = 0.07  # CLIP's
NEIGHBOURS = 7
LOGIT_SCALE = 8  # the head reads vectors of length 1


class Aligned(Branch):
    """Both encoders in one space. The words shape it in training, and are not needed afterwards."""

    def __init__(self, samples: Sequence[Tensor], classes: int) -> None:
        super().__init__()
        self.vit, self.resnet, self.words = (Projection(mean_token(sample), WIDTH) for sample in samples)
        self.dropout, self.head = nn.Dropout(0.2), zeroed(nn.Linear(WIDTH, classes))

    def forward(self, vit: Tensor, resnet: Tensor) -> Tensor:
        return functional.normalize((self.vit(mean_token(vit)) + self.resnet(mean_token(resnet))).flatten(1))

    def loss(self, criterion: Criterion, outcomes: Tensor, *tokens: Tensor) -> Tensor:
        pictures = self(*tokens[:2])
        words = functional.normalize(self.words(mean_token(tokens[2])).flatten(1))
        likeness, pairs = pictures @ words.T / TEMPERATURE, torch.arange(len(words), device=words.device)
        contrastive = sum(functional.cross_entropy(each, pairs) for each in (likeness, likeness.T)) / 2
        classifying = criterion(LOGIT_SCALE * self.head(self.dropout(pictures)), outcomes)
        # When to stop is told by the outcome alone.
        return classifying + CONTRASTIVE_WEIGHT * contrastive if self.training else classifying


class Svm(nn.Module):
    """scikit-learn's RBF SVM, one class against the rest, as tensor operations that OpenCV runs."""

    def __init__(self, points: Tensor, outcomes: Tensor, classes: int) -> None:
        super().__init__()
        self.gamma = 1 / max(float(points.var(0).sum()), 1e-6)
        rows, labels = _oversampled(points.numpy(), outcomes.numpy())
        duals, intercepts = np.zeros((classes, len(rows))), np.zeros(classes)
        for k in [1] if classes == 2 else np.unique(labels):
            machine = SVC(gamma=self.gamma, class_weight="balanced").fit(rows, labels == k)
            duals[k, machine.support_], intercepts[k] = machine.dual_coef_[0], machine.intercept_[0]
        support = duals.any(axis=0)
        buffers = {"support": rows[support].T, "duals": duals[:, support].T, "intercepts": intercepts}
        for name, array in buffers.items():
            self.register_buffer(name, torch.tensor(array, dtype=torch.float32))

    def forward(self, rows: Tensor) -> dict[str, Tensor]:
        own, theirs = (rows * rows).sum(1, keepdim=True), (self.support * self.support).sum(0, keepdim=True)
        kernel = (rows @ (2 * self.gamma * self.support) - self.gamma * theirs - self.gamma * own).exp()
        return {"scores": kernel @ self.duals + self.intercepts}


def _oversampled(rows: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    fewest = int(np.unique(labels, return_counts=True)[1].min())
    if fewest <= NEIGHBOURS:
        return rows, labels
    sampler = BorderlineSMOTE(k_neighbors=NEIGHBOURS, random_state=int(torch.randint(2**31, ())))
    return sampler.fit_resample(rows, labels)


def _of_unit_variance(data: TrainingSet, block: nn.Linear) -> nn.Linear:
    """In total. This is what "equal weights" must mean, or age would be lost among the other columns."""
    spread = block(data.rows).var(0).sum().sqrt() + 1e-6
    block.weight /= spread
    block.bias /= spread
    return block


def classifier(data: TrainingSet, variant: str | None) -> nn.Module:
    named = [] if variant == "deep" else [data.measured["tongue"], data.answers]
    blocks = [data.standardised(columns) for columns in named if columns]
    if variant != "static":
        blocks.append(data.selection(data.deep["tongue"], torch.eye(WIDTH), torch.zeros(WIDTH)))
    first = side_by_side(*(_of_unit_variance(data, block) for block in blocks))
    return nn.Sequential(first, Svm(first(data.rows), data.outcomes, data.classes))


METHOD = Method(
    text(
        "Method tonguenet: a ViT and a ResNet aligned with descriptions, colour, cracks and age, and an SVM."
    ),
    Aligned,
    Schedule(adamw(3e-3, 0.01), 20, 4),
    lambda _: Schedule(adamw(2e-5, 0.01), 50, 10, 32),
    Augmentation(turn_degrees=15, saturation_and_value=0.25),
    classifier,
)
