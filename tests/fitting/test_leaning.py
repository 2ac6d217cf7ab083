import numpy as np
import pandas as pd
import pytest

from facevalue import load_model, omi
from facevalue.fitting.leaning import fit_leaning, leaning_out_of_fold
from facevalue.stats.ridge import cross_validate, make_folds, r_squared
from facevalue.traits.heads import fit_heads
from facevalue.traits.names import TRAITS
from facevalue.traits.reference import reference_features


@pytest.fixture(scope="module")
def made_up():
    """A trait that is nearly a known one, and one that no features predict."""
    features, known = reference_features()[:340], load_model().select(TRAITS)
    noise = np.random.default_rng(0).normal(size=(340, 2))
    memorable = known.select(["memorable"]).predict(features)[:, 0]
    return features, known, pd.DataFrame({"near": memorable + noise[:, 0], "noise": noise[:, 1]})


def test_a_trait_near_a_known_one_is_learned_from_few_faces(made_up):
    features, known, means = made_up
    leaning, plain = (
        fit_leaning(features[:40], means[:40], known),
        fit_heads(features[:40], means[:40]),
    )
    assert "near" in leaning.info["leaning"]
    with_it, without = (
        r_squared(means[40:], m.predict(features[40:]))[0] for m in (leaning, plain)
    )
    assert with_it > without + 0.1


def test_the_scores_are_those_of_the_model_refitted_without_each_fold(made_up):
    features, known, means = made_up[0][:45], made_up[1], made_up[2][:45].copy()
    means.iloc[3, 0] = np.nan
    folds = make_folds(45, 3)
    predicted = leaning_out_of_fold(features, means, known, folds)
    for test in (folds == fold for fold in range(3)):
        refit = fit_leaning(features[~test], means[~test], known).predict(features[test])
        np.testing.assert_allclose(predicted[test], refit, atol=0.3)


def test_noise_is_not_predicted(made_up):
    features, known = made_up[0][:30], made_up[1]
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 8)))
    predicted = leaning_out_of_fold(features, noise, known, make_folds(30))
    assert r_squared(noise, predicted).mean() < 0


def test_leaning_on_the_other_omi_traits_beats_plain_ridge(data):
    features, means = reference_features(), omi.means()
    base, train, test = np.split(np.random.default_rng(0).permutation(1004), [700, 760])
    shipped, gains = fit_heads(features[base], means.iloc[base]), []
    plain = r_squared(
        means.iloc[test], fit_heads(features[train], means.iloc[train]).predict(features[test])
    )
    for trait, without in zip(means, plain, strict=True):
        known = shipped.select([other for other in means if other != trait])
        model = fit_leaning(features[train], means[[trait]].iloc[train], known)
        gains.append(r_squared(means[[trait]].iloc[test], model.predict(features[test])) - without)
    assert np.mean(gains) > 0.015


def test_ridge_on_w_scores_as_in_the_paper(data):
    means = omi.means()
    predicted = cross_validate(np.load(omi.folder() / "w_latents.npy"), means, make_folds(1004))
    assert r_squared(means, predicted).mean() == pytest.approx(0.555, abs=0.01)
