"""What release 0.1.0 stored as English sentences reads in both languages, however it is reworded."""

import json

import msgspec
import pytest

from app.records.backup.status import read_log
from app.report.validation import read_validation
from models.risk.pack import BUNDLED, load_pack
from resources import language
from resources.language import CODES, Language, Text, wordings
from tests.released.clinic import FACTS, VISITS


def stored_messages(value, path=""):
    """Every outermost message, by its path, as it would be stored today."""
    value = value if path else msgspec.json.decode(msgspec.json.encode(value))
    if isinstance(value, dict) and "code" in value and value.keys() <= {"code", "values"}:
        return {path: msgspec.convert(value, Text)}
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return {at: it for key, part in parts for at, it in stored_messages(part, f"{path}/{key}").items()}


def codes_in(message):
    yield message.code
    for value in message.values.values():
        for part in value if isinstance(value, list) else [value]:
            yield from codes_in(part) if isinstance(part, Text) else ()


def assert_read_as_released(value, said):
    """A message that has been reworded since must at least not fall back to English."""
    messages = stored_messages(value)
    assert messages.keys() == said.keys()
    for path, message in messages.items():
        words = {code: Language(code)(message) for code in CODES}
        if all(len(wordings()[code]) == 1 for code in codes_in(message)):
            assert words["en"] == said[path]["en"]
        assert (words["zh"] != words["en"]) == (said[path]["zh"] != said[path]["en"])
        assert all(wordings()[code][0] in language.chinese() for code in codes_in(message))


def test_every_message_of_a_visit(clinic):
    for name, facts in VISITS.items():
        visit = clinic.visit(name)
        assert_read_as_released({"shooting": visit.pre_shot, "screening": visit.screening}, facts["messages"])


def test_every_message_of_a_pack_and_of_the_log_of_backups(released):
    pack, said = released / "data" / "packs" / FACTS["pack"], FACTS["file_messages"]
    assert_read_as_released(load_pack(pack).manifest, said["manifest.json"])
    assert_read_as_released(read_validation(pack), said["validation.json"])
    assert_read_as_released(read_log(released / "data"), said["backup.json"])


def test_the_audit_trail_reads_in_chinese(clinic):
    for entry, said in zip(clinic.audit(), FACTS["audit"], strict=False):
        (_, _, action, patient, detail), english = entry.cells(Language("zh")), entry.cells(Language("en"))
        assert action != english[2] and patient == said["zh"][2]
        assert detail != english[4] or said["zh"][3] == said["en"][3]


def test_new_results_and_the_bundled_packs_hold_only_codes(clinic, retrained):
    names = ("waiting", "refused", "stained")  # with the pack stopped, and with it running
    results = [each.screen_again(name) for each in (clinic, retrained) for name in names]
    messages = stored_messages(results).values()
    assert len(messages) > 100 and {code for it in messages for code in codes_in(it)} <= wordings().keys()
    assert not [path for path in BUNDLED.glob("*/manifest.json") if b'"english"' in path.read_bytes()]


@pytest.fixture
def reword(tmp_path, monkeypatch):
    """Edits a copy of the translations as an engineer would, and has the station read that."""
    caches = (language.wordings, language._codes, language.chinese)
    table, chinese = dict(wordings()), dict(language.chinese())

    def change(old, english, zh):
        code = Text(old).code
        table[code] = [english, *table[code]]
        del chinese[old]
        lines = (
            f"{json.dumps(key)} = {json.dumps(words)}\n" for key, words in (*chinese.items(), (english, zh))
        )
        (tmp_path / "translations" / "zh").mkdir(parents=True)
        (tmp_path / "translations" / "zh" / "all.toml").write_text("".join(lines))
        (tmp_path / "translations" / "codes.json").write_text(json.dumps(table))
        monkeypatch.setattr(language, "FOLDER", tmp_path)
        for cached in caches:
            cached.cache_clear()

    yield change
    for cached in caches:
        cached.cache_clear()


def test_rewording_changes_how_old_results_read_in_both_languages(clinic, reword):
    before = clinic.screen_again("refused").risks["organ"].reason  # stored as a code; "signed" has a sentence
    reword(before.english, "No model has been trained.", "尚未训练模型。")
    for name in ("signed", "refused"):
        reason = clinic.visit(name).screening.risks["organ"].reason
        assert [Language(code)(reason) for code in CODES] == ["No model has been trained.", "尚未训练模型。"]
