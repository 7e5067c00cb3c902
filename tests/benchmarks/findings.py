"""How often each grade is given, and how well it repeats: `python -m tests.benchmarks.findings [SHEETS]`.

Whole photos go through the station's own segmenters, uncalibrated. Contact sheets go to SHEETS.
"""

import os
import sys
from collections import Counter, defaultdict
from pathlib import Path

import cv2
import numpy as np

from models.findings.assessor import Assessor
from models.findings.refit import agreement
from models.findings.vocabulary import ITEMS
from models.measurements import measure
from models.recipes.findings.noise import exposed, reframed
from models.recipes.findings.tongues import photos_of
from models.recipes.tongue.sources import lower_face_boxes
from models.segmentation.face import FaceSegmenter
from models.segmentation.tongue import TongueSegmenter

MOST_PHOTOS = 100  # of each set
RETAKES = {
    "reframed": reframed,
    "darker": lambda _, rgb: exposed(rgb, 0.8),
    "brighter": lambda _, rgb: exposed(rgb, 1.2),
}
CASTS = {"warm": (1.1, 1, 0.8), "cool": (0.85, 1, 1.15), "green": (0.9, 1.05, 0.9), "magenta": (1, 0.85, 1)}


def collections(datasets):
    sets = {name: photos_of(datasets, name) for name in ("tonguexpert", "chinrest", "lower-face", "biohit")}
    sets["lower-face"] = {
        name: sets["lower-face"][name] for name, box in lower_face_boxes(datasets).items() if box
    }
    for name, photos in sets.items():
        yield (
            name,
            TongueSegmenter(),
            list(photos.values())[:: max(len(photos) // MOST_PHOTOS, 1)][:MOST_PHOTOS],
        )
    yield "london", FaceSegmenter(), sorted((datasets / "face/london/neutral").glob("*.jpg"))


def assess(assessor, segmenter, rgb):
    """The values, and the picture with each overlay."""
    subject = segmenter.find(rgb)
    if subject is None:
        return {}, {}
    found = assessor.assess(subject, measure(subject), False, False, np.ascontiguousarray(rgb[::8, ::8]))
    pictures = defaultdict(lambda: subject.rgb)
    for name, overlay in found.overlays.items():
        outlines = cv2.findContours(overlay.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        pictures[name] = cv2.drawContours(subject.rgb.copy(), outlines, -1, (0, 255, 255))
    return {name: finding.value for name, finding in found.findings.items()}, pictures


def write_sheets(folder, pictures):
    """One sheet an item, and one row for each grade in each set."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in pictures.items():
        sheet = np.zeros((200 * len(rows), 200 * 8, 3), np.uint8)
        for down, title in enumerate(sorted(rows)):
            for across, picture in enumerate(rows[title]):
                sheet[200 * down : 200 * down + 200, 200 * across : 200 * across + 200] = picture
            cv2.putText(sheet, title, (4, 200 * down + 16), cv2.FONT_HERSHEY_SIMPLEX, 0.55, (255, 255, 0))
        cv2.imwrite(str(folder / f"{name}.jpg"), sheet[..., ::-1])


def main():
    assessor, rng = Assessor(), np.random.default_rng(0)
    pairs, pictures = defaultdict(lambda: defaultdict(list)), defaultdict(lambda: defaultdict(list))
    for collection, segmenter, photos in collections(Path(os.environ["WANGZHEN_DATASETS"])):
        counts, withheld = defaultdict(Counter), defaultdict(list)
        for number, photo in enumerate(photos):
            rgb = cv2.imread(str(photo), cv2.IMREAD_COLOR_RGB)
            values, drawn = assess(assessor, segmenter, rgb)
            for name, value in values.items():
                counts[name][value] += 1
                if len(row := pictures[name][f"{value} {collection}"]) < 8:
                    row.append(cv2.resize(drawn[name], (200, 200), interpolation=cv2.INTER_AREA))
            for change, retake in RETAKES.items():
                again, _ = assess(assessor, segmenter, retake(rng, rgb))
                for name in values.keys() & again.keys():
                    pairs[name][change].append((values[name], again[name]))
            for cast, gains in CASTS.items() if number % 8 == 0 else ():
                again, _ = assess(assessor, segmenter, exposed(rgb, np.array(gains)))
                withheld[cast].append(not (again.get("body_colour") or again.get("complexion")))
        print(f"\n{collection}, {len(photos)} photos")
        for name, count in counts.items():
            print(
                f"  {name}:",
                ", ".join(f"{value} {n / count.total():.0%}" for value, n in count.most_common()),
            )
        print(
            "  no colour grade under a cast:",
            ", ".join(f"{cast} {np.mean(v):.0%}" for cast, v in withheld.items()),
        )
    print("\nkappa (and share unchanged), all sets together; cannot tell counts as a value")
    for name in sorted(pairs, key=list(ITEMS).index):
        results = {change: agreement(*zip(*both, strict=True)) for change, both in pairs[name].items()}
        print(
            f"  {name}:",
            ", ".join(f"{change} {r.kappa:.3f} ({r.share:.1%})" for change, r in results.items()),
        )
    if len(sys.argv) > 1:
        write_sheets(Path(sys.argv[1]), pictures)


if __name__ == "__main__":
    main()
