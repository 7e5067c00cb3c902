"""A drawn tongue, whose truth is known."""

from dataclasses import replace

import cv2
import numpy as np

from models.measurements import measure
from models.measurements.image import SCALE, halved
from models.measurements.tongue_map import LAYERS, SCORES, TongueMap, TongueMapper
from models.subject import SIDE, Square, Subject

SKIN, BODY, WHITE_COAT = (190, 135, 105), (190, 115, 120), (190, 150, 150)
map_of = TongueMapper().map_of


def measured(subject):
    return measure(subject, map_of(subject))


def drawn_map(tongue, **colours):
    """The map of a perfect network: each named layer lies wherever the picture has this colour."""
    scores, layers = (
        dict.fromkeys(SCORES, -9.0),
        dict.fromkeys(LAYERS, np.full((SCALE, SCALE), -9, np.float32)),
    )
    for name, colour in colours.items():
        layers[name] = halved(cv2.inRange(tongue.rgb, colour, colour)).astype(np.float32) - 127
    return TongueMap(scores, layers)


def drawn_tongue(body=BODY, coating=WHITE_COAT, half_width=140, lean=0, skin=SKIN):
    middle = (SIDE // 2, SIDE // 2)
    mask = cv2.ellipse(np.zeros((SIDE, SIDE), np.uint8), middle, (half_width, 160), lean, 0, 360, 1, -1)
    rgb = np.where(mask[..., None], np.uint8(body), np.uint8(skin))
    if coating:
        cv2.ellipse(rgb, (SIDE // 2, 170), (half_width * 2 // 3, 115), lean, 0, 360, coating, -1)
    return Subject("tongue", Square(0.25, 0.25, 0.5, 0.5), rgb, mask)


def dotted(subject, colour, radius, *centres):
    rgb = subject.rgb.copy()
    for centre in centres:
        cv2.circle(rgb, centre, radius, colour, -1, cv2.LINE_AA)
    return replace(subject, rgb=rgb)
