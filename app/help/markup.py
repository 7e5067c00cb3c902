"""A page of the manual as the part of HTML that Qt's text engine knows."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from app.help.manual import Heading, Place, follow, headings, place_of, source

if TYPE_CHECKING:
    from markdown_it.token import Token

# Markdown ends no bold text between punctuation and a letter, as in 按**相机…**即可. It does after this.
_JOINER = "\u2060"
_TABLE_WIDTH = "99.5%"  # Qt rounds the columns up, and a pixel too many brings a scroll bar
_ENDS_IN_CHINESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]$")


@dataclass(frozen=True)
class Page:
    place: Place
    html: str
    headings: list[Heading]
    pictures: dict[str, Path]  # by the name that the HTML has for each


def page_at(place: Place) -> Page:
    from markdown_it import MarkdownIt  # not on the window's thread

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(source(place.file).replace("**", f"{_JOINER}**{_JOINER}"))
    outline, pictures = headings(place.file), dict[str, Path]()
    for token, heading in zip([it for it in tokens if it.type == "heading_open"], outline, strict=True):
        token.attrSet("id", heading.anchor)
    for token in tokens:
        if token.type == "table_open":
            token.attrs = {"width": _TABLE_WIDTH, "cellspacing": 0, "cellpadding": 7}
        elif token.type == "fence":
            token.content = token.content.rstrip("\n")
        _adapt(token.children or [], place, pictures)
    html = markdown.renderer.render(tokens, markdown.options, {}).replace(_JOINER, "")
    # Qt gives padding and a background to nothing but a table's cell.
    html = html.replace("<pre>", f'<table width="{_TABLE_WIDTH}" cellpadding="10"><tr><td class="code"><pre>')
    html = html.replace("</pre>", "</pre></td></tr></table>").replace("<p><img", '<p class="picture"><img')
    return Page(place, html, outline, pictures)


def _adapt(line: list[Token], place: Place, pictures: dict[str, Path]) -> None:
    leads_nowhere, before = False, ""
    for token in line:
        if token.type == "link_open":
            leads_nowhere = follow(str(token.attrs["href"]), place, "en") is None
        if token.type in ("link_open", "link_close"):
            token.hidden = leads_nowhere
        elif token.type == "image":
            name = f"picture:{len(pictures)}"
            pictures[name] = place_of(str(token.attrs["src"]), place.file.parent).file
            token.attrSet("src", name)
        elif token.type == "softbreak" and _ENDS_IN_CHINESE.search(before):
            token.type = "text"  # an empty one, as Chinese has no spaces between words
        before += token.content.rstrip(_JOINER)
