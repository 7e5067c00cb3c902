import re

import pytest

from app.help import manual
from app.help.manual import DOCS, Place, contents, follow, headings, place_of
from app.help.markup import page_at
from app.ui.help.topics import FIRST_PAGE, FOR_PHYSICIANS, TOPICS
from resources import FOLDER


@pytest.fixture
def docs(tmp_path, monkeypatch):
    monkeypatch.setattr(manual, "DOCS", tmp_path)
    (tmp_path / "nurse.md").write_text(
        "# Nurse\n## Each day\n```sh\n# no heading\n```\n## Trouble\n", "utf-8"
    )
    (tmp_path / "camera.md").write_text("# Camera\n", "utf-8")
    return tmp_path.resolve()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_topic_is_a_page_and_a_heading(language):
    for link in {FIRST_PAGE, *TOPICS.values(), *FOR_PHYSICIANS.values()}:
        place = place_of(link).translated(language)
        anchors = [it.anchor for it in headings(place.file)]
        assert place.anchor in anchors if "#" in link else anchors, link


def test_every_topic_belongs_to_one_widget():
    code = "".join(file.read_text("utf-8") for file in (FOLDER.parent / "app/ui").rglob("*.py"))
    classes = re.findall(r"^class (\w+)", code, re.MULTILINE)
    assert [name for name in TOPICS | FOR_PHYSICIANS if classes.count(name) != 1] == []


def test_a_chinese_page_has_the_headings_of_the_english_one():
    for chinese in DOCS.glob("*.zh.md"):
        english = Place(chinese).file_in("en")
        assert [it.level for it in headings(chinese)] == [it.level for it in headings(english)], chinese.name


def test_a_chinese_page_is_used_as_soon_as_it_is_there(docs):
    origin = place_of("camera.md")
    assert follow("nurse.md#trouble", origin, "zh") == Place(docs / "nurse.md", "trouble")
    (chinese := docs / "nurse.zh.md").write_text("# 护士\n## 每天\n## 遇到问题\n", "utf-8")
    for link in (
        "nurse.md#trouble",
        "nurse.zh.md#遇到问题",
        "nurse.zh.md#%E9%81%87%E5%88%B0%E9%97%AE%E9%A2%98",
    ):
        assert follow(link, origin, "zh") == Place(chinese, "遇到问题")
        assert follow(link, origin, "en") == Place(docs / "nurse.md", "trouble")
    assert contents("zh") == ({chinese: "护士", docs / "camera.md": "Camera"}, {})
    assert follow("nurse.md", Place(chinese), "zh") == Place(docs / "nurse.md")
    chinese.write_text("# 护士\n## 遇到问题\n", "utf-8")  # out of step, so no heading can be trusted
    assert follow("nurse.md#each-day", origin, "zh") == Place(chinese)


def test_a_link_off_this_computer_or_to_no_page_is_plain_words(docs):
    links = (
        "[a](https://example.invalid/nurse.md) [b](//example.invalid/x.md) [c](gone.md) [d](nurse.md) <i>e"
    )
    (docs / "camera.md").write_text(links, "utf-8")
    assert page_at(place_of("camera.md")).html == '<p>a b c <a href="nurse.md">d</a> &lt;i&gt;e</p>\n'


def test_chinese_is_set_without_stars_or_gaps(docs):
    (docs / "camera.md").write_text("按**相机…**即可，\n再按**保存**。**Next**\nthen `a**b`", "utf-8")
    assert page_at(place_of("camera.md")).html == (
        "<p>按<strong>相机…</strong>即可，再按<strong>保存</strong>。"
        "<strong>Next</strong>\nthen <code>a**b</code></p>\n"
    )


def test_every_page_is_set_whole():
    for file in DOCS.glob("*.md"):
        page = page_at(Place(file))
        prose = re.sub(r"<code.*?</code>", "", page.html, flags=re.DOTALL)
        assert not re.search(r"\*\*|\]\(|\|-", prose), file.name
        assert all(picture.is_file() for picture in page.pictures.values())
