"""The weights that learn from labels: the tongue map and its grades. Then the noise of what they measure."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from sklearn.model_selection import GroupKFold

from models.findings.questions import Question
from models.findings.rules import GRADES
from models.findings.vocabulary import ITEMS
from models.measurements import tongue_map
from models.measurements.noise import FOLLOWED, NOISE_FILE
from models.recipes.findings.cases import cases_of
from models.recipes.findings.folds import network_without
from models.recipes.findings.grades import MOST_WRONG, labelled, tried, write_grades
from models.recipes.findings.noise import write_limits
from models.recipes.findings.plans import PLANS
from models.recipes.findings.scoring import Tally
from models.recipes.findings.tongue_map import examples_of, export, trained
from models.recipes.pictures import read_mask, read_rgb
from models.recipes.rebuild.build import Build
from models.recipes.rebuild.data import FOLDS
from models.recipes.rebuild.photos import ClinicPhoto
from models.segmentation.tongue import TongueSegmenter
from models.subject import Subject
from resources.language import Text, UserError, text

_COPIES_IN_ALL, _COPIES = 16_000, (8, 24)  # of one instrument's tongues, which take 3.4 GB; and of each
_NOISE_PHOTOS = 200  # of each view


def folds_of(photos: list[ClinicPhoto]) -> tuple[dict[str, int], bool]:
    """By photo, the network that never sees it, and whether that network never sees its instrument either."""
    by_instrument = len({photo.instrument for photo in photos}) >= FOLDS
    groups = [photo.instrument if by_instrument else photo.person for photo in photos]
    splits = GroupKFold(FOLDS).split(groups, groups=groups)
    return {photos[row].name: fold for fold, (_, rows) in enumerate(splits) for row in rows}, by_instrument


def map_network(build: Build) -> list[Text]:
    photos, work = _answered(build), build.work / "map"
    folds, examples = folds_of(photos)[0], {}
    for instrument, own in _by_instrument(photos):
        copies = _COPIES[0] if build.budget.trial else int(np.clip(_COPIES_IN_ALL // len(own), *_COPIES))
        labels = {photo.name: photo.answers for photo in own}
        examples[instrument] = examples_of(
            _some_found(instrument, own), labels, copies, work / f"{instrument}.pt"
        )
    for fold in (*range(FOLDS), None):
        unseen = {(it.instrument, it.name) for it in photos if folds[it.name] == fold}
        network = trained(
            examples,
            lambda *photo, unseen=unseen: photo in unseen,
            f"map without {fold}",
            build.budget.map_steps,
            work,
        )
        export(
            network, build.target(tongue_map.WEIGHTS) if fold is None else network_without(str(fold), work)
        )
    return []


def grades(build: Build) -> list[Text]:
    photos, cases = _answered(build), []
    folds, by_instrument = folds_of(photos)
    for fold in range(FOLDS):
        mapper = tongue_map.TongueMapper(network_without(str(fold), build.work / "map"))
        for instrument, own in _by_instrument([photo for photo in photos if folds[photo.name] == fold]):
            cases += cases_of(instrument, _found(own), mapper)
    labels, questions = {photo.name: photo.answers for photo in photos}, {}
    lines = [
        text("The drafts below were read by networks that had not seen the instrument.")
        if by_instrument
        else text(
            "The drafts below were read by networks that had not seen the person. They hold only for the "
            "instruments of this data."
        )
    ]
    for item in PLANS:
        own_cases = labelled(item, cases, labels)
        first, tally = tried(item, own_cases, own_cases)
        title = ITEMS[item].title if item in ITEMS else text("The alert for an unusual tongue")
        holds = isinstance(first, Question) and _is_tested(item, tally) and tally.wrong <= MOST_WRONG
        questions[item] = first if holds else None
        verdict = text("never drafted, as its labels are too few or its drafts too often wrong")
        if holds:
            verdict = text(
                "right {right:.0%}, wrong {wrong:.0%} and otherwise left open, in {count} tongues of "
                "these grades: {grades}",
                right=tally.right,
                wrong=abs(tally.wrong),
                count=sum(counts.total() for counts in tally.drafts.values()),
                grades=", ".join(sorted(tally.drafts)),
            )
        lines.append(text("{name}: {value}", name=title, value=verdict))
    write_grades(questions, build.target(GRADES))
    return lines


def noise(build: Build) -> list[Text]:
    tongues, faces = (
        [photo.path for photo in photos[:: max(len(photos) // _NOISE_PHOTOS, 1)]]
        for photos in (build.data.tongues, build.data.faces)
    )
    limits = write_limits(tongues, faces, build.target(NOISE_FILE))
    if (lacking := [key for key in FOLLOWED if key not in limits]) and not build.budget.trial:
        raise UserError(
            text("The new networks measured these in no photo: {names}.", names=", ".join(lacking))
        )
    return []


def _is_tested(item: str, tally: Tally) -> bool:
    """On two grades at least. A rare sign is learned from paint, so its false alarms alone can be counted."""
    first = PLANS[item].first
    return len(tally.drafts) >= (1 if first.alarms and isinstance(first.no, str) else 2)


def _answered(build: Build) -> list[ClinicPhoto]:
    return [photo for photo in build.data.tongues if photo.answers]


def _by_instrument(photos: list[ClinicPhoto]) -> Iterator[tuple[str, list[ClinicPhoto]]]:
    for instrument in dict.fromkeys(photo.instrument for photo in photos):
        yield instrument, [photo for photo in photos if photo.instrument == instrument]


def _found(photos: list[ClinicPhoto]) -> Iterator[tuple[str, Subject]]:
    """As the new segmenter cuts them out, which is how the station will. Where it finds none, by the mask."""
    segmenter = TongueSegmenter()
    for photo in photos:
        rgb = read_rgb(photo.path)
        if tongue := segmenter.find(rgb):
            yield photo.name, tongue
        elif photo.mask:
            mask = read_mask(photo.mask, like=rgb) > 127
            yield photo.name, Subject.from_labels("tongue", rgb, mask.view(np.uint8))


def _some_found(instrument: str, photos: list[ClinicPhoto]) -> Iterator[tuple[str, Subject]]:
    tongues = _found(photos)
    if (first := next(tongues, None)) is None:
        raise UserError(
            text("The new segmenter finds no tongue in {path}. Add masks there.", path=f"tongue/{instrument}")
        )
    yield from chain([first], tongues)
