"""JPEGs with the EXIF that a Canon body writes."""

import io
import struct
from fractions import Fraction

from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational


def plain_jpeg(size=(96, 64), colour=(190, 120, 120)):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, "JPEG")
    return file.getvalue()


def with_exif(
    jpeg,
    *,
    mark="",
    program=1,
    shutter="1/200",
    aperture=5.6,
    iso=200,
    white=1,
    style=0x84,
    taken=None,
    **rendering,
):
    """`mark` goes into the image's description, to tell one photo from another."""
    tag = ExifTags.Base
    exif = Image.Exif()
    exif.update({tag.Make: "Canon", tag.Model: "Canon EOS 1200D", tag.ImageDescription: str(mark)})
    exif[ExifTags.IFD.Exif] = {
        tag.ExposureProgram: program,
        tag.ExposureTime: IFDRational(Fraction(shutter)),
        tag.FNumber: IFDRational(round(aperture * 10), 10),
        tag.ISOSpeedRatings: iso,
        tag.WhiteBalance: int(white != 0),
        tag.ColorSpace: 1,
        tag.Flash: 16,
        tag.BodySerialNumber: "012345678901",
        tag.MakerNote: _maker_note(white, style, **rendering),
    } | ({tag.DateTimeOriginal: taken.strftime("%Y:%m:%d %H:%M:%S")} if taken else {})
    segment = exif.tobytes()
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(segment) + 2) + segment + jpeg[2:]


def mark_of(jpeg):
    return Image.open(io.BytesIO(jpeg)).getexif()[ExifTags.Base.ImageDescription]


def _maker_note(
    white,
    style,
    optimizer=3,
    shift=(0, 0),
    bracket=0,
    details=(0, 0, 0),
    highlight=0,
    peripheral=1,
    kelvin=5200,
):
    """Laid out as in a real EOS 1300D's photo, with zeros for whatever the station does not read."""
    contrast, saturation, tone = details
    arrays = {
        0x0001: ("h", [*[0] * 13, contrast, saturation, *[0] * 27, tone]),
        0x0004: ("h", [*[0] * 7, white]),
        0x0093: ("h", [*[0] * 9, bracket]),
        0x0099: ("i", [44, 1, 2, 32, 2, 0x0202, 1, 3, 0x0203, 1, highlight]),
        0x00A0: ("h", [*[0] * 9, kelvin, style, 0, *shift]),
        0x4016: ("i", [*[0] * 5, peripheral]),
        0x4018: ("i", [12, 0, optimizer]),
    }
    start, directory, data = 900, struct.pack("<H", len(arrays)), b""
    for tag, (kind, numbers) in arrays.items():
        offset = start + 6 + 12 * len(arrays) + len(data)
        directory += struct.pack("<HHII", tag, 3 if kind == "h" else 4, len(numbers), offset)
        data += struct.pack(f"<{len(numbers)}{kind}", *numbers)
    return directory + bytes(4) + data + b"II*\0" + struct.pack("<I", start)
