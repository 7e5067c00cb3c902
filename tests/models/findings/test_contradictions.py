import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.findings.contradictions import contradictions
from models.findings.description import draft_description
from models.findings.finding import reviewed
from models.findings.review import Review
from models.findings.vocabulary import ITEMS
from resources.language import CODES, Language

USUAL = {name: item.usual for name, item in ITEMS.items() if not item.free}
GRADED = st.fixed_dictionaries({name: st.sampled_from([None, *ITEMS[name].offered]) for name in USUAL})


def found(values, description=None, written_with=None):
    review = Review(values).with_description(description, reviewed({}, written_with or values))
    return contradictions(reviewed({}, values), review)


@pytest.mark.parametrize(
    ("words", "changes"),
    [
        ("舌淡红，苔薄白。", {}),
        ("舌质淡红苔薄白，无齿痕及裂纹，未见瘀斑", {}),
        (
            "舌淡胖，边有齿痕，苔白腻",
            {"body_colour": "pale", "size": "enlarged", "tooth_marks": "light", "coating_texture": "greasy"},
        ),
        ("舌尖红，苔薄微黄", {"red_tip": "present", "coating_colour": "light_yellow"}),
        ("舌红少苔，有裂纹", {"body_colour": "red", "coating_amount": "none", "cracks": "severe"}),
        ("舌质紫黯，有瘀斑，舌下络脉青紫", {"body_colour": "purple", "stasis": "present"}),
        ("舌暗红，苔薄白", {"body_colour": "dark_red"}),
        ("舌暗红", {"body_colour": "crimson_or_dark_red"}),
        ("舌绛", {"body_colour": "crimson_or_dark_red"}),
        ("舌红而暗", {"body_colour": "dark_red"}),
        ("舌红绛", {"body_colour": "crimson"}),
        ("舌淡暗，质嫩", {"body_colour": "dusky", "body_texture": "tender"}),
        ("舌淡红偏暗", {"body_colour": "dusky"}),
        ("舌质苍老，苔老黄", {"body_texture": "tough", "coating_colour": "yellow"}),
        ("舌质老嫩适中，老年患者，苔嫩黄", {"coating_colour": "light_yellow"}),
        ("舌下络脉青紫，面色红润，唇色红润", {}),
        ("上次舌红苔黄厚，今舌淡红", {}),
        ("舌不红，苔不厚，齿痕不明显", {}),
        ("面色萎黄，唇淡", {"complexion": "yellow", "lip_colour": "pale"}),
        ("Light red tongue with a thin white coating, no cracks.", {}),
        ("Tongue is pale, coating thick and greasy", {"body_colour": "pale", "coating_amount": "thick"}),
        ("Nothing to add; sleeps badly.", {}),
        ("齿痕(-)，裂纹（－），瘀斑、点刺均未见", {}),
        ("齿痕：无 裂纹：有 瘀斑 无", {"cracks": "light"}),
        ("齿痕消失，裂纹已愈", {}),
        ("不伴裂纹，但有齿痕", {"tooth_marks": "light"}),
        ("苔不腻边齿痕", {"tooth_marks": "light"}),
        ("舌体不胖不瘦，伸舌居中", {}),
        ("舌体胖瘦适中，苔厚薄均匀，润燥适中", {}),
        ("苔薄白少津", {"moisture": "dry"}),
        ("苔薄白，根部黄厚", {"coating_colour": "yellow", "coating_amount": "thick"}),
        ("苔薄白，中部少许裂纹", {"cracks": "light"}),
        ("舌淡白苔黄", {"body_colour": "pale", "coating_colour": "yellow"}),
        ("舌稍红 苔稍厚", {}),
        ("舌边尖红", {}),
        ("苔白无腻，舌体无胖大，舌苔无剥脱", {}),
        ("无苔剥及瘀斑，苔无明显异常", {}),
        ("苔根黄腻，前部少苔", {"coating_colour": "yellow", "coating_texture": "greasy"}),
        ("舌尖红点", {"spots": "present"}),
        ("上次舌红，苔黄腻，有齿痕，今舌淡红", {}),
        ("黄腻苔已退，舌红较前减轻", {}),
        ("舌下有瘀点，唇有裂纹，口角歪斜，鼻尖红", {}),
        ("脉弦细，舌下脉络细", {"pulse": "wiry+thready"}),
        ("左脉浮，右脉沉", {"pulse": "deep"}),
        ("舌下络脉细", {"pulse": "surging"}),
        ("No cracks, tooth marks or stasis spots. Cracked lips.", {}),
    ],
)
def test_a_description_that_agrees_is_not_questioned(words, changes):
    assert found(USUAL | changes, words) == []


@pytest.mark.parametrize(
    ("words", "changes", "item"),
    [
        ("舌淡红，苔薄白。", {"body_colour": "purple"}, "Tongue body colour"),
        ("舌质红", {}, "Tongue body colour"),
        ("舌暗红", {"body_colour": "crimson"}, "Tongue body colour"),
        ("舌红绛", {"body_colour": "dark_red"}, "Tongue body colour"),
        ("舌淡暗", {"body_colour": "pale"}, "Tongue body colour"),
        ("舌紫暗", {"body_colour": "dusky"}, "Tongue body colour"),
        ("舌嫩色暗红", {"body_texture": "tender"}, "Tongue body colour"),
        ("舌淡红，质嫩", {}, "Tough or tender"),
        ("舌淡红，苍老", {"body_texture": "tender"}, "Tough or tender"),
        ("舌淡胖嫩", {"size": "enlarged", "body_texture": "tough"}, "Tough or tender"),
        ("舌体胖大色紫暗", {"size": "enlarged"}, "Tongue body colour"),
        ("苔黄", {}, "Coating colour"),
        ("厚苔", {}, "Coating amount"),
        ("无苔", {}, "Coating amount"),
        ("舌苔薄白腻", {}, "Greasy or curdy coating"),
        ("边有齿痕", {}, "Tooth marks"),
        ("未见裂纹", {"cracks": "light"}, "Cracks"),
        ("无齿痕但有裂纹", {}, "Cracks"),
        ("面色苍白", {}, "Complexion"),
        ("On inspection: Light red tongue.", {"body_colour": "red"}, "Tongue body colour"),
        ("thin yellow coating", {}, "Coating colour"),
        ("No tooth marks", {"tooth_marks": "severe"}, "Tooth marks"),
        ("舌红苔薄白", {}, "Tongue body colour"),
        ("舌淡红苔薄白", {"body_colour": "pale"}, "Tongue body colour"),
        ("舌紫暗苔白", {}, "Tongue body colour"),
        ("舌黯", {}, "Tongue body colour"),
        ("红舌白苔", {}, "Tongue body colour"),
        ("舌質紅", {}, "Tongue body colour"),
        ("舌体胖大，质红", {"size": "enlarged"}, "Tongue body colour"),
        ("舌光红无苔", {"coating_amount": "none"}, "Tongue body colour"),
        ("上次舌淡红，今舌红", {}, "Tongue body colour"),
        ("苔由白转黄", {}, "Coating colour"),
        ("舌：淡红；苔：黄", {}, "Coating colour"),
        ("苔焦黑", {}, "Coating colour"),
        ("苔薄白少津", {}, "Moisture"),
        ("地图舌", {}, "Peeled coating"),
        ("舌面有裂纹", {}, "Cracks"),
        ("伸舌左偏", {}, "Tongue deviation"),
        ("Scalloped edges", {}, "Tooth marks"),
        ("苔薄白，脉沉迟", {"pulse": "floating+rapid"}, "Pulse"),
        ("脉沉细无力", {"pulse": "floating"}, "Pulse"),
        ("脉弦", {"pulse": "even"}, "Pulse"),
    ],
)
def test_a_description_that_disagrees_names_the_item(words, changes, item):
    (only,) = found(USUAL | changes, words)
    assert item in str(only.words) and not only.certain


def test_a_finding_changed_after_words_that_cannot_be_read_is_shown():
    (only,) = found(USUAL | {"body_colour": "purple"}, "色泽如常", written_with=USUAL)
    assert "became “purplish” after" in str(only.words)
    assert found(USUAL | {"body_colour": "purple"}, "舌紫", written_with=USUAL) == []  # made to agree


@settings(max_examples=200)
@given(GRADED, st.sampled_from(CODES))
def test_the_stations_own_words_agree_until_the_body_colour_changes(values, code):
    words = Language(code)(draft_description(reviewed({}, values)))
    assert [each for each in found(values, words) if each.of_description] == []
    for other in ITEMS["body_colour"].offered:
        if values["body_colour"] not in (None, other):
            assert any(each.of_description for each in found(values | {"body_colour": other}, words))


@pytest.mark.parametrize(
    ("pulse", "possible"),
    [
        ("slow+rapid+floating+deep+even", False),
        ("floating+deep", False),
        ("wiry+even", False),
        ("choppy+slippery", False),
        ("wiry+thready+rapid", True),
        ("knotted+intermittent", True),
        ("wiry+寸浮尺沉", True),
    ],
)
def test_opposite_pulses_cannot_be_signed(pulse, possible):
    assert [each.certain for each in found({"pulse": pulse})] == ([] if possible else [True])


@pytest.mark.parametrize("pulse", ["floating+沉细", "迟数", "even+wiry and rapid"])
def test_an_opposite_pulse_that_was_typed_is_questioned(pulse):
    assert [each.certain for each in found({"pulse": pulse})] == [False]
