import numpy as np
import pandas as pd
import pytest
from scipy import stats

from facevalue.stats import reliability


def study(faces=200, raters=20, noise=2.0, bias=0.0, seed=0):
    """Ratings [faces, raters] around true scores of SD 1, and the same as parallel arrays."""
    rng = np.random.default_rng(seed)
    grid = rng.normal(size=(faces, 1)) + rng.normal(0, noise, (faces, raters))
    grid += rng.normal(0, bias, raters)
    return grid, (grid.ravel(), *np.indices(grid.shape).reshape(2, -1))


def test_retest_is_pearsons_r():
    first, second = np.random.default_rng(0).normal(size=(2, 20))
    assert reliability.retest_correlation(first, second) == pytest.approx(
        stats.pearsonr(first, second)[0]
    )


@pytest.mark.parametrize(
    ("first", "second", "excluded"),
    [
        ([1, 2, 3], [3, 1, 2], True),
        ([0.1, 0.2, 0.3], [0.7, 0.1, 0.7], False),  # exactly 0
        ([1, 2], [2, 1], False),
        ([4, 4, 4], [1, 2, 3], False),
        ([], [], False),
    ],
)
def test_only_a_known_negative_correlation_excludes(first, second, excluded):
    assert reliability.is_excluded(reliability.retest_correlation(first, second)) == excluded


def test_alpha_is_cronbachs_formula():
    grid, arrays = study(bias=1)
    expected = 20 / 19 * (1 - grid.var(axis=0).sum() / grid.sum(axis=1).var())
    assert reliability.cronbach_alpha(*arrays) == pytest.approx(expected)


def test_alpha_of_an_incomplete_design_is_that_of_a_least_squares_anova():
    _, arrays = study(30, 12, noise=1, bias=1)
    y, faces, raters = (a[np.random.default_rng(0).random(360) < 0.5] for a in arrays)

    def error(*factors):
        design = np.hstack([pd.get_dummies(factor).to_numpy(float) for factor in factors])
        return ((y - design @ np.linalg.lstsq(design, y)[0]) ** 2).sum()

    residual = error(faces, raters) / (len(y) - 30 - 12 + 1)
    between = (error(raters) - error(faces, raters)) / 29
    assert reliability.cronbach_alpha(y, faces, raters) == pytest.approx(1 - residual / between)


def test_split_half_matches_a_plain_loop():
    _, (y, faces, _) = study()
    table = pd.DataFrame({"y": y, "face": faces}).sample(frac=0.7, random_state=0)
    squares = []
    for split in range(100):
        shuffled = table.sample(frac=1, random_state=split)
        half = shuffled.groupby("face").cumcount() % 2
        squares.append(
            shuffled.groupby(["face", half])["y"].mean().unstack().corr().iloc[0, 1] ** 2
        )
    halves = reliability.split_half_correlations(table["y"].to_numpy(), table["face"].to_numpy())
    assert reliability.split_half_reliability(halves) == pytest.approx(np.mean(squares), abs=0.02)


@pytest.mark.parametrize("bias", [0, 3], ids=["anonymous", "crossed"])
def test_the_ceiling_is_the_share_of_the_means_variance_that_is_true(bias):
    _, (y, faces, raters) = study(3000, 12, bias=bias)
    halves = reliability.split_half_correlations(y, faces, raters if bias else None)
    assert reliability.noise_ceiling(halves) == pytest.approx(1 / (1 + 4 / 12), abs=0.02)


def test_the_order_of_the_ratings_makes_no_difference():
    _, (y, faces, _) = study()
    order = np.random.default_rng(0).permutation(len(y))
    np.testing.assert_array_equal(
        reliability.split_half_correlations(y, faces),
        reliability.split_half_correlations(y[order], faces[order]),
    )


def test_one_rating_a_face_has_no_reliability():
    halves = reliability.split_half_correlations(np.arange(9.0), np.arange(9), np.zeros(9, int))
    assert np.isnan(
        [reliability.split_half_reliability(halves), reliability.noise_ceiling(halves)]
    ).all()
