import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models.subject import Subject


def ellipse(size, centre, radius):
    rows, columns = np.mgrid[: size[1], : size[0]] + 0.5
    return (np.hypot((columns / size[0] - centre[0]) * 1.2, rows / size[1] - centre[1]) < radius).astype(
        np.uint8
    )


@given(st.integers(300, 1500), st.floats(0.15, 0.85), st.floats(0.15, 0.85), st.floats(0.1, 0.5))
def test_a_mask_cut_out_and_laid_back_is_the_same_mask(width, x, y, radius):
    size = (width, width * 2 // 3)
    mask = ellipse(size, (x, y), radius)
    subject = Subject.from_labels("tongue", cv2.merge([mask * 200] * 3), mask)
    back = subject.labels_on_photo(size)
    assert (back & mask).sum() / (back | mask).sum() > 0.99
    assert ((subject.rgb[..., 0] > 100) != subject.labels).mean() < 0.005
