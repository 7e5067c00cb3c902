"""Light boxes simulated wavelength by wavelength, from colour-science's measured spectra."""

import warnings
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from devices.calibration.calibrate import calibrate
from devices.cameras.practice import draw_chart
from tests.devices.calibration.spoilt import as_photo

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # about the plotting libraries that it can do without
    import colour

BANDS = colour.SpectralShape(400, 700, 10)


def bands(spectrum):
    return spectrum[BANDS.wavelengths]


def srgb_curve(linear):
    return colour.cctf_encoding(linear)


def gamma_curve(linear):
    return linear ** (1 / 1.8)


def contrast_curve(linear):
    """The S-shape of a camera's standard picture style."""
    encoded = srgb_curve(linear)
    return encoded - 0.07 * np.sin(2 * np.pi * encoded)


@dataclass(frozen=True)
class LightBox:
    lamp: str
    sensor: str
    curve: object
    exposure: float
    saturation: float = 1.0
    stray_light: float = 0.0

    def photograph(self, reflectance):
        """The camera stays on its daylight white balance, whatever the lamp."""
        sensor = bands(colour.MSDS_CAMERA_SENSITIVITIES[self.sensor])
        lamp, daylight = (bands(colour.SDS_ILLUMINANTS[name]) for name in (self.lamp, "D55"))
        raw = chart_spectra() * daylight @ sensor / (daylight @ sensor)
        makers_matrix = np.linalg.lstsq(raw, true_linear(chart_spectra()), rcond=None)[0]
        to_linear = (lamp[:, None] * sensor / (daylight @ sensor)) @ makers_matrix
        linear = reflectance @ to_linear * self.exposure / to_linear.sum(0).max() + self.stray_light
        grey = linear.mean(-1, keepdims=True)
        linear = np.clip(grey + self.saturation * (linear - grey), 0, 1)
        return np.rint(255 * self.curve(linear)).astype(np.uint8)


def bare_sensor(lamp, sensor, exposure=0.8):
    """An industrial camera: no white balance, no matrix and no gamma."""
    response = bands(colour.SDS_ILLUMINANTS[lamp])[:, None] * bands(colour.MSDS_CAMERA_SENSITIVITIES[sensor])

    def photograph(reflectance):
        return np.rint(255 * exposure * reflectance @ response / response.sum(0).max()).astype(np.uint8)

    return photograph


NIKON, SIGMA = "Nikon 5100 (NPL)", "Sigma SDMerill (NPL)"
# The protocol asks for 4,500-6,500 K and a colour rendering index of 90 or more.
PROTOCOL_BOXES = (
    LightBox("D65", NIKON, srgb_curve, 0.9),
    LightBox("D50", NIKON, contrast_curve, 0.8, saturation=1.1),
    LightBox("FL7", NIKON, gamma_curve, 0.7, saturation=1.1),
    LightBox("FL8", SIGMA, contrast_curve, 0.95, stray_light=0.005),
    LightBox("D55", SIGMA, srgb_curve, 0.4, saturation=0.85),
)


@cache
def chart_spectra():
    """Averaged over 30 charts made before 2014."""
    return np.array([bands(patch) for patch in colour.SDS_COLOURCHECKERS["BabelColor Average"].values()])


def true_linear(reflectance):
    observer = bands(colour.MSDS_CMFS["CIE 1931 2 Degree Standard Observer"])
    weights = bands(colour.SDS_ILLUMINANTS["D65"])[:, None] * observer
    return colour.XYZ_to_sRGB(reflectance @ weights / weights[:, 1].sum(), apply_cctf_encoding=False)


def spectra_of(rgb):
    """A plausible reflectance for each pixel (Mallett and Yuksel 2019). It owes nothing to the chart's."""
    return colour.cctf_decoding(rgb / 255) @ bands(colour.recovery.MSDS_BASIS_FUNCTIONS_sRGB_MALLETT2019).T


def cast(gains, curve, crosstalk=0.0):
    """A light box with no metamerism: a tint, some mixing of the channels, and a tone curve."""
    matrix = (np.eye(3) * (1 - 3 * crosstalk) + crosstalk) * gains

    def photograph(reflectance):
        return np.rint(255 * curve(np.clip(true_linear(reflectance) @ matrix, 0, 1))).astype(np.uint8)

    return photograph


CASTS = (
    cast((1.0, 0.85, 0.6), srgb_curve),
    cast((0.6, 0.72, 0.95), contrast_curve, 0.04),
    cast((0.8, 0.9, 0.75), gamma_curve, 0.08),
    cast((0.35, 0.35, 0.35), contrast_curve, -0.02),
    cast((1.0, 1.0, 1.0), contrast_curve),
    cast((0.55, 0.45, 0.4), srgb_curve, 0.1),
)


def disagreement(cameras, tongues, calibrated=True):
    """ΔE*ab between a tongue's mean colours, for each tongue (a row of pixels) and each pair of cameras."""
    means = []
    for photograph in cameras:
        seen = photograph(spectra_of(tongues))
        if calibrated:
            chart = as_photo(draw_chart(colours=photograph(chart_spectra())))
            seen = calibrate(chart, "before-2014").calibration.correction.apply(seen)
        means.append(colour.XYZ_to_Lab(colour.sRGB_to_XYZ(seen / 255)).mean(1))
    return np.concatenate([np.linalg.norm(one - other, axis=-1) for one, other in combinations(means, 2)])
