"""The arrays of numbers in Canon's maker note, which holds the settings that standard EXIF lacks."""

import struct
from contextlib import suppress
from typing import Any

_CUSTOM_FUNCTIONS = 0x0099
_FORMATS = {3: "h", 4: "i"}  # by TIFF type. Canon declares them unsigned, and stores negative numbers


class CanonNote:
    """Empty for a photo from another make. Whatever is missing or damaged reads as None."""

    def __init__(self, exif: dict[str, Any]) -> None:
        note = exif.get("MakerNote")
        self._note, self._arrays = b"", {}
        if exif.get("Make") == "Canon" and isinstance(note, bytes) and note[-8:-4] == b"II*\0":
            self._note, self._arrays = note, _directory(note)

    def number(self, tag: int, index: int) -> int | None:
        code, count, offset = self._arrays.get(tag, ("h", 0, 0))
        if 0 <= index < count:
            with suppress(struct.error):
                return int(
                    struct.unpack_from(f"<{code}", self._note, offset + struct.calcsize(code) * index)[0]
                )
        return None

    def custom_function(self, wanted: int) -> int | None:
        """After a header of two numbers come groups: a header of three, then (function, count, values)."""
        index, left = 2, 0
        while (first := self.number(_CUSTOM_FUNCTIONS, index)) is not None:
            second, third = (self.number(_CUSTOM_FUNCTIONS, index + step) for step in (1, 2))
            if not left:
                index, left = index + 3, third or 0
            elif first == wanted:
                return third
            else:
                index, left = index + 2 + max(second or 0, 0), left - 1
        return None


def _directory(note: bytes) -> dict[int, tuple[str, int, int]]:
    """It is a TIFF directory, with offsets from the file's header. The footer says where the note lay."""
    try:
        (start,), (entries,) = struct.unpack("<I", note[-4:]), struct.unpack_from("<H", note)
        return {
            tag: (_FORMATS[kind], count, offset - start)
            for tag, kind, count, offset in struct.iter_unpack("<HHII", note[2 : 2 + 12 * entries])
            if kind in _FORMATS and offset >= start
        }
    except struct.error:
        return {}
