import dataclasses
import io
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import facevalue
from facevalue import UsageError
from facevalue.attributes.names import KEYS
from facevalue.explaining.cues import CUES, fit_cues, shipped_faces, weigh_cues
from facevalue.traits.names import FACTORS

NAMES = [cue.name for cue in CUES]


@pytest.fixture(scope="module")
def london_pair(data):
    return [data / "london" / "neutral" / "004_03.jpg", data / "london" / "smiling" / "004_08.jpg"]


def test_the_ratings_are_rates_and_the_reasons_add_up(examples):
    explanation = facevalue.explain(np.asarray(Image.open(examples[0])))
    rated = facevalue.rate(examples[0]).loc[0]
    assert [each.trait for each in explanation.impressions] == list(FACTORS)
    for each in explanation.impressions:
        assert each.score == pytest.approx(rated[each.trait], abs=0.02)
        assert each.text.startswith(f"Perceived {each.trait} is")
        pushes = [abs(reason.push) for reason in each.reasons]
        assert pushes == sorted(pushes, reverse=True)
        assert all(reason.words in each.text for reason in each.reasons)
    assert len(explanation.table) >= 3


def test_no_weight_opposes_its_cues_own_correlation():
    model = facevalue.load_model().select([*FACTORS, "trustworthy", "smart"])
    cues, (attributes, features) = fit_cues(model), shipped_faces()
    levels = cues.levels(attributes, features)
    r = np.corrcoef(levels.T, model.predict(features).T)[: len(CUES), len(CUES) :]
    assert (cues.weights * r > 0)[abs(cues.weights) > 0.1].all()
    assert NAMES[cues.weights[:, model.traits.index("approachability")].argmax()] == "smile"


def test_what_goes_with_skin_colour_alone_gets_no_reason():
    attributes, features = shipped_faces()
    perceived = facevalue.load_model().select(["skin-color"]).predict(features)
    skin = np.column_stack([perceived, attributes[:, KEYS.index("skin_value")]])
    assert abs(weigh_cues(attributes, features, skin / skin.std(axis=0)).weights).max() < 1e-6
    assert not [name for cue in CUES for name in cue.attributes if "skin" in name]


@pytest.mark.parametrize("trait", ["skin-color", "gay", "Black"])
def test_features_are_no_reasons_for_sensitive_guesses(examples, trait):
    with pytest.raises(UsageError, match="no facial features as reasons"):
        facevalue.explain(examples[0], traits=trait)


def test_a_labs_own_trait_is_explained(examples):
    grumpy = facevalue.load_model().select(["happy"])
    grumpy = dataclasses.replace(grumpy, traits=("cheery",))
    own, shipped = (
        facevalue.explain(examples[1], **how) for how in ({"model": grumpy}, {"traits": "happy"})
    )
    assert own.text == shipped.text.replace("happy", "cheery")


def test_explain_on_the_command_line(cli, examples, tmp_path):
    result = cli("explain", examples[0], "-o", tmp_path / "why.png")
    assert result.stdout.count("Perceived") == 3
    assert facevalue.inspect(tmp_path / "why.png").provenance.recipe["source"] == examples[0].name
    cli("explain", examples[0], "--traits", "smart", "-o", tmp_path / "why.csv")
    assert set(pd.read_csv(tmp_path / "why.csv")["trait"]) == {"smart"}

    photo = shutil.copy(examples[0], tmp_path / "me.jpg")
    assert cli("explain", photo, "-o", photo).exit_code == 2
    assert cli("explain", photo, "-o", tmp_path / "why.doc").exit_code == 2
    Image.new("RGB", (300, 300)).save(photo)
    assert "no face was found" in cli("explain", photo).stderr


def test_a_neutral_face_lacks_a_smile(london_pair):
    top = facevalue.explain(london_pair[0]).impressions[0].reasons[0]
    assert (top.words, top.push < -0.5) == ("less of a smile", True)


def test_pick_prefers_the_smile_and_says_so(london_pair):
    ranking = facevalue.pick(london_pair, want="approachability")
    assert ranking.best == str(london_pair[1])
    assert ranking.verdict.startswith("004_08.jpg comes across best")
    assert ranking.table["reasons"][0].startswith("Helped by more of a smile")
    assert not ranking.table["too_close"].any()

    opposite = facevalue.pick(london_pair, want={"happy": -2, "dominant": 1})
    assert opposite.best == str(london_pair[0])
    assert opposite.table["reasons"][0].startswith("Helped by less of a smile")


def test_two_copies_are_too_close_to_call(examples):
    image = Image.open(examples[0])
    ranking = facevalue.pick([image, image.reduce(2)], want=["trustworthy", "smart=0.5"])
    assert ranking.verdict.startswith("Too close to call")
    assert ranking.table["too_close"].tolist() == [True, False]
    assert [tile.badge for tile in ranking.tiles] == ["too close to call"] * 2


def test_pick_on_the_command_line(cli, examples, tmp_path):
    pair = np.hstack([np.asarray(Image.open(path)) for path in examples[:2]])
    Image.fromarray(pair).save(tmp_path / "pair.jpg")
    (tmp_path / "torn.jpg").write_bytes(b"no image")
    result = cli("pick", tmp_path, *examples[:2], "--want", "happy", "-o", tmp_path / "sheet.png")
    table = pd.read_csv(io.StringIO(result.stdout))
    assert table["status"].tolist() == ["ok", "ok", "several-faces", "unreadable"]
    assert table["happy"][0] > table["happy"][1]
    assert "pair.jpg: it has 2 faces" in result.stderr
    assert facevalue.inspect(tmp_path / "sheet.png").provenance.recipe == {"want": {"happy": 1}}
    assert cli("pick", tmp_path / "torn.jpg", "--want", "happy").exit_code == 1


@pytest.mark.parametrize(
    "want", ["trusty", "smart=much", "smart=nan", "smart=0", "smart,Smart", ""]
)
def test_a_wrong_want(cli, examples, want):
    assert cli("pick", examples[0], "--want", want).exit_code == 2
