"""The networks that learn from masks: the segmenter, the bearing and the two surface readers."""

import math
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from models.quality import bearing
from models.recipes.pictures import read_mask, read_rgb
from models.recipes.pixel_training import PixelRun, export_for_any_size, trained
from models.recipes.rebuild.build import Build
from models.recipes.rebuild.data import THINGS
from models.recipes.rebuild.photos import ClinicPhoto, shuffled
from models.recipes.surface.examples import (
    IN_MOUTH,
    Named,
    kept_face,
    kept_tongue,
    mark_fringe,
    write_examples,
)
from models.recipes.surface.network import surface_loss, surface_network
from models.recipes.surface.scenes import SurfaceScenes
from models.recipes.tongue.bearing import kept_part, train_bearing
from models.recipes.tongue.network import tongue_loss, tongue_network
from models.recipes.tongue.scenes import TongueScenes
from models.recipes.tongue.sources import Source
from models.segmentation import face_mesh, surface, tongue
from models.segmentation.face_regions import fill
from models.segmentation.surface import Part
from models.subject import Labels, Pixels, View
from resources.language import Text, UserError, text

_HELD_BACK = 0.1  # of the people
_LEAST_IOU = 0.9  # SAM reaches it with no training on tongues at all
_LASHES = 1 / 80  # of the face's width, as in the shipped weights' labels


def segmenter(build: Build) -> list[Text]:
    masked = [photo for photo in build.data.tongues if photo.mask]
    people = sorted({photo.person for photo in masked}, key=shuffled)
    unseen = set(people[: math.ceil(_HELD_BACK * len(people))])
    sources = [Source(it.instrument, it.path, it.mask, False) for it in masked if it.person not in unseen]
    scenes = TongueScenes([*sources, *map(_closed_mouth, build.data.faces)], build.data.folder / THINGS)
    run = PixelRun(build.work / "segmenter", *build.budget.segmenter)
    network = trained(
        partial(tongue_network, fixed_early=build.budget.trial), scenes.draw, tongue_loss, "tongue", run
    )
    export_for_any_size(network, build.target(tongue.WEIGHTS))
    overlaps = list(
        map(partial(_overlap, tongue.TongueSegmenter()), (it for it in masked if it.person in unseen))
    )
    figures = text(
        "Tongue outline: mean IoU {mean:.3f}, 5th percentile {low:.3f}, on {count} photos of people who "
        "were held back.",
        mean=float(np.mean(overlaps)),
        low=float(np.percentile(overlaps, 5)),
        count=len(overlaps),
    )
    if np.mean(overlaps) < _LEAST_IOU and not build.budget.trial:
        raise UserError(
            text(
                "{figures} That is under {least}. Check the masks, or add photos.",
                figures=figures,
                least=_LEAST_IOU,
            )
        )
    return [figures]


def tongue_bearing(build: Build) -> list[Text]:
    def upright() -> Iterator[tuple[str, Pixels]]:
        for photo in build.data.tongues:
            if photo.mask:
                rgb = read_rgb(photo.path)
                yield photo.instrument, kept_part(rgb, cv2.boundingRect(read_mask(photo.mask, like=rgb)))

    train_bearing(upright(), build.budget.bearing_steps, build.target(bearing.WEIGHTS))
    return []


def surface_examples(build: Build) -> list[Text]:
    write_examples(_examples(build), build.work / "surfaces")
    return []


def surface_reader(view: View, build: Build) -> list[Text]:
    scenes = SurfaceScenes(view, build.work / "surfaces", build.data.folder / THINGS)
    run = PixelRun(build.work / "surface", *build.budget.surface)
    network = trained(surface_network, scenes.draw, surface_loss, view, run)
    export_for_any_size(network, build.target(surface.WEIGHTS / f"{view}.onnx"))
    return []


def face_labels(rgb: Pixels, skin: Labels, points: face_mesh.Points) -> Labels:
    """The clinic outlines the bare face. Face Mesh, which is free to use, places the eyes, brows and "
    "lips."""
    features, lashes = np.zeros_like(skin), 1 + 2 * round(np.ptp(points[:, 0]) * _LASHES / 2)
    for feature in (*face_mesh.EYES, *face_mesh.BROWS):
        fill(features, points[list(feature)])
    labels = (skin > 127) * np.uint8(Part.BARE)
    mark_fringe(labels, points[list(face_mesh.BROWS[0]), 1].mean(), rgb)
    labels[cv2.dilate(features, np.ones((lashes, lashes))) > 0] = Part.FEATURE
    fill(labels, points[list(face_mesh.OUTER_LIPS)], Part.LIPS)
    mouth = fill(np.zeros_like(skin), points[list(face_mesh.INNER_LIPS)])
    labels[cv2.erode(mouth, np.ones((lashes + 2, lashes + 2))) > 0] = Part.FEATURE
    return labels * (skin > 127)


def _examples(build: Build) -> Iterator[Named]:
    """Numbered, because a photo's name may be a patient's."""
    for number, photo in enumerate(build.data.faces):
        assert photo.mask and photo.points is not None
        rgb = read_rgb(photo.path)
        labels = face_labels(rgb, read_mask(photo.mask, "face", rgb), photo.points)
        yield f"face/neutral/{number}", *kept_face(rgb, labels, photo.points)
    for number, photo in enumerate(build.data.tongues):
        if photo.mask:
            collection = IN_MOUTH if photo.answers.get("photo") == {"inside"} else f"of-{photo.instrument}"
            yield f"tongue/{collection}/{number}", *kept_tongue(photo.path, photo.mask)


def _closed_mouth(face: ClinicPhoto) -> Source:
    assert face.points is not None
    lips = face.points[list(face_mesh.OUTER_LIPS), :2] / read_rgb(face.path).shape[1::-1]
    x, y = lips.mean(0)
    return Source(face.instrument, face.path, None, False, (x, y, np.ptp(lips[:, 0])))


def _overlap(segmenter: tongue.TongueSegmenter, photo: ClinicPhoto) -> float:
    assert photo.mask
    rgb = read_rgb(photo.path)
    if (found := segmenter.find(rgb)) is None:
        return 0
    ours, drawn = (
        found.labels_on_photo((rgb.shape[1], rgb.shape[0])) > 0,
        read_mask(photo.mask, like=rgb) > 127,
    )
    return float((ours & drawn).sum() / (ours | drawn).sum())
