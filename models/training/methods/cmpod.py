"""Tongue and description: ViT patches query BERT tokens in one cross-attention block."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.risk.photo.layouts import FUSION_WIDTH as WIDTH
from models.risk.photo.pictures import GRID
from models.risk.photo.wording import LENGTH
from models.training.methods.method import Branch, Method, TrainingSet
from models.training.networks.augmentation import Augmentation
from models.training.networks.encoders import NEVER, mean_token, presence
from models.training.networks.layers import ClassScores, Projection, zeroed
from models.training.networks.loop import Criterion, Schedule, adamw
from resources.language import text

HEADS = 2
PATCHES = GRID * GRID
_SIZES = [PATCHES * WIDTH, LENGTH, LENGTH * WIDTH]  # the patches, which words are present, and the words
_SHARPNESS = 8  # of the soft stand-in for "this patch won the max pooling"


class CrossAttention(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.join = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.feed_forward = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH))
        self.first_norm, self.second_norm = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.head = nn.Sequential(nn.Dropout(0.1), zeroed(nn.Linear(WIDTH, classes)))

    def attend(self, patches: Tensor, present: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """The fused patches, and each one's attention to each word."""
        query, key, value = map(_by_head, (self.query(patches), self.key(words), self.value(words)))
        absent = ((1 - present) * NEVER).unsqueeze(1).unsqueeze(1)
        attention = functional.softmax(query @ key.transpose(2, 3) * (WIDTH // HEADS) ** -0.5 + absent, 3)
        heard = (attention @ value).transpose(1, 2).reshape(-1, PATCHES, WIDTH)
        fused = self.first_norm(patches + self.join(heard))
        return self.second_norm(fused + self.feed_forward(fused)), attention

    def scores(self, fused: Tensor) -> Tensor:
        pooled = fused.amax(1)
        return self.head(pooled - pooled.mean(1, keepdim=True))

    def forward(self, rows: Tensor) -> dict[str, Tensor]:
        patches, present, words = rows[:, : sum(_SIZES)].split(_SIZES, 1)
        fused, attention = self.attend(
            patches.reshape(-1, PATCHES, WIDTH), present, words.reshape(-1, LENGTH, WIDTH)
        )
        by_patch = functional.softmax(fused.transpose(1, 2) * _SHARPNESS, 2).mean(1)
        by_word = (by_patch.unsqueeze(1) @ attention.mean(1)).flatten(1)
        return {"scores": self.scores(fused), "weights": torch.cat([by_patch, by_word], 1)}


def _by_head(tokens: Tensor) -> Tensor:
    return tokens.reshape(-1, int(tokens.shape[1]), HEADS, WIDTH // HEADS).transpose(1, 2)


class Fusion(Branch):
    """Its features are the attention's inputs, so that SHAP can take zones and phrases away.

    The mean token of each encoder follows them, for the one-sided variants.
    """

    def __init__(self, samples: Sequence[Tensor], classes: int) -> None:
        super().__init__()
        self.patches, self.words = (Projection(sample, WIDTH) for sample in samples)
        self.attention = CrossAttention(classes)

    def forward(self, patches: Tensor, words: Tensor) -> Tensor:
        means = mean_token(patches), mean_token(words)
        parts = (self.patches(patches), presence(words), self.words(words), *means)
        return torch.cat([part.flatten(1) for part in parts], 1)

    def loss(self, criterion: Criterion, outcomes: Tensor, *tokens: Tensor) -> Tensor:
        present = presence(tokens[1]).flatten(1)
        longest = int(present.sum(1).max())
        patches, words = self.patches(tokens[0]), self.words(tokens[1][:, :longest])
        present = present[:, :longest]
        if self.training:  # it must know what a missing zone or phrase is, since SHAP will ask
            patches = patches * _kept(patches).unsqueeze(2)
            present = present * _kept(present).index_fill(1, present.new_zeros(1).long(), 1)
        return criterion(self.attention.scores(self.attention.attend(patches, present, words)[0]), outcomes)


def _kept(tokens: Tensor) -> Tensor:
    """Most patients keep nearly all their tokens, and one in twenty keeps none."""
    lost = (torch.rand(len(tokens), 1, device=tokens.device) / 0.95) ** 6
    return (torch.rand(tokens.shape[:2], device=tokens.device) >= lost).float()


def classifier(data: TrainingSet, variant: str | None) -> nn.Module:
    fusion = data.branches["fusion"]
    if variant is None:
        return fusion.attention
    means, image = data.deep["fusion"][sum(_SIZES) :], fusion.patches.in_features
    return ClassScores(data.linear(means[:image] if variant == "image" else means[image:], penalty=100))


METHOD = Method(
    text("Method cmpod: a ViT's patches of the tongue attend to BERT's reading of its description."),
    Fusion,
    Schedule(adamw(5e-3, 0.01), 16, 4),
    lambda _: Schedule(adamw(3e-4, 0.01), 300, 25, 64),
    Augmentation(turn_degrees=15, flip=True),
    classifier,
)
