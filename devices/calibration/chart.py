"""The 24-patch ColorChecker: its layout, and the Lab values (D50) that X-Rite publishes for it."""

from typing import Literal, TypeAlias

import numpy as np

from resources.colour import Floats
from resources.language import Text, text

Edition: TypeAlias = Literal["before-2014", "after-2014"]
# The pigments changed in November 2014. The date of manufacture is printed on the back.
EDITIONS: dict[Edition, Text] = {
    "before-2014": text("made before November 2014"),
    "after-2014": text("made in November 2014 or later"),
}

ROWS, COLUMNS = 4, 6
GREYS = slice(18, 24)  # white to black
PATCH_LIMIT_AB = 10.0  # the DS01-B protocol: each corrected patch within this ΔE*ab
WHITE, BLACK = 18, 23
CELLS = np.array([(column, row) for row in range(ROWS) for column in range(COLUMNS)], float)

_PATCHES = (
    (text("dark skin patch"), (37.986, 13.555, 14.059), (37.54, 14.37, 14.92)),
    (text("light skin patch"), (65.711, 18.13, 17.81), (64.66, 19.27, 17.5)),
    (text("blue sky patch"), (49.927, -4.88, -21.905), (49.32, -3.82, -22.54)),
    (text("foliage patch"), (43.139, -13.095, 21.905), (43.46, -12.74, 22.72)),
    (text("blue flower patch"), (55.112, 8.844, -25.399), (54.94, 9.61, -24.79)),
    (text("bluish green patch"), (70.719, -33.397, -0.199), (70.48, -32.26, -0.37)),
    (text("orange patch"), (62.661, 36.067, 57.096), (62.73, 35.83, 56.5)),
    (text("purplish blue patch"), (40.02, 10.41, -45.964), (39.43, 10.75, -45.17)),
    (text("moderate red patch"), (51.124, 48.239, 16.248), (50.57, 48.64, 16.67)),
    (text("purple patch"), (30.325, 22.976, -21.587), (30.1, 22.54, -20.87)),
    (text("yellow green patch"), (72.532, -23.709, 57.255), (71.77, -24.13, 58.19)),
    (text("orange yellow patch"), (71.941, 19.363, 67.857), (71.51, 18.24, 67.37)),
    (text("blue patch"), (28.778, 14.179, -50.297), (28.37, 15.42, -49.8)),
    (text("green patch"), (55.261, -38.342, 31.37), (54.38, -39.72, 32.27)),
    (text("red patch"), (42.101, 53.378, 28.19), (42.43, 51.05, 28.62)),
    (text("yellow patch"), (81.733, 4.039, 79.819), (81.8, 2.67, 80.41)),
    (text("magenta patch"), (51.935, 49.986, -14.574), (50.63, 51.28, -14.12)),
    (text("cyan patch"), (51.038, -28.631, -28.638), (49.57, -29.71, -28.32)),
    (text("white patch"), (96.539, -0.425, 1.186), (95.19, -1.03, 2.93)),
    (text("grey 8 patch"), (81.257, -0.638, -0.335), (81.29, -0.57, 0.44)),
    (text("grey 6.5 patch"), (66.766, -0.734, -0.504), (66.89, -0.75, -0.06)),
    (text("grey 5 patch"), (50.867, -0.153, -0.27), (50.76, -0.13, 0.14)),
    (text("grey 3.5 patch"), (35.656, -0.421, -1.231), (35.63, -0.46, -0.48)),
    (text("black patch"), (20.461, -0.079, -0.973), (20.64, 0.07, -0.46)),
)
PATCH_NAMES = tuple(name for name, _, _ in _PATCHES)


def reference_lab(edition: Edition) -> Floats:
    return np.array([before if edition == "before-2014" else after for _, before, after in _PATCHES])
