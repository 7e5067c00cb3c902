"""Telling from the picture whether a video camera's exposure and white balance are locked.

A steady picture proves nothing: an automatic camera is steady too, in a steady scene. So the controls are
moved. A locked camera follows, stays where it was put, and comes back to the same picture. An automatic one
ignores the step, or works against it.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from devices.cameras.video_stream import Bgr, VideoStream
from resources.colour import Floats, decode
from resources.language import Text, text

KELVIN = 5000  # within every light box's range; the calibration corrects the rest
ANSWER_S = 1.5  # for a control to show in the picture: several frames, of a camera that gives five a second
HOLD_S = 3.0
# Each pair is brightness and colour, in stops. One stop of exposure reads as about 1, and 1,000 K as 0.5.
_LEAST = np.array([0.6, 0.2])
_STAYS = np.array([0.06, 0.03])  # above what the hand that holds the chart causes
_STAYS_CLIPPED = np.array([0.2, 0.1])  # two stops up, little of the chart is left to measure
_SAME = np.array([0.1, 0.05])
_USABLE = (20, 240)  # levels that are neither noise nor clipped
_LEAST_USABLE = 0.02  # of the picture
_THUMBNAIL = (96, 72)
_STOPS = np.log2(np.maximum(decode(np.arange(256) / 255), 1e-6))
_NAMES = (text("exposure"), text("white balance"))


def thumbnail(frame: Bgr) -> Floats:
    every = max(frame.shape[1] // (4 * _THUMBNAIL[0]), 1)
    return cv2.resize(frame[::every, ::every].astype(float), _THUMBNAIL, interpolation=cv2.INTER_AREA)


def unproven_by_chart(stream: VideoStream, photo: Bgr, stop: int) -> list[Text]:
    """The long proof, which waits for a slow automatic loop. Returns the controls that failed it."""
    reference = thumbnail(photo)
    try:
        # In a dark box an automatic gain may be at its limit, and show itself only when given more light.
        stream.expose(stop + 2, KELVIN + 1000)
        higher = np.array(list(_shifts(stream, reference, ANSWER_S / 2 + HOLD_S)))
        stream.expose(stop - 1, KELVIN - 1000)
        lower = -np.array(list(_shifts(stream, reference, ANSWER_S / 2 + HOLD_S)))
    finally:
        stream.expose(stop, KELVIN)
    held = (
        (_end(lower) >= _LEAST) & (_pulled_back(lower) <= _STAYS) & (_pulled_back(higher) <= _STAYS_CLIPPED)
    )
    return _failed(held & _comes_back(stream, reference))


def unproven_by_photo(stream: VideoStream, photo: Bgr, stop: int) -> list[Text]:
    """The short proof: the camera obeys now, and this photo is what the locked settings give."""
    reference, follows = thumbnail(photo), np.zeros(2, bool)
    try:
        stream.expose(stop - 1, KELVIN - 1000)
        for shift in _shifts(stream, reference, ANSWER_S):
            if (follows := -shift >= _LEAST).all():
                break
    finally:
        stream.expose(stop, KELVIN)
    return _failed(follows & _comes_back(stream, reference))


def _failed(passed: np.ndarray) -> list[Text]:
    return [name for name, good in zip(_NAMES, passed, strict=True) if not good]


def _comes_back(stream: VideoStream, reference: Floats) -> np.ndarray:
    """From below, and without the overshoot of a loop that has made up for the step."""
    before = same = overshot = np.zeros(2, bool)
    for shift in _shifts(stream, reference, ANSWER_S):
        before, same = same, np.abs(shift) <= _SAME
        overshot = overshot | (shift > _SAME)
        if (before & same).all():  # one frame alone may be passing through
            break
    return before & same & ~overshot


def _pulled_back(shifts: Floats) -> Floats:
    """Moving on is a camera that changes gently. Only moving back is an automatic loop."""
    smooth = np.median([shifts, np.roll(shifts, 1, 0), np.roll(shifts, 2, 0)], 0)
    return np.asarray(smooth.max(0) - _end(shifts))


def _end(shifts: Floats) -> Floats:
    return np.asarray(np.median(shifts[-5:], 0))


def _shifts(stream: VideoStream, reference: Floats, seconds: float) -> Iterator[Floats]:
    """For each frame, how much brighter and how much redder it is. NaN, which passes nothing, if unknown."""
    for frame in stream.frames(seconds):
        both = np.array((reference, _aligned(thumbnail(frame), reference))).reshape(2, -1, 3)
        usable = ((both > _USABLE[0]) & (both < _USABLE[1])).all((0, 2))
        if usable.mean() < _LEAST_USABLE:
            yield np.full(2, np.nan)
            continue
        before, after = np.interp(both[:, usable], np.arange(256), _STOPS)
        blue, green, red = (after - before).T
        yield np.median([green, red - blue], 1)


def _aligned(picture: Floats, reference: Floats) -> Floats:
    """Nobody holds a chart or a tongue quite still. What has left the frame is black, and so unusable."""
    window = cv2.createHanningWindow(_THUMBNAIL, cv2.CV_64F)
    (across, down), _ = cv2.phaseCorrelate(np.log1p(reference[..., 1]), np.log1p(picture[..., 1]), window)
    return cv2.warpAffine(picture, np.array([[1, 0, -across], [0, 1, -down]]), _THUMBNAIL)
