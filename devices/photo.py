"""A photo file as upright sRGB pixels, decoded once and no larger than the job needs."""

import io
import re
import struct
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

from devices import jpeg
from devices.colour_space import ToSrgb, as_it_is, conversion_to_srgb
from resources.files import read_limited
from resources.language import Text, UserError, text

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp"),
    *(".heic", ".heif", ".hif", ".webp", ".avif"),
)
RAW_SUFFIXES = (".cr2", ".cr3", ".nef", ".arw", ".dng")
MAX_PIXELS = 100_000_000
MAX_BYTES = 650_000_000  # that many pixels as uncompressed 16-bit TIFF
WORKING_SIDE = 1280  # px; a tongue a third of the frame wide still fills the square it is measured on

_BAND_ROWS = 128
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "HEIF")
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error)
_TIFF = (b"II*\0", b"MM\0*")
_RAW = re.compile(rb"II\*\0....CR|....ftypcrx |FUJIFILMCCD-RAW|IIRO|IIU\0", re.DOTALL)
_OTHER_KINDS = {
    "GIF": rb"GIF8[79]a",  # its 256 colours are too few to measure
    "JPEG XL": rb"\xff\x0a|....JXL ",
    "JPEG 2000": rb"\xff\x4f\xff\x51|....jP  ",
    "PDF": rb"%PDF-",
    "Photoshop": rb"8BPS",
    "DICOM": rb".{128}DICM",
    "MP4/MOV": rb"....ftyp(isom|mp4|qt  )",
    "ZIP": rb"PK\x03\x04",
}
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class PhotoFile:
    """What is stored and sent of a photo."""

    original: bytes = field(repr=False)
    name: str

    @classmethod
    def named(cls, original: bytes, file_name: str) -> "PhotoFile":
        """A file's name need not be valid Unicode."""
        return cls(original, file_name.encode(errors="replace").decode())


@dataclass(frozen=True, eq=False)
class Photo:
    original: bytes = field(repr=False)
    name: str
    rgb: NDArray[np.uint8] = field(repr=False)  # upright sRGB, R, G, B; reduced to about WORKING_SIDE
    size: tuple[int, int]  # width and height of the upright original
    exif: dict[str, Any] = field(repr=False)  # by tag name, such as "FNumber"
    flaw: Text | None = None  # why it may be looked at, but not measured

    @property
    def file(self) -> PhotoFile:
        return PhotoFile.named(self.original, self.name)

    def pixels(self, long_side: int | None = None) -> NDArray[np.uint8]:
        """Pixels at least this large where the original allows; by default, its full size."""
        long_side = min(long_side or max(self.size), max(self.size))
        if max(self.rgb.shape[:2]) >= long_side:
            return self.rgb
        return decode_photo(self.original, self.name, long_side, stored=True).rgb


def read_photo(path: Path) -> Photo:
    return decode_photo(read_photo_file(path).original, path.name)


def read_photo_file(path: Path, most_bytes: int = MAX_BYTES) -> PhotoFile:
    data = read_limited(path, most_bytes, text("There is no photo at {path}.", path=str(path)))
    return PhotoFile.named(data, path.name)


def decode_photo(data: bytes, name: str, long_side: int = WORKING_SIDE, *, stored: bool = False) -> Photo:
    """By its content, whatever its name. One that is `stored` already opens even with a flaw."""
    if not data:
        raise UserError(text("The photo {name} is an empty file.", name=name))
    if not stored and (_RAW.match(data) or (data.startswith(_TIFF) and name.lower().endswith(RAW_SUFFIXES))):
        raise UserError(raw_file(name))  # it would open as a TIFF, and show its thumbnail
    _prepare_pillow()
    try:
        photo = _decode(data, name, long_side)
    except Image.DecompressionBombError:
        raise UserError(
            text("The photo {name} is larger than {limit} megapixels.", name=name, limit=MAX_PIXELS // 10**6)
        ) from None
    except UnidentifiedImageError:
        raise UserError(_not_a_photo(data, name)) from None
    except ImageCms.PyCMSError:
        raise UserError(text("The colour profile of the photo {name} is damaged.", name=name)) from None
    except _DAMAGE:
        raise UserError(_damaged(name)) from None
    if photo.flaw and not stored:
        raise UserError(photo.flaw)
    return photo


def read_header(path: Path | io.BytesIO) -> tuple[tuple[int, int], dict[str, Any]]:
    """The size and the EXIF, without the pixels. A damaged photo has neither, and decoding it says why."""
    _prepare_pillow()
    try:
        with Image.open(path, formats=_FORMATS) as opened:
            return opened.size, _by_name(opened.getexif())
    except (*_DAMAGE, Image.DecompressionBombError):
        return (0, 0), {}


def _prepare_pillow() -> None:
    register_heif_opener()
    # Our own limit applies instead, and a flaw in a maker's EXIF does not spoil the picture.
    warnings.filterwarnings("ignore", module=r"PIL\.")


def raw_file(name: str) -> Text:
    return text("{name} is a RAW file: set the camera to JPEG.", name=name)


def _damaged(name: str) -> Text:
    return text("The photo {name} is truncated or damaged.", name=name)


def _other_format(name: str, kind: str) -> Text:
    return text("{name} is in {kind} format: export the photo as JPEG or PNG.", name=name, kind=kind)


def _not_a_photo(data: bytes, name: str) -> Text:
    for kind, signature in _OTHER_KINDS.items():
        if re.match(signature, data, re.DOTALL):
            return _other_format(name, kind)
    return text(
        "{name} is not a JPEG, PNG, TIFF, BMP, HEIC, WebP or AVIF photo, or it is damaged.", name=name
    )


def _decode(data: bytes, name: str, long_side: int) -> Photo:
    unended = jpeg.lacks_end(data)
    opened: Image.Image = Image.open(io.BytesIO(data + jpeg.END if unended else data), formats=_FORMATS)
    if opened.width * opened.height > MAX_PIXELS:
        raise Image.DecompressionBombError
    size = opened.size
    shrink = max(max(size) // long_side, 1)
    opened.draft(None, (max(size[0] // shrink, 1), max(size[1] // shrink, 1)))  # JPEG: decode reduced
    opened.load()
    if opened.format == "TIFF":  # Pillow turns these upright as it loads them, as pi-heif does HEIC
        size = opened.size
    tags = opened.getexif()
    exif = _by_name(tags)

    image = _eight_bit(opened)
    if (further := max(image.size) // long_side) > 1:  # to the exact frame, so that no edge is gained
        smaller = (max(image.width // further, 1), max(image.height // further, 1))
        image = image.resize(smaller, Image.Resampling.BOX)
    if (turn := _UPRIGHT.get(exif.get("Orientation", 1))) is not None:
        image = image.transpose(turn)
        size = size[::-1] if exif["Orientation"] > 4 else size
    to_srgb, flaw = conversion_to_srgb(opened, data, image.mode), None
    if isinstance(to_srgb, Text):
        flaw = text("The colours of {name} cannot be measured: {why}.", name=name, why=to_srgb)
        to_srgb = as_it_is  # something to look at, and no more
    if (unended or jpeg.ends_in_grey(opened)) and not jpeg.is_whole(data):
        flaw = _damaged(name)
    if _misread_planes(opened, tags):
        flaw = _other_format(name, "16-bit planar TIFF")
    return Photo(data, name, _as_array(image, to_srgb), size, exif, flaw)


def _by_name(tags: Image.Exif) -> dict[str, Any]:
    details = tags.get_ifd(ExifTags.IFD.Exif)
    return {ExifTags.TAGS.get(tag, str(tag)): value for tag, value in {**tags, **details}.items()}


def _misread_planes(image: Image.Image, tags: Image.Exif) -> bool:
    """Pillow takes uncompressed channels that are stored one after another for 8-bit ones."""
    planar = image.info.get("compression") == "raw" and tags.get(ExifTags.Base.PlanarConfiguration) == 2
    return planar and image.mode.startswith("RGB") and np.max(tags.get(ExifTags.Base.BitsPerSample, 8)) > 8


def _as_array(image: Image.Image, to_srgb: ToSrgb) -> NDArray[np.uint8]:
    """In bands: a whole photo at once is copied twice, and keeps Python from the window meanwhile."""
    rgb = np.empty((image.height, image.width, 3), np.uint8)
    for top in range(0, image.height, _BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + _BAND_ROWS, image.height)))
        rgb[top : top + _BAND_ROWS] = to_srgb(band)
    return rgb


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode in ("RGB", "L", "CMYK"):
        return image
    plain = image.convert("L" if image.mode in ("1", "LA") else "RGB")
    if image.has_transparency_data:
        clear = image.convert("RGBA").getchannel("A").point(lambda alpha: 0 if alpha else 255)
        if clear.getextrema()[0] == 0:  # a file that is clear all over just leaves the channel unused
            plain.paste("black", mask=clear)  # what was cut away still holds colours, which nobody saw
    return plain
