"""Train the network for cracks and tooth marks: `python -m models.recipes.findings.signs DATASETS`."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from models.findings.signs import SEVERE, SIGNS, STATION_COPIES, WEIGHTS, WINDOW_SIDE
from models.measurements.image import SCALE
from models.recipes.cpu_speed import quick_depthwise
from models.recipes.findings.sign_examples import COPIES, SignExamples, prepare
from models.recipes.findings.sign_network import SignNetwork
from models.recipes.findings.tongues import FOLDS
from models.recipes.options import recipe_parser
from models.training.cache import FolderCache
from models.training.networks import loop
from models.training.networks.checkpoint import Checkpoint
from models.training.networks.export import export_onnx

_TONGUES = 16  # a step, each in two copies
_PEAK_RATE = 2e-3
_MODEL_LABELLED_WEIGHT = 0.6  # against 1 for a manual label
_AGREEMENT_WEIGHT = 0.5


def main() -> None:
    parser = recipe_parser(__doc__, WEIGHTS)
    parser.add_argument("--work", type=Path, default=Path("build/signs"), help="keeps finished stages")
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--fold-steps", type=int, default=800, help="for each fit of the cross-validation")
    arguments = parser.parse_args()

    arguments.work.mkdir(parents=True, exist_ok=True)
    if not (cached := arguments.work / "examples.pt").exists():
        torch.save(vars(prepare(arguments.datasets)), cached)
    examples = SignExamples(**torch.load(cached, weights_only=True, mmap=True))
    inputs = {
        "rgb": torch.rand(STATION_COPIES, 3, SCALE, SCALE),
        "window": torch.rand(STATION_COPIES, 1, WINDOW_SIDE, WINDOW_SIDE),
    }
    network = fitted(examples, FOLDS, arguments.steps, arguments.work)
    export_onnx(network, inputs, ("scores", "heat"), arguments.out)

    scores = torch.zeros(examples.grades.shape)
    for fold in range(FOLDS):
        network = fitted(examples, fold, arguments.fold_steps, arguments.work)
        rows = (examples.folds == fold).nonzero()[:, 0]
        scores[rows] = _scores(network, examples, rows)
    for place, sign in enumerate(SIGNS):
        _report(sign, scores[:, place], examples.grades[:, place], examples.manual[:, place])


def fitted(examples: SignExamples, held_out: int, steps: int, work: Path) -> SignNetwork:
    """No photo is in fold number FOLDS, so holding that out trains on all of them."""
    torch.manual_seed(held_out)
    network = SignNetwork()
    rows = (examples.folds != held_out).nonzero()[:, 0]

    def steps_from(first: int) -> loop.Steps:
        for step in range(first, steps):
            batch = rows[torch.randperm(len(rows))[:_TONGUES]].repeat(2)
            copies = torch.ones(_TONGUES, COPIES).multinomial(2).T.flatten()
            scores = _read(network, examples, batch, copies)
            disagreement = functional.mse_loss(*scores.chunk(2))
            error = _ordinal_loss(scores, examples.grades[batch], examples.manual[batch])
            rate = _PEAK_RATE * min((step + 1) / 25, 1 - step / steps)
            yield rate, error + _AGREEMENT_WEIGHT * min(3 * step / steps, 1) * disagreement

    name = f"fold {held_out}"
    checkpoint = Checkpoint(FolderCache(work), f"{name}, {steps} steps", interval_s=0)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    with quick_depthwise(network):  # in one epoch, because a part of it would be resumed with other batches
        loop.train(network, optimiser, steps_from, steps, checkpoint, log_as=name)
    _balance(network, examples, rows)
    return network


def _read(network: SignNetwork, examples: SignExamples, rows: Tensor, copies: Tensor) -> Tensor:
    features = examples.features[rows, copies].contiguous(memory_format=torch.channels_last)
    with torch.autocast("cpu", torch.bfloat16):
        return network.read(features, examples.windows[rows, copies])[0]


@torch.no_grad()
def _scores(network: SignNetwork, examples: SignExamples, rows: Tensor) -> Tensor:
    """As the station gives them: the mean over its copies."""
    pairs = torch.cartesian_prod(rows, torch.arange(STATION_COPIES)).split(_TONGUES * STATION_COPIES)
    scores = torch.cat([_read(network, examples, *part.T) for part in pairs])
    return scores.view(len(rows), STATION_COPIES, -1).mean(1).float()


@torch.no_grad()
def _balance(network: SignNetwork, examples: SignExamples, rows: Tensor) -> None:
    """Put 0 and SEVERE where, on the training tongues, the errors to either side are equally common.

    The loss alone follows the labelling model, which sees tooth marks in half of all tongues.
    """
    for place, scores in enumerate(_scores(network, examples, rows).T):
        grades, manual = examples.grades[rows, place], examples.manual[rows, place]
        present = _even_cut(scores[grades == 0], scores[manual])
        severe = _even_cut(scores[manual & (grades == 1)], scores[manual & (grades == 2)])
        network.zero[place], network.gain[place] = present, SEVERE / (severe - present)


def _even_cut(lower: Tensor, upper: Tensor) -> Tensor:
    cuts = torch.cat([lower, upper])[:, None]
    return cuts[((upper <= cuts).float().mean(1) - (lower > cuts).float().mean(1)).abs().argmin(), 0]


def _ordinal_loss(scores: Tensor, grades: Tensor, manual: Tensor) -> Tensor:
    weights = torch.where(manual, 1, _MODEL_LABELLED_WEIGHT)
    return sum(
        functional.binary_cross_entropy_with_logits(scores - cut, (grades >= grade).float(), weights)
        for grade, cut in ((1, 0), (2, SEVERE))
    )


def _report(sign: str, scores: Tensor, grades: Tensor, manual: Tensor) -> None:
    def share(right: Tensor) -> float:
        return float(right.float().mean())

    found, cleared = share(scores[manual] > 0), share(scores[grades == 0] <= 0)
    light, severe = (scores[manual & (grades == grade)] for grade in (1, 2))
    print(
        f"{sign}: balanced accuracy {(found + cleared) / 2:.3f}; found {found:.3f} of {manual.sum()} manual "
        f"positives, cleared {cleared:.3f} of {(grades == 0).sum()} model-labelled negatives; "
        f"light against severe {(share(light <= SEVERE) + share(severe > SEVERE)) / 2:.3f}"
    )


if __name__ == "__main__":
    main()
