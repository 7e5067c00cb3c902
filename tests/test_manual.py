import re

import pytest

from resources import FOLDER

ROOT = FOLDER.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *FOLDER.rglob("card.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_and_picture_is_there(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
