import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import facevalue
from facevalue import UsageError, inspect
from facevalue.photos.find import find_faces
from facevalue.photos.mask import GREY
from facevalue.photos.provenance import Provenance
from facevalue.photos.write import save_image

SIZE = 256


def pixels(image):
    return np.asarray(image, float)


def face_of(image):
    (face,) = find_faces(np.asarray(image))
    return face


@pytest.fixture(scope="module")
def aligned(examples):
    return facevalue.align(examples, size=SIZE).images


@pytest.fixture
def blank(tmp_path):
    Image.new("RGB", (200, 200), "white").save(tmp_path / "blank.png")
    return tmp_path / "blank.png"


def test_eyes_land_in_one_place_from_any_tilt_size_and_position(examples, aligned):
    scene = Image.new("RGB", (900, 700), "grey")
    with Image.open(examples[0]) as image:
        scene.paste(image.resize((400, 400)).rotate(25, expand=True), (300, 60))
    for image in (*aligned, *facevalue.align(scene, size=SIZE).images):
        assert image.size == (SIZE, SIZE)
        assert np.allclose(face_of(image).eyes / SIZE, [(0.38, 0.47), (0.62, 0.47)], atol=0.008)


def test_the_mask_leaves_the_face_and_hides_the_rest(examples, aligned):
    masked = pixels(facevalue.align(examples[0], size=SIZE, mask=True).images[0])
    assert np.array_equal(masked[105:200, 85:170], pixels(aligned[0])[105:200, 85:170])
    assert (masked[:50] == GREY).all()
    assert (masked[:, :60] == GREY).all()


def test_a_folder_goes_on_past_a_bad_photo_and_names_never_collide(tmp_path, examples, blank, cli):
    for folder, example in zip("ab", examples, strict=False):
        (tmp_path / folder).mkdir()
        shutil.copy(example, tmp_path / folder / "me.jpg")
    for _ in range(2):  # the second run must not take the first one's results for photos
        result = cli("align", tmp_path, "-o", tmp_path / "out", "--size", 64)
        assert result.exit_code == 0
        assert "1 of 3 photos could not be aligned" in result.stderr
        assert list(pd.read_csv(tmp_path / "out/manifest.csv")["file"]) == ["me.png", "me-2.png"]
    assert inspect(tmp_path / "out/me.png").provenance.recipe["source"] == "me.jpg"


def test_aligning_does_not_pass_a_generated_face_off_as_a_photo(tmp_path, aligned):
    save_image(aligned[0], tmp_path / "new.png", Provenance("generated", "generate", {"seed": 3}))
    found = inspect(facevalue.align(tmp_path / "new.png", size=64).images[0])
    assert found.source_type == "trainedAlgorithmicMedia"
    assert found.provenance.recipe["before"]["recipe"] == {"seed": 3}


def test_the_average_of_one_face_is_that_face(examples, aligned):
    average = facevalue.average([examples[0]] * 2, size=SIZE)
    assert abs(pixels(average) - pixels(aligned[0])).mean() < 0.5


def test_an_average_has_the_mean_shape_and_colour_in_any_order(examples, aligned):
    average = facevalue.average(examples, size=SIZE)
    shape = np.mean([face_of(image).landmarks[:, :2] for image in aligned], axis=0)
    assert np.linalg.norm(face_of(average).landmarks[:, :2] - shape, axis=1).mean() < 1.5
    colour = np.mean([pixels(image)[130:160, 100:156] for image in aligned], axis=(0, 1, 2))
    assert np.allclose(pixels(average)[130:160, 100:156].mean(axis=(0, 1)), colour, atol=4)
    assert abs(pixels(facevalue.average(examples[::-1], size=SIZE)) - pixels(average)).max() <= 1


def test_texture_brings_back_the_detail_of_skin(examples):
    def roughness(image):
        return abs(np.diff(pixels(image)[280:320, 160:200], 2, axis=0)).mean()

    plain, textured = (facevalue.average(examples, size=512, texture=on) for on in (False, True))
    assert roughness(textured) > 1.2 * roughness(plain)


def test_a_tem_beside_a_photo_overrides_its_points(tmp_path, data):
    photos = [shutil.copy(path, tmp_path) for path in sorted(data.glob("london/neutral/*.jpg"))[:2]]
    tem = sorted(data.glob("london/neutral/*.tem"))[0]
    lines = tem.read_text().splitlines()

    def average(drop):
        points = np.loadtxt(lines[1:190])
        points[87:109, 1] += drop  # the lips
        rows = [f"{x}\t{y}" for x, y in points]
        (tmp_path / tem.name).write_text("\n".join([lines[0], *rows, *lines[190:]]))
        return pixels(facevalue.average(photos, size=SIZE))

    change = abs(average(25) - average(0))
    assert change[175:205, 105:150].mean() > 3 > 0.5 > change[:130].mean()


def test_a_morph_goes_evenly_from_one_face_to_the_other(examples, aligned):
    steps = facevalue.morph(*examples[:2], steps=5, size=SIZE)
    assert np.array_equal(steps[0], aligned[0])
    assert np.array_equal(steps[-1], aligned[1])
    away = [abs(pixels(step) - pixels(steps[0])).mean() for step in steps]
    assert away == sorted(set(away))
    halfway = facevalue.average(examples[:2], size=SIZE, texture=False)
    assert abs(pixels(steps[2]) - pixels(halfway)).max() <= 1


def test_a_morph_into_a_folder_an_animation_and_an_image(tmp_path, examples, cli):
    def morph(output, *more):
        return cli("morph", *examples[:2], "-o", tmp_path / output, "--size", 64, *more).exit_code

    assert morph("steps", "--steps", 3) == morph("a.gif", "--steps", 4) == morph("half.jpg") == 0
    manifest = pd.read_csv(tmp_path / "steps/manifest.csv")
    assert list(manifest["share"]) == [0, 0.5, 1]
    assert inspect(tmp_path / "steps" / manifest["file"][1]).provenance.recipe["share"] == 0.5
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.n_frames == 6
    assert inspect(tmp_path / "half.jpg").source_type == "composite"
    assert morph("many.png", "--steps", 3) == morph("none", "--steps", 0) == morph("a.bmp") == 2


def test_several_faces_need_a_choice(aligned):
    pair = np.hstack(aligned[:2])
    with pytest.raises(facevalue.FacevalueError, match="--face 1 or 2"):
        facevalue.align(pair)
    second = facevalue.align(pair, size=SIZE, face=2).images[0]
    assert abs(pixels(second) - pixels(aligned[1]))[90:200, 90:166].mean() < 6


def test_no_face_writes_nothing(tmp_path, examples, blank, cli):
    for words in (["average", blank], ["morph", examples[0], blank]):
        result = cli(*words, "-o", tmp_path / "out.png")
        assert (result.exit_code, "no face" in result.stderr) == (1, True)
    assert list(tmp_path.iterdir()) == [blank]


def test_inputs_are_not_overwritten(tmp_path, examples):
    mine = shutil.copy(examples[0], tmp_path)
    with pytest.raises(UsageError, match="one of the inputs"):
        facevalue.average([mine, examples[1]], mine)
    with pytest.raises(UsageError, match="one of the inputs"):
        facevalue.morph(examples[1], mine, mine)


@pytest.mark.parametrize("size", [0, 100_000, 1.5])
def test_a_size_out_of_bounds_is_refused(examples, size):
    with pytest.raises(UsageError, match="size"):
        facevalue.align(examples, size=size)
