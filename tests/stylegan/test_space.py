import logging
import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import facevalue
from facevalue import omi
from facevalue.errors import FacevalueError, UsageError
from facevalue.photos.frames import Frame
from facevalue.spaces.stylegan import directions, heads, inversion, load_space
from facevalue.spaces.stylegan.blend import blend
from facevalue.stats.ridge import cross_validate, r_squared
from facevalue.traits.model import load_model
from facevalue.traits.reference import reference_features


def test_a_space_is_loaded_once_and_travels_as_its_arguments(faceless):
    space = load_space(faceless, psi=0.5)
    assert pickle.loads(pickle.dumps(space)) is space is load_space(faceless, psi=0.5, noise=None)
    assert len(pickle.dumps(space)) < 1000


@pytest.mark.parametrize("options", [{"psi": np.nan}, {"noise": "loud"}, {"steps": -1}])
def test_wrong_options_are_refused(faceless, options):
    with pytest.raises(UsageError):
        load_space(faceless, **options)


def test_generate_follows_nvidias_seeds_and_rates_no_faceless_sample(data, tmp_path):
    expected = np.load(data / "stylegan2" / "tiny-expected.npz")
    tiny = data / "stylegan2" / "tiny-ada.pkl"
    manifest = facevalue.generate(3, tmp_path, checkpoint=tiny, seed=1, screen=False).manifest
    assert manifest["seed"].tolist() == [1, 2, 3]
    assert manifest["age"].isna().all()
    images = [np.asarray(Image.open(tmp_path / file)) for file in manifest["file"]]
    wanted = np.floor((127.5 * expected["img_psi075_const"][1:] + 128).clip(0, 255))
    np.testing.assert_allclose(images, wanted.transpose(0, 2, 3, 1), atol=1)
    latents = np.load(tmp_path / "latents.npy")
    np.testing.assert_allclose(latents, expected["w_psi075"][1:, 0], atol=1e-4)


def test_inversion_recovers_an_unseen_image_and_is_cached(data, monkeypatch):
    space = load_space(data / "stylegan2" / "tiny-tf.pkl", psi=1, steps=20)
    pixels = space.draw(space.latent(123))
    first = inversion.psnr(pixels, space.draw(space.inverter.first_pass(pixels)))
    latent = space.invert(pixels)
    assert inversion.psnr(pixels, space.draw(latent)) > max(first + 1, 30)
    *_, unaided = space.inverter.descend(pixels, space.generator.w_avg.cpu().numpy(), 40)
    assert inversion.psnr(pixels, space.draw(unaided)) < first
    monkeypatch.setattr(inversion.Inverter, "descend", None)
    np.testing.assert_array_equal(space.invert(pixels), latent)


def test_a_feature_network_that_cannot_be_loaded_is_named(faceless, tmp_path):
    with pytest.raises(FacevalueError, match="cannot load the feature network"):
        _ = load_space(faceless, features=str(tmp_path)).inverter


def test_the_shipped_directions_are_the_papers_ridge(data):
    latents, means = np.load(data / "omi" / "w_latents.npy"), omi.means()
    folds = pd.read_csv(data / "omi" / "folds.csv")["fold"]
    assert r_squared(means, cross_validate(latents, means, folds)).mean() > 0.55
    refitted = heads.fit_latent_heads(latents, means)
    np.testing.assert_allclose(heads.shipped_heads().weights[:, :34], refitted.weights, atol=1e-3)


def test_the_check_tells_real_w_from_a_foreign_one(data):
    """OMI's faces stand in for config-f's samples, and their latents turned for another W's."""
    latents, rng = np.load(data / "omi" / "w_latents.npy"), np.random.default_rng(0)
    rated, fitted = rng.permutation(1004).reshape(2, -1)
    true = heads.fit_latent_heads(latents[fitted], omi.means().iloc[fitted])
    for samples in np.array_split(rated, 10):
        features = reference_features()[samples[: directions.CHECKED_SAMPLES]]
        w = latents[samples[: directions.CHECKED_SAMPLES]]
        turned = rng.permutation(w, axis=1) * rng.choice([-1, 1], 512)
        own, foreign = (directions.agreement(true, load_model(), x, features) for x in (w, turned))
        assert foreign < directions.HOLDS < own


def test_a_held_step_moves_its_own_trait_by_one_sd_and_no_other():
    weights, sd = heads.shipped_heads().weights[:, :5], np.arange(1.0, 6)
    np.testing.assert_allclose(heads.holding_steps(weights, sd) @ weights, np.diag(sd), atol=1e-9)


class TestWhichDirectionsAreUsed:
    @pytest.fixture
    def found(self, portraitist):
        return directions.Directions(load_space(portraitist).generator)

    @pytest.fixture
    def true(self, found):
        """Heads that hold in this network, though they are not those that it would fit."""
        traits = load_model().traits
        weights = 2 * found.weights(load_model(), traits)
        return heads.LatentHeads(traits, weights, np.zeros(len(traits)))

    def test_shipped_ones_that_hold(self, portraitist, true, monkeypatch):
        monkeypatch.setattr(directions, "shipped_heads", lambda: true)
        fresh = directions.Directions(load_space(portraitist).generator)
        assert fresh.draws_faces()
        np.testing.assert_array_equal(fresh.weights(load_model(), true.traits), true.weights)

    def test_not_shipped_ones_of_the_right_width_from_another_network(
        self, portraitist, true, monkeypatch, caplog
    ):
        foreign = heads.LatentHeads(true.traits, heads.shipped_heads().weights[:16], true.intercept)
        monkeypatch.setattr(directions, "shipped_heads", lambda: foreign)
        fresh = directions.Directions(load_space(portraitist).generator)
        with caplog.at_level(logging.INFO, "facevalue"):
            np.testing.assert_allclose(2 * fresh.weights(load_model(), true.traits), true.weights)
        assert "do not hold" in caplog.text

    @pytest.mark.parametrize(("network", "factor"), [("same", 1), (None, 1), ("other", 2)])
    def test_a_models_own_unless_they_are_another_networks(
        self, portraitist, found, true, network, factor
    ):
        network = load_space(portraitist).generator.identity if network == "same" else network
        own = heads.LatentHeads(true.traits, true.weights, true.intercept, network)
        weights = found.weights(heads.attach(load_model(), own), true.traits)
        np.testing.assert_allclose(factor * weights, true.weights)


def test_an_edit_changes_the_head_and_nothing_else_of_the_photo(portraitist, examples):
    face = np.asarray(Image.open(examples[0]).resize((300, 300)))
    photo = np.pad(face, ((50, 50), (150, 50), (0, 0)), constant_values=90)
    options = {"checkpoint": portraitist, "invert_steps": 2, "hold": "none"}
    made = facevalue.edit(photo, gain={"age": [0, 0.3]}, **options)
    same, edited = map(np.asarray, made.images)
    np.testing.assert_array_equal(same, photo)
    np.testing.assert_array_equal(edited[:, :100], photo[:, :100])
    assert made.manifest["age_reached"][1] != 0
    assert "stylegan2" in made.manifest["model"][1]


@pytest.mark.parametrize("angle", [0, 0.5, np.pi / 2])
def test_blending_moves_the_photos_own_detail_as_the_drawing_moved(angle):
    rng = np.random.default_rng(0)
    texture = Image.fromarray(rng.integers(0, 200, (32, 32, 3), np.uint8)).resize((256, 256))
    before, after = np.asarray(texture), np.roll(texture, 4, axis=1)
    photo = np.zeros((700, 900, 3), np.uint8)
    photo[345:355, 445:455] = 255
    y, x = np.nonzero(blend(photo, Frame(450, 350, 512, angle), before, after)[..., 0] > 128)
    wanted = (449.5 + 8 * np.cos(angle), 349.5 + 8 * np.sin(angle))
    np.testing.assert_allclose((x.mean(), y.mean()), wanted, atol=1)
