import math

import numpy as np
import pytest

from models.findings.finding import Finding, Verdict
from models.findings.refit import Confirmed, agreement, refit


def visits(count, physician, patient=str):
    """On this instrument tongues are dull, so the bundled grades call most of them pale."""
    rng = np.random.default_rng(0)
    for number in range(count):
        evidence = {
            "body_a": rng.uniform(18, 30),
            "body_b": rng.uniform(8, 12),
            "clipped": 0,
            "whole_a": 20,
            "redness": -3,
            "dullness": -3,
            "dim": 0,
        }
        station = {"body_colour": Finding("body_colour", "pale", "learned", evidence=evidence)}
        yield Confirmed(patient(number), station, {"body_colour": physician(evidence["body_a"], rng)})


def by_redness(a, _):
    return "pale" if a < 21 else "light_red" if a < 27 else "red"


def test_a_clinic_with_another_instrument_gains():
    (result,) = refit(visits(120, by_redness))
    assert result.before.kappa < 0.1 and result.after.kappa > 0.8
    assert (result.patients, result.own.calibrated) == (120, True)


def test_a_bundled_value_that_the_physicians_never_accept_is_replaced():
    (result,) = refit(visits(120, lambda a, _: "light_red" if a < 24 else "red"))
    assert result.after.kappa > 0.9


def test_physicians_who_answer_at_random_change_nothing():
    (result,) = refit(visits(120, lambda _, rng: str(rng.choice(["pale", "light_red", "red"]))))
    assert abs(result.after.kappa) < 0.25 and result.own is None


def test_many_visits_of_few_patients_are_too_few():
    (result,) = refit(visits(120, by_redness, patient=lambda number: str(number % 9)))
    assert (result.patients, result.after, result.own) == (9, None, None)


@pytest.mark.parametrize("bundled", [Verdict("purple"), Verdict("dusky")])
def test_what_the_clinic_never_saw_stands(bundled):
    (result,) = refit(visits(120, by_redness))
    evidence = {
        "body_a": 24,
        "body_b": -5,
        "clipped": 0,
        "whole_a": 20,
        "redness": -3,
        "dullness": -3,
        "dim": 0,
    }
    assert result.own.overrule(evidence, bundled) == bundled


def test_kappa_counts_cannot_tell_as_a_value_and_needs_two_values():
    found = agreement(["a", "a", "b", None], ["a", "b", "b", None])
    assert (found.share, found.kappa) == pytest.approx((3 / 4, (3 / 4 - 5 / 16) / (1 - 5 / 16)))
    alike = agreement(["a", "a"], ["a", "a"])
    assert alike.share == 1 and math.isnan(alike.kappa)
