"""The watch on real tongue photos, through the screener and the records, as the lamp or instrument changes.

    python -m tests.benchmarks.monitoring_photos WORK

A pack learns a stand-in outcome, which follows age and the tongue's redness, from the chin-rest set, and is
kept in WORK. It is then watched on that set's other photos. The lamps are simulated, and not corrected.
"""

import sys
import tempfile
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from scipy.special import expit

from app.packs.library import PackLibrary
from app.packs.training import observer, train_pack
from app.packs.watch_status import watch_statuses
from app.packs.watch_words import notices
from app.packs.watcher import Watcher
from app.records.visits.rows import write_results
from app.screening.result import Shot
from app.screening.screener import Screener
from devices.photo import read_photo
from models.intake import Intake
from models.risk.assessor import RiskAssessor
from models.risk.pack import load_pack, write_pack
from models.training.cache import FolderCache, digest
from models.training.data.cohort import Case
from models.training.job import Job
from resources.language import Language
from tests.app.packs.watched import add_visit
from tests.app.records.clinic import Clock, found
from tests.benchmarks.stand_ins import datasets, past_the_gate

OUTCOME, TRAINED, SOUND, CHANGED, A_DAY = "stand-in", 160, 230, 100, 10
LAMPS = {"a warmer lamp": (1.05, 1, 0.9), "a greener lamp": (0.96, 1.03, 0.98), "a dimmer lamp": (0.85,) * 3}


def shot(path, gains=(1, 1, 1)):
    photo = read_photo(path)
    return Shot(replace(photo, rgb=cv2.multiply(photo.rgb, (*gains, 1))), despite_quality=True)


def intake(path):
    return Intake(25 + int(digest("age", path.name), 16) % 50)


def train(paths, work):
    if not (out := work / "pack").exists():
        masks = (cv2.imread(str(it.parents[1] / "masks" / f"{it.stem}.png"), 0) > 0 for it in paths)
        labs = (cv2.cvtColor(cv2.imread(str(it)), cv2.COLOR_BGR2LAB) for it in paths)
        red = np.array([lab[mask, 1].mean() for lab, mask in zip(labs, masks, strict=True)])
        ages = np.array([intake(it).age_years for it in paths])
        risks = expit(-0.7 + (ages - 50) / 10 + 6 * (red - red.mean()) / red.std())
        screener, ill = Screener(), np.random.default_rng(0).random(len(paths)) < risks
        cases = [
            Case(
                path.stem,
                intake(path),
                "yes" if is_ill else "no",
                {"tongue": digest(path.name)},
                observer(screener, {"tongue": partial(shot, path)}),
            )
            for path, is_ill in zip(paths, ill, strict=True)
        ]
        job = Job(OUTCOME, out, "selectornet", "quick")
        with patch("models.training.data.perturbation.MAX_CASES", 1):
            train_pack(cases, job, FolderCache(work / "cache"), Language("en"), lambda progress: None)
        print("trained:", (pack := load_pack(out)).manifest.validation.reason)
        write_pack(out, past_the_gate(pack).manifest)
    return out


def watch(pack, name, sound, changed):
    """`sound` is filled the first time, and `changed` yields shots."""
    with tempfile.TemporaryDirectory() as folder, found(Path(folder), clock := Clock())[0] as records:
        library, screener = PackLibrary(records.folder), Screener(RiskAssessor())
        manifest = library.add(pack, own=True).manifest
        library.activate(manifest.id, manifest.class_shares, "youden", "")
        library.load_into(screener.risks)
        watcher = Watcher(records.store, screener.risks)

        def screen(path, gains=(1, 1, 1)):
            return screener.screen(intake(path), {"tongue": partial(shot, path, gains)})[0]

        def day(screenings):
            clock.ahead += timedelta(1)
            with records.session.transaction() as tx:
                for it in screenings:
                    write_results(tx, add_visit(tx, it.intake), it, {})
            watcher.look()
            return watch_statuses(records)[OUTCOME]

        sound[:] = [screen(it) if isinstance(it, Path) else it for it in sound]
        status = [day(sound[at : at + A_DAY]) for at in range(0, len(sound), A_DAY)][-1]
        count = 0
        while count < len(changed) and not status.stop:
            status = day([screen(*it) for it in changed[count : count + A_DAY]])
            count += A_DAY
        said = [status.stop.cause] if status.stop else notices(status)
        print(
            f"{name}: {'stopped' if status.stop else 'not stopped'} after {count} more", *said, sep="\n    "
        )


def main():
    tongues, random = datasets() / "tongue", np.random.default_rng(0)
    paths = sorted((tongues / "chinrest/photos").iterdir())
    paths = [paths[at] for at in random.permutation(len(paths))]
    pack = train(paths[:TRAINED], Path(sys.argv[1]))
    sound, later = paths[TRAINED : TRAINED + SOUND], paths[TRAINED + SOUND :][:CHANGED]
    watch(pack, "no change", sound, [(it,) for it in later])
    for name, gains in LAMPS.items():
        watch(pack, name, sound, [(it, gains) for it in later])
    for name in ("lower-face", "tonguexpert"):
        others = sorted((tongues / name / "photos").iterdir())
        watch(
            pack,
            f"the {name} instrument",
            sound,
            [(it,) for it in others[:: len(others) // CHANGED][:CHANGED]],
        )


if __name__ == "__main__":
    main()
