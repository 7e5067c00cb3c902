"""Words for people, in English or Chinese.

Code holds the English. `translations/zh/*.toml` maps it to Chinese, and a test fails on any literal
given to `text(...)` or `say(...)` that has no entry there. A message that can be stored also has a code in
`translations/codes.json`, which lists every English wording that it has had, the newest first.
"""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from functools import cache, reduce
from typing import Literal, TypeAlias

from msgspec import Struct, field, json, structs

from resources import FOLDER

Code: TypeAlias = Literal["en", "zh"]
CODES: tuple[Code, ...] = ("en", "zh")


class Text(Struct, frozen=True, omit_defaults=True):
    """A message, stored and passed around as its code and values, and put into words only when shown."""

    code: str = ""  # any of its wordings gives the code; a message that has none keeps its English here
    values: dict[str, str | int | float | Text | list[Text]] = {}
    _sentence: str = field(default="", name="english")  # what release 0.1.0 stored in place of a code

    def __post_init__(self) -> None:
        key = self.code or self._sentence
        structs.force_setattr(self, "code", _codes().get(key, key))
        structs.force_setattr(self, "_sentence", "")

    @property
    def english(self) -> str:
        return wordings().get(self.code, [self.code])[0]

    def __hash__(self) -> int:
        return hash(self.code)

    def __str__(self) -> str:
        return Language("en")(self)


Value: TypeAlias = str | int | float | Text | list[Text]


def text(english: str, /, **values: Value) -> Text:
    """Mark a literal for translation. Whatever a user typed goes in `values`, never in `english`."""
    return Text(english, values)


def joined(sentences: list[Text]) -> Text:
    return reduce(lambda first, second: text("{sentence} {next}", sentence=first, next=second), sentences)


@dataclass(frozen=True)
class Language:
    """Puts messages into words. By convention an instance is called `say`."""

    code: Code

    def __call__(self, message: Text | str, /, **values: Value) -> str:
        if isinstance(message, Text):
            values = {**message.values, **values}
            message = message.english
        template = chinese().get(message, message) if self.code == "zh" else message
        return template.format(**{name: self._word(value) for name, value in values.items()})

    def _word(self, value: Value) -> str | int | float:
        if isinstance(value, list):
            return ("、" if self.code == "zh" else ", ").join(self(item) for item in value)
        return self(value) if isinstance(value, Text) else value


@cache
def wordings() -> dict[str, list[str]]:
    return json.decode((FOLDER / "translations" / "codes.json").read_bytes())


@cache
def _codes() -> dict[str, str]:
    return {wording: code for code, all_wordings in wordings().items() for wording in all_wordings}


@cache
def chinese() -> dict[str, str]:
    files = sorted((FOLDER / "translations" / "zh").glob("*.toml"))
    return {key: value for file in files for key, value in tomllib.loads(file.read_text("utf-8")).items()}


class UserError(Exception):
    """Something the user can put right, told in one sentence that names the cause. Never a traceback."""

    def __init__(self, message: Text) -> None:
        super().__init__(message)
        self.message = message
