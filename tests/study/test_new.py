import io
import tomllib

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from study_support import configure, continua, small_study, swatches

import facevalue
from facevalue.photos.provenance import Provenance
from facevalue.photos.write import save_image
from facevalue.study.folder import load_study


def test_the_default_is_petersons_procedure(tmp_path):
    config = load_study(small_study(tmp_path, 130, "Trustworthy, well groomed")).config
    assert config.design.model_dump() == {
        "scale": "slider",
        "groups": [["trustworthy"], ["well-groomed"]],
        "faces": 100,
        "repeats": 20,
        "examples": 25,
        "practice": 0,
        "exposure_ms": 0,
        "counterbalance": False,
    }
    assert (config.recruitment.raters, config.recruitment.minutes) == (30, 30)
    assert "open questions" in config.agreement
    assert {"purpose", "age", "gender", "ethnicity"} < {one.name for one in config.survey}


@pytest.mark.parametrize(
    ("faces", "expected"), [(1, (1, 1, 1)), (6, (6, 6, 6)), (60, (60, 12, 25))]
)
def test_it_scales_down(tmp_path, faces, expected):
    design = load_study(small_study(tmp_path, faces)).config.design
    assert (design.faces, design.repeats, design.examples) == expected


def test_vernons_preset_groups_traits_by_factor(tmp_path):
    photos = swatches(tmp_path / "cartoons", [f"{n}.png" for n in range(19)])
    swatches(photos / "practice", 6)
    study = load_study(facevalue.new_study(tmp_path / "a", photos, preset="vernon"))
    design = study.config.design
    assert (design.scale, design.faces, design.practice, design.repeats) == ("likert", 19, 6, 0)
    assert [len(group) for group in design.groups] == [3, 3, 3]
    assert (len(study.rated), len(study.practice)) == (19, 6)

    named = facevalue.new_study(tmp_path / "b", photos, "happy,cute,outgoing,odd", preset="vernon")
    assert load_study(named).config.design.groups == [["happy", "outgoing"], ["cute"], ["odd"]]


def test_copies_carry_neither_the_name_nor_the_recipe(tmp_path):
    pixels = np.full((900, 1200, 3), 120, np.uint8)
    for name in ("dominant+1.png", "dominant+2.jpg"):
        recipe = {"shift": {"dominant": 1}}
        save_image(pixels, tmp_path / "edits" / name, Provenance("edited", "edit", recipe))
    study = load_study(facevalue.new_study(tmp_path / "study", tmp_path / "edits", "smart"))
    for face in range(2):
        content = study.image(face).read_bytes()
        assert b"dominant" not in content + study.image(face).name.encode()
        with Image.open(io.BytesIO(content)) as image:
            assert image.size == (768, 576)
            assert all(key.startswith("jfif") for key in image.info)


def test_the_manifest_gives_identities_and_levels(tmp_path):
    edits = continua(tmp_path / "edits", 4)
    study = load_study(facevalue.new_study(tmp_path / "s", edits, "dominant", counterbalance=True))
    assert study.faces == 4
    assert np.bincount(study.identity).tolist() == [3] * 4
    assert {one.file: one.asked for one in study.rated}["p2_-1.png"] == {"dominant": -1}


def test_one_name_in_two_folders_and_one_file_named_twice(tmp_path):
    photos = swatches(tmp_path / "photos", ["a/1.png", "b/1.png", "b/顔, é.png", "-2.png"])
    study = load_study(facevalue.new_study(tmp_path / "s", [photos, photos / "a"], "smart"))
    assert {one.file for one in study.rated} == {"a/1.png", "b/1.png", "顔, é.png", "-2.png"}


def test_any_trait_name_survives_the_config(tmp_path):
    trait = 'très "\\cool" 🙂 [x].y'
    folder = small_study(tmp_path, traits=[trait])
    assert list(tomllib.loads((folder / "study.toml").read_text("utf-8"))["traits"]) == [trait]


def test_an_unreadable_photo_is_named_and_left_out(tmp_path, cli):
    photos = swatches(tmp_path / "photos", 2)
    (photos / "broken.jpg").write_text("no")
    result = cli("study", "new", tmp_path / "s", "--photos", *photos.iterdir(), "--traits", "smart")
    assert "broken.jpg" in result.stderr
    assert "2 faces" in result.stdout


def test_a_failure_leaves_nothing_and_nothing_is_overwritten(tmp_path, cli):
    (tmp_path / "bad.jpg").write_text("no")
    words = ("study", "new", tmp_path / "s", "--photos", tmp_path / "bad.jpg")
    assert cli(*words, "--traits", "smart").exit_code == 1
    assert "--traits" in cli(*words).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["bad.jpg"]
    with pytest.raises(facevalue.UsageError, match="exists already"):
        facevalue.new_study(tmp_path, tmp_path / "bad.jpg", "smart")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"raters": '"30"'}, "recruitment.raters is '30'"),
        ({"raters": 0}, "recruitment.raters is 0"),
        ({"minutes": "nan"}, "recruitment.minutes"),
        ({"scale": '"stars"'}, "design.scale is 'stars'"),
        ({"repeats": 6}, "design.repeats is 6, more than design.faces"),
        ({"faces": "5\nfaecs = 3"}, "design.faecs is not a setting"),
        ({"low": '""'}, "traits.trustworthy.low"),
        ({"name": '"rater"'}, "survey[1].name is 'rater', which is taken"),
        ({"kind": '"one"'}, "survey[4].choices"),
        ({"title": "unquoted"}, "line 4"),
        ({"format": 2}, "upgrade facevalue"),
    ],
)
def test_a_config_mistake_names_its_key(tmp_path, cli, change, message):
    result = cli("study", "status", configure(small_study(tmp_path), **change))
    assert result.exit_code == 1
    assert message in result.stderr


def test_a_misspelt_key_and_a_trait_without_a_scale(tmp_path, cli):
    config = small_study(tmp_path) / "study.toml"
    text = config.read_text()
    config.write_text(text.replace("repeats =", "repeat ="))
    assert (
        "design.repeat is not a setting (design.repeats?)"
        in cli("study", "status", config.parent).stderr
    )
    config.write_text(text.replace('["trustworthy"]', '["trustworthy", "kind"]'))
    assert "no [traits.kind]" in cli("study", "status", config.parent).stderr


def test_stimuli_saved_with_semicolons_and_decimal_commas_read_the_same(tmp_path):
    edits = continua(tmp_path / "edits", 2, (-0.5, 0.5))
    folder = facevalue.new_study(tmp_path / "study", edits, "dominant")
    before = load_study(folder).stimuli
    pd.read_csv(folder / "stimuli.csv").to_csv(
        folder / "stimuli.csv", sep=";", decimal=",", index=False
    )
    assert load_study(folder).stimuli == before
    assert before[0].asked == {"dominant": -0.5}


def test_files_saved_on_windows_and_sorted_read_the_same(tmp_path):
    folder = small_study(tmp_path)
    before = load_study(folder)
    header, *rows = (folder / "stimuli.csv").read_text().splitlines()
    (folder / "stimuli.csv").write_text("\n".join([header, *reversed(rows), ",,,", ""]))
    for name in ("study.toml", "stimuli.csv"):
        text = (folder / name).read_text("utf-8")
        (folder / name).write_text(text, "utf-8-sig", newline="\r\n")
    after = load_study(folder)
    assert (after.config, after.stimuli) == (before.config, before.stimuli)
