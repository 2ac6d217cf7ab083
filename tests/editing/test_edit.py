import shutil
from dataclasses import replace

import imageio_ffmpeg
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import facevalue
from facevalue.errors import FacevalueError
from facevalue.photos.find import choose_face
from facevalue.photos.read import read_photo
from facevalue.spaces.morph.head import Head
from facevalue.traits.model import load_model


def sd(trait):
    return load_model().select([trait]).sd[0]


@pytest.fixture(scope="module")
def faces(examples):
    """Half the size, which is quicker."""
    return [np.asarray(Image.open(path).reduce(2)) for path in examples]


@pytest.fixture
def photo(faces, tmp_path):
    Image.fromarray(faces[0]).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def test_a_continuum_is_rated_as_its_manifest_says(cli, photo, tmp_path):
    result = cli("edit", photo, "-o", tmp_path / "out", "--shift", "weight=-0.5,0,0.5")
    assert result.exit_code == 0
    assert "Held: age, gender, skin-color" in result.output
    manifest = pd.read_csv(tmp_path / "out" / "manifest.csv")
    assert list(manifest)[:9] == [
        *("file", "source", "seed", "held", "limited", "model"),
        *("weight_asked", "weight_reached", "trustworthy"),
    ]
    assert "gay" not in manifest
    assert list(manifest["weight_asked"]) == [-0.5, 0, 0.5]
    assert not manifest["limited"].any()

    files = [tmp_path / "out" / name for name in manifest["file"]]
    assert np.array_equal(read_photo(files[1]).pixels, read_photo(photo).pixels)
    rated = facevalue.rate(files)
    assert list(rated["weight"]) == pytest.approx(list(manifest["weight"]), abs=0.01)
    assert list(rated["weight"].diff()[1:] / sd("weight")) == pytest.approx([0.5, 0.5], abs=0.1)
    assert np.ptp(rated["age"]) < 0.3 * sd("age")
    recipe = facevalue.inspect(files[2]).provenance.recipe
    assert (recipe["source"], recipe["shift"]) == ("photo.png", {"weight": 0.5})


def test_several_traits_move_at_once_and_a_target_is_a_score(faces):
    editor = facevalue.Editor(faces[0])
    outcome = editor.edit({"weight": 0.4}, target={"age": editor.scores["age"] + 5}).outcome
    assert outcome.asked == pytest.approx({"weight": 0.4, "age": 5 / sd("age")})
    assert outcome.reached == pytest.approx(outcome.asked, abs=0.1)


def test_a_level_past_the_limit_is_said_to_be_limited(cli, photo, tmp_path):
    result = cli("edit", photo, "-o", tmp_path / "out", "--shift", "weight=9")
    row = pd.read_csv(tmp_path / "out" / "manifest.csv").iloc[0]
    assert row["limited"]
    assert 0.5 < row["weight_reached"] < 4
    assert f"weight stopped at {row['weight_reached']:+.1f}"[:-1] in result.stderr


def test_a_trait_that_is_not_in_the_face_is_limited(faces):
    assert facevalue.edit(faces[0], shift={"outdoors": 1}).manifest["limited"].all()


def test_a_gain_has_no_limit(faces):
    editor = facevalue.Editor(faces[0])
    limited, caricature = editor.edit({"weight": 9}), editor.edit(gain={"weight": 9})
    assert not caricature.outcome.limited
    assert np.linalg.norm(caricature.outcome.step) > 2 * np.linalg.norm(limited.outcome.step)


def test_a_users_model_brings_its_own_trait_and_scale(faces, tmp_path):
    shipped = load_model().select(["weight"])
    scaled = ("weights", "intercept", "ends", "limits", "mean", "sd")
    arrays = {name: getattr(shipped, name) / 20 for name in scaled}
    replace(shipped, traits=("build/size",), **arrays).save(tmp_path / "lab.npz")
    made = facevalue.edit(
        faces[0], tmp_path / "out", shift={"build/size": 0.5}, model=tmp_path / "lab.npz"
    )
    row = made.manifest.iloc[0]
    assert row["build/size_reached"] == pytest.approx(0.5, abs=0.1)
    assert row["build/size"] == pytest.approx(row["weight"] / 20, abs=0.01)
    assert row["model"] == "lab.npz (morph)"
    assert (tmp_path / "out" / row["file"]).exists()


def test_align_and_mask_give_a_square_stimulus(faces):
    padded = np.pad(faces[0], ((40, 0), (200, 60), (0, 0)), "edge")
    (image,) = facevalue.edit(padded, shift={"smart": 0}, align=True, mask=True).images
    assert image.size == (1024, 1024)
    assert image.getpixel((5, 5)) == (128, 128, 128) != image.getpixel((512, 600))


def test_a_preview_is_the_whole_photo_made_smaller(faces):
    editor = facevalue.Editor(np.pad(faces[0], ((0, 0), (0, 512), (0, 0)), "edge"))
    plain, heavy = (editor.preview(shift, size=400) for shift in ({}, {"weight": 1}))
    assert plain.size == heavy.size == (400, 200)
    assert plain != heavy


def test_a_continuum_plays_as_a_gif_or_a_video(cli, photo, tmp_path):
    assert cli("edit", photo, "-o", tmp_path / "a.gif", "--gain", "age=-1,1").exit_code == 0
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames > 24
    assert cli("edit", photo, "-o", tmp_path / "a.mp4", "--gain", "age=1").exit_code == 0
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "a.mp4")[0] == 48
    assert facevalue.inspect(tmp_path / "a.mp4").provenance.kind == "edited"


def test_in_a_group_one_face_must_be_chosen_and_only_it_changes(faces):
    gap = np.full((512, 100, 3), 128, np.uint8)
    pair = np.hstack([faces[0], gap, faces[1]])
    with pytest.raises(FacevalueError, match="choose one with --face 1 or 2"):
        facevalue.edit(pair, gain={"age": 1})
    changed = np.asarray(facevalue.edit(pair, gain={"age": 1}, face=2).images[0]) != pair
    assert changed[:, 612:].any()
    assert not changed[:, :512].any()


def test_in_a_folder_the_other_photos_go_on_and_names_do_not_collide(cli, photo, tmp_path):
    for folder in ("in/a", "in/b"):
        (tmp_path / folder).mkdir(parents=True)
        shutil.copy(photo, tmp_path / folder)
    Image.new("RGB", (200, 200)).save(tmp_path / "in" / "wall.png")
    (tmp_path / "in" / "empty.jpg").touch()
    for _ in range(2):  # the second time, the results lie among the photos
        result = cli("edit", tmp_path / "in", "-o", tmp_path / "in" / "out", "--gain", "age=1")
        assert result.exit_code == 0
        assert "2 of 4 photos could not be edited" in result.stderr
        assert sorted(path.name for path in (tmp_path / "in" / "out").iterdir()) == [
            *("manifest.csv", "photo-2_age-gain+1.png", "photo_age-gain+1.png")
        ]


def test_a_tem_beside_the_photo_moves_the_edit(photo, tmp_path):
    automatic = facevalue.edit(photo, gain={"weight": 1}).images[0]
    facevalue.delineate(photo, tmp_path / "points")
    count, *lines = (tmp_path / "points" / "photo.tem").read_text().splitlines()
    points = np.loadtxt(lines[: int(count)]) + np.array([0, 6])
    moved = [f"{x} {y}" for x, y in points]
    photo.with_suffix(".tem").write_text("\n".join([count, *moved, *lines[int(count) :]]))
    assert facevalue.edit(photo, gain={"weight": 1}).images[0].tobytes() != automatic.tobytes()


def test_a_profile_is_refused(monkeypatch, faces):
    monkeypatch.setattr("facevalue.photos.face.Face.yaw", 60)
    with pytest.raises(FacevalueError, match="in profile"):
        facevalue.Editor(faces[0])


@pytest.mark.parametrize(
    ("output", "options", "message"),
    [
        ("photo.png", "--shift age=1", "one of the inputs"),
        ("out.png", "--shift age=-1,1", "holds one result"),
        ("out.gif", "--shift age=0,1 --shift smug=0,1", "one continuum"),
        ("out.bmp", "--shift age=1", ".png"),
        ("out.png", "--shift age=1 --hold age", "both moved and held"),
        ("out.png", "--shift age", "not like dominant=1"),
        ("out.png", "--shift age=1 --shift age=2", "twice"),
        ("out.png", "", "say what to change"),
    ],
)
def test_a_wrong_call_writes_nothing(cli, photo, tmp_path, output, options, message):
    before = photo.read_bytes()
    result = cli("edit", photo, "-o", tmp_path / output, *options.split())
    assert result.exit_code == 2
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == [photo]
    assert photo.read_bytes() == before


@pytest.mark.parametrize("output", ["out.png", "out"])
def test_no_face_gives_a_message_and_no_file(cli, tmp_path, output):
    Image.new("RGB", (200, 200)).save(tmp_path / "wall.png")
    result = cli("edit", tmp_path / "wall.png", "-o", tmp_path / output, "--shift", "age=1")
    assert result.exit_code == 1
    assert "no face was found" in result.stderr
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["wall.png"]


@pytest.mark.parametrize("name", ["001_03", "005_03", "018_03"])
def test_held_skin_keeps_its_colour_in_the_pixels_too(data, name):
    photo = read_photo(data / "london" / "neutral" / f"{name}.jpg")
    edited = facevalue.Editor(photo.pixels).edit({"dominant": 0.5}).outcome.picture
    before, after = Head(photo.pixels, choose_face(photo)), Head(edited.pixels, edited.face)
    assert after.skin_tone == pytest.approx(before.skin_tone, abs=0.035)
