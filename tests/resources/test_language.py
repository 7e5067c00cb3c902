import ast
import string
import tomllib

import msgspec
import pytest

from resources import FOLDER
from resources.language import Language, Text, chinese, text

CATALOGUES = sorted((FOLDER / "translations" / "zh").glob("*.toml"))


@pytest.fixture(scope="module")
def messages():
    """The first argument of every `text(...)` and `say(...)`, with the place where it stands."""
    found = []
    for package in ("app", "devices", "models", "resources"):
        for file in (FOLDER.parent / package).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text("utf-8"))):
                if isinstance(node, ast.Call) and node.args:
                    name = getattr(node.func, "id", None) or getattr(node.func, "attr", "").lstrip("_")
                    if name == "say" or (name == "text" and isinstance(node.func, ast.Name)):
                        found.append((node.args[0], f"{file.relative_to(FOLDER.parent)}:{node.lineno}"))
    return found


def literals(messages):
    return {
        branch.value: place
        for node, place in messages
        for branch in ([node.body, node.orelse] if isinstance(node, ast.IfExp) else [node])
        if isinstance(branch, ast.Constant)
    }


def fields(template):
    return {name for _, name, _, _ in string.Formatter().parse(template) if name}


def test_every_message_has_chinese(messages):
    missing = [f"{place}: {words}" for words, place in literals(messages).items() if words not in chinese()]
    assert not missing, "\n".join(missing)


def test_no_message_is_put_together_before_translation(messages):
    assert not [place for node, place in messages if isinstance(node, ast.JoinedStr | ast.BinOp)]


def test_no_translation_is_left_unused(messages):
    assert not sorted(chinese().keys() - literals(messages).keys())


def test_translations_keep_their_placeholders():
    assert not [english for english, words in chinese().items() if fields(english) != fields(words)]


def test_catalogues_agree_where_they_overlap():
    entries = [(f.name, *entry) for f in CATALOGUES for entry in tomllib.loads(f.read_text("utf-8")).items()]
    assert not [(name, english, words) for name, english, words in entries if chinese()[english] != words]


def test_braces_in_a_value_stay_text():
    assert Language("en")(text("Hello {name}", name="{x} {0}")) == "Hello {x} {0}"


def test_a_stored_message_comes_back_whole():
    message = text("{n:.1f} for {items}", n=2.0, items=[text("a"), text("b {x}", x="1")])
    assert str(msgspec.json.decode(msgspec.json.encode(message), type=Text)) == "2.0 for a, b 1"
