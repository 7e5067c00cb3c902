import io
from dataclasses import replace

import numpy as np
import pytest
from pypdf import PdfReader

from app.report.validation import PDF, read_validation, write_validation
from models.risk.result import ORGANS
from models.validation.evaluation import HeldOut, evaluate
from resources.language import Language, Text
from tests.models.validation.made_up import held_out


@pytest.fixture(scope="module")
def evaluation():
    return evaluate(held_out())


def report_words(folder, evaluation, code):
    write_validation(folder, evaluation, Text("<b>A & B</b>"), Text("Usable."), Language(code))
    assert read_validation(folder) == evaluation
    return " ".join(page.extract_text() for page in PdfReader(io.BytesIO((folder / PDF).read_bytes())).pages)


def test_it_finds_what_was_built_into_the_cohort(evaluation):
    assert evaluation.gain.low > 0
    assert [str(name) for name, _ in evaluation.importance] == ["redness", "age", "noise"]
    assert np.all(np.diff(evaluation.dependence[0].mean) > 0)
    assert [each.bias for each in evaluation.agreements] == pytest.approx([-5, 0, 0], abs=0.8)
    assert sum(group.rows for group in evaluation.subgroups) == 3 * 200  # by sex, age and site
    assert evaluation.perturbations[0].mean_shift > 0.05


def test_a_threshold_is_not_judged_on_the_patients_who_chose_it():
    excess = []
    for seed in range(6):
        random = np.random.default_rng(seed)
        noise = random.dirichlet([1, 1], 60)
        point = evaluate(HeldOut(np.arange(60) % 2, noise, noise)).by_class[0].model.points["youden"]
        excess.append(point.sensitivity.value + point.specificity.value - 1)
    assert np.mean(excess) < 0.08  # on its own patients, Youden's index of noise is about 0.15


def test_another_site_keeps_the_pack_s_thresholds_and_is_compared_in_colour(evaluation):
    other = held_out(seed=1)
    other = replace(other, sites=(), colours=other.colours + np.array([0, 4, 0]), embedding=None)
    there = evaluate(other, trained=evaluation)
    assert there.thresholds == evaluation.thresholds
    assert [each.bias for each in there.agreements] == pytest.approx([0, 4, 0], abs=0.8)


def test_the_report_holds_every_section_beside_the_baseline(tmp_path, evaluation):
    words = report_words(tmp_path, evaluation, "en")
    assert str(evaluation.auc.show()) in words and str(evaluation.baseline_auc.show()) in words
    parts = "<b>A & B</b>|Tongue alone|AUPRC|Brier|Decision curve|NPV at 15%|Subgroups|Brighter"
    parts += "|SHAP|ICE|t-SNE|Bias"
    assert [part for part in parts.split("|") if part not in words] == []


def test_a_small_cohort_of_four_organs_is_reported_in_chinese(tmp_path):
    evaluation = evaluate(held_out(tuple(ORGANS), rows=60))
    assert not evaluation.thresholds and len(evaluation.by_class) == 4
    words = report_words(tmp_path, evaluation, "zh")
    assert "脾胃" in words and "决策曲线" in words and "[U+" not in words
