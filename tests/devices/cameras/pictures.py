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
    jpeg, *, mark="", program=1, shutter="1/200", aperture=5.6, iso=200, white=1, style=0x84, taken=None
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
        tag.MakerNote: _maker_note(white, style),
    } | ({tag.DateTimeOriginal: taken.strftime("%Y:%m:%d %H:%M:%S")} if taken else {})
    segment = exif.tobytes()
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(segment) + 2) + segment + jpeg[2:]


def mark_of(jpeg):
    return Image.open(io.BytesIO(jpeg)).getexif()[ExifTags.Base.ImageDescription]


def _maker_note(white, style, start=900):
    directory = struct.pack("<HHHIIHHIII", 2, 0x0004, 3, 8, start + 30, 0x00A0, 3, 11, start + 46, 0)
    arrays = struct.pack("<8H11H", *[0] * 7, white, *[0] * 10, style)
    return directory + arrays + b"II*\0" + struct.pack("<I", start)
