"""The tongue's findings on photos that nothing was fitted on: `python -m tests.benchmarks.findings [SHEETS]`.

Whole photos go through the station, uncalibrated and despite their quality. Contact sheets go to SHEETS.
"""

import csv
import os
import sys
from collections import Counter, defaultdict
from itertools import permutations
from pathlib import Path

import cv2
import numpy as np

from app.screening.result import Shot
from app.screening.screener import Screener
from devices.photo import read_photo
from models.findings.refit import agreement
from models.recipes.findings.labels import model_labels
from models.recipes.findings.plans import MAIN_ITEMS, PLANS
from models.recipes.findings.scoring import Tally
from models.recipes.findings.sheets import sheet
from models.recipes.findings.tongues import INSTRUMENTS, photos_of, reshoot_people

MOST_PHOTOS = 200  # of each large set, for the rates and the sheets
ACROSS, TILE_PX = 8, 200


def examined(screener, datasets, collection):
    photos = list(photos_of(datasets, collection).items())
    if len(photos) > 1.5 * MOST_PHOTOS:
        photos = photos[:: len(photos) // MOST_PHOTOS][:MOST_PHOTOS]
    return {
        name: screener.examine("tongue", Shot(read_photo(photo), despite_quality=True))
        for name, photo in photos
    }


def drafts_of(examination):
    result = examination.result
    values = {name: finding.value for name, finding in result.findings.items()}
    return defaultdict(lambda: None, values | {"unusual": "present" if result.unusual else "none"})


def column(table, name):
    with table.open() as file:
        return {Path(row["photo"]).stem: row[name] for row in csv.DictReader(file)}


def reshoot_agreement(drafts, people):
    """For each item, kappa over the pairs of one person's photos that were both graded, and their share."""
    pairs = [(one, other) for one, other in permutations(drafts, 2) if people[one] == people[other]]
    found = {}
    for item in MAIN_ITEMS:
        graded = [both for pair in pairs if all(both := [drafts[name][item] for name in pair])]
        found[item] = agreement(*zip(*graded, strict=True)).kappa, len(graded) / len(pairs)
    return found


def plain_cases(drafts, labels):
    tallies = {}
    for item in MAIN_ITEMS:
        plain = {name: PLANS[item].plain(labels[name]) for name in drafts}
        tallies[item] = Tally.of(
            ((label, drafts[name][item]) for name, label in plain.items() if label), least=3
        )
    return tallies


def print_abnormal(drafts, labels):
    for label, item in (
        ("grey_black", "coating_colour"),
        ("thick_greasy", "coating_texture"),
        ("thick_greasy", "coating_amount"),
        ("purple", "body_colour"),
        ("peeled", "peeling"),
        ("lesion", "unusual"),
        (("grey_black", "thick_greasy", "purple", "peeled"), "unusual"),
    ):
        print(
            f"  {label}, {item}:",
            dict(Counter(drafts[n][item] for n in drafts if labels[n].startswith(label))),
        )


def write_sheets(folder, examinations):
    """For each item, one row for each grade in each set."""
    folder.mkdir(parents=True, exist_ok=True)
    for item in PLANS:
        rows = defaultdict(list)
        for collection, by_name in examinations.items():
            for each in by_name.values():
                if (value := drafts_of(each)[item]) and each.subject:
                    rows[f"{value} {collection}"].append(each)
        tiles, titles = [], []
        for title, row in sorted(rows.items()):
            chosen = row[:: max(len(row) // ACROSS, 1)][:ACROSS]
            tiles += [outlined(each, item) for each in chosen] + [None] * (ACROSS - len(chosen))
            titles += [title] + [""] * (ACROSS - 1)
        if tiles:
            cv2.imwrite(str(folder / f"{item}.jpg"), sheet(tiles, titles, ACROSS, TILE_PX)[..., ::-1])


def outlined(examination, item):
    picture = examination.subject.rgb.copy()
    if item in examination.overlays:
        outlines = cv2.findContours(examination.overlays[item], cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
        cv2.drawContours(picture, outlines, -1, (0, 255, 255))
    return picture


def main():
    datasets, screener = Path(os.environ["WANGZHEN_DATASETS"]), Screener()
    collections = ("biohit", "abnormal", *INSTRUMENTS)
    examinations = {name: examined(screener, datasets, name) for name in collections}
    drafts = {
        name: {photo: drafts_of(it) for photo, it in each.items()} for name, each in examinations.items()
    }

    people = reshoot_people(datasets)
    odd = {name: it for name, it in drafts["reshoots"].items() if people[name] % 2}
    for title, photos in (("people who were not trained on", odd), ("all people", drafts["reshoots"])):
        found = reshoot_agreement(photos, people)
        print(
            f"Re-shoots, {title}: kappa and share graded", np.nanmean(list(found.values()), axis=0).round(3)
        )
        print(*(f"  {item}: {kappa:.2f}, {share:.0%}" for item, (kappa, share) in found.items()), sep="\n")

    tallies = plain_cases(drafts["biohit"], model_labels("biohit"))
    print(
        "BioHit, right and wrong:",
        np.mean([(it.right, it.wrong) for it in tallies.values()], axis=0).round(3),
    )
    print(*(f"  {item}: {tally}" for item, tally in tallies.items()), sep="\n")

    print("Abnormal tongues")
    print_abnormal(drafts["abnormal"], column(datasets / "tongue/abnormal/labels.csv", "label"))

    for collection, photos in drafts.items():
        print(f"Rates in {collection}, {len(photos)} photos")
        for item in PLANS:
            counts = Counter(each[item] for each in photos.values())
            print(
                f"  {item}:", ", ".join(f"{value} {n / len(photos):.1%}" for value, n in counts.most_common())
            )
    if len(sys.argv) > 1:
        write_sheets(Path(sys.argv[1]), examinations)


if __name__ == "__main__":
    main()
