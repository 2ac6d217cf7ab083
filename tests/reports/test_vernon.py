import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import facevalue
from facevalue import FacevalueError
from facevalue.attributes.names import ATTRIBUTES
from facevalue.attributes.reference import reference_attributes
from facevalue.reports.vernon import paper, reproduce_vernon
from facevalue.reports.vernon.validation import design
from facevalue.traits.factors import top_traits
from facevalue.traits.names import FACTORS


@pytest.fixture(scope="module")
def ratings():
    """Three groups of ten, who each see their own factor through noise, on a scale of 1 to 7."""
    random = np.random.default_rng(0)
    rows = [
        (f"{factor}-{rater}", name, trait, round(4 + 2 * level * loading + random.normal()))
        for factor, top in top_traits().items()
        for rater in range(10)
        for trait, loading in top.items()
        for name, level in design()[factor].items()
    ]
    table = pd.DataFrame(rows, columns=["rater", "stimulus", "trait", "rating"])
    return table.assign(rating=table["rating"].clip(1, 7))


def test_the_design_is_the_papers():
    extremes = (design() != 0).sum(axis=1)
    assert extremes.value_counts().to_dict() == {0: 1, 1: 6, 2: 12}
    assert set(design().to_numpy().ravel()) == {-0.8, 0, 0.8}
    assert not design().duplicated().any()


def test_table_2_and_the_tests_agree_with_a_plain_calculation(ratings):
    found = facevalue.validate_cartoons(ratings.sample(frac=1, random_state=0))
    assert np.diag(found.rho).min() > 0.85
    assert len(found.discriminant) == 6
    assert (found.discriminant["p"] < 0.001).all()

    youth, top = FACTORS[1], top_traits()[FACTORS[1]]
    own = ratings[ratings["trait"].isin(list(top))]
    weighted = own.assign(rating=own["rating"] * own["trait"].map(top))
    proxies = weighted.pivot_table("rating", "stimulus", "rater").round(9)
    expected = stats.spearmanr(proxies.mean(axis=1), design()["dominance"])
    assert found.rho.loc[youth, "dominance"] == pytest.approx(expected.statistic)
    z = [np.arctanh(proxies.corrwith(design()[f], method="spearman").abs()) for f in FACTORS[1:]]
    row = found.discriminant.set_index(["rated", "against"]).loc[youth, "dominance"]
    assert [row["t"], row["df"]] == pytest.approx([stats.ttest_ind(*z).statistic, 18])


def test_means_give_table_2_but_no_tests(ratings):
    means = ratings.pivot_table("rating", "stimulus", "trait").reset_index()
    found = facevalue.validate_cartoons(means)
    pd.testing.assert_frame_equal(found.rho, facevalue.validate_cartoons(ratings).rho)
    assert found.discriminant.empty


def test_ratings_of_other_things_are_refused(ratings):
    with pytest.raises(FacevalueError, match="none are of cute"):
        facevalue.validate_cartoons(ratings[ratings["trait"] != "cute"])
    with pytest.raises(FacevalueError, match="only 0 of the stimuli"):
        facevalue.validate_cartoons(ratings.assign(stimulus="my-" + ratings["stimulus"]))


def test_the_reproduction(data, tmp_path):
    stimuli, attributes = reference_attributes()
    measured = pd.DataFrame(attributes, pd.Index(stimuli, name="stimulus"), list(ATTRIBUTES))
    found = reproduce_vernon(
        tmp_path, measured=measured, repeats=3, most_hidden=5, network_repeats=1
    )
    assert json.loads((tmp_path / "results.json").read_text()) == found
    assert all(np.array(list(found["linear_r"].values())) >= paper.LINEAR_R)
    assert found["table_1"]["significant_in_paper"] == 105
    assert found["table_1"]["same_sign"] > 85
    assert all(found["table_2"]["rho"][factor][factor] > 0.5 for factor in FACTORS)
    assert "predictor as the rater, not people" in (tmp_path / "report.html").read_text("utf-8")

    cartoons = tmp_path / "cartoons"
    assert sorted(path.name for path in cartoons.glob("*.png")) == list(design().index)
    assert len(list((cartoons / "practice").glob("*.png"))) == 6
    assert "dominance_asked" in pd.read_csv(cartoons / "manifest.csv")
