"""Finding and fitting the chart in an 18 MP JPEG, beside OpenCV's own; and the correction of one subject."""

import os
from pathlib import Path

import cv2
import numpy as np

from devices.calibration.calibrate import calibrate
from devices.photo import decode_photo
from models.subject import SIDE
from tests.benchmarks.timing import compare


def chart_jpeg(path, size):
    """A real photo enlarged to fill the frame's height, with a sensor's noise."""
    bgr = cv2.imread(str(path))
    scale = min(size[0] / bgr.shape[1], size[1] / bgr.shape[0])
    placed = cv2.warpAffine(bgr, np.eye(2, 3) * scale, size, flags=cv2.INTER_CUBIC)
    noise = np.random.default_rng(0).integers(0, 4, placed.shape, np.uint8)
    return cv2.imencode(".jpg", cv2.add(placed, noise))[1]


def opencv(jpeg):
    detector = cv2.mcc.CCheckerDetector.create()
    detector.setColorChartType(cv2.mcc.MCC24)
    assert detector.process(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    patches = detector.getBestColorChecker().getChartsRGB()[:, 1].reshape(24, 1, 3) / 255
    cv2.ccm.ColorCorrectionModel(patches, cv2.ccm.COLORCHECKER_MACBETH).compute()


def ours(jpeg):
    calibration = calibrate(decode_photo(jpeg.tobytes(), "chart.jpg")).calibration
    assert calibration
    return calibration


def main():
    booth = Path(os.environ["WANGZHEN_DATASETS"]) / "charts/usable/booth.png"
    for name, size in (("1.8 MP", (1640, 1093)), ("18 MP", (5184, 3456))):
        jpeg = chart_jpeg(booth, size)
        compare(f"Chart at {name}, decoding included", lambda j=jpeg: ours(j), lambda j=jpeg: opencv(j), 5)
    calibration, subject = ours(jpeg), np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3), np.uint8)
    compare(
        "Correcting a subject, beside decoding its photo",
        lambda: calibration.correct(subject),
        lambda: cv2.imdecode(jpeg, cv2.IMREAD_COLOR),
    )


if __name__ == "__main__":
    main()
