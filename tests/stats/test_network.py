import numpy as np
import pytest
from sklearn.linear_model import Ridge

from facevalue.stats import network
from facevalue.stats.network import Network, cross_validate


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_the_linear_model_is_the_best_ridge_on_the_validation_set(random):
    x = random.uniform(-1, 1, (80, 12))
    y = x[:, :2] + random.normal(0, (0.1, 2), (80, 2))
    x, y = x - x[:60].mean(axis=0), y - y[:60].mean(axis=0)
    weights = network._regress(x[:60], y[:60], x[60:], y[60:])
    for column, target in enumerate(y.T):
        fits = [Ridge(60 * penalty).fit(x[:60], target[:60]) for penalty in network._PENALTIES]
        best = max(fits, key=lambda fit, target=target: fit.score(x[60:], target[60:]))
        np.testing.assert_allclose(weights[:, column], best.coef_, atol=1e-9)


def test_the_normal_equations_match_a_numerical_jacobian(random):
    net = Network(random.normal(size=(3, 5)), random.normal(size=(2, 4)))
    x, y = random.normal(size=(30, 4)), random.normal(size=(30, 2))
    steps = 1e-6 * np.eye(net.first.size + net.second.size)
    jacobian = np.array([(net.moved(s)(x) - net.moved(-s)(x)).ravel() / 2e-6 for s in steps]).T
    curvature, slope = net.normal_equations(x, y)
    np.testing.assert_allclose(curvature, jacobian.T @ jacobian, atol=1e-6)
    np.testing.assert_allclose(slope, jacobian.T @ (y - net(x)).ravel(), atol=1e-6)


def test_hidden_units_find_what_a_line_cannot(random):
    x = random.uniform(-1, 1, (300, 2))
    y = x[:, :1] * x[:, 1:]
    assert cross_validate(x, y, repeats=1).r < 0.3
    assert cross_validate(x, y, hidden=6, repeats=1).r > 0.9


@pytest.mark.parametrize("hidden", [0, 3])
def test_noise_is_fitted_but_not_predicted(random, hidden):
    x, y = random.uniform(-1, 1, (200, 40)), random.normal(size=(200, 1))
    tested = cross_validate(x, y, hidden=hidden, repeats=3)
    assert tested.training_r.mean() > 0.25
    assert tested.r.mean() < 0.15


def test_repeats_differ_and_a_seed_repeats_them(random):
    x, y = random.uniform(-1, 1, (50, 3)), random.normal(size=(50, 1))
    first, again = (cross_validate(x, y, repeats=3, seed=4).r.ravel() for _ in range(2))
    assert len(set(first)) == 3
    np.testing.assert_array_equal(first, again)
