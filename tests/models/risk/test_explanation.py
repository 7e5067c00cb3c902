import numpy as np
import pytest
import shap
from scipy.special import expit

from models.risk.explanation import SAMPLED_COALITIONS, _sampled, explain
from models.risk.model_input import Feature, ModelInput
from resources.language import Text


def network_question(count):
    random = np.random.default_rng(count)
    hidden, last = random.normal(size=(count, 5)) / 2, random.normal(size=5)
    hidden[0] = 0  # the first feature is never read

    def output(rows):
        return expit(np.tanh(rows @ hidden) @ last)

    features = tuple(Feature(str(n), Text(str(n)), None, (n,)) for n in range(count))
    return ModelInput(random.normal(size=count), random.normal(size=(6, count)), features, output), output


def amounts(explanation):
    return [part.amount for part in sorted(explanation.contributions, key=lambda part: int(part.feature))]


@pytest.mark.parametrize(("count", "tolerance"), [(1, 1e-9), (6, 1e-9), (9, 1e-9), (12, 0.01)])
def test_values_are_those_of_the_shap_library_on_every_coalition(count, tolerance):
    model_input, output = network_question(count)
    reference = shap.KernelExplainer(output, model_input.background)
    exact = reference.shap_values(model_input.row, nsamples=2**count, l1_reg=False)
    assert amounts(explain(model_input, output)) == pytest.approx(exact, abs=tolerance)


@pytest.mark.parametrize("count", [4, 25])
def test_values_add_up_and_repeat_exactly(count):
    model_input, output = network_question(count)
    first = explain(model_input, output)
    np.random.random()
    assert explain(model_input, output) == first
    assert first.base + sum(amounts(first)) == pytest.approx(output(model_input.row[None])[0], abs=1e-9)
    assert all(amounts(first)[1:])


def test_a_group_of_columns_is_one_feature():
    features = (Feature("0", Text("a"), None, (0, 2)), Feature("1", Text("b"), None, (1,)))
    model_input = ModelInput(np.array([1.0, 2, 4]), np.zeros((1, 3)), features, None)
    assert amounts(explain(model_input, lambda rows: rows.sum(axis=1))) == [5, 2]


@pytest.mark.parametrize("count", [10, 24])
def test_sampled_contributions_are_those_of_shaps_own_explainer(count):
    weights = np.random.default_rng(count).normal(size=(count, 3))

    def worth(coalitions):
        return np.tanh(coalitions @ weights).prod(axis=1) + 0.2

    np.random.seed(0)
    theirs = shap.KernelExplainer(worth, np.zeros((1, count)))
    expected = theirs.shap_values(np.ones(count), nsamples=SAMPLED_COALITIONS, l1_reg=False)
    base, amounts = _sampled(worth, count)
    assert base == pytest.approx(0.2) and amounts == pytest.approx(expected, abs=1e-9)
