import numpy as np
import pytest

import facevalue
from facevalue.traits.reference import reference_features


def test_similarity_follows_the_rated_correlations():
    for metric in ("faces", "weights"):
        similarity = facevalue.trait_similarity(metric=metric)
        np.testing.assert_allclose(np.diag(similarity), 1)
        assert similarity.loc["happy", "outgoing"] > 0.6
        assert similarity.loc["dominant", "trustworthy"] < -0.3
    pair = facevalue.trait_similarity(["Happy", "outgoing"])
    assert pair.iloc[0, 1] == pytest.approx(0.93, abs=0.04)


def test_a_residual_shares_nothing_with_what_was_removed(tmp_path):
    facevalue.residualise("trustworthy", ["happy", "age"]).save(tmp_path / "pure.model")
    model = facevalue.load_model(tmp_path / "pure.model")
    similarity = facevalue.trait_similarity(model=model)["trustworthy-residual"]
    np.testing.assert_allclose(similarity[["happy", "age"]], 0, atol=1e-4)
    assert 0.2 < similarity["trustworthy"] < 0.8
    predicted = model.predict(reference_features())
    assert predicted.mean() == pytest.approx(model.mean[0], abs=0.1)
    assert predicted.std() == pytest.approx(model.sd[0], rel=0.2)


def test_a_trait_without_itself_is_nothing():
    with pytest.raises(facevalue.FacevalueError, match="nothing is left of happy"):
        facevalue.residualise("happy", "happy")
