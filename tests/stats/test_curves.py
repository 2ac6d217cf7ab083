import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeCV

from facevalue.stats.correlations import clustered_correlations, correlations_by_age
from facevalue.stats.curves import learning_curves, sample_means
from facevalue.stats.ridge import PENALTIES, cross_validate, make_folds, r_squared


@pytest.fixture(scope="module")
def problem():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(100, 30)) / np.arange(1, 31) ** 0.5
    return x, x @ rng.normal(size=(30, 2)) + rng.normal(size=(100, 2))


def scores(points, curve, size):
    return [point.r2 for point in points if (point.curve, point.size) == (curve, size)]


def test_the_last_point_is_repeated_cross_validation(problem):
    x, y = problem
    rounds = [r_squared(y, cross_validate(x, y, make_folds(100, seed=seed))) for seed in range(3)]
    points = learning_curves(x, y)
    assert scores(points, "faces", 90) == pytest.approx(np.mean(rounds, axis=0))
    assert scores(points, "faces", 10)[0] < scores(points, "faces", 45)[0] < rounds[0][0]


def test_dimensions_are_those_of_a_pca_of_the_training_faces(problem):
    x, y = problem
    folds, predicted = make_folds(100), np.empty_like(y)
    for fold in range(10):
        test = folds == fold
        pca = PCA(5).fit(x[~test])
        train = pca.transform(x[~test])
        ridge = RidgeCV(PENALTIES * train.var(axis=0).sum(), alpha_per_target=True)
        predicted[test] = ridge.fit(train, y[~test]).predict(pca.transform(x[test]))
    points = learning_curves(x, y, samples=10)
    assert scores(points, "dimensions", 5) == pytest.approx(r_squared(y, predicted))


def test_fewer_ratings_give_noisier_means_and_a_lower_score(problem):
    x, y = problem
    ratings = y[:, :1] + np.random.default_rng(1).normal(0, 4, (100, 16))
    sampled = sample_means(ratings.ravel(), np.repeat(np.arange(100), 16), 100, [1, 4, 99])
    np.testing.assert_allclose(sampled[:, 0, 2], ratings.mean(axis=1))
    assert (sampled[:, :, 0, None] == ratings[:, None]).any(axis=2).all()
    assert sampled[:, :, 1].var(axis=1).mean() == pytest.approx(16 / 4 * 12 / 16, rel=0.2)

    means = ratings.mean(axis=1, keepdims=True)
    points = learning_curves(x, means, sampled=sampled[..., None], rating_counts=[1, 4, 99])
    assert (
        scores(points, "ratings", 1) < scores(points, "ratings", 4) < scores(points, "ratings", 99)
    )
    assert scores(points, "ratings", 99) == pytest.approx(scores(points, "faces", 90))


def test_clustering_puts_like_traits_together():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(np.tile(rng.normal(size=(200, 2)), 2), columns=["a1", "b1", "a2", "b2"])
    order = [name[0] for name in clustered_correlations(table + rng.normal(0, 0.3, (200, 4)))]
    assert order in (list("aabb"), list("bbaa"))


def test_correlations_by_age():
    age = pd.Series(np.linspace(0.1, 60, 600))
    first = pd.Series(np.random.default_rng(0).normal(size=600))
    table = correlations_by_age(first, first.where(age <= 30, -first), age, 10).set_index("age")
    assert table.loc[30, ["below", "above"]].tolist() == pytest.approx([1, -1])
    assert table.loc[[24, 36], "around"].tolist() == pytest.approx([1, -1])
    assert np.isnan(table.loc[1, "below"])
