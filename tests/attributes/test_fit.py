import numpy as np
import pandas as pd
import pytest
from scipy import stats

import facevalue
from facevalue import FacevalueError, UsageError
from facevalue.archive import save_archive
from facevalue.attributes.cascade import load_cascade
from facevalue.attributes.geometry import geometric_attributes, level
from facevalue.attributes.names import ATTRIBUTES, KEYS
from facevalue.attributes.reference import reference_attributes


@pytest.fixture(scope="module")
def measured():
    table = pd.DataFrame(reference_attributes()[1][:300], columns=list(ATTRIBUTES))
    return table.assign(file=[f"faces/{number:03}.jpg" for number in range(300)])


@pytest.fixture(scope="module")
def ratings(measured):
    """Warmth is mouth width and a little noise; luck is noise. The rows are shuffled."""
    noise = np.random.default_rng(0).normal(size=(2, 300))
    warm = 4 + stats.zscore(measured["29_mouth_width"]) + 0.3 * noise[0]
    table = pd.DataFrame({"stimulus": range(300), "warm": warm, "lucky": 4 + noise[1]})
    return table.sample(frac=1, random_state=0)


def test_a_planted_attribute_is_found_and_noise_is_not(measured, ratings, tmp_path):
    fit = facevalue.fit_attributes(measured, ratings, tmp_path / "warm.npz", repeats=5)
    assert fit.accuracy.loc["warm", "r"] > 0.93
    assert fit.accuracy.loc["lucky", "r"] < 0.15

    table = fit.correlations.set_index(["trait", "attribute"])
    assert table.loc["warm", "r"].idxmax() == "29_mouth_width"
    assert not table.loc["lucky", "significant"].any()
    expected = stats.pearsonr(measured["11_eye_area"], ratings.sort_index()["warm"])
    assert list(table.loc[("warm", "11_eye_area"), ["r", "p"]]) == pytest.approx(list(expected))

    saved = facevalue.load_attribute_model(tmp_path / "warm.npz")
    np.testing.assert_array_equal(saved.predict(measured), fit.model.predict(measured))
    cold, warm = facevalue.cartoon(shift={"warm": [-2, 2]}, model=saved).rows[0]
    assert np.ptp(warm.points[87:94, 0]) > 1.4 * np.ptp(cold.points[87:94, 0])


def test_gaps_are_named_and_shift_no_rows(measured, ratings, caplog):
    gapped = pd.concat([measured[5:], measured[9:10]])  # five not measured, one with two faces
    holed = ratings.assign(lucky=ratings["lucky"].mask(ratings["stimulus"] == 20))
    fit = facevalue.fit_attributes(gapped, holed, hidden=2, repeats=1)
    assert len(fit.predicted) == 293
    assert fit.accuracy.loc["warm", "r"] > 0.85
    assert "photos with several faces (1): faces/009.jpg" in caplog.text


def test_what_cannot_be_fitted(measured, ratings, examples):
    few = pd.DataFrame({"stimulus": [path.name for path in examples], "warm": [1.5, 2.1, 3.2, 4.4]})
    with pytest.raises(FacevalueError, match=r"at least 30.*there are 4"):
        facevalue.fit_attributes(examples, few)
    with pytest.raises(UsageError, match="lacks 63_glasses"):
        facevalue.fit_attributes(measured.drop(columns="63_glasses"), ratings)
    with pytest.raises(UsageError, match="normalised"):
        facevalue.fit_attributes(measured.assign(**{"63_glasses": -1}), ratings)
    with pytest.raises(UsageError, match="hidden"):
        facevalue.fit_attributes(measured, ratings, hidden=1000)


def test_a_damaged_model_is_refused(tmp_path):
    save_archive(tmp_path / "m.npz", "attribute model", {"weights": np.ones(3)}, {"traits": ["a"]})
    with pytest.raises(FacevalueError, match="damaged"):
        facevalue.load_attribute_model(tmp_path / "m.npz")


def test_the_cascade_gives_back_a_face_with_the_attributes_put_in(examples):
    """Fig. 1C, on faces that the cascade was not fitted on."""
    table = facevalue.measure(examples)[list(ATTRIBUTES)].to_numpy()
    table[:, KEYS.index("head_tilt")] = tilts = [-20, 0, 7, 30]
    decoded = [load_cascade().decode(row) for row in table]
    assert [each.tilt for each in decoded] == pytest.approx(tilts, abs=1e-3)
    again = np.array([geometric_attributes(level(each.points)) for each in decoded])
    in_sd = abs(again - table[:, :47]) / reference_attributes()[1][:, :47].std(axis=0)
    assert np.median(in_sd) < 0.15
