import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import facevalue
from facevalue.errors import FacevalueError
from facevalue.fitting.latents import photo_latents
from facevalue.photos.collect import collect
from facevalue.spaces.stylegan.heads import shipped_heads
from facevalue.spaces.stylegan.npy import read_latents


def brightness(folder):
    files = pd.read_csv(folder / "manifest.csv")["file"]
    return pd.Series([np.mean(Image.open(folder / file)) for file in files], files.values)


@pytest.fixture(scope="module")
def generated(faceless, tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    facevalue.generate(40, folder, checkpoint=faceless, screen=False)
    return folder


def test_a_direction_fitted_to_brightness_moves_brightness(cli, faceless, generated, tmp_path):
    rated = brightness(generated).rename("bright").rename_axis("stimulus")
    rated[::-1].to_csv(ratings := tmp_path / "ratings.csv")
    model, network = tmp_path / "bright.npz", ("--checkpoint", faceless)
    done = cli("fit", generated, "--ratings", ratings, "-o", model, *network)
    assert done.exit_code == 0, done.output

    new = ("-n", 4, "--seed", 500, "--no-screen", "--hold", "none", "--gain", "bright=-1,0,1")
    assert cli("generate", *new, "-o", tmp_path / "new", "--model", model, *network).exit_code == 0
    levels = brightness(tmp_path / "new").to_numpy()
    assert np.diff(levels.reshape(4, 3)).min() > 0
    assert np.diff(levels.reshape(4, 3)).mean() == pytest.approx(rated.std(), rel=0.3)
    predicted = facevalue.rate_latents(tmp_path / "new" / "latents.npy", model=model)["bright"]
    assert np.corrcoef(predicted, levels)[0, 1] > 0.8

    # The same through files, as InterFaceGAN's users would do it.
    assert cli("latents", "directions", "--model", model, "-o", tmp_path).exit_code == 0
    direction = np.load(tmp_path / "bright.npy")
    assert (direction.shape, np.linalg.norm(direction)) == ((1, 16), pytest.approx(1))
    one_sd = pd.read_csv(tmp_path / "directions.csv")["one_sd"][0]
    np.save(tmp_path / "w.npy", np.load(tmp_path / "new" / "latents.npy")[1::3])
    moves = ("--direction", tmp_path / "bright.npy", f"--gains={-one_sd},0,{one_sd}")
    cli("latents", "render", tmp_path / "w.npy", "-o", tmp_path / "again", *network, *moves)
    np.testing.assert_allclose(brightness(tmp_path / "again"), levels, atol=0.1)


def test_a_folders_latents_follow_its_manifest_however_that_is_sorted(faceless, tmp_path):
    facevalue.generate(3, tmp_path, checkpoint=faceless, screen=False)
    pd.read_csv(tmp_path / "manifest.csv")[::-1].to_csv(tmp_path / "manifest.csv", index=False)
    latents, photos = tmp_path / "latents.npy", sorted(tmp_path.glob("*.png"))
    for given in ({"checkpoint": faceless}, {"latents": latents}):
        found = photo_latents(collect(photos[::-2]), **given)
        np.testing.assert_array_equal(found.values, np.load(latents)[::-2])


def test_latents_are_never_paired_with_the_wrong_photos_or_network(generated, portraitist):
    with pytest.raises(FacevalueError, match="made by another network"):
        photo_latents(collect(generated), checkpoint=portraitist)
    with pytest.raises(FacevalueError, match="39 latents for 40 photos"):
        photo_latents(collect(generated), latents=np.zeros((39, 8)))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (np.array([{"a": 1}]), "no whole .npy file of numbers"),
        (np.array(["a"]), "latents are numbers"),
        (np.zeros((0, 512)), "latents are numbers"),
        (np.array([[0, 0], [0, np.nan]]), "row 2"),
    ],
)
def test_a_file_that_holds_no_latents_is_refused(tmp_path, content, reason):
    np.save(tmp_path / "w.npy", content)
    with pytest.raises(FacevalueError, match=reason):
        read_latents(tmp_path / "w.npy")


def test_latents_are_rated_without_pytorch(tmp_path):
    latents = np.random.default_rng(0).normal(size=(3, 512))
    np.save(tmp_path / "w.npy", np.repeat(latents[:, None], 18, axis=1))
    code = "import sys; sys.modules['torch'] = None; import facevalue.fitting.latents as _\n"
    code += "from facevalue.cli import main; main()"
    words = ["latents", "rate", tmp_path / "w.npy", "--traits", "age", "-o", tmp_path / "w.csv"]
    subprocess.run([sys.executable, "-c", code, *words], check=True)
    heads = shipped_heads()
    wanted = heads.predict(latents)[:, heads.traits.index("age")]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "w.csv")["age"], wanted, atol=0.01)


def test_inverted_images_are_drawn_again(cli, faceless, generated, tmp_path):
    photo, network = generated / "face-001.png", ("--checkpoint", faceless)
    words = ("latents", "invert", photo, "-o", tmp_path / "w.npy", *network, "--invert-steps", 10)
    assert "no face was found" in cli(*words).output
    assert cli(*words, "--aligned").exit_code == 0
    (image,) = facevalue.render_latents(tmp_path / "w.npy", checkpoint=faceless).images
    assert np.abs(np.asarray(image, float) - Image.open(photo)).mean() < 3


def test_check_fails_a_network_that_draws_no_faces(cli, faceless, tmp_path):
    done = cli("check", "--checkpoint", faceless, "-o", tmp_path / "sheet.png", "--invert-steps", 5)
    assert "FAILED faces: 0 of 12" in done.stdout
    assert "ok     inversion" in done.stdout
    assert "2 of 3 checks failed" in done.stderr
    assert facevalue.inspect(tmp_path / "sheet.png").provenance.command == "check"


def test_check_moves_traits_in_a_network_that_draws_faces(portraitist, examples):
    checkup = facevalue.check(portraitist, photo=examples[0], invert_steps=2)
    findings = {finding.name: finding for finding in checkup.findings}
    assert findings["faces"].passed
    assert findings["inversion of own image"].passed
    assert {"age direction", "inversion of the photo"} <= findings.keys()
