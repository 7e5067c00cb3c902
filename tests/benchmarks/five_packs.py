"""Two 18 MP photos to an explained result with five trained packs active, beside their networks in torch.

    python -m tests.benchmarks.five_packs [--work DIR]

The packs have the real encoders, and are trained on 40 tinted copies of the practice pictures.
`--work` keeps them for the next run.
"""

import argparse
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import torch

from app.packs.training import observer, train_pack
from app.screening.result import Shot
from app.screening.screener import Screener
from devices.photo import decode_photo, read_photo
from models.intake import Intake
from models.risk.assessor import RiskAssessor
from models.risk.pack import load_pack
from models.risk.photo import wording
from models.risk.photo.layouts import LAYOUTS, METHOD_OF, WORDS
from models.subject import VIEWS
from models.training.cache import FolderCache, digest
from models.training.data.cohort import Case
from models.training.job import ENCODERS, Job
from models.training.networks.encoders import load_encoder
from resources import FOLDER
from resources.language import Language
from tests.benchmarks.stand_ins import past_the_gate
from tests.benchmarks.timing import compare

DESCRIPTION = "舌淡红，舌体略胖，边有齿痕，苔薄白，舌面润"


def intake(number):
    spread = number * 7 % 20
    sizes = {
        "height_cm": 152 + spread,
        "weight_kg": 52 + spread,
        "waist_cm": 72 + spread,
        "hip_cm": 86 + spread,
    }
    return Intake(35 + number * 11 % 30, "female", **sizes, description=DESCRIPTION)


def tinted(view, number):
    photo = read_photo(FOLDER / "practice" / f"{view}.jpg")
    gains = np.random.default_rng(number).uniform(0.93, 1.07, 3)
    return Shot(replace(photo, rgb=cv2.multiply(photo.rgb, (*gains, 1))), despite_quality=True)


def pack_for(condition, folder):
    if not (out := folder / condition).exists():
        screener = Screener()
        cases = [
            Case(
                str(number),
                intake(number),
                ("no", "yes")[number % 2],
                {view: digest(view, number) for view in VIEWS},
                observer(screener, {view: partial(tinted, view, number) for view in VIEWS}),
            )
            for number in range(40)
        ]
        job = Job(f"timing {condition}", out, METHOD_OF[condition], "quick")
        with patch("models.training.data.perturbation.MAX_CASES", 1):
            train_pack(cases, job, FolderCache(folder / "work"), Language("en"), lambda progress: None)
    return past_the_gate(load_pack(out))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path)
    with tempfile.TemporaryDirectory() as folder:
        packs = [pack_for(condition, parser.parse_args().work or Path(folder)) for condition in METHOD_OF]
        screener = Screener(RiskAssessor(packs))
        screener.warm()
        shots = {}
        for view in VIEWS:
            large = cv2.resize(cv2.imread(str(FOLDER / "practice" / f"{view}.jpg")), (5184, 3456))
            data = cv2.imencode(".jpg", large)[1].tobytes()
            shots[view] = lambda data=data: Shot(decode_photo(data, "18 MP"), despite_quality=True)
        feeds = [feed for layout in LAYOUTS.values() for feed in layout.streams if feed.at_station]
        encoders = {role: load_encoder(role, source) for role, source in ENCODERS.items()}
        words = torch.from_numpy(wording.tokenise(wording.phrases(DESCRIPTION), encoders["bert"].vocabulary))
        picture = torch.rand(1, 3, 224, 224)

        def ours():
            risks = screener.screen(intake(1), shots)[0].risks
            assert all(risks[pack.manifest.condition].explanation for pack in packs)

        @torch.inference_mode()
        def in_torch():
            for feed in feeds:
                encoders[feed.role](words[None] if feed.part == WORDS else picture)

        with patch(
            "models.risk.photo.familiarity.FeatureGaussian.holds", return_value=True
        ):  # 40 copies know one photo
            compare("five trained packs", ours, in_torch, rounds=5)


if __name__ == "__main__":
    main()
