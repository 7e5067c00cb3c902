"""The fonts that a PDF embeds, and which of them draws each character."""

import os
import threading
import unicodedata
from functools import cache
from itertools import groupby
from pathlib import Path

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont

from resources import FOLDER
from resources.language import UserError, text

# In order of preference. ReportLab embeds TrueType outlines only, which rules out Noto CJK.
# The first reads best; WenKai and SimSun-ExtB have the rare characters of names, such as 䶮 and 𠮷.
_FILES = (
    "wqy-microhei.ttc",
    "LXGWWenKai-Regular.ttf",
    "msyh.ttc",
    "simsun.ttc",
    "simsunb.ttf",
    "Arial Unicode.ttf",
)
_LOADING = threading.Lock()


def font_files() -> list[Path]:
    folders = (
        FOLDER / "fonts",  # the offline bundle puts them here
        Path("/usr/share/fonts"),
        Path("/usr/local/share/fonts"),
        Path.home() / ".local/share/fonts",
        Path(os.environ.get("WINDIR", "C:/Windows")) / "Fonts",
        Path("/System/Library/Fonts"),
    )
    files = (file for folder in reversed(folders) for file in folder.rglob("*.[tT][tT][fFcC]"))
    found = {file.name.lower(): file for file in files}  # Windows's own are often named in capitals
    return [found[name] for name in map(str.lower, _FILES) if name in found]


@cache
def main_font() -> str:
    return _load(_installed()[0]).fontName


def runs(content: str) -> list[tuple[str, str]]:
    """Each font with the part that it draws. A character in no font is spelt out, never left blank."""
    as_it_is = content.isprintable() and unicodedata.is_normalized("NFC", content)
    if as_it_is and {*map(_font_of, content)} == {main_font()}:  # as nearly everything is
        return [(main_font(), content)]
    shown = "".join(c if _font_of(c) else f"[U+{ord(c):04X}]" for c in _printable(content))
    return [(font or main_font(), "".join(part)) for font, part in groupby(shown, _font_of)]


def text_width(content: str, size: float) -> float:
    return size * sum(map(_width_of, unicodedata.normalize("NFC", content)))


@cache
def _width_of(character: str) -> float:
    return sum(pdfmetrics.stringWidth(part, font, 1) for font, part in runs(character))


def missing_characters(content: str) -> str:
    return "".join(dict.fromkeys(c for c in _printable(content) if not _font_of(c)))


def _printable(content: str) -> str:
    """Composed, with any white space as a plain space and invisible controls dropped."""
    spaced = (" " if c.isspace() else c for c in unicodedata.normalize("NFC", content))
    return "".join(c for c in spaced if unicodedata.category(c) not in ("Cc", "Cf"))


@cache
def _font_of(character: str) -> str | None:
    fonts = map(_load, _installed())  # lazily: a later font is read only for a character that needs it
    return next((font.fontName for font in fonts if _draws(font, character)), None)


def _draws(font: TTFont, character: str) -> bool:
    """WenQuanYi lists ℃, Ⅴ and others, but has no outline for them."""
    glyph, starts = font.face.charToGlyph.get(ord(character)), font.face.glyphPos
    return bool(glyph) and (character.isspace() or starts[glyph + 1] > starts[glyph])


@cache
def _installed() -> list[Path]:
    if files := font_files():
        return files
    raise UserError(text("No Chinese font is installed: install fonts-wqy-microhei and fonts-lxgw-wenkai."))


def _load(file: Path) -> TTFont:
    with _LOADING:
        if file.stem not in pdfmetrics.getRegisteredFontNames():
            pdfmetrics.registerFont(TTFont(file.stem, str(file)))
        return pdfmetrics.getFont(file.stem)
