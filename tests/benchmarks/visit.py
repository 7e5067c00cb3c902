"""Two photos to an explained result, and on to the PDF, each beside its baseline."""

from datetime import datetime
from functools import partial

import cv2
import numpy as np

from app.report import Report
from app.report.visit import render_pdf
from app.screening.result import Shot
from app.screening.screener import Screener
from devices.calibration.calibrate import calibrate
from devices.cameras.practice import draw_chart
from devices.photo import decode_photo
from models.intake import Intake
from models.subject import VIEWS
from resources import FOLDER
from resources.language import Language
from tests.benchmarks.timing import compare

PATIENT = Intake(
    58, "female", 160, 70, 90, 100, None, None, "typical", False, True, False, hypertension=False
)
EOS_1200D = (5184, 3456)


def camera_jpeg(view, size=EOS_1200D, grain=2.0):
    """A practice picture as a camera would save it. More grain makes a larger, slower file."""
    large = cv2.resize(cv2.imread(str(FOLDER / f"practice/{view}.jpg")), size, interpolation=cv2.INTER_CUBIC)
    noise = np.random.default_rng(0).standard_normal(size[::-1], np.float32) * grain
    options = (
        cv2.IMWRITE_JPEG_QUALITY,
        92,
        cv2.IMWRITE_JPEG_SAMPLING_FACTOR,
        cv2.IMWRITE_JPEG_SAMPLING_FACTOR_422,
    )
    return cv2.imencode(".jpg", cv2.add(large, cv2.merge([noise] * 3), dtype=cv2.CV_8U), options)[1].tobytes()


def screen(screener, files, calibration=None):
    def shot(view):
        return Shot(decode_photo(files[view], view), calibration, despite_quality=True)

    screening, examinations = screener.screen(PATIENT, {view: partial(shot, view) for view in files})
    assert all(result.analysed for result in screening.views.values())
    assert screening.risks["cad"].explanation
    return screening, examinations


def decode(files):
    return [cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) for data in files.values()]


def main():
    screener = Screener()
    chart = decode_photo(cv2.imencode(".png", draw_chart()[..., ::-1])[1].tobytes(), "chart")
    calibration = calibrate(chart).calibration
    for size, grain in ((1632, 1088), 2), (EOS_1200D, 1), ((11592, 7728), 1), (EOS_1200D, 4):
        files = {view: camera_jpeg(view, size, grain) for view in VIEWS}
        analyse = partial(screen, screener, files, calibration)
        title = f"Two photos of {np.prod(size) / 1e6:.0f} MP and {len(files['face']) / 1e6:.1f} MB"
        compare(f"{title}, against cv2.imdecode", analyse, partial(decode, files))
    report = Report(*analyse(), datetime.now(), "仁心诊所", "张三", "00123")
    for code in ("en", "zh"):
        compare(f"PDF ({code}), against the analysis", partial(render_pdf, report, Language(code)), analyse)


if __name__ == "__main__":
    main()
