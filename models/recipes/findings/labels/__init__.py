"""What was said of each public tongue. `guide.md` explains the model-labelled tables beside this file."""

import csv
from pathlib import Path
from typing import TypeAlias

FOLDER = Path(__file__).parent
UNSURE, BETWEEN = "?", "|"

Answers: TypeAlias = dict[str, frozenset[str]]
"""By the guide's item, what the passes answered. One answer alone, if not UNSURE, makes a plain case."""

# TonguExpert's columns and words, in the guide's. Its "dark" is any redder or darker body.
_SIGN = {"none": "0", "light": "1", "severe": "2"}
_THEIRS = {
    "body_colour": ("body", {"light": "pale", "regular": "light_red", "dark": "red"}),
    "coating_colour": ("coat", {word: word for word in ("white", "light_yellow", "yellow")}),
    "cracks": ("cracks", _SIGN),
    "tooth_marks": ("teeth", _SIGN),
}


def model_labels(collection: str) -> dict[str, Answers]:
    with (FOLDER / f"{collection}.csv").open() as file:
        return {
            row.pop("photo_name"): {item: frozenset(cell.split(BETWEEN)) for item, cell in row.items()}
            for row in csv.DictReader(file)
        }


def tonguexpert_labels(datasets: Path, prefix: str = "") -> dict[str, Answers]:
    """Its authors' manual labels, which have no negatives, or with the prefix "predicted_" their model's."""
    with (datasets / "tongue/tonguexpert/labels.csv").open() as file:
        return {
            row["id"]: {
                item: frozenset({words[row[prefix + column]]})
                for column, (item, words) in _THEIRS.items()
                if row[prefix + column]
            }
            for row in csv.DictReader(file)
        }


def labels_of(datasets: Path, collection: str) -> dict[str, Answers]:
    """Manual labels win wherever they exist."""
    labels = model_labels(collection)
    if collection == "tonguexpert":
        return {name: labels.get(name, {}) | manual for name, manual in tonguexpert_labels(datasets).items()}
    return labels


def answer(answers: Answers, item: str, no: set[str], yes: set[str]) -> bool | None:
    """Whether the item is one of `yes` rather than one of `no`, if the passes agree on that much."""
    given = answers.get(item, {UNSURE})
    return True if given <= yes else False if given <= no else None


def teaching_labels(datasets: Path, collection: str) -> dict[str, Answers]:
    """TonguExpert's own, manual or else its model's, have another scale and stand apart as `their_ITEM`."""
    labels = model_labels(collection)
    if collection == "tonguexpert":
        predicted = tonguexpert_labels(datasets, "predicted_")
        for name, manual in tonguexpert_labels(datasets).items():
            theirs = {f"their_{item}": given for item, given in (predicted[name] | manual).items()}
            ours = {item: given for item, given in labels[name].items() if item not in manual}
            labels[name] = ours | theirs
    return labels
