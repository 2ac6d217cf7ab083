import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facevalue import load_model, omi
from facevalue.stats.ridge import make_folds, r_squared
from facevalue.traits.heads import fit_heads, out_of_fold
from facevalue.traits.model import level_off, straighten
from facevalue.traits.names import TRAITS
from facevalue.traits.reference import reference_features


@pytest.fixture(scope="module")
def made_up():
    random = np.random.default_rng(0)
    features = random.normal(size=(500, 12))
    signal = features[:, 0] + features[:, 1]
    ratings = pd.DataFrame({"even": 50 + 9 * signal, "piled": 50 + 45 * np.tanh(signal)})
    return features, ratings + random.normal(size=(500, 2))


def test_only_a_trait_that_piles_up_gets_a_curve(made_up):
    model = fit_heads(*made_up)
    assert list(model.ends[1] > model.ends[0]) == [False, True]
    assert model.error[0] == pytest.approx(1, abs=0.15)
    assert not fit_heads(*(each[:100] for each in made_up)).ends.any()


def test_a_fold_s_own_ratings_never_reach_its_predictions(made_up):
    features, ratings = made_up
    folds = make_folds(500, 5)
    spoilt = ratings.mask(np.tile(folds[:, None] == 0, 2), 1000.0)
    before, after = (out_of_fold(features, each, folds)[folds == 0] for each in (ratings, spoilt))
    assert after.to_numpy() == pytest.approx(before.to_numpy())


@settings(derandomize=True, deadline=None)
@given(low=st.floats(-50, 50), span=st.floats(0.1, 100), share=st.floats(0.01, 0.99))
def test_levelling_off_undoes_straightening(low, span, share):
    ends, rating = np.array([[low], [low + span]]), np.array([low + share * span])
    assert level_off(straighten(rating, ends), ends) == pytest.approx(rating, abs=1e-6)


def test_shipped_ratings_stay_on_the_scale():
    wild = load_model().select(TRAITS).predict(20 * reference_features()[:50])
    assert (wild.min(), wild.max()) == (0, 100)


def test_accuracy_on_the_peer_s_folds(data):
    """On the stored features, which are rounded; the benchmark starts from the images."""
    means, folds = omi.means(), pd.read_csv(data / "omi/folds.csv")["fold"]
    r2 = r_squared(means, out_of_fold(reference_features(), means, folds))
    peer = pd.read_csv(data / "omi/peer_r2.csv", index_col="trait")["r2"][means.columns]
    assert r2.mean() > 0.795
    assert (r2 > peer).sum() >= 30
