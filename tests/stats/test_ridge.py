import numpy as np
import pytest
from sklearn import linear_model, metrics

from facevalue.stats.ridge import PENALTIES, cross_validate, fit_ridge, make_folds, r_squared

SHAPES = pytest.mark.parametrize("shape", [(60, 8), (30, 90)], ids=["primal", "dual"])


def problem(shape, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.normal(5, 1, shape) * rng.uniform(0.2, 3, shape[1])
    y = x @ rng.normal(size=(shape[1], 3)) + rng.normal(50, [1, 10, 100], (shape[0], 3))
    return x, y


def reference(x, y):
    alphas = PENALTIES * x.var(axis=0).sum()
    return linear_model.RidgeCV(alphas, alpha_per_target=True).fit(x, y)


@SHAPES
def test_matches_scikit_learn(shape):
    x, y = problem(shape)
    ours, theirs = fit_ridge(x, y), reference(x, y)
    np.testing.assert_allclose(ours.penalty, theirs.alpha_)
    np.testing.assert_allclose(ours.weights, theirs.coef_.T, atol=1e-7)
    np.testing.assert_allclose(ours.intercept, theirs.intercept_, atol=1e-5)


@SHAPES
@pytest.mark.parametrize("grouped", [False, True])
def test_left_out_predictions_are_those_of_a_refit(shape, grouped):
    x, y = problem(shape)
    groups = np.random.default_rng(1).integers(0, 20, len(x)) if grouped else np.arange(len(x))
    fit = fit_ridge(x, y, groups=groups if grouped else None)
    for group in np.unique(groups):
        out = groups == group
        refit = linear_model.Ridge(fit.penalty).fit(x[~out], y[~out])
        np.testing.assert_allclose(fit.left_out[out], refit.predict(x[out]), atol=1e-5)


@SHAPES
def test_a_missing_value_touches_only_its_own_target(shape):
    x, y = problem(shape)
    holed = y.copy()
    holed[:7, 1], holed[:, 2] = np.nan, np.nan
    predicted = fit_ridge(x, holed).predict(x)
    np.testing.assert_allclose(predicted[:, 0], fit_ridge(x, y).predict(x)[:, 0])
    np.testing.assert_allclose(predicted[:, 1], fit_ridge(x[7:], y[7:]).predict(x)[:, 1])
    assert np.isnan(predicted[:, 2]).all()


@SHAPES
def test_cross_validation_matches_a_plain_loop(shape):
    x, y = problem(shape)
    folds = make_folds(len(x), 5)
    predicted = cross_validate(x, y, folds)
    for fold in range(5):
        test = folds == fold
        expected = reference(x[~test], y[~test]).predict(x[test])
        np.testing.assert_allclose(predicted[test], expected, atol=1e-5)
    expected = metrics.r2_score(y, predicted, multioutput="raw_values")
    np.testing.assert_allclose(r_squared(y, predicted), expected)


def test_constant_features_predict_the_mean():
    y = np.arange(6.0)[:, None]
    np.testing.assert_allclose(fit_ridge(np.ones((6, 9)), y).predict(np.ones((1, 9))), 2.5)


def test_r_squared_skips_missing_rows_and_constant_targets():
    y = np.array([[1, 4, np.nan], [2, 4, np.nan], [3, 4, np.nan], [np.nan, 4, np.nan]])
    predicted = np.array([[1, 4, 0], [2, 4, 0], [2, 5, 0], [9, 4, 0]])
    np.testing.assert_allclose(r_squared(y, predicted), [0.5, np.nan, np.nan])


def test_folds_are_even_seeded_and_keep_groups_together():
    groups = np.repeat(list("abcdefghijklmnopqrstuvwxyz"), 3)
    folds = make_folds(len(groups), groups=groups)
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert np.ptp(np.bincount(folds)) <= 3
    assert (folds == make_folds(len(groups), groups=groups)).all()
    assert (folds != make_folds(len(groups), groups=groups, seed=1)).any()
