"""Stations simulated wavelength by wavelength, from measured sensors and lamps, to look at measured flesh."""

import json
from dataclasses import dataclass

import numpy as np

from devices.calibration.calibrate import calibrate
from devices.cameras.practice import draw_chart
from models.recipes.flesh import NM, bands, chart_spectra, observer, true_linear
from resources.colour import D65, from_lab, picture_lab, to_lab
from tests.devices.calibration.lights import colour, contrast_curve, gamma_curve, srgb_curve
from tests.devices.calibration.spoilt import as_photo

CHART = chart_spectra()
CHART_ALONE = np.empty((0, 24))  # no mixtures


def canons(folder):
    tables = {
        path.stem[6:-10]: json.loads(path.read_bytes()) for path in sorted(folder.glob("cameras/Canon*"))
    }
    return {
        name: np.array([table["spectral_data"]["data"]["main"][f"{nm:.0f}"] for nm in NM])
        for name, table in tables.items()
    }


def sensor(name):
    return bands(colour.MSDS_CAMERA_SENSITIVITIES[name])


def lamp(name):
    return bands({**colour.SDS_ILLUMINANTS, **colour.SDS_LIGHT_SOURCES}[name])


def white_led(kelvin, blue_nm, green_nm, red_nm):
    """A model, not a measurement: a blue diode and two phosphors, mixed to the colour of daylight."""

    def peak(nm, width):
        return np.exp(-(((NM - nm) / width) ** 2) / 2)

    parts = np.array(
        [peak(blue_nm, 10) + 0.15 * peak(blue_nm + 25, 15), peak(green_nm, 42), peak(red_nm, 40)]
    )
    white = colour.xy_to_XYZ(colour.temperature.CCT_to_xy_CIE_D(kelvin))
    return np.linalg.solve((parts @ observer()).T, white) @ parts


def nist_skins(folder):
    """The mean spectrum of each of 100 people."""
    table = np.genfromtxt(folder / "skin_nist.csv", delimiter=",", skip_header=8, encoding="latin-1")
    table = table[~np.isnan(table[:, 0])]
    return np.array([np.interp(NM, table[:, 0], person) for person in table.T[4:401:4]])


@dataclass(frozen=True, eq=False)
class SimulatedStation:
    to_linear: np.ndarray  # from a spectrum to the camera's linear sRGB
    curve: object
    chart: np.ndarray  # the spectra of its own chart, as it is lit
    style: tuple[float, float, float, float]

    @classmethod
    def of(cls, sensor, lamp, random, rough=False):
        """On daylight white balance. A rough one has a picture style and an imperfect, unevenly lit chart."""
        daylight = bands(colour.SDS_ILLUMINANTS["D55"])
        balanced = sensor / (daylight @ sensor)
        makers_matrix = np.linalg.lstsq(CHART * daylight @ balanced, true_linear(CHART, "D65"))[0]
        to_linear = lamp[:, None] * balanced @ makers_matrix
        saturation = random.uniform(0.9, 1.1)
        to_linear = to_linear @ (np.eye(3) * saturation + (1 - saturation) / 3)
        to_linear *= random.uniform(0.5, 0.9) / to_linear.sum(0).max()
        curve = (srgb_curve, contrast_curve, gamma_curve)[random.integers(3)]
        if not rough:
            return cls(to_linear, curve, CHART, (0, 0, 0, 0))
        pigments = random.normal(0, 0.01, (24, 4)) @ np.cos(
            np.outer(range(4), np.linspace(0, np.pi, len(NM)))
        )
        shading = random.normal(0, 0.02, 2) @ (np.divmod(range(24), 6) / np.array([[3], [5]]) - 0.5)
        style = random.normal(0, 0.06), random.uniform(0, 7), random.normal(0.05, 0.08), random.normal(0, 2)
        return cls(to_linear, curve, CHART * (1 + pigments) * (1 + shading[:, None]), style)

    def photograph(self, reflectance):
        twist, phase, squeeze, lift = self.style
        lightness, a, b = to_lab(reflectance @ self.to_linear, D65).T
        hue, vivid = np.arctan2(b, a), np.hypot(a, b) / 60
        bent = (a + 1j * b) * np.exp(1j * twist * np.sin(2 * hue + phase)) * (1 + squeeze * (0.5 - vivid))
        lab = np.c_[lightness + lift * vivid * np.cos(hue + 2 * phase), bent.real, bent.imag]
        return np.rint(255 * self.curve(np.clip(from_lab(lab, D65), 0, 1))).astype(np.uint8)

    def calibration(self, mixtures=None):
        photo = as_photo(draw_chart((528, 352), self.photograph(self.chart)))
        return calibrate(photo, "before-2014", mixtures=mixtures).calibration

    def lab(self, reflectance, calibration):
        """Each spectrum's mean over a little shading, as on a tongue, so that rounding does not count."""
        rgb = np.array([self.photograph(reflectance * shade) for shade in np.linspace(0.96, 1.04, 9)])
        return picture_lab(calibration.correct(rgb) if calibration else rgb).mean(0)
