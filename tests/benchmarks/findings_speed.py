"""Measurements and findings beside scikit-image: `python -m tests.benchmarks.findings_speed`."""

from functools import partial

import cv2
import numpy as np
from skimage import color, feature

from devices.photo import read_photo
from models.findings.assessor import Assessor
from models.measurements import measure
from models.segmentation.face import FaceSegmenter
from models.segmentation.tongue import TongueSegmenter
from resources import FOLDER
from tests.benchmarks.timing import compare
from tests.models.measurements.drawn import map_of


def one_region_with_scikit_image(subject):
    color.rgb2lab(subject.rgb)[subject.labels > 0].mean(axis=0)
    grey = cv2.cvtColor(subject.rgb, cv2.COLOR_RGB2GRAY)
    matrix = feature.graycomatrix(grey, [1], np.arange(4) * np.pi / 4, symmetric=True)
    return [
        feature.graycoprops(matrix, name) for name in ("contrast", "dissimilarity", "homogeneity", "energy")
    ]


def main():
    for view, segmenter in (("tongue", TongueSegmenter()), ("face", FaceSegmenter())):
        subject = segmenter.find(read_photo(FOLDER / "practice" / f"{view}.jpg").rgb)
        baseline, tongue_map = partial(one_region_with_scikit_image, subject), map_of(subject)
        measurements = measure(subject, tongue_map)
        if tongue_map:
            compare("tongue, map", partial(map_of, subject), baseline)
        compare(f"{view}, {len(measurements)} measurements", partial(measure, subject, tongue_map), baseline)
        compare(
            f"{view}, findings",
            partial(Assessor().assess, subject, tongue_map, measurements, False, False),
            baseline,
        )


if __name__ == "__main__":
    main()
