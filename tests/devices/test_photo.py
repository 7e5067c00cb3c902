import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps
from pillow_heif import register_heif_opener

from devices.photo import decode_photo, read_photo
from resources.language import UserError

register_heif_opener()
CORNERS = np.array([[[200, 60, 60], [60, 200, 60]], [[60, 60, 200], [220, 220, 220]]], np.uint8)
UPRIGHT = np.kron(CORNERS, np.ones((32, 48, 1), np.uint8))
TO_STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def saved(pixels, kind, **options):
    file = io.BytesIO()
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, kind, **options)
    return file.getvalue()


def corners(rgb):
    return rgb[rgb.shape[0] // 4 :: rgb.shape[0] // 2, rgb.shape[1] // 4 :: rgb.shape[1] // 2].astype(int)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "HEIF", "WEBP", "AVIF"])
def test_each_format_opens_under_any_name_from_a_chinese_path(tmp_path, kind):
    path = tmp_path / "舌象 照片" / "张 三.jpg"
    path.parent.mkdir()
    path.write_bytes(saved(UPRIGHT, kind))
    photo = read_photo(path)
    assert photo.size == (96, 64)
    assert np.abs(corners(photo.rgb) - CORNERS).max() <= 4


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "HEIF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", TO_STORED)
def test_every_orientation_comes_upright(kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    photo = decode_photo(saved(TO_STORED[orientation](UPRIGHT), kind, exif=exif.tobytes()), "x")
    assert photo.size == (96, 64)
    assert np.abs(corners(photo.rgb) - CORNERS).max() <= 4


@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_other_modes_become_rgb(mode):
    image = Image.fromarray(UPRIGHT).convert(mode, palette=Image.Palette.ADAPTIVE)
    assert np.abs(corners(decode_photo(saved(image, "TIFF"), "x").rgb) - CORNERS).max() <= 1


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_sixteen_bits_are_scaled_not_clipped(suffix):
    deep = UPRIGHT[..., ::-1].astype(np.uint16) * 257
    assert (decode_photo(cv2.imencode(suffix, deep)[1].tobytes(), "x").rgb == UPRIGHT).all()
    assert (
        decode_photo(cv2.imencode(suffix, deep[..., 0])[1].tobytes(), "x").rgb[..., 0] == UPRIGHT[..., 2]
    ).all()


def test_sixteen_bit_planes_are_refused_by_name():
    """A picture of one pixel, as Photoshop's "per channel" order stores it."""
    short, lists_at = 3, 8 + 2 + 9 * 12 + 4
    tags = {256: 1, 257: 1, 258: 16, 259: 1, 262: 2, 273: lists_at, 277: 3, 279: lists_at + 6, 284: 2}
    entries = [struct.pack("<HHII", tag, short, 3 if tag in (273, 279) else 1, n) for tag, n in tags.items()]
    strips = struct.pack("<9H", *range(lists_at + 12, lists_at + 18, 2), 2, 2, 2, 50_000, 9_000, 9_000)
    with pytest.raises(UserError, match="16-bit planar TIFF"):
        decode_photo(b"II*\0" + struct.pack("<IH", 8, 9) + b"".join(entries) + bytes(4) + strips, "x")


def test_an_embedded_profile_is_applied():
    swapped = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = swapped.replace(b"rXYZ", b"____").replace(b"gXYZ", b"rXYZ").replace(b"____", b"gXYZ")
    photo = decode_photo(saved(UPRIGHT, "PNG", icc_profile=swapped), "x")
    assert np.abs(corners(photo.rgb) - CORNERS[..., [1, 0, 2]]).max() <= 1


def test_adobe_rgb_named_only_in_exif_matches_its_profile(datasets):
    with Image.open(datasets / "photo-files/eos-7d-adobe-rgb.jpg") as image:
        profile = image.info["icc_profile"]
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}
    by_exif = decode_photo(saved(UPRIGHT, "JPEG", exif=exif.tobytes()), "x").rgb
    by_profile = decode_photo(saved(UPRIGHT, "JPEG", icc_profile=profile), "x").rgb
    assert np.abs(corners(by_exif) - corners(by_profile)).max() <= 2
    assert np.abs(corners(by_exif) - CORNERS).max() > 20


def test_real_files_match_a_full_decode(datasets):
    for path in (datasets / "photo-files").iterdir():
        assert read_photo(path).size == ImageOps.exif_transpose(Image.open(path)).size
    photo = read_photo(datasets / "photo-files/eos-1300d-18mp.jpg")
    assert max(photo.rgb.shape) == 1296
    assert photo.pixels().shape[1::-1] == photo.size
    assert photo.exif["Model"] == "Canon EOS 1300D"


@given(st.sampled_from(["JPEG", "PNG", "TIFF", "BMP", "HEIF", "WEBP", "AVIF"]), st.floats(0.01, 0.9))
def test_a_truncated_file_is_refused(kind, share):
    data = saved(np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8), kind)
    with pytest.raises(UserError, match="damaged"):
        decode_photo(data[: int(len(data) * share)], "x")


JPEG_KINDS = [{}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 1}, {"subsampling": 0}]


def noisy_jpeg(seed, options):
    random = np.random.default_rng(seed)
    return saved(random.integers(0, 255, (*random.integers(60, 90, 2), 3), np.uint8), "JPEG", **options)


@given(st.integers(0, 999), st.sampled_from(JPEG_KINDS), st.sampled_from([b"", b"\xff", bytes(300)]))
def test_a_whole_jpeg_needs_no_end_marker(seed, options, instead):
    data = noisy_jpeg(seed, options)
    photo = decode_photo(data[:-2] + instead, "x")
    assert (photo.rgb == decode_photo(data, "x").rgb).all() and photo.original == data[:-2] + instead


@given(st.integers(0, 999), st.sampled_from(JPEG_KINDS), st.floats(0.3, 0.85), st.booleans())
def test_a_cut_jpeg_is_refused_whatever_follows_the_cut(seed, options, share, closed):
    data = noisy_jpeg(seed, options)
    cut = data[: int(len(data) * share)]
    with pytest.raises(UserError, match="damaged"):
        closed &= "progressive" not in options
        decode_photo(cut + b"\xff\xd9" if closed else cut.ljust(len(data), b"\0"), "x")


@pytest.mark.parametrize(("options", "marker"), [(JPEG_KINDS[2], b"\xff\xc4"), (JPEG_KINDS[3], b"\xff\xd1")])
def test_a_jpeg_cut_neatly_between_two_parts_is_refused(options, marker):
    data = noisy_jpeg(0, options)
    with pytest.raises(UserError, match="damaged"):
        decode_photo(data[: data.rindex(marker)], "x")


def test_a_whole_jpeg_may_be_mid_grey_and_may_carry_a_film():
    data = saved(np.full((64, 64, 3), 128, np.uint8), "JPEG")
    assert (decode_photo(data + b"\0\0\0\x18ftypmp42\xff\xda", "x").rgb == 128).all()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("x.jpg", saved(UPRIGHT, "GIF"), "GIF"),
        ("x.jpg", saved(UPRIGHT, "PDF"), "PDF"),
        ("x.jpg", saved(UPRIGHT, "JPEG2000"), "JPEG 2000"),
        ("x.jpg", b"\xff\x0a" + bytes(50), "JPEG XL"),
        ("x.jpg", b"II*\0\x10\0\0\0CR\x02\0", "RAW"),
        ("x.DNG", saved(UPRIGHT, "TIFF"), "RAW"),
    ],
    ids=range(6),
)
def test_a_format_that_is_not_read_is_named(name, data, cause):
    with pytest.raises(UserError, match=cause):
        decode_photo(data, name)


@pytest.mark.parametrize("side", [10_001, 60_000])
def test_a_huge_image_is_refused_from_its_header(side):
    data = bytearray(saved(UPRIGHT, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(UserError, match="100 megapixels"):
        decode_photo(bytes(data), "x")


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "empty"), (b"name,age\n", "not a JPEG"), (None, "no photo")]
)
def test_other_bad_files_name_their_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "x.jpg").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_photo(tmp_path / "x.jpg")
