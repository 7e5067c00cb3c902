"""A photo file as upright sRGB pixels, decoded once and no larger than the job needs."""

import io
import warnings
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError
from pillow_heif import register_heif_opener

from resources.files import read_limited
from resources.language import UserError, text

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".heic", ".heif")
MAX_PIXELS = 100_000_000
MAX_BYTES = 650_000_000  # that many pixels as uncompressed 16-bit TIFF
WORKING_SIDE = 1280  # px; a tongue a third of the frame wide still fills the square it is measured on

_BAND_ROWS = 128
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "HEIF")
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# A camera set to Adobe RGB embeds no profile; it says so in EXIF, with this index.
_ADOBE_RGB_INDEX = "R03"
_ADOBE_RGB_GAMMA = 563 / 256
_ADOBE_RGB_TO_SRGB = np.array([[1.39836, -0.39836, 0], [0, 1, 0], [0, -0.04293, 1.04293]], np.float32)


@dataclass(frozen=True, eq=False)
class Photo:
    original: bytes = field(repr=False)
    name: str
    rgb: NDArray[np.uint8] = field(repr=False)  # upright sRGB, R, G, B; reduced to about WORKING_SIDE
    size: tuple[int, int]  # width and height of the upright original
    exif: dict[str, Any] = field(repr=False)  # by tag name, such as "FNumber"

    def pixels(self, long_side: int | None = None) -> NDArray[np.uint8]:
        """Pixels at least this large where the original allows; by default, its full size."""
        long_side = min(long_side or max(self.size), max(self.size))
        if max(self.rgb.shape[:2]) >= long_side:
            return self.rgb
        return decode_photo(self.original, self.name, long_side).rgb


def read_photo(path: Path) -> Photo:
    data = read_limited(path, MAX_BYTES, text("There is no photo at {path}.", path=str(path)))
    return decode_photo(data, path.name)


def decode_photo(data: bytes, name: str, long_side: int = WORKING_SIDE) -> Photo:
    if not data:
        raise UserError(text("The photo {name} is an empty file.", name=name))
    register_heif_opener()
    # Our own limit applies instead, and a flaw in a maker's EXIF does not spoil the picture.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        return _decode(image, data, name, long_side)
    except Image.DecompressionBombError:
        raise UserError(
            text("The photo {name} is larger than {limit} megapixels.", name=name, limit=MAX_PIXELS // 10**6)
        ) from None
    except UnidentifiedImageError:
        raise UserError(
            text("{name} is not a JPEG, PNG, TIFF, BMP or HEIC photo, or it is damaged.", name=name)
        ) from None
    except ImageCms.PyCMSError:
        raise UserError(text("The colour profile of the photo {name} is damaged.", name=name)) from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        raise UserError(text("The photo {name} is truncated or damaged.", name=name)) from None


def _decode(image: Image.Image, data: bytes, name: str, long_side: int) -> Photo:
    size, profile = image.size, image.info.get("icc_profile")
    shrink = max(max(size) // long_side, 1)
    image.draft(None, (max(size[0] // shrink, 1), max(size[1] // shrink, 1)))  # JPEG: decode reduced
    image.load()
    if image.format == "TIFF":  # Pillow turns these upright as it loads them, as pillow-heif does HEIC
        size = image.size
    tags = image.getexif()
    details = tags.get_ifd(ExifTags.IFD.Exif)
    exif = {ExifTags.TAGS.get(tag, str(tag)): value for tag, value in {**tags, **details}.items()}
    adobe = ExifTags.IFD.Interop in details and tags.get_ifd(ExifTags.IFD.Interop).get(1) == _ADOBE_RGB_INDEX

    image = _eight_bit(image)
    if (further := max(image.size) // long_side) > 1:  # to the exact frame, so that no edge is gained
        image = image.resize(
            (max(image.width // further, 1), max(image.height // further, 1)), Image.Resampling.BOX
        )
    if (turn := _UPRIGHT.get(exif.get("Orientation", 1))) is not None:
        image = image.transpose(turn)
        size = size[::-1] if exif["Orientation"] > 4 else size
    if profile and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    rgb = _as_array(image)
    return Photo(data, name, _from_adobe_rgb(rgb) if adobe and not profile else rgb, size, exif)


def _as_array(image: Image.Image) -> NDArray[np.uint8]:
    """In bands: a whole photo at once is copied twice, and keeps Python from the window meanwhile."""
    rgb = np.empty((image.height, image.width, 3), np.uint8)
    for top in range(0, image.height, _BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + _BAND_ROWS, image.height)))
        rgb[top : top + _BAND_ROWS] = np.asarray(band if band.mode == "RGB" else band.convert("RGB"))
    return rgb


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode in ("RGB", "L", "CMYK"):
        return image
    return image.convert("L" if image.mode in ("1", "LA") else "RGB")


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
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


def _from_adobe_rgb(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    linear = cv2.LUT(rgb, np.linspace(0, 1, 256, dtype=np.float32) ** _ADOBE_RGB_GAMMA)
    linear = np.clip(cv2.transform(linear, _ADOBE_RGB_TO_SRGB), 0, 1)
    encoded = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.rint(encoded * 255).astype(np.uint8)
