"""How often the proof of a video camera's lock is right, on simulated cameras that are shown real photos."""

import os
import random
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

from devices.calibration.calibration import video_lock
from devices.cameras.camera import CameraError, Permit
from devices.cameras.video import VideoCamera
from devices.photo import decode_photo, read_photo
from tests.devices.cameras.webcam import LIGHT_BOX, Webcam, plug_in

DAYS, PHOTOS = 21, 5  # of each camera, and on each day
SIZE = (240, 160)  # the proof looks at less than this
FOLDERS = ("tongue/lower-face/photos", "tongue/chinrest/photos", "face/london/neutral")
RESTLESS = {"sway": 0.03, "wobble": 0.03}
# What the camera is like, and what it turns into after the chart.
CAMERAS = {
    "locked": ({}, {}),
    "locked, restless subject": (RESTLESS, {}),
    "ignores exposure": ({"deaf": ("exposure",)}, {}),
    "ignores white balance": ({"deaf": ("colour",)}, {}),
    **{f"gain loop of {it} s": ({"gain_loop_s": it}, {}) for it in (0.3, 3, 20, 120)},
    **{f"colour loop of {it} s": ({"colour_loop_s": it}, {}) for it in (3, 20, 120)},
    "gain loop of 1 s, at its limit": ({"gain_loop_s": 1, "most_gain": 0}, {}),
    "automatic exposure after the chart": ({}, {"deaf": ("exposure",)}),
    "automatic white balance after the chart": ({}, {"deaf": ("colour",)}),
}


def small(path):
    rgb = read_photo(path).rgb
    scale = SIZE[0] / max(rgb.shape)
    return cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def shoot(camera, webcam, scene, rgb):
    """Whether it was proven, what the camera added unasked, and how long the shot took."""
    webcam.show(rgb)
    webcam.run(5)
    started_s, unasked = webcam.now_s, np.array(webcam.unasked)
    try:
        capture = camera.shoot(scene, Permit())
    except CameraError:
        return False, unasked, webcam.now_s - started_s
    return bool(video_lock(decode_photo(capture.data, capture.name).exif)), unasked, webcam.now_s - started_s


def day(traits, later, chart, people, seed):
    chance = random.Random(seed)
    usual = {
        "system": chance.choice(["linux", "win32"]),
        "fps": chance.choice([5, 10, 15, 30]),
        "latency": chance.randint(1, 3),
        "contrast": chance.uniform(0.8, 1.3),
        "sway": 0.01,
        "wobble": 0.01,
    }
    webcam, camera = Webcam(size=SIZE, seed=seed, **usual | traits), VideoCamera(LIGHT_BOX)
    with pytest.MonkeyPatch.context() as patch:
        plug_in(patch, webcam)
        camera.connect()
        chart_shot = shoot(camera, webcam, "chart", chart)
        vars(webcam).update(later)
        # Without a proven chart no photo can be proven, so none need be taken.
        return chart_shot, [
            shoot(camera, webcam, "face", it) for it in chance.sample(people, PHOTOS * chart_shot[0])
        ]


def main(seed=100):
    """The limits were set on seeds below 100."""
    cv2.setNumThreads(1)
    data, chance = Path(os.environ["WANGZHEN_DATASETS"]), random.Random(seed)
    charts = [small(path) for path in sorted((data / "charts/usable").iterdir())]
    people = [small(path) for it in FOLDERS for path in chance.sample(sorted((data / it).glob("*.jpg")), 25)]
    for name, (traits, later) in CAMERAS.items():
        days = [day(traits, later, charts[n % len(charts)], people, seed + n) for n in range(DAYS)]
        proven = [(np.abs(it[1] - chart[1]).max(), it[2]) for chart, photos in days for it in photos if it[0]]
        passed = [chart[2] for chart, _ in days if chart[0]]
        print(f"{name}: charts {len(passed)}/{DAYS}, photos {len(proven)}/{len(passed) * PHOTOS}", flush=True)
        if proven:
            errors, seconds = np.transpose(proven)
            print(f"    worst error of a proven photo: {errors.max():.2f} stops")
            print(f"    a photo takes {np.median(seconds):.1f} s, and a chart {np.median(passed):.0f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
