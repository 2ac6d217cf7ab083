import numpy as np
import pandas as pd
import pytest
from PIL import Image
from stylegan_support import face_tensors, random_tensors, save_rosinality

import facevalue
from facevalue import FacevalueError, inspect
from facevalue.archive import load_archive
from facevalue.generation import candidates, screening
from facevalue.photos.find import find_faces
from facevalue.photos.mask import GREY
from facevalue.photos.read import read_photo
from facevalue.traits.backbone import IDENTITY
from facevalue.traits.features import face_features


@pytest.fixture(scope="module")
def folder(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("faces")
    facevalue.generate(3, path, seed=5)
    return path


@pytest.fixture(scope="module")
def noise_network(tmp_path_factory):
    pytest.importorskip("torch")
    path = tmp_path_factory.mktemp("network") / "noise.pt"
    save_rosinality(random_tensors(), path)
    return path


def test_a_folder_holds_new_adults_and_a_manifest_that_rate_agrees_with(folder):
    names = ["face-001.png", "face-002.png", "face-003.png"]
    assert sorted(path.name for path in folder.iterdir()) == [*names, "manifest.csv"]
    manifest = pd.read_csv(folder / "manifest.csv")
    assert list(manifest)[:6] == ["file", "source", "seed", "held", "limited", "model"]
    assert (list(manifest["file"]), set(manifest["seed"])) == (names, {5})
    assert "white" not in manifest
    assert manifest["age"].min() >= 18
    traits = ["age", "trustworthy", "dominant"]
    assert np.allclose(facevalue.rate(folder)[traits], manifest[traits], atol=1.5)

    found = inspect(folder / names[1])
    assert found.source_type == "trainedAlgorithmicMedia"
    assert found.provenance.recipe["source"] == manifest["source"][1]
    assert read_photo(folder / names[1]).pixels.shape == (1024, 1024, 3)


def test_a_seed_gives_the_same_faces_in_a_set_of_any_size(folder):
    again, other = (facevalue.generate(1, seed=seed) for seed in (5, 6))
    assert np.array_equal(again.images[0], read_photo(folder / "face-001.png").pixels)
    assert other.manifest["source"][0] != again.manifest["source"][0]


def test_a_continuum_is_one_person_at_levels_counted_from_the_mean(data):
    made = facevalue.generate(1, shift={"outgoing": [-0.3, 0.3]}, mask=True)
    manifest, head = made.manifest, facevalue.load_model().select(["outgoing"])
    assert manifest["source"].nunique() == 1
    assert set(manifest["held"]) == {"age,gender,skin-color"}
    assert np.allclose(manifest["outgoing_reached"], [-0.3, 0.3], atol=0.1)
    reached = (manifest["outgoing"] - head.mean[0]) / head.sd[0]
    assert np.allclose(reached, manifest["outgoing_reached"], atol=0.01)
    assert made.images[0].getpixel((100, 100)) == GREY


def test_where_binds_and_shows_the_traits_that_it_names(data, tmp_path, cli):
    ranges = ["--where", "age=5:14", "--where", "Asian=40:"]
    assert cli("generate", "-n", 2, "-o", tmp_path, *ranges).exit_code == 0
    manifest = pd.read_csv(tmp_path / "manifest.csv")
    assert manifest["age"].between(5, 14).all()
    assert manifest["asian"].min() >= 40


def test_a_level_out_of_reach_is_said_to_be(data, caplog):
    manifest = facevalue.generate(1, shift={"trustworthy": 8}, screen=False).manifest
    assert manifest["limited"][0]
    assert manifest["trustworthy_reached"][0] < 5
    assert "limit" in caplog.text


def test_an_interrupted_run_leaves_the_earlier_set_whole_and_resumes(folder, tmp_path, monkeypatch):
    facevalue.generate(1, tmp_path, seed=6)
    earlier = {path: path.read_bytes() for path in tmp_path.iterdir()}
    drawn, draw = [], candidates.Plan.draw

    def draw_until_stopped(plan, number):
        if number == 2:
            raise FacevalueError("the connection broke")
        return draw(plan, number)

    monkeypatch.setattr(candidates.Plan, "draw", draw_until_stopped)
    with pytest.raises(FacevalueError, match="broke"):
        facevalue.generate(3, tmp_path, seed=5)
    assert all(path.read_bytes() == content for path, content in earlier.items())

    monkeypatch.setattr(candidates.Plan, "draw", lambda plan, n: drawn.append(n) or draw(plan, n))
    facevalue.generate(3, tmp_path, seed=5)
    assert min(drawn) == 2
    contents = [{p.name: p.read_bytes() for p in each.iterdir()} for each in (tmp_path, folder)]
    assert contents[0] == contents[1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-n", 0], "whole number"),
        (["--seed", -1], "whole number"),
        (["--where", "age=35:20"], "low to high"),
        (["--where", "age=nan:20"], "low to high"),
        (["--where", "age=20"], "not like"),
        (["--where", "age=200:300"], "no face lies"),
        (["--where", "agee=20:30"], "did you mean age"),
        (["--where", "age=20:", "--where", "Age=:30"], "two ranges"),
        (["--shift", "age=1", "--hold", "age"], "both moved and held"),
        (["--psi", 0.5], "--checkpoint"),
    ],
)
def test_a_wrong_call_says_why_and_writes_nothing(tmp_path, cli, words, message):
    result = cli("generate", "-n", 1, "-o", tmp_path / "out", *words)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def test_the_screen_tells_a_spoilt_face_from_a_sound_one(examples):
    assert load_archive(screening.FILE, screening.KIND).info["backbone"] == IDENTITY
    for path in examples:
        pixels = read_photo(path).pixels
        (face,) = find_faces(pixels)
        spoilt = pixels.copy()
        spoilt[400:560, 300:480] = pixels[440:600, 270:450] * (0.7, 0.9, 1)
        assert not screening.has_artefact(face_features(pixels, face))
        assert screening.has_artefact(face_features(spoilt, face))


def test_a_generator_takes_seeds_in_turn_and_faceless_samples_go_unrated(noise_network, tmp_path):
    options = {"checkpoint": noise_network, "screen": False}
    manifest = facevalue.generate(3, tmp_path, seed=10, **options).manifest
    assert list(manifest["seed"]) == [10, 11, 12]
    assert manifest["age"].isna().all()
    assert len(np.load(tmp_path / "latents.npy")) == 3
    alone = facevalue.generate(1, seed=12, **options).images[0]
    assert np.array_equal(alone, read_photo(tmp_path / "face-003.png").pixels)


def test_a_generator_that_draws_no_faces_is_given_up_on(noise_network, tmp_path, monkeypatch):
    monkeypatch.setattr("facevalue.generation.generate._GENERATOR_PATIENCE", 4)
    with pytest.raises(FacevalueError, match=r"no face \(4\).*--no-screen"):
        facevalue.generate(2, tmp_path / "out", checkpoint=noise_network)
    assert not list(tmp_path.glob("out/*.*[gv]"))


def test_a_generators_faces_are_rated(examples, tmp_path):
    pytest.importorskip("torch")
    with Image.open(examples[0]) as image:
        save_rosinality(face_tensors(np.asarray(image.resize((128, 128)))), tmp_path / "face.pt")
    manifest = facevalue.generate(2, checkpoint=tmp_path / "face.pt", screen=False).manifest
    assert manifest["age"].between(10, 80).all()
