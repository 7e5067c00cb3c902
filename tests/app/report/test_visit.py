import io
import re
import subprocess
from dataclasses import replace
from datetime import datetime

import cv2
import msgspec
import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

from app.report import Report, Signature
from app.report.page import MARGIN, WIDTH
from app.report.visit import render_pdf, unprintable
from app.screening.presentation import plot_steps, plot_ticks
from app.screening.result import Shot
from app.screening.screener import Screener
from devices.photo import read_photo
from models.findings.review import Review
from models.intake import Intake
from models.risk.result import Contribution, Explanation
from models.subject import VIEWS
from resources import FOLDER
from resources.language import Language, Text
from tests.app.unusual import blurred_tongue

PATIENT = Intake(
    58, "female", 160, 70, 90, 100, None, None, "typical", False, True, False, hypertension=False
)
WHEN = datetime(2027, 3, 5, 9, 30)


@pytest.fixture(scope="module")
def report():
    screener = Screener()
    examined = {
        view: screener.examine(view, Shot(read_photo(FOLDER / f"practice/{view}.jpg"))) for view in VIEWS
    }
    return Report(screener.conclude(PATIENT, examined), examined, WHEN, "仁心诊所", "张三", "00123")


def pages(report, code="en"):
    """The text of each page, without its white space."""
    pdf = pypdfium2.PdfDocument(render_pdf(report, Language(code)))
    return [re.sub(r"\s", "", page.get_textpage().get_text_bounded()) for page in pdf]


def picture(report, page=0):
    return (
        pypdfium2.PdfDocument(render_pdf(report, Language("zh")))[page]
        .render(2, grayscale=True)
        .to_numpy()
        .copy()
    )


def test_every_page_of_a_draft_or_a_practice_says_so(report):
    assert all("DRAFT" in page and "PRACTICE" in page for page in pages(replace(report, practice=True)))
    signed = "".join(pages(replace(report, signature=Signature("李医师", WHEN, 2))))
    assert "DRAFT" not in signed
    assert "PRACTICE" not in signed
    assert "Physician:李医师" in signed
    assert "version2" in signed


@pytest.mark.parametrize("code", ["en", "zh"])
@pytest.mark.parametrize(
    "note",
    ["舌淡红，苔薄白，边有齿痕，建议复查。" * 111, "Check again in a month's time. " * 64],
    ids=["zh", "en"],
)
def test_the_longest_note_fits_two_pages_whole_and_within_the_margins(report, code, note):
    noted = replace(report, review=Review(note=note + "END"))
    words = pages(noted, code)
    assert len(words) == 2
    assert note.replace(" ", "") + "END" in words[1]
    assert picture(noted, 1)[:, -60:].min() == 255


def test_markup_and_braces_print_as_typed(report):
    typed = "<b>A&B</b>&amp;{name}<font size=90>"
    review = Review({"syndrome": typed}, description=typed, note=typed)
    words = "".join(pages(replace(report, name=typed, clinic=typed, review=review)))
    assert words.count(typed.replace(" ", "")) == 6  # the name also heads the second page


@pytest.mark.parametrize("rare", ["䶮", "𠮷"])
def test_a_rare_character_leaves_a_glyph_of_its_own(report, rare):
    blank, drawn, other = (picture(replace(report, name="刘" + last)) for last in ("", rare, "㐂"))
    _, _, width, height = cv2.boundingRect((drawn != blank).astype(np.uint8))
    assert 16 <= width <= 26
    assert 16 <= height <= 26
    assert (drawn != other).any()  # not the same box for every missing character


def test_a_character_in_no_font_is_spelt_out_and_reported(report):
    odd = replace(report, name="刘\U0010fffd")
    assert unprintable(odd) == "\U0010fffd"
    assert "刘[U+10FFFD]" in pages(odd)[0]


def test_fonts_are_embedded_and_plots_are_vectors(report):
    pdf = render_pdf(report, Language("zh"))
    fonts = subprocess.run(["pdffonts", "-"], input=pdf, capture_output=True, check=True).stdout.splitlines()[
        2:
    ]
    assert {line.split()[-5] for line in fonts} == {b"yes"}
    last = PdfReader(io.BytesIO(pdf)).pages[-1]
    assert "典型心绞痛" in last.extract_text()
    assert not last.images


def test_the_physician_outranks_the_station_and_the_unassessed_is_not_absent(report):
    words = pages(replace(report, review=Review({"body_colour": "purple", "stasis": None})), "zh")[0]
    assert "青紫" in words
    assert re.search("未评估.*瘀.*脉", words)


def test_an_emergency_prints_without_any_photo(report):
    screening = Screener().conclude(replace(PATIENT, chest_pain="unstable"), {})
    (page,) = pages(replace(report, screening=screening, examinations={}))
    assert "Seeaphysiciannow" in page


def test_an_alert_keeps_clear_of_its_box(report):
    intake = replace(PATIENT, systolic_mmhg=176, diastolic_mmhg=104, hypertension=True)
    alerted = replace(report, screening=Screener().conclude(intake, {}), examinations={})
    words = pypdfium2.PdfDocument(render_pdf(alerted, Language("en")))[0].get_textpage()
    plain = words.get_text_range()
    boxed = range(plain.index("Needs prompt"), plain.index("Age:"))
    assert max(words.get_charbox(index)[2] for index in boxed) < MARGIN + WIDTH - 6


@given(st.floats(0.3, 0.7), st.lists(st.floats(-0.01, 0.01), min_size=1, max_size=25))
def test_a_plot_ends_at_the_probability_and_its_axis_holds_every_step(base, amounts):
    parts = tuple(Contribution(str(n), Text("x"), None, amount) for n, amount in enumerate(amounts))
    reached = [base, *(step.reached for step in plot_steps(Explanation(base, parts)))]
    ticks = plot_ticks(reached)
    assert reached[-1] == pytest.approx(base + sum(amounts))
    assert ticks[0] - 1e-9 <= min(reached) <= max(reached) <= ticks[-1] + 1e-9
    assert 2 <= len(ticks) <= 6


def test_the_history_keeps_yes_no_and_unasked_apart(report):
    def first_page(**answers):
        screening = msgspec.structs.replace(report.screening, intake=replace(PATIENT, **answers))
        return pages(replace(report, screening=screening))[0]

    page = first_page(systolic_mmhg=150, diastolic_mmhg=95)
    assert "Answeredyes:Dyslipidaemia.Answeredno:Diabetes,Smoking,Knownhypertension." in page
    assert "Bloodpressure:150/95mmHg" in page
    assert "Systolic:150mmHg" in first_page(systolic_mmhg=150)


@pytest.mark.parametrize("code", ["en", "zh"])
def test_a_refused_unusual_tongue_prints_large_and_without_the_nurses_advice(tmp_path, code):
    tongue = Screener().examine("tongue", Shot(read_photo(blurred_tongue(tmp_path))))
    screening = Screener().conclude(PATIENT, {"tongue": tongue})
    refused = Report(screening, {"tongue": tongue}, WHEN, unusual=(tongue.subject.rgb, tongue.subject.labels))
    say, words = Language(code), "".join(pages(refused, code))
    assert say("Failed the quality check.").replace(" ", "") in words
    assert say(tongue.result.problems[0].advice).replace(" ", "") not in words
    page = pypdfium2.PdfDocument(render_pdf(refused, say))[0]
    (photo,) = page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
    assert photo.get_matrix().a > 5 / 2.54 * 72


def test_the_signature_never_stands_alone_on_a_page():
    screening, counts = Screener().conclude(Intake(), {}), set()
    for lines in range(25, 60):
        review = Review(note="Rest.\n" * lines + "END")
        printed = pages(Report(screening, {}, WHEN, review=review, signature=Signature("Li", WHEN, 1)))
        assert "END" in printed[-1] and "Physician:Li" in printed[-1]
        counts.add(len(printed))
    assert counts == {1, 2}


def test_a_few_lines_too_many_are_fitted_on_one_page():
    report = Report(Screener().conclude(Intake(), {}), {}, WHEN, review=Review(note="Rest.\n" * 33))
    assert len(pages(report)) == 1
