"""Makes the real screener call a tongue unusual, so that what follows can be tested on the practice photo."""

from dataclasses import replace

import cv2
import numpy as np

from app.screening.screener import Screener
from resources import FOLDER
from tests.picture_files import read_picture, write_picture


def call_unusual(monkeypatch, which=lambda result: True):
    examine = Screener.examine

    def flagged(self, view, shot):
        found = examine(self, view, shot)
        if view != "tongue" or found.subject is None:
            return found
        side = len(found.subject.labels)
        place = cv2.circle(np.zeros_like(found.subject.labels), (side * 2 // 5, side // 2), side // 12, 1, -1)
        result = replace(found.result, unusual=which(found.result))
        return replace(found, result=result, overlays={**found.overlays, "unusual": place})

    monkeypatch.setattr(Screener, "examine", flagged)


def when_refused(result):
    return bool(result.problems)


def blurred_tongue(folder):
    sharp = read_picture(FOLDER / "practice" / "tongue.jpg")
    write_picture(path := folder / "blurred.jpg", cv2.GaussianBlur(sharp, (0, 0), 6))
    return path
