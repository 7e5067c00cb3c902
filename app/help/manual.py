"""The pages of `docs/`: which there are in which language, and where a link leads."""

import re
import sys
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from resources import FOLDER
from resources.language import Code, UserError, text

DOCS = FOLDER.parent / "docs"  # beside the packages, in a checkout and in the wheel alike
GUIDES = ("nurse", "physician", "administrator", "installation", "windows", "camera", "other-cameras")
_NOTICES = "THIRD-PARTY-NOTICES.txt"


@dataclass(frozen=True)
class Heading:
    level: int
    words: str
    anchor: str


@dataclass(frozen=True)
class Place:
    file: Path
    anchor: str = ""

    @property
    def language(self) -> Code:
        return "zh" if self.file.name.endswith(".zh.md") else "en"

    def file_in(self, language: Code) -> Path:
        """It may not exist."""
        name = self.file.name.removesuffix(".md").removesuffix(".zh")
        return self.file.with_name(f"{name}.zh.md" if language == "zh" else f"{name}.md")

    def translated(self, language: Code) -> "Place":
        """The same heading of the page in that language, if there is one. Headings are matched by order."""
        file = self.file_in(language)
        if file == self.file or not file.is_file():
            return self
        ours, theirs = headings(self.file), headings(file)
        alike = [it.level for it in ours] == [it.level for it in theirs]
        pairs = zip(ours, theirs, strict=True) if alike else ()
        return Place(file, next((other.anchor for it, other in pairs if it.anchor == self.anchor), ""))


def place_of(link: str, folder: Path | None = None) -> Place:
    """`link` is such as "nurse.md#each-patient"."""
    parts = urlsplit(link)
    return Place(((folder or DOCS) / unquote(parts.path)).resolve(), unquote(parts.fragment))


def follow(link: str, origin: Place, language: Code) -> Place | None:
    """None for whatever is not a page on this computer."""
    parts = urlsplit(link)
    if parts.scheme or parts.netloc:
        return None
    place = place_of(link if parts.path else origin.file.name + link, origin.file.parent)
    if place.file.suffix != ".md" or not place.file.is_file():
        return None
    same_page = place.file_in("en") == origin.file_in("en")  # a link to its own translation means just that
    return place if same_page else place.translated(language)


def contents(language: Code) -> tuple[dict[Path, str], dict[Path, str]]:
    """The titles of the guides, and of all other pages."""
    names = [file.stem for file in DOCS.glob("*.md") if Place(file).language == "en"]
    files = {name: place_of(f"{name}.md").translated(language).file for name in names}
    titles = {file: _title(file) for file in files.values()}
    guides = {files[name]: titles.pop(files[name]) for name in GUIDES if name in files}
    return guides, dict(sorted(titles.items(), key=lambda it: it[1].removeprefix("The ").casefold()))


def headings(file: Path) -> list[Heading]:
    """With the anchors that GitHub gives them."""
    from markdown_it import MarkdownIt  # not on the window's thread

    found: list[Heading] = []
    tokens, seen = MarkdownIt().disable("inline").parse(source(file)), list[str]()
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            words = re.sub(r"[`*]", "", inline.content)
            anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
            suffix = f"-{seen.count(anchor)}" if anchor in seen else ""
            seen.append(anchor)
            found.append(Heading(int(opening.tag[1]), words, anchor + suffix))
    return found


def source(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace")
    except OSError:
        lost = text("The manual's page {name} cannot be read. Install Wangzhen again.", name=file.name)
        raise UserError(lost) from None


def third_party_notices() -> str | None:
    """The installer and the bundles have them. pip leaves each library's licence with that library."""
    file = Path(sys.prefix).parent / _NOTICES
    return source(file) if file.is_file() else None


def _title(file: Path) -> str:
    return source(file).partition("\n")[0].lstrip("# ") or file.stem
