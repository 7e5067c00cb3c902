"""Which photos each of the validation networks never sees."""

from pathlib import Path

WORK = Path("build/tongue-map")
# The fold that leaves out each instrument. A fold is named for the larger of those that it leaves out.
FOLD_OF = {
    "chinrest": "chinrest",
    "lower-face": "lower-face",
    "reshoots": "lower-face",
    "tonguexpert": "tonguexpert",
}
# TonguExpert's manual labels also need networks that know its instrument, but not the person.
THIRD_LEFT_OUT = {"chinrest": 0, "lower-face": 1}


def is_left_out(instrument: str, photo: str, fold: str | None) -> bool:
    """TonguExpert has one numbered photo a person."""
    if instrument == "tonguexpert" and fold in THIRD_LEFT_OUT:
        return third_of(photo) == THIRD_LEFT_OUT[fold]
    return FOLD_OF[instrument] == fold


def third_of(photo: str) -> int | None:
    """Of TonguExpert's people."""
    return int(photo.removeprefix("TE")) % 3 if photo.startswith("TE") else None


def network_without(fold: str, work: Path) -> Path:
    return work / f"without-{fold}.onnx"
