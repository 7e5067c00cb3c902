"""From the colours that a photo file states to sRGB."""

import io
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms

from devices.colour_tags import code_points
from resources.colour import STEPS, Floats, decode, steps_to_bytes
from resources.language import Text, text

ToSrgb: TypeAlias = Callable[[Image.Image], NDArray[np.uint8]]
Primaries: TypeAlias = tuple[float, ...]  # x and y of white, red, green and blue

_D65 = (0.3127, 0.3290)
_SRGB = (*_D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
_ADOBE_RGB = (*_D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06)
_SMPTE_C = (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)
_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
_BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])
_LEVELS = np.linspace(0, 1, 256)
_SRGB_LIGHT = decode(_LEVELS)
_VIDEO_LIGHT = np.where(_LEVELS < 0.081, _LEVELS / 4.5, ((_LEVELS + 0.099) / 1.099) ** (1 / 0.45))

# By the code points of ITU-T H.273, where 2 is "unspecified". A transfer function is each level's light.
_PRIMARIES: dict[int, Primaries] = {
    1: _SRGB,
    2: _SRGB,
    4: (0.31, 0.316, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*_D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),
    6: _SMPTE_C,
    7: _SMPTE_C,
    9: (*_D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),
    11: (0.314, 0.351, *_P3),
    12: (*_D65, *_P3),
}
_TRANSFERS: dict[int, Floats] = {
    **dict.fromkeys((2, 13), _SRGB_LIGHT),
    **dict.fromkeys((1, 6, 14, 15), _VIDEO_LIGHT),
    4: _LEVELS**2.2,
    5: _LEVELS**2.8,
    8: _LEVELS,
}
_HDR = {16: "PQ", 18: "HLG"}

# A camera set to Adobe RGB embeds no profile; it says so in EXIF, with this index or this colour space.
_ADOBE_RGB_INDEX, _ADOBE_RGB_SPACE, _ADOBE_RGB_GAMMA = "R03", 2, 563 / 256


def conversion_to_srgb(image: Image.Image, data: bytes, mode: str) -> ToSrgb | Text:
    """Or why there is none. `image` is as the file opened, and `mode` that of the pixels to be converted."""
    if image.mode == "LAB":  # Pillow has turned it into sRGB
        return as_it_is
    profile, codes = image.info.get("icc_profile"), code_points(image, data)
    if kind := (codes and _HDR.get(codes[1])) or (profile and _hdr_profile(profile)):
        return text("it is an HDR photo ({kind}). Turn HDR off in the camera, or export a JPEG", kind=kind)
    if codes and (not profile or image.format == "PNG"):  # only in a PNG do they outrank a profile
        if codes[0] not in _PRIMARIES or codes[1] not in _TRANSFERS:
            code = f"{codes[0]}/{codes[1]}"
            return text("its colour space (CICP {code}) is unknown. Export it as sRGB", code=code)
        return _by_matrix(_PRIMARIES[codes[0]], _TRANSFERS[codes[1]])
    if profile:
        transform = _profile_transform(profile, mode)
        return (lambda band: np.asarray(transform.apply(band))) if transform else as_it_is
    if mode == "CMYK":
        return text("it is in printer's inks (CMYK) with no profile. Export it as sRGB")
    if image.format == "PNG" and image.info.keys() & {"srgb", "gamma", "chromaticity"}:
        return _of_png(image)
    if _adobe_rgb_by_exif(image.getexif()):
        return _by_matrix(_ADOBE_RGB, _LEVELS**_ADOBE_RGB_GAMMA)
    return as_it_is


def _of_png(image: Image.Image) -> ToSrgb:
    primaries, gamma = image.info.get("chromaticity") or _SRGB, image.info.get("gamma")
    usual_gamma = not gamma or abs(gamma - 1 / 2.2) < 0.01
    if "srgb" in image.info or (usual_gamma and np.allclose(primaries, _SRGB, atol=0.002)):
        return as_it_is  # 2.2 is how these chunks spell sRGB
    return _by_matrix(primaries, _LEVELS ** (1 / gamma) if gamma else _SRGB_LIGHT)


def _adobe_rgb_by_exif(tags: Image.Exif) -> bool:
    details = tags.get_ifd(ExifTags.IFD.Exif)
    index = tags.get_ifd(ExifTags.IFD.Interop).get(1) if ExifTags.IFD.Interop in details else None
    return index == _ADOBE_RGB_INDEX or details.get(ExifTags.Base.ColorSpace) == _ADOBE_RGB_SPACE


@lru_cache(maxsize=8)
def _hdr_profile(profile: bytes) -> str | None:
    """Newer profiles carry the code points in a tag; older ones say it only in their name."""
    if tag := re.search(rb"cicp\0\0\0\0.(.)", profile, re.DOTALL):
        return _HDR.get(tag[1][0])
    named = re.search(r"(?<![A-Z])(PQ|HLG)(?![A-Z])", ImageCms.getProfileDescription(io.BytesIO(profile)))
    return named[1] if named else None


@lru_cache(maxsize=8)
def _profile_transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is sRGB already, as most are."""
    transform = ImageCms.buildTransform(
        io.BytesIO(profile),
        ImageCms.createProfile("sRGB"),
        mode,
        "RGB",
        ImageCms.Intent.RELATIVE_COLORIMETRIC,
    )
    if mode != "RGB":
        return transform
    probe = np.stack(np.meshgrid(*[np.arange(0, 256, 51, dtype=np.uint8)] * 3), -1).reshape(1, -1, 3)
    changed = cv2.absdiff(np.asarray(transform.apply(Image.fromarray(probe))), probe).max() > 1
    return transform if changed else None


def as_it_is(band: Image.Image) -> NDArray[np.uint8]:
    return np.asarray(band if band.mode == "RGB" else band.convert("RGB"))


def _by_matrix(primaries: Primaries, light: Floats) -> ToSrgb:
    if primaries == _SRGB and light is _SRGB_LIGHT:
        return as_it_is
    matrix = np.linalg.solve(_to_cones(_SRGB), _to_cones(primaries))
    return partial(_converted, light.astype(np.float32), matrix * STEPS)


def _converted(light: NDArray[np.float32], matrix: Floats, band: Image.Image) -> NDArray[np.uint8]:
    return steps_to_bytes(cv2.transform(cv2.LUT(as_it_is(band), light), matrix))


def _to_cones(primaries: Primaries) -> Floats:
    """From linear RGB to Bradford's cone responses, as shares of white's: so any white becomes sRGB's."""
    x, y = np.reshape(primaries, (4, 2)).T
    cones = _BRADFORD @ np.array([x, y, 1 - x - y])
    white, lights = cones[:, 0], cones[:, 1:]
    if y[0] <= 0 or white.min() <= 0:
        raise ValueError("not a white")
    return lights * np.linalg.solve(lights, white) / white[:, None]
