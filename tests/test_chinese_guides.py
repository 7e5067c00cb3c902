"""The Chinese guides name things as the window and the installer do.

Bold type is the whole name of a button, page or field, and “quotation marks” hold any part of a message.
A bold sentence, or the bold opening of a list's item before a colon, is only emphasis.
Another program's names stand in 【brackets】, unless they are in English.
"""

import re

import pytest
from markdown_it import MarkdownIt

from app.help.manual import DOCS
from resources.language import chinese

GUIDES = sorted(DOCS.glob("*.zh.md"))
INSTALLER = DOCS.parent / "packaging/windows/words.nsh"


def unknown_names(page):
    shown = {re.sub(r"\{.*?\}", "1", words) for words in chinese().values()}  # a count is written as 1
    shown |= set(re.findall(r'"(.+?)"', INSTALLER.read_text("utf-8")))
    prose = re.sub(r"```.*?```|^- \*\*[^*]+\*\*：", "", page, flags=re.DOTALL | re.MULTILINE)
    bold = [it for it in re.findall(r"\*\*(.+?)\*\*", prose) if not it.endswith("。")]
    names = [name for path in bold for name in path.split(" > ") if name not in shown]
    quoted = [it for it in re.findall("“(.+?)”", prose) if not any(it in words for words in shown)]
    return [it for it in names + quoted if not it.isascii()]


@pytest.mark.parametrize("guide", GUIDES, ids=lambda it: it.name)
def test_every_name_is_the_windows_own(guide):
    assert unknown_names(guide.read_text("utf-8")) == []


def test_a_name_that_is_nearly_right_is_found():
    page = (
        "- **随意**：按**设置 > 帐号**、**确认其余**和**待认领（1）**。**切记。** 见“尚未审定”或“尚未审订”。"
    )
    assert unknown_names(page) == ["帐号", "确认其余", "尚未审订"]


@pytest.mark.parametrize("guide", [*GUIDES, DOCS.parent / "README.zh.md"], ids=lambda it: it.name)
def test_bold_type_ends_outside_the_help_window_too(guide):
    """CommonMark leaves the stars of 按**相机…**即可 in sight."""
    assert re.findall(r".{0,9}\*\*.{0,9}", MarkdownIt().render(guide.read_text("utf-8"))) == []
