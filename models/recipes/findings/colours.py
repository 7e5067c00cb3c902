"""Fit the bundled colour grades: `python -m models.recipes.findings.colours DATASETS`."""

from dataclasses import replace
from pathlib import Path

import cv2
import msgspec
from sklearn.metrics import balanced_accuracy_score

from models.findings.evidence import colour_evidence
from models.findings.finding import EvidenceValues
from models.findings.light import skin_colour
from models.findings.linear import LinearGrader
from models.findings.tongue_colours import COLOUR_WEIGHTS, TongueColours, at_usual_saturation
from models.measurements.image import MeasuredImage
from models.measurements.parts import TongueParts
from models.recipes.findings.tongues import FOLDS, fold_of, masked_tongue, photos_of, tonguexpert_labels
from models.recipes.options import recipe_parser
from models.subject import Subject

KEYS = {
    "body_colour": ("body_a", "body_b", "clipped"),
    "coating_colour": ("body_a", "body_b", "coating_a", "coating_b", "clipped"),
}
OUR_WORDS = {"light": "pale", "regular": "light_red", "dark": "red"}
_GAINS = (1, 1.2)  # the second burns out the red of these bright photos, as an overexposure would
# Another lamp, in a* and b*. The three training sets' medians lie about this far apart.
_LAMPS = ((1.5, 0), (-1.5, 0), (0, 4.5), (0, -4.5))

Labelled = dict[str, tuple[str, list[EvidenceValues]]]
"""By photo: its label, and its evidence at each gain."""


def main() -> None:
    arguments = recipe_parser(__doc__, COLOUR_WEIGHTS).parse_args()
    examples = {name: labelled(arguments.datasets, name) for name in KEYS}
    for name, accuracy in cross_validate(examples).items():
        print(f"{name}: balanced accuracy {accuracy:.3f} on {len(examples[name])} manual labels")
    arguments.out.write_bytes(msgspec.json.format(msgspec.json.encode(fit(examples))) + b"\n")


def labelled(datasets: Path, name: str) -> Labelled:
    photos, examples = photos_of(datasets, "tonguexpert"), {}
    for photo, row in tonguexpert_labels(datasets).items():
        if row[name]:
            tongue = masked_tongue(photos[photo])
            label = OUR_WORDS.get(row[name], row[name])
            examples[photo] = label, [_evidence(tongue, gain) for gain in _GAINS]
    return examples


def fit(examples: dict[str, Labelled], held_out: int | None = None) -> TongueColours:
    graders = []
    for name, keys in KEYS.items():
        pairs = [
            (_under(lamp, at_usual_saturation(evidence)), label)
            for photo, (label, exposures) in examples[name].items()
            if fold_of(photo) != held_out
            for evidence in exposures
            for lamp in _LAMPS
        ]
        graders.append(LinearGrader.fit(keys, *zip(*pairs, strict=True)))
    return TongueColours(*graders)


def cross_validate(examples: dict[str, Labelled]) -> dict[str, float]:
    """Through the station's whole grading. Crimson counts as dark; purple and grey-black count as errors."""
    fitted, accuracies = [fit(examples, fold) for fold in range(FOLDS)], {}
    for name, photos in examples.items():
        said = [getattr(fitted[fold_of(photo)], name)(gains[0]).value for photo, (_, gains) in photos.items()]
        said = ["red" if value == "crimson" else value for value in said]
        accuracies[name] = balanced_accuracy_score([label for label, _ in photos.values()], said)
    return accuracies


def _evidence(tongue: Subject, gain: float) -> EvidenceValues:
    image = MeasuredImage.of(replace(tongue, rgb=cv2.convertScaleAbs(tongue.rgb, alpha=gain)))
    by_item = colour_evidence(image, TongueParts.of(image), skin_colour("tongue", image))
    return by_item["coating_colour"].values


def _under(lamp: tuple[float, float], evidence: EvidenceValues) -> EvidenceValues:
    shifts = {"_a": lamp[0], "_b": lamp[1]}
    return {key: value + shifts.get(key[-2:], 0) for key, value in evidence.items()}


if __name__ == "__main__":
    main()
