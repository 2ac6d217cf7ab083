import json

import numpy as np
import pandas as pd
import pytest

from facevalue import FacevalueError, UsageError, factor_analysis, omi
from facevalue.stats.factors import principal_axes, varimax
from facevalue.traits import factors as shipped
from facevalue.traits.names import FACTORS

LOADINGS = np.array([[0.9, 0], [0.8, 0.1], [0.7, 0], [0, 0.8], [0.1, 0.7], [0, 0.6]])


def simulated(rows=4000):
    random = np.random.default_rng(0)
    noise = random.normal(size=(rows, 6)) * np.sqrt(1 - (LOADINGS**2).sum(axis=1))
    values = 50 + 10 * (random.normal(size=(rows, 2)) @ LOADINGS.T + noise)
    return pd.DataFrame(values, columns=list("abcdef"))


def gap_up_to_order_and_sign(ours, theirs):
    return max(
        min(abs(sign * mine - column).max() for mine in ours.T for sign in (1, -1))
        for column in np.array(theirs).T
    )


def test_loadings_match_spss(data):
    cases = json.loads((data / "reference" / "spss_factor_loadings.json").read_text())
    assert len(cases) == 4
    for case in cases.values():
        unrotated, converged = principal_axes(np.array(case["correlations"]), case["factors"])
        assert converged
        assert gap_up_to_order_and_sign(unrotated, case["unrotated"]) < 1e-7
        assert gap_up_to_order_and_sign(varimax(unrotated), case["varimax"]) < 1e-3


def test_it_finds_the_factors_that_made_the_data():
    solution = factor_analysis(simulated())
    np.testing.assert_allclose(solution.loadings, LOADINGS, atol=0.05)
    assert solution.warning == ""


def test_scores_are_uncorrelated_with_unit_variance():
    means = simulated(50)
    scores = factor_analysis(means, 2).scores(means)
    np.testing.assert_allclose(scores.cov(), np.eye(2), atol=1e-10)
    np.testing.assert_allclose(scores.mean(), 0, atol=1e-10)


def test_ids_are_no_trait_and_a_gap_costs_only_its_row():
    means = simulated(60)
    gapped = means.assign(stimulus=range(60))
    gapped.loc[3, "a"] = np.nan
    solution = factor_analysis(gapped, 2)
    pd.testing.assert_frame_equal(solution.loadings, factor_analysis(means.drop(3), 2).loadings)
    assert solution.scores(gapped).isna().any(axis=1).tolist() == [row == 3 for row in range(60)]


def test_a_heywood_case_is_named():
    correlations = [[1, 0.8, 0.8], [0.8, 1, 0.45], [0.8, 0.45, 1]]  # a's loading must be 1.19
    values = np.random.default_rng(0).multivariate_normal([0, 0, 0], correlations, 2000)
    means = pd.DataFrame(values, columns=list("abc"))
    solution = factor_analysis(means, 1)
    assert solution.heywood == ["a"]
    assert solution.warning.startswith("Heywood case: the communality is 1 or more for a (1.")
    assert solution.scores(means).std().item() == pytest.approx(1)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda means: means[["a", "b"]], "at least 3 traits"),
        (lambda means: means[:5], "more than 6 stimuli"),
        (lambda means: means.assign(c=4), "the same c"),
        (lambda means: means.assign(f=means.a - means.b), "one of a, b, f"),
    ],
)
def test_what_cannot_be_analysed_is_refused(spoil, message):
    with pytest.raises(FacevalueError, match=message):
        factor_analysis(spoil(simulated(50)))


def test_too_many_factors():
    with pytest.raises(UsageError, match="1 to 5 factors"):
        factor_analysis(simulated(50), 6)


def test_the_shipped_factors_are_those_of_the_adult_faces(data):
    means = omi.means()
    solution = shipped.three_factors(means)
    assert (solution.n, solution.warning) == (860, "")
    np.testing.assert_allclose(shipped.factor_loadings(), solution.loadings, atol=1e-6)
    scores = shipped.adults(means).join(shipped.factor_scores(means))
    np.testing.assert_allclose(scores[list(FACTORS)].cov(), np.eye(3), atol=1e-9)
    assert scores["approachability"].corr(scores["trustworthy"]) > 0.7
    assert scores["youthful-attractiveness"].corr(scores["age"]) < -0.6
    assert scores["dominance"].corr(scores["dominant"]) > 0.3


def test_no_top_trait_serves_two_factors():
    assert {factor: list(top) for factor, top in shipped.top_traits().items()} == {
        "approachability": ["happy", "outgoing", "trustworthy"],
        "youthful-attractiveness": ["attractive", "cute", "age"],
        "dominance": ["gender", "well-groomed", "dominant"],
    }
