"""Masks as LabelMe JSON: polygons, laid down in order, each over those before it."""

from pathlib import Path, PureWindowsPath
from typing import Annotated, TypeAlias

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray

from models.subject import Labels, Region, View
from resources.language import UserError, text

DRAFTED = "drafted_by_wangzhen"  # a flag, which LabelMe keeps: the outline began as the station's
_BACKGROUND = "_background_"  # LabelMe's own word; a polygon of it is a hole
_NAMES: dict[View, list[str]] = {
    "tongue": [_BACKGROUND, "tongue"],
    "face": [_BACKGROUND, *(region.name.lower() for region in Region if region)],
}
_OTHER_NAMES = {"舌": "tongue", "舌体": "tongue", "舌头": "tongue", "face": "rest", "面部": "rest"}
_TOLERANCE_PX = 0.7  # few enough corners to edit by hand

_Side: TypeAlias = Annotated[int, msgspec.Meta(gt=0, le=16_000)]
_Coordinate: TypeAlias = Annotated[float, msgspec.Meta(ge=-1e5, le=1e5)]


class _Shape(msgspec.Struct):
    label: str
    points: Annotated[list[tuple[_Coordinate, _Coordinate]], msgspec.Meta(min_length=1)]
    shape_type: str = "polygon"
    group_id: int | None = None
    flags: dict[str, bool] | None = {}


class _Document(msgspec.Struct, rename="camel"):
    shapes: list[_Shape]
    image_path: str
    image_width: _Side
    image_height: _Side
    image_data: str | None = None
    version: str = "5.5.0"
    flags: dict[str, bool] | None = {}


def to_labelme(view: View, labels: Labels, photo_name: str) -> bytes:
    outlines = [(label, outline) for label in np.unique(labels) for outline in _outlines(labels, label)]
    outlines.sort(key=lambda each: -cv2.contourArea(each[1]))  # so that a hole comes after what holds it
    polygons = ((label, cv2.approxPolyDP(outline, _TOLERANCE_PX, closed=True)) for label, outline in outlines)
    shapes = [
        _Shape(_NAMES[view][label], points[:, 0].tolist()) for label, points in polygons if len(points) > 2
    ]
    height, width = labels.shape
    return msgspec.json.encode(_Document(shapes, photo_name, width, height, flags={DRAFTED: True}))


def _outlines(labels: Labels, label: int) -> list[NDArray[np.int32]]:
    """The outer edge of each part. The ground that surrounds the whole mask is no part."""
    outlines, tree = cv2.findContours(
        np.pad(labels == label, 1, constant_values=label == 0).view(np.uint8),
        cv2.RETR_CCOMP,
        cv2.CHAIN_APPROX_SIMPLE,
        offset=(-1, -1),
    )
    return [each for each, links in zip(outlines, tree[0], strict=True) if links[3] < 0 and each.min() >= 0]


def read_labelme(path: Path, view: View) -> tuple[Path, Labels]:
    """The photo's path and its mask. A shape with any other label covers the subject, as a hole does."""
    try:
        document = msgspec.json.decode(path.read_bytes(), type=_Document)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise UserError(
            text("{name} cannot be read as LabelMe JSON: {cause}", name=path.name, cause=str(error))
        ) from None
    labels = np.zeros((document.image_height, document.image_width), np.uint8)
    for shape in document.shapes:
        if shape.shape_type != "polygon":
            raise UserError(
                text(
                    "{name} holds a {shape}. Only polygons are read.", name=path.name, shape=shape.shape_type
                )
            )
        name = _OTHER_NAMES.get(shape.label, shape.label.strip().lower())
        label = _NAMES[view].index(name) if name in _NAMES[view] else 0
        cv2.fillPoly(labels, [np.rint(shape.points).astype(np.int32)], label)
    if not labels.any():
        raise UserError(
            text("{name} has no polygon labelled {label}.", name=path.name, label=_NAMES[view][1])
        )
    return path.parent / PureWindowsPath(document.image_path).as_posix(), labels
