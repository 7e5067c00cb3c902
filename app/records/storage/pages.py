"""The pages of the database file, checked outside SQLCipher, so that a copy is checked as it is made.

SQLCipher 4 ends each page with an HMAC-SHA512 of its encrypted content and its number. The key of that
HMAC is stretched from the database's key and the salt with which the file begins.
"""

import hashlib
import hmac
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from app.records.storage.store import Step, database_key
from resources.held_files import patiently

PAGE_BYTES, SALT_BYTES = 4096, 16
_SIGNATURE_BYTES = 64
_LOCK_PAGE = 2**30 // PAGE_BYTES  # SQLite keeps its locks at 1 GB, and never writes there
_READ_PAGES = 256


class PageChecker:
    def __init__(self, key: bytes, first_page: bytes) -> None:
        salt = bytes(byte ^ 0x3A for byte in first_page[:SALT_BYTES])
        self._key = hashlib.pbkdf2_hmac("sha512", database_key(key), salt, 2, 32)

    def damaged(self, pages: bytes, first: int) -> list[int]:
        """The numbers of the damaged ones among consecutive pages. The file's first page is 0."""
        starts = enumerate(range(0, len(pages), PAGE_BYTES), first)
        return [number for number, at in starts if not self._is_intact(pages[at : at + PAGE_BYTES], number)]

    def _is_intact(self, page: bytes, number: int) -> bool:
        signed = page[0 if number else SALT_BYTES : -_SIGNATURE_BYTES] + (number + 1).to_bytes(4, "little")
        return number == _LOCK_PAGE or hmac.digest(self._key, signed, "sha512") == page[-_SIGNATURE_BYTES:]


def first_page_is_intact(path: Path, key: bytes) -> bool:
    """Which also shows that the key is this database's."""
    with patiently(path.open, "rb") as file:
        page = file.read(PAGE_BYTES)
    return bool(page) and not PageChecker(key, page).damaged(page, 0)


def damaged_pages(path: Path, key: bytes, step: Step = lambda: None) -> Iterator[int]:
    with patiently(path.open, "rb") as file:
        checker = PageChecker(key, file.read(SALT_BYTES))
        file.seek(0)
        for count, pages in enumerate(iter(partial(file.read, _READ_PAGES * PAGE_BYTES), b"")):
            step()
            yield from checker.damaged(pages, count * _READ_PAGES)
