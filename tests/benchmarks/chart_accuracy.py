"""The real charts, moved and spoilt, and real tongues under several tints."""

import os
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from devices.calibration.calibrate import calibrate
from devices.photo import read_photo
from tests.devices.calibration import lights
from tests.devices.calibration.spoilt import SPOILERS, as_photo, close_up, moved

ROUNDS = 10


def real_charts(folder):
    counts, random = Counter(), np.random.default_rng(2024)
    for path in sorted(folder.glob("*/*")):
        photo = read_photo(path)
        attempt = calibrate(photo)
        if not (made := attempt.calibration):
            print(f"{path.parent.name}/{path.name}: refused, {attempt.inspection.refusal.code}")
            continue
        print(
            f"{path.parent.name}/{path.name}: ΔE00 {made.before_00:.1f} before, {made.after_00:.1f} after, "
            f"{made.leave_one_out_00:.2f} left out, by {made.correction.method}"
        )
        rgb, place = close_up(photo, attempt.inspection)
        for _ in range(ROUNDS):
            counts["tried"] += 1
            again = calibrate(as_photo(moved(rgb, random))).inspection
            counts["moved"] += (
                not again.refusal and np.abs(again.patches - attempt.inspection.patches).max() < 0.04
            )
            for spoil, code in SPOILERS.items():
                refusal = calibrate(as_photo(spoil(rgb, place, random))).inspection.refusal
                counts[spoil] += refusal is not None
                counts[code] += refusal is not None and refusal.code == code
    print(f"moved: {counts['moved']} of {counts['tried']} accepted and sampled alike")
    for spoil, code in SPOILERS.items():
        print(f"{spoil.__name__}: {counts[spoil]} of {counts['tried']} refused, {counts[code]} as {code}")


def tints(folder):
    tongues = []
    for path in sorted((folder / "photos").iterdir())[::20]:
        mask = cv2.imread(str(folder / "masks" / f"{path.stem}.png"), cv2.IMREAD_GRAYSCALE)
        pixels = read_photo(path).rgb[mask > 0]
        tongues.append(pixels[np.linspace(0, len(pixels) - 1, 500).astype(int)])
    before, after = (lights.disagreement(lights.CASTS, np.array(tongues), flag) for flag in (False, True))
    print(
        f"{len(lights.CASTS)} tints, {len(tongues)} tongues: median ΔE*ab between two "
        f"{np.median(before):.1f} before, {np.median(after):.2f} after; worst {after.max():.1f}"
    )


def main():
    datasets = Path(os.environ["WANGZHEN_DATASETS"])
    tints(datasets / "tongue/chinrest")
    real_charts(datasets / "charts")


if __name__ == "__main__":
    main()
