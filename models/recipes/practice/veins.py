"""The practice picture of the sublingual veins: a raised tongue, drawn in the average face's mouth."""

import numpy as np
from numpy.random import Generator

from models.recipes import london
from models.recipes.practice.canvas import WIDTH, Layer, grain, over, ramp, shape, soften
from models.recipes.practice.tongue import mirrored, open_mouth

_UNDERSIDE = ((0, 366), (62, 378), (122, 430), (150, 510), (140, 590), (80, 640), (0, 655))
_LOWER_LIP = ((0, 560), (226, 510), (232, 560), (190, 640), (100, 692), (0, 702))
_CHIN = ((0, 640), (200, 640), (220, 780), (190, 920), (0, 930))


def veins_picture(volunteers: list[london.Volunteer], rng: Generator) -> Layer:
    picture, mouth = open_mouth(volunteers, rng)
    picture = _with_lower_lip(picture, mouth, rng)
    picture = over(picture, (150, 72, 82), mouth * ramp(500, 640))  # the floor of the mouth
    underside = shape(mirrored(_UNDERSIDE), 1.2)
    flesh = over(np.full_like(picture, (150, 76, 88)), (198, 122, 130), soften(underside, 26) * 2 - 1)
    across = np.abs(np.arange(WIDTH, dtype=np.float32) - WIDTH / 2 + 2.5 * grain(rng, 14))
    course = 26 + 52 * ramp(380, 640)
    vein = np.exp(-(((across - course) / (4 + 6 * ramp(420, 600))) ** 2))
    flesh = over(flesh, (104, 78, 122), 0.6 * vein.astype(np.float32) * ramp(410, 500) * (1 - ramp(590, 640)))
    frenulum = (np.exp(-((across / 4) ** 2)) * ramp(440, 580)).astype(np.float32)
    flesh = over(flesh, (226, 176, 176), 0.7 * frenulum)
    flesh = over(flesh, (245, 232, 232), (grain(rng, 1.6) - 2.5).clip(0) * 1.5 * (grain(rng, 18) > 0.6))
    flesh *= (1 + 0.015 * grain(rng, 1.5) + 0.025 * grain(rng, 7))[..., None]
    return over(picture, flesh, underside * mouth * (1 - ramp(610, 660)))


def _with_lower_lip(picture: Layer, mouth: Layer, rng: Generator) -> Layer:
    """Opening the average mouth folds the skin here, where a tongue that is put out hides it."""
    skin = (1 - soften(mouth, 30) * 3).clip(1e-4)[..., None]
    smooth = soften(picture * skin, 28) / soften(skin, 28)[..., None]
    smooth *= (1 + 0.015 * grain(rng, 1.0))[..., None]
    picture = over(picture, smooth, shape(mirrored(_CHIN), 14) * (1 - mouth))
    lip = shape(mirrored(_LOWER_LIP), 5) * (1 - mouth)
    picture = over(picture, (95, 62, 55), 0.35 * soften(np.roll(lip, 18, axis=0), 12) * (1 - mouth))
    tint = over(np.full_like(picture, (146, 88, 90)), (178, 120, 124), soften(lip, 14) * 2 - 1)
    return over(picture, tint * (1 + 0.025 * grain(rng, 1.6))[..., None], lip)
