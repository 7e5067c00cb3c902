"""Train the tongue map: `python -m models.recipes.findings.tongue_map DATASETS`.

Beside the shipped network, it leaves in the work folder one network for each instrument that has never seen
that instrument. The grades are fitted on their answers.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from models.measurements.tongue_map import COPIES, INPUT_SIDE, MAP_SIDE, SCORES, WEIGHTS
from models.recipes.cpu_speed import half_precision, quick_depthwise
from models.recipes.findings.examples import FULL, UNKNOWN, Examples, prepare
from models.recipes.findings.folds import FOLD_OF, WORK, is_left_out, network_without
from models.recipes.findings.labels import Answers, teaching_labels
from models.recipes.findings.network import MapLayers, MapNetwork
from models.recipes.findings.targets import CUTS
from models.recipes.findings.tongues import INSTRUMENTS, found_tongues
from models.recipes.options import recipe_parser
from models.subject import Subject
from models.training.cache import FolderCache
from models.training.networks import encoders, loop
from models.training.networks.checkpoint import Checkpoint
from models.training.networks.export import export_onnx
from resources.files import replacing

STEPS = 2400
_COPIES = {"chinrest": 16, "lower-face": 20, "tonguexpert": 8, "reshoots": 24}
_TONGUES = 12  # a step, each in two plain copies; as many others come painted
_PEAK_RATE, _CHECKPOINT_STEPS = 2e-3, 250
_MOST_WEIGHT = 5  # of a rare answer
_AGREEMENT_WEIGHT, _PLACE_WEIGHT = 0.1, 10


def main() -> None:
    parser = recipe_parser(__doc__, WEIGHTS)
    parser.add_argument("--work", type=Path, default=WORK, help="keeps finished stages")
    parser.add_argument("--steps", type=int, default=STEPS)
    options = parser.parse_args()
    datasets, work = options.datasets, options.work
    examples = {
        name: examples_of(
            found_tongues(datasets, name), teaching_labels(datasets, name), _COPIES[name], work / f"{name}.pt"
        )
        for name in INSTRUMENTS
    }
    for fold in (*dict.fromkeys(FOLD_OF.values()), None):
        network = trained(examples, partial(is_left_out, fold=fold), f"without {fold}", options.steps, work)
        export(network, network_without(fold, work) if fold else options.out)


def examples_of(
    tongues: Iterable[tuple[str, Subject]], labels: Mapping[str, Answers], copies: int, cached: Path
) -> Examples:
    if not cached.exists():
        cached.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cached) as partial_file, partial_file.open("wb") as file:
            torch.save(vars(prepare(tongues, labels, copies)), file)
    return Examples(**torch.load(cached, weights_only=True, mmap=True))


@dataclass(frozen=True)
class _Source:
    examples: Examples
    rows: Tensor  # those that are learned from
    weights: Tensor  # cuts x (no, yes)

    @classmethod
    def of(cls, examples: Examples, rows: list[int]) -> "_Source":
        """Within an instrument both answers weigh alike, so that its look cannot stand in for either."""
        cuts = examples.cuts[rows].flatten(0, 1)
        counts = torch.stack([(cuts == 0).sum(0), (cuts == 1).sum(0)], 1) + 1
        return cls(
            examples, torch.tensor(rows), (counts.float().mean(1, True) / counts).clamp(max=_MOST_WEIGHT)
        )

    def draw(self) -> list[Tensor]:
        """Two plain copies of one tongue, and a painted one of another."""
        examples, plain = self.examples, self.examples.plain_copies
        rows = self.rows[torch.randint(len(self.rows), (2,))][[0, 0, 1]]
        copies = torch.cat([torch.randperm(plain)[:2], torch.randint(plain, examples.cuts.shape[1], (1,))])
        cuts = examples.cuts[rows, copies]
        weights = torch.where(cuts == 1, self.weights[:, 1], self.weights[:, 0]) * ~cuts.isnan()
        pictures = (examples.fine, examples.coarse, examples.windows, examples.layers)
        return [*(each[rows, copies] for each in pictures), cuts.nan_to_num(), weights]


def trained(
    examples: Mapping[str, Examples], left_out: Callable[[str, str], bool], title: str, steps: int, work: Path
) -> MapLayers:
    """`left_out` is asked of each instrument and photo."""
    torch.manual_seed(0)
    device = encoders.device()
    network, sources = MapLayers().to(device), []
    for instrument, each in examples.items():
        if rows := [row for row, name in enumerate(each.names) if not left_out(instrument, name)]:
            sources.append(_Source.of(each, rows))
    shares = torch.tensor([len(source.rows) ** 0.7 for source in sources])

    def steps_from(first: int) -> loop.Steps:
        for step in range(first, steps):
            torch.manual_seed(step)
            drawn = [sources[each].draw() for each in shares.multinomial(_TONGUES, replacement=True)]
            fine, coarse, windows, layers, cuts, weights = (
                torch.cat(each).to(device) for each in zip(*drawn, strict=True)
            )
            with half_precision() as autocast:
                kind = torch.bfloat16 if torch.is_autocast_enabled(autocast.device) else torch.float32
                scores, places = network(fine.to(kind), coarse.to(kind), windows / 255)
            disagreement = functional.smooth_l1_loss(scores[0::3], scores[1::3], reduction="sum") / _TONGUES
            yield (
                _PEAK_RATE * min((step + 1) / 40, 1 - step / steps),
                _cut_loss(scores, cuts, weights)
                + _PLACE_WEIGHT * _place_loss(places, layers, windows / 255)
                + _AGREEMENT_WEIGHT * min(3 * step / steps, 1) * disagreement,
            )

    name = f"{title}, {steps} steps"
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    with quick_depthwise(network):
        checkpoint = Checkpoint(FolderCache(work), name, interval_s=0)
        loop.train(network, optimiser, steps_from, _CHECKPOINT_STEPS, checkpoint, log_as=name)
    return network


def _cut_loss(scores: Tensor, cuts: Tensor, weights: Tensor) -> Tensor:
    logits = scores[:, [SCORES.index(cut.score) for cut in CUTS]] - scores.new_tensor(
        [cut.at for cut in CUTS]
    )
    return functional.binary_cross_entropy_with_logits(logits, cuts, weights, reduction="sum") / len(scores)


def _place_loss(places: Tensor, layers: Tensor, windows: Tensor) -> Tensor:
    """A sign is small beside the tongue, so its own pixels weigh more. The coating's (the last) do not."""
    wanted = (layers / FULL).clamp(max=1)
    weights = (layers != UNKNOWN) * windows * (1 + 3 * wanted)
    weights[:, -1] = windows[:, 0] * 0.5
    return functional.binary_cross_entropy_with_logits(places, wanted, weights) * len(layers[0])


def export(layers: MapLayers, path: Path) -> None:
    inputs = {
        "rgb": torch.rand(COPIES, 3, INPUT_SIDE, INPUT_SIDE),
        "window": torch.rand(COPIES, 1, MAP_SIDE, MAP_SIDE),
    }
    export_onnx(MapNetwork(layers), inputs, ("scores", "layers"), path)


if __name__ == "__main__":
    main()
