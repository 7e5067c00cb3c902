"""Rebuild the bundled packs: `python -m models.training.bundled TABLES`."""

import argparse
from pathlib import Path

from models.risk.assessor import basis
from models.risk.pack import BUNDLED
from models.training.bundled.recipe import build_packs

parser = argparse.ArgumentParser(prog="python -m models.training.bundled", description=__doc__)
parser.add_argument("tables", type=Path, help="the folder of the Fuqing, NHANES and Z-Alizadeh Sani tables")
parser.add_argument("--out", type=Path, default=BUNDLED)
arguments = parser.parse_args()
for pack in build_packs(arguments.tables, arguments.out):
    print(basis(pack.manifest), *pack.manifest.card.performance, sep="\n    ")
