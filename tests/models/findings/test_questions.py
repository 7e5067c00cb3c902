import numpy as np
import pytest

from models.findings.questions import Question
from models.recipes.findings.fitting import Labelled, fitted
from models.recipes.findings.folds import FOLD_OF, is_left_out
from models.recipes.findings.labels import FOLDER, answer, labels_of, model_labels, tonguexpert_labels
from models.recipes.findings.plans import PLANS, Plan
from models.recipes.findings.scoring import Tally
from models.recipes.findings.tongues import INSTRUMENTS, reshoot_people

DEGREE = Question({"score": 1}, 4, 4, "light", "severe")


@pytest.mark.parametrize(
    ("score", "grade"), [(-1, "none"), (0, None), (1, "light"), (4, "light"), (5, "severe")]
)
def test_a_score_within_the_band_is_left_open(score, grade):
    assert Question({"score": 2}, -1, 1, "none", DEGREE).grade({"score": score}) == grade


def cases(spread, offsets):
    rng = np.random.default_rng(0)
    return [
        Labelled(
            "spots",
            str(offset),
            "",
            {"score": rng.normal(mean + offset, spread)},
            frozenset({grade}),
            grade,
            False,
        )
        for offset in offsets
        for grade, mean, count in (("none", -2, 400), ("present", 2, 40))
        for _ in range(count)
    ]


def test_the_band_widens_as_instruments_disagree_and_a_rare_grade_does_not_move_it():
    plan, widths = Plan(("score",), "none", "present"), []
    for offsets in ((0, 0), (-2, 2)):
        question = fitted(plan, cases(1, offsets), [])
        low, high = (cut / question.weights["score"] for cut in (question.no_below, question.yes_above))
        assert (low + high) / 2 == pytest.approx(0, abs=0.35)
        widths.append(high - low)
    assert widths[1] > 2 * widths[0]


def test_grades_weigh_alike_and_a_degree_is_not_an_error():
    tally = Tally.of(
        [("none", "none")] * 90 + [("light", "severe")] * 5 + [("severe", None)] * 4 + [("light", "none")]
    )
    assert (tally.right, tally.open, tally.wrong) == pytest.approx((0.75, 0.2, 0.05))


def test_only_what_the_passes_agree_on_is_a_label():
    answers = {"cracks": frozenset("12"), "teeth": frozenset("1?")}
    assert answer(answers, "cracks", {"0"}, {"1", "2"}) is True
    assert answer(answers, "cracks", {"0", "1"}, {"2"}) is None
    assert answer(answers, "teeth", {"0"}, {"1", "2"}) is None


def test_every_label_is_an_answer_of_the_guide():
    guide = (FOLDER / "guide.md").read_text()
    for collection in (*INSTRUMENTS, "biohit"):
        for answers in model_labels(collection).values():
            assert set(answers) == {plan.label for plan in PLANS.values()}
            assert all(f"`{word}`" in guide for given in answers.values() for word in given)


def test_manual_labels_win_and_no_test_photo_is_labelled_for_training(datasets):
    labels = labels_of(datasets, "tonguexpert")
    assert all(
        manual.items() <= labels[name].items() for name, manual in tonguexpert_labels(datasets).items()
    )
    assert {reshoot_people(datasets)[name] % 2 for name in model_labels("reshoots")} == {0}
    for instrument, fold in FOLD_OF.items():
        assert all(is_left_out(instrument, name, fold) for name in model_labels(instrument))
