"""One picture, written in each way that a file can state its colours. colour-science does the converting."""

import struct

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from devices.photo import decode_photo
from resources.colour import D50, decode, delta_e00, to_lab
from resources.language import UserError
from tests.devices.calibration.lights import colour
from tests.devices.test_photo import CORNERS, UPRIGHT, corners, saved

SRGB_PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
CURVES = {13: colour.cctf_encoding, 1: colour.models.oetf_BT709, 4: lambda light: light ** (1 / 2.2)}
SPACES = {1: "sRGB", 9: "ITU-R BT.2020", 11: "DCI-P3", 12: "Display P3"}


def in_space(space, curve):
    light = colour.RGB_to_RGB(colour.cctf_decoding(UPRIGHT / 255), "sRGB", space, "Bradford")
    return np.rint(255 * curve(light.clip(0, 1))).astype(np.uint8)


def png(pixels, **chunks):
    info = PngImagePlugin.PngInfo()
    for kind, body in chunks.items():
        info.add(kind.encode(), body)
    return saved(pixels, "PNG", pnginfo=info)


def tagged(kind, pixels, primaries, transfer):
    if kind == "PNG":
        return png(pixels, cICP=bytes([primaries, transfer, 0, 1]))
    if kind == "HEIF":
        codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
        return saved(pixels, kind, quality=95, matrix_coefficients=6, full_range_flag=1, **codes)
    data = saved(pixels, kind, quality=95)
    at = data.index(b"colrnclx") + 8
    return data[:at] + struct.pack(">HH", primaries, transfer) + data[at + 4 :]


def difference(rgb):
    """The worst ΔE00 from the true picture."""
    return delta_e00(*(to_lab(decode(each / 255), D50) for each in (corners(rgb), CORNERS))).max()


def error(data):
    return difference(decode_photo(data, "x.jpg").rgb)


@pytest.mark.parametrize("kind", ["PNG", "HEIF", "AVIF"])
@pytest.mark.parametrize(("primaries", "transfer"), [(12, 13), (9, 1), (11, 4), (1, 1)])
def test_code_points_are_followed(kind, primaries, transfer):
    pixels = in_space(SPACES[primaries], CURVES[transfer])
    assert difference(pixels) > 3
    assert error(tagged(kind, pixels, primaries, transfer)) < 1


@pytest.mark.parametrize("kind", ["PNG", "HEIF", "AVIF"])
@pytest.mark.parametrize(
    ("codes", "cause"), [((9, 16), r"HDR.*PQ"), ((9, 18), r"HDR.*HLG"), ((10, 17), "10/17")]
)
def test_hdr_and_unknown_colours_are_refused_by_name_but_a_stored_photo_opens(kind, codes, cause):
    data = tagged(kind, UPRIGHT, *codes)
    with pytest.raises(UserError, match=cause):
        decode_photo(data, "x.jpg")
    assert decode_photo(data, "x.jpg", stored=True).flaw


def test_a_profile_that_says_hdr_is_refused():
    by_name = SRGB_PROFILE.replace("built-in".encode("utf-16-be"), "2100 HLG".encode("utf-16-be"))
    by_tag = SRGB_PROFILE + b"cicp\0\0\0\0\x09\x10\0\x01"
    for profile, cause in ((by_name, "HLG"), (by_tag, "PQ")):
        with pytest.raises(UserError, match=cause):
            decode_photo(saved(UPRIGHT, "JPEG", icc_profile=profile), "x")


def chromaticities(space):
    known = colour.RGB_COLOURSPACES[space]
    return np.rint(np.r_[known.whitepoint, known.primaries.ravel()] * 1e5).astype(">u4").tobytes()


@pytest.mark.parametrize(("space", "gamma"), [("Adobe RGB (1998)", 2.2), ("ProPhoto RGB", 1.8), ("sRGB", 1)])
def test_a_pngs_gamma_and_primaries_are_followed(space, gamma):
    pixels = in_space(space, lambda light: light ** (1 / gamma))
    assert error(png(pixels, gAMA=struct.pack(">I", round(1e5 / gamma)), cHRM=chromaticities(space))) < 1


def test_a_png_that_spells_out_srgb_is_left_alone():
    assert error(png(UPRIGHT, gAMA=struct.pack(">I", 45455), cHRM=chromaticities("sRGB"))) == 0
    assert error(png(UPRIGHT, sRGB=b"\0", gAMA=struct.pack(">I", 100_000))) == 0


@pytest.mark.parametrize("body", [bytes(32), bytes(8), b"\0\0\x70\0" * 8])
def test_impossible_primaries_are_damage(body):
    with pytest.raises(UserError, match="damaged"):
        decode_photo(png(UPRIGHT, cHRM=body), "x")


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_inks_without_a_profile_have_no_known_colour(kind):
    with pytest.raises(UserError, match="CMYK"):
        decode_photo(saved(Image.fromarray(UPRIGHT).convert("CMYK"), kind), "x")


def test_a_lab_tiff_is_converted():
    assert error(saved(Image.fromarray(UPRIGHT).convert("LAB"), "TIFF")) < 1


def test_what_was_cut_away_is_black_and_the_rest_keeps_its_colour():
    rgba = cv2.cvtColor(UPRIGHT, cv2.COLOR_RGB2RGBA)
    rgba[:32, :, 3], rgba[32:, :48, 3] = 0, 128
    seen = corners(decode_photo(saved(rgba, "PNG"), "x").rgb)
    assert (seen[0] == 0).all() and (seen[1] == CORNERS[1]).all()
    rgba[..., 3] = 0
    assert error(saved(rgba, "PNG")) == 0
