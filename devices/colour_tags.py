"""The code points (ITU-T H.273) by which a PNG, HEIC or AVIF states its colours. Pillow drops them."""

import struct
from collections.abc import Iterator

from PIL import Image

_MAX_PARTS = 10_000  # a real file has dozens before its pixels


def code_points(image: Image.Image, data: bytes) -> tuple[int, int] | None:
    """Those of the primaries and of the transfer function."""
    if image.format == "PNG":
        return _of_png(data)
    if image.format in ("HEIF", "AVIF") and (stated := _of_main_picture(memoryview(data))):
        return stated
    nclx = image.info.get("nclx_profile")  # pi-heif also looks in the tiles
    return (nclx["color_primaries"], nclx["transfer_characteristics"]) if nclx else None


def _of_png(data: bytes) -> tuple[int, int] | None:
    at = 8
    for _ in range(_MAX_PARTS):
        size, kind = struct.unpack_from(">I4s", data, at)
        if kind == b"cICP":
            return struct.unpack_from("BB", data, at + 8)
        if kind == b"IDAT":
            break
        at += size + 12
    return None


def _of_main_picture(data: memoryview) -> tuple[int, int] | None:
    """A thumbnail or a gain map in the same file has colours of its own."""
    meta = dict(_boxes(dict(_boxes(data)).get(b"meta", data[:0])[4:]))
    if b"pitm" not in meta or b"iprp" not in meta:
        return None
    parts = dict(_boxes(meta[b"iprp"]))
    links = _links(parts[b"ipma"], int.from_bytes(meta[b"pitm"][4:])) if b"ipma" in parts else []
    for number, (kind, body) in enumerate(_boxes(parts.get(b"ipco", data[:0])), 1):
        if number in links and kind == b"colr" and body[:4] == b"nclx":
            return struct.unpack_from(">HH", body, 4)
    return None


def _links(ipma: memoryview, item: int) -> list[int]:
    """The numbers of an item's properties."""
    version, flags, count = struct.unpack_from(">B2xBI", ipma)
    head = struct.Struct(">IB" if version else ">HB")
    link, bits = ("H", 0x7FFF) if flags & 1 else ("B", 0x7F)
    at = 8
    for _ in range(min(count, _MAX_PARTS)):
        found, many = head.unpack_from(ipma, at)
        if found == item:
            return [number & bits for number in struct.unpack_from(f">{many}{link}", ipma, at + head.size)]
        at += head.size + many * struct.calcsize(link)
    return []


def _boxes(data: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    at = 0
    for _ in range(_MAX_PARTS):
        if at + 8 > len(data):
            break
        (size, kind), head = struct.unpack_from(">I4s", data, at), 8
        if size == 1:
            size, head = int.from_bytes(data[at + 8 : at + 16]), 16
        size = max(size or len(data) - at, head)
        yield kind, data[at + head : at + size]
        at += size
