import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageEnhance

import facevalue
from facevalue import FacevalueError, omi
from facevalue.fitting import features
from facevalue.fitting.folds import choose_folds, fold_labels
from facevalue.fitting.scores import advice

TRAIT = "<i>bright</i> $1$"
COUNT = 24


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("cache")
        patch.setattr(features, "cache_folder", lambda: folder)
        yield folder


@pytest.fixture(scope="module")
def photos(tmp_path_factory, examples):
    """The example faces, each lit a little more brightly than the one before."""
    folder = tmp_path_factory.mktemp("photos")
    for number in range(COUNT):
        with Image.open(examples[number % len(examples)]) as image:
            lit = ImageEnhance.Brightness(image.resize((384, 384))).enhance(0.35 + number / COUNT)
        lit.save(folder / f"{number:03}.jpg")
    return folder


@pytest.fixture(scope="module")
def answers():
    rng = np.random.default_rng(0)
    rows = [
        (face, trait, rater, level + rng.normal())
        for face in range(COUNT)
        for trait, level in {TRAIT: face, "noise": 0}.items()
        for rater in range(6)
    ]
    return pd.DataFrame(rows, columns=["stimulus", "trait", "rater", "rating"])


def test_the_command_makes_a_model_that_rate_takes(photos, answers, cli, tmp_path):
    answers.to_csv(tmp_path / "in.csv", index=False)
    model, scores, report = (tmp_path / name for name in ("lab.model", "scores.csv", "r.html"))
    words = ["--ratings", tmp_path / "in.csv", "-o", model, "--scores", scores, "--report", report]
    result = cli("fit", photos, *words)
    assert result.exit_code == 0
    assert "would help" in result.stdout

    table = pd.read_csv(scores)
    assert list(table)[:3] == ["trait", "r2", "reliability"]
    table = table.set_index("trait")
    assert table.loc[TRAIT, "r2"] > 0.6
    assert table.loc[TRAIT, "reliability"] > 0.95
    assert table.loc["noise", "reliability"] < 0.3
    rated = facevalue.rate(photos, model=model)
    assert np.corrcoef(rated[TRAIT], range(COUNT))[0, 1] > 0.9

    html = report.read_text()
    assert "<i>" not in html
    assert "Highest on perceived &lt;i&gt;bright" in html
    figures = tmp_path / "r-figures"
    assert {*pd.read_csv(figures / "learning-curves.csv")["curve"]} == {
        "faces",
        "ratings",
        "dimensions",
    }
    assert pd.read_csv(figures / "extremes.csv")["stimulus"][0] == COUNT - 1
    assert (pd.read_csv(figures / "edits.csv")["trait"] == TRAIT).sum() >= 5


def test_a_refit_reads_no_photo_until_one_changes(
    photos, answers, monkeypatch, tmp_path, own_cache
):
    first = facevalue.fit(photos, answers, lean=False)
    next(own_cache.rglob("*.npz")).write_bytes(b"damaged")
    read, read_photo = [], features.read_photo
    monkeypatch.setattr(features, "read_photo", lambda s: read.append(s) or read_photo(s))
    again = facevalue.fit(photos, answers, lean=False)
    assert len(read) == 1
    np.testing.assert_array_equal(again.model.weights, first.model.weights)


def test_gaps_never_shift_other_faces(photos, answers, tmp_path, caplog):
    caplog.set_level("INFO")
    Image.new("RGB", (200, 200)).save(tmp_path / "5.png")
    (tmp_path / "6.jpg").write_text("no image")
    Image.new("RGB", (200, 200)).save(tmp_path / "unrated.png")
    good = sorted(photos.iterdir())[7:]
    holed = answers.query("stimulus != 9 or trait != 'noise'").sample(frac=1, random_state=0)
    messy = facevalue.fit([tmp_path, *good], holed)
    clean = facevalue.fit(good, answers.query("stimulus >= 7 and trait != 'noise'"))
    np.testing.assert_allclose(messy.predictions[TRAIT], clean.predictions[TRAIT], atol=1e-4)
    assert messy.scores["faces"].to_dict() == {TRAIT: 17, "noise": 16}
    for said in ("5 ids with no photo: 0, 1, 2, 3, 4", "unrated.png", "no face found", "6.jpg"):
        assert said in caplog.text


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(stimulus="f" + t["stimulus"].astype(str)), "no stimulus id matches"),
        (lambda t: t.assign(rating=4), "it is constant"),
        (lambda t: t.query("stimulus < 5"), "too few faces: only 5"),
    ],
)
def test_what_cannot_be_fitted(photos, answers, tmp_path, change, message):
    with pytest.raises(FacevalueError, match=message):
        facevalue.fit(photos, change(answers), tmp_path / "lab.model")
    assert not list(tmp_path.iterdir())


def test_one_constant_trait_does_not_stop_the_others(photos, answers):
    flat = answers.assign(rating=answers["rating"].where(answers["trait"] == TRAIT, 4))
    result = facevalue.fit(photos, flat)
    assert result.model.traits == (TRAIT,)
    assert "Cannot fit 'noise': it is constant" in result.ratings.notes[-1]


def test_a_photo_is_never_overwritten(photos, answers):
    with pytest.raises(facevalue.UsageError, match="one of the inputs"):
        facevalue.fit(photos, answers, photos / "003.jpg")


def test_latents_are_what_is_scored(photos, answers):
    latents = np.random.default_rng(0).normal(size=(COUNT, 4))
    means = pd.DataFrame({"stimulus": range(COUNT), "made up": latents @ [1, 2, 3, 4]})
    result = facevalue.fit(photos, means[::-1][:-2], latents=latents)
    assert result.scores.loc["made up", "r2"] > 0.99
    assert result.model.info["latent"]["traits"] == ["made up"]


def test_keeping_a_person_in_one_fold_stops_a_leak(data):
    smiling = sorted((data / "london" / "smiling").glob("*.jpg"))[:15]
    paths = smiling + [next(data.glob(f"london/neutral/{p.stem[:3]}_*.jpg")) for p in smiling]
    table = pd.DataFrame({"stimulus": [p.name for p in paths], "person": [*range(15)] * 2})
    luck = np.random.default_rng(0).normal(size=15)  # nothing but who it is predicts this
    means = table[["stimulus"]].assign(luck=luck[table["person"]])
    assert facevalue.fit(paths, means).scores["r2"].item() > 0.4
    assert facevalue.fit(paths, means, folds=table).scores["r2"].item() < 0.2


def test_no_leaning_on_faces_that_the_shipped_heads_know(data, caplog):
    caplog.set_level("INFO")
    result = facevalue.fit(omi.images(range(1, 16)), omi.means()[["smart"]][:15])
    assert "Not leaning" in caplog.text
    assert not result.scores["leaning"].item()
    assert result.scores["r2"].item() == result.scores["r2_plain"].item()


NAMES = [f"{number}.jpg" for number in range(30)]


def folds_from(**columns):
    table = pd.DataFrame({"image": range(30), **columns})[::-1]
    return choose_folds(fold_labels(table, NAMES, list(range(30))))


def test_folds_are_the_users_own_or_keep_people_together():
    people = np.arange(30) // 2
    assert folds_from(fold=np.arange(30) % 3)[0].tolist() == [0, 1, 2] * 10
    folds, groups = folds_from(person=people)
    assert (folds[::2] == folds[1::2]).all()
    assert (len(set(folds)), len(set(groups))) == (10, 15)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"colour": 1}, "one named fold or person"),
        ({"fold": 1}, "2 or more different values"),
        ({"fold": [None] + [1, 2] * 14 + [1]}, "no fold for 0.jpg"),
        ({"fold": np.arange(30) % 2, "person": np.arange(30) // 2}, "lie in several folds"),
    ],
)
def test_unusable_folds(columns, message):
    with pytest.raises(FacevalueError, match=message):
        folds_from(**columns)


@pytest.mark.parametrize(
    ("r2", "ceiling", "faces", "faces_gain", "raters_gain", "expected"),
    [
        (0.5, 0.99, 68, -0.01, 0.0, "more faces"),
        (0.6, 0.65, 1000, 0.01, 0.15, "more raters"),
        (0.4, 0.8, 300, 0.1, 0.05, "more faces, then raters"),
        (0.95, 0.99, 1000, 0.005, 0.005, "neither"),
    ],
)
def test_advice(r2, ceiling, faces, faces_gain, raters_gain, expected):
    gains = {"faces_gain": faces_gain, "raters_gain": raters_gain}
    assert advice(pd.Series({"r2": r2, "ceiling": ceiling, "faces": faces, **gains})) == expected
