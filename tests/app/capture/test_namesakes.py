from datetime import date

import pytest

from app.capture.namesakes import second_identifier
from app.records.entities import Consent, Identity, Patient

TODAY, BORN = date(2026, 6, 1), date(1970, 3, 5)


def asked(own, *others):
    people = [Patient(str(n), each, Consent(), False) for n, each in enumerate((own, *others))]
    found = second_identifier(people[0], people, TODAY)
    return found and found.answer


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ("张伟", "张伟"),
        ("张伟", "章玮"),
        ("张伟", "張 偉"),
        ("张伟", "臧伟"),
        ("陈林", "程玲"),
        ("刘芳", "牛芳"),
        ("曾明", "增明"),
        ("张伟", "Zhāng Wěi"),
        ("Wei Zhang", "ZHANG WEI"),
        ("阿依·古丽", "阿依古丽"),
    ],
)
def test_names_that_sound_alike_need_more_than_the_name(own, other):
    assert asked(Identity(own, "1"), Identity(other, "2")) == "1"
    assert asked(Identity(other, "2"), Identity(own, "1")) == "2"


def test_other_names_need_nothing_more():
    assert asked(Identity("张伟", "1"), Identity("张丽"), Identity("王伟"), Identity("Li")) is None


@pytest.mark.parametrize(
    ("others", "answer"),
    [
        ([{"born": date(1970, 3, 6)}], "1970-03-05"),
        ([{"born": date(1990, 1, 1), "born_exact": False}], "1970-03-05"),
        ([{"born": BORN, "phone": "139 0000 1111"}], "5678"),
        ([{"born": date(1971, 1, 1), "born_exact": False, "phone": "1111"}], "5678"),
        ([{"born": BORN, "phone": "139-9999-5678"}], "A7"),
        ([{}], "A7"),
        ([{"born": date(1980, 1, 1)}, {"born": BORN}], "A7"),
    ],
)
def test_what_is_asked_tells_this_patient_from_every_namesake(others, answer):
    own = Identity("张伟", "A7", born=BORN, phone="13812345678")
    assert asked(own, *(Identity("张伟", **each) for each in others)) == answer


def test_a_birthday_made_up_from_an_age_is_never_asked():
    own = Identity("张伟", "A7").aged(56, TODAY)
    assert asked(own, Identity("张伟").aged(31, TODAY)) == "56"
    assert asked(own, Identity("张伟").aged(57, TODAY)) == "A7"
