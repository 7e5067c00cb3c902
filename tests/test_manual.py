import re

import pytest

from resources import FOLDER

ROOT = FOLDER.parent
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *FOLDER.rglob("card.md")]
TOP_FOLDERS = r"app|devices|docs|models|packaging|resources|tests|\.ci"


def page_name(page):
    return str(page.relative_to(ROOT))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_link_and_picture_is_there(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_linked_heading_is_there(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text("utf-8"))
    assert [(file, it) for file, it in links if it not in anchors(page.parent / (file or page.name))] == []


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_path_in_the_source_is_there(page):
    paths = re.findall(rf"(?<![\w./-])(?:{TOP_FOLDERS})/[\w./*-]*[\w/*]", page.read_text("utf-8"))
    patterns = {path: re.sub(r"\b[A-Z]{2,}\b", "*", path).rstrip("/") for path in paths}  # NAME is any name
    assert [path for path, pattern in patterns.items() if not any(ROOT.glob(pattern))] == []


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_every_module_to_run_is_there(page):
    modules = re.findall(rf"-m\s+((?:{TOP_FOLDERS})(?:\.\w+)+)", page.read_text("utf-8"))
    assert [module for module in modules if not is_runnable(module)] == []


def is_runnable(module):
    path = ROOT.joinpath(*module.split("."))
    script = path.with_suffix(".py")
    return (path / "__main__.py").exists() or (script.exists() and "__main__" in script.read_text("utf-8"))
