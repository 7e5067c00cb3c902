"""Lay out the public sets as a clinic's data: `python -m models.recipes.rebuild.public DATASETS DATA`.

It is an example of the layout, and a way to try the rebuild. Weights made from it are still for research use.
"""

import argparse
import csv
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from models.recipes import london
from models.recipes.findings.labels import BETWEEN, labels_of
from models.recipes.findings.tongues import photos_of
from models.recipes.options import STAMPS
from models.recipes.pictures import read_rgb, write_picture
from models.recipes.rebuild import data, patients
from models.recipes.rebuild.photos import LABELS, WORDS
from models.recipes.risk_packs.sources import fuqing_rows
from models.segmentation.face_regions import fill

_LIMITED = "None stated. For research use until they are cleared."
_SOURCES = {
    "tongue/tonguexpert": (
        "TonguExpert v1.0. Model-labelled, except where its authors gave a label.",
        _LIMITED,
    ),
    "tongue/chinrest": ("GitHub IanMackenzie0909/Tongue-Segmentation. Model-labelled.", _LIMITED),
    "face/london": ("Face Research Lab London Set (DeBruine & Jones 2017).", "CC BY 4.0."),
    data.THINGS: ("Tux Paint's stamps.", "GPL-2, and each stamp's own."),
    data.PATIENTS: ("The table of Tongue-FLD, GitHub MLDMXM2017/HSM-TDF.", _LIMITED),
    data.SPECTRA: ("GitHub ISET/oe_tongue_lip, and the International Skin Spectra Archive.", _LIMITED),
}


def lay_out(datasets: Path, things: Path, out: Path, most: int | None = None) -> None:
    for name in _SOURCES:
        for part in ("photos", "masks") if "/" in name else ("",):
            (out / name / part).mkdir(parents=True)
    stated = (
        f'["{name}"]\norigin = "{origin}"\nterms = "{terms}"\n' for name, (origin, terms) in _SOURCES.items()
    )
    (out / data.SOURCES).write_text("\n".join(stated), "utf-8")
    for collection in ("tonguexpert", "chinrest"):
        folder, labels, rows = out / "tongue" / collection, labels_of(datasets, collection), []
        for name, photo in list(photos_of(datasets, collection).items())[:most]:
            shutil.copyfile(photo, folder / "photos" / photo.name)
            shutil.copyfile(photo.parent.with_name("masks") / f"{name}.png", folder / "masks" / f"{name}.png")
            rows.append(
                {"photo_name": name} | {item: BETWEEN.join(sorted(it)) for item, it in labels[name].items()}
            )
        _write_table(folder / LABELS, ("photo_name", "person", *WORDS), rows)
    for volunteer in london.volunteers(datasets)[:most]:
        photo, folder = volunteer.neutral, out / "face/london"
        shutil.copyfile(photo, folder / "photos" / photo.name)
        skin = fill(np.zeros(read_rgb(photo).shape[:2], np.uint8), volunteer.points[london.OUTLINE], 255)
        write_picture(folder / "masks" / f"{photo.stem}.png", skin)
    shutil.copytree(things, out / data.THINGS, dirs_exist_ok=True)
    _write_table(out / data.PATIENTS / patients.TABLE, patients.COLUMNS, fuqing_rows(datasets / "tables"))
    for public, name in (
        ("tongue_lip.csv", data.MOUTH_SPECTRA),
        ("skin_issa_percent.csv", data.SKIN_SPECTRA),
    ):
        shutil.copyfile(datasets / "spectra" / public, out / data.SPECTRA / name)


def _write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        table.writerows(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m models.recipes.rebuild.public", description=__doc__)
    parser.add_argument("datasets", type=Path, metavar="DATASETS")
    parser.add_argument("out", type=Path, metavar="DATA", help="a new folder")
    parser.add_argument("--things", type=Path, default=STAMPS, help="cut-out PNGs that are not tongues")
    parser.add_argument("--most", type=int, help="photos of each set")
    options = parser.parse_args()
    if options.out.exists() or not options.things.is_dir():
        parser.error(f"{options.out} must be new, and {options.things} must exist")
    lay_out(options.datasets, options.things, options.out, options.most)
