"""Train the network for cracks and tooth marks: `python -m models.recipes.findings.signs DATASETS`."""

import argparse
import sys
from pathlib import Path

import torch
from torch.nn import functional

from models.findings.signs import SEVERE, SIGNS, STATION_COPIES, WEIGHTS, WINDOW_SIDE
from models.measurements.image import SCALE
from models.recipes.cpu_speed import quick_depthwise
from models.recipes.findings.sign_examples import COPIES, SignExamples, prepare
from models.recipes.findings.sign_network import SignNetwork
from models.recipes.findings.tongues import FOLDS
from models.training.networks.export import export_onnx

_TONGUES = 16  # a step, each in two looks
_PEAK_RATE = 2e-3
_MODEL_LABELLED_WEIGHT = 0.6  # against 1 for a manual label
_AGREEMENT_WEIGHT = 0.5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path, help="the folder that holds tongue/")
    parser.add_argument(
        "--work", type=Path, default=Path("build/signs"), help="finished stages are kept here"
    )
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--fold-steps", type=int, default=800, help="for each fit of the cross-validation")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()

    arguments.work.mkdir(parents=True, exist_ok=True)
    if not (cached := arguments.work / "examples.pt").exists():
        network = SignNetwork(pretrained=True).to(memory_format=torch.channels_last).eval()
        torch.save(vars(prepare(arguments.datasets, network)), cached)
    examples = SignExamples(**torch.load(cached, weights_only=True, mmap=True))
    inputs = {
        "rgb": torch.rand(STATION_COPIES, 3, SCALE, SCALE),
        "window": torch.rand(STATION_COPIES, 1, WINDOW_SIDE, WINDOW_SIDE),
    }
    export_onnx(
        fitted(examples, FOLDS, arguments.steps, arguments.work), inputs, ("scores", "heat"), arguments.out
    )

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
    network, path = SignNetwork(pretrained=True), work / f"fold-{held_out}-{steps}.pt"
    if not path.exists():
        with quick_depthwise(network.to(memory_format=torch.channels_last)):
            _fit(network, examples, held_out, steps)
        torch.save(network.state_dict(), path)
    network.load_state_dict(torch.load(path, weights_only=True))
    _balance(network.eval(), examples, held_out)
    return network


@torch.no_grad()
def _scores(network: SignNetwork, examples: SignExamples, rows: torch.Tensor) -> torch.Tensor:
    """As the station gives them: the mean over its looks."""
    scores = []
    for part in rows.split(_TONGUES):
        features, windows = (
            each[part, :STATION_COPIES].flatten(0, 1) for each in (examples.features, examples.windows)
        )
        with torch.autocast("cpu", torch.bfloat16):
            copies, _ = network.read(features.contiguous(memory_format=torch.channels_last), windows)
        scores.append(copies.view(len(part), STATION_COPIES, -1).mean(1).float())
    return torch.cat(scores)


@torch.no_grad()
def _balance(network: SignNetwork, examples: SignExamples, held_out: int) -> None:
    """Put 0 and SEVERE where, on the training tongues, the errors to either side are equally common.

    The loss alone follows the labelling model, which sees tooth marks in half of all tongues.
    """
    rows = (examples.folds != held_out).nonzero()[:, 0]
    for place, scores in enumerate(_scores(network, examples, rows).T):
        grades, manual = examples.grades[rows, place], examples.manual[rows, place]
        present = _even_cut(scores[grades == 0], scores[manual])
        severe = _even_cut(scores[manual & (grades == 1)], scores[manual & (grades == 2)])
        network.zero[place], network.gain[place] = present, SEVERE / (severe - present)


def _even_cut(lower: torch.Tensor, upper: torch.Tensor) -> torch.Tensor:
    cuts = torch.cat([lower, upper])[:, None]
    return cuts[((upper <= cuts).float().mean(1) - (lower > cuts).float().mean(1)).abs().argmin(), 0]


def _fit(network: SignNetwork, examples: SignExamples, held_out: int, steps: int) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    rows = (examples.folds != held_out).nonzero()[:, 0]
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = _PEAK_RATE * min((step + 1) / 25, 1 - step / steps)
        batch = rows[torch.randperm(len(rows))[:_TONGUES]].repeat(2)
        copies = torch.ones(_TONGUES, COPIES).multinomial(2).T.flatten()
        features = examples.features[batch, copies].contiguous(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16):
            scores, _ = network.read(features, examples.windows[batch, copies])
        disagreement = functional.mse_loss(*scores.chunk(2))
        error = _ordinal_loss(scores, examples.grades[batch], examples.manual[batch])
        optimiser.zero_grad()
        (error + _AGREEMENT_WEIGHT * min(3 * step / steps, 1) * disagreement).backward()
        optimiser.step()
        if step % 100 == 0:
            print(f"fold {held_out}, {step}/{steps}: {error:.3f}, looks {disagreement:.3f}", file=sys.stderr)


def _ordinal_loss(scores: torch.Tensor, grades: torch.Tensor, manual: torch.Tensor) -> torch.Tensor:
    weights = torch.where(manual, 1, _MODEL_LABELLED_WEIGHT)
    return sum(
        functional.binary_cross_entropy_with_logits(scores - cut, (grades >= grade).float(), weights)
        for grade, cut in ((1, 0), (2, SEVERE))
    )


def _report(sign: str, scores: torch.Tensor, grades: torch.Tensor, manual: torch.Tensor) -> None:
    def share(right: torch.Tensor) -> float:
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
