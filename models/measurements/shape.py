"""A tongue's outline."""

import math

import cv2
import numpy as np

from models.subject import Subject


def shape_values(subject: Subject) -> dict[str, float]:
    mask = subject.labels
    area = cv2.countNonZero(mask)
    outline = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea)
    moments = cv2.moments(mask, binaryImage=True)
    # From the spread of every pixel: a bounding box would hang on the four outermost.
    length, width = (math.sqrt(moments[key] / area + 1 / 12) for key in ("mu02", "mu20"))
    widths = np.count_nonzero(mask, axis=1)
    widths = widths[widths > 0]
    return {
        "area_share": area / mask.size * subject.square.width * subject.square.height,
        "length_to_width": length / width,
        "tip_fullness": float(widths[len(widths) * 3 // 4 :].mean() / widths.max()),
        "solidity": (cv2.contourArea(outline) + 1) / (cv2.contourArea(cv2.convexHull(outline)) + 1),
    }
