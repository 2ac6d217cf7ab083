import io
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import facevalue
from facevalue.attributes import template
from facevalue.attributes.names import ATTRIBUTES
from facevalue.attributes.reference import reference_attributes
from facevalue.attributes.tem import write_tem

COLUMNS = list(ATTRIBUTES)


def test_delineate_writes_points_overlays_and_copies(cli, photo, example_points, tmp_path):
    (photo.parent / "empty.jpg").touch()
    result = cli("delineate", photo.parent, "-o", out := tmp_path / "out", "--overlay", "--copy")
    assert result.exit_code == 0
    assert "empty.jpg: the file is empty" in result.stderr
    assert sorted(path.name for path in out.rglob("*")) == ["a.jpg", "a.png", "a.tem", "overlays"]
    np.testing.assert_allclose(facevalue.read_tem(out / "a.tem"), example_points, atol=0.006)
    assert (out / "a.jpg").read_bytes() == photo.read_bytes()
    assert facevalue.inspect(out / "overlays" / "a.png").provenance.command == "delineate"


def test_a_corrected_file_is_not_lost(cli, photo, example_points, tmp_path):
    write_tem(example_points + 3, corrected := tmp_path / "out" / "a.tem")
    before = corrected.read_bytes()
    assert "--overwrite" in cli("delineate", photo, "-o", corrected.parent).stderr
    assert corrected.read_bytes() == before
    cli("delineate", photo, "-o", corrected.parent, "--overwrite")
    assert corrected.read_bytes() != before


def test_an_own_file_is_preferred_and_never_written_to(photo, example_points, tmp_path):
    write_tem(example_points[:179] + 3, own := photo.with_suffix(".tem"))
    before = own.read_bytes()
    for _ in range(2):
        table = facevalue.delineate(photo.parent, photo.parent, overwrite=True, overlay=True)
    assert table[["tem", "delineation"]].to_numpy().tolist() == [["a.tem", "tem"]]
    assert own.read_bytes() == before
    facevalue.delineate(photo, tmp_path / "out")
    written = facevalue.read_tem(tmp_path / "out" / "a.tem")
    np.testing.assert_allclose(written[:179], example_points[:179] + 3, atol=0.006)
    assert len(written) == 189


def test_points_never_land_beside_another_photo(photo, examples, tmp_path):
    other = shutil.copy(examples[1], tmp_path / "a.jpg")
    assert facevalue.delineate(other, photo.parent)["status"].tolist() == ["name-taken"]
    assert not photo.with_suffix(".tem").exists()
    assert facevalue.delineate([other, photo], photo.parent)["tem"].tolist() == ["a-2.tem", "a.tem"]


def test_in_a_group_a_tem_is_of_the_face_that_it_lies_on(examples, example_points, tmp_path):
    pair = np.hstack([np.asarray(Image.open(path)) for path in examples[1::-1]])
    Image.fromarray(pair).save(group := tmp_path / "pair.jpg")
    write_tem(example_points + np.array([1024, 0]), group.with_suffix(".tem"))
    table = facevalue.delineate(group, tmp_path / "out")
    assert table["delineation"].tolist() == ["automatic", "tem"]
    assert table["tem"].tolist() == ["pair.face1.tem", "pair.face2.tem"]


def test_measure_as_a_file_a_pipe_and_a_function(cli, photo, tmp_path):
    assert cli("measure", photo, "-o", tmp_path / "out.csv").exit_code == 0
    written = pd.read_csv(tmp_path / "out.csv")
    assert list(written)[-65:] == COLUMNS
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(cli("measure", photo).stdout)), written)
    in_memory = facevalue.measure([Image.open(photo), np.asarray(Image.open(photo))])
    np.testing.assert_allclose(in_memory[COLUMNS], written[COLUMNS].loc[[0, 0]])


def test_a_turned_and_shrunken_photo_measures_the_same(photo):
    image = Image.open(photo)
    turned = image.rotate(-25, Image.BICUBIC, expand=True, fillcolor="grey").reduce(2)
    first, second = facevalue.measure([image, turned])[COLUMNS].to_numpy()
    assert second[5] - first[5] == pytest.approx(25, abs=1.5)
    in_sd = np.delete(abs(second - first) / reference_attributes()[1].std(axis=0), 5)
    assert np.median(in_sd) < 0.2


def test_normalised_values_lie_within_one(examples):
    values = facevalue.measure(examples, normalised=True)[COLUMNS]
    assert values.abs().to_numpy().max() == 1
    assert set(values["63_glasses"]) <= {-1, 1}
    assert values["29_mouth_width"].abs().max() < 1


def test_measure_takes_a_tem_even_where_no_face_is_found(example_points, tmp_path):
    Image.new("RGB", (1024, 1024), "tan").save(tmp_path / "a.png")
    write_tem(example_points, tmp_path / "a.tem")
    row = facevalue.measure(tmp_path).loc[0]
    assert (row["status"], row["delineation"]) == ("ok", "tem")
    width = np.linalg.norm(example_points[93] - example_points[87])
    assert row["29_mouth_width"] * row["head_size"] == pytest.approx(width, rel=0.01)


def test_bad_files_keep_their_rows_and_stop_nothing(cli, photo, example_points):
    bad = {"far": example_points + 3000, "other": example_points[:68]}
    for name, points in bad.items():
        write_tem(points, shutil.copy(photo, photo.with_stem(name)).with_suffix(".tem"))
    Image.new("RGB", (200, 200)).save(photo.with_stem("wall"))
    result = cli("measure", photo.parent)
    table = pd.read_csv(io.StringIO(result.stdout))
    assert result.exit_code == 0
    assert table["status"].tolist() == ["ok", "bad-tem", "bad-tem", "no-face"]
    assert table[COLUMNS][1:].isna().all(axis=None)
    assert "far.tem lie far off the photo" in result.stderr
    assert "other.tem has another template" in result.stderr
    assert cli("measure", photo.with_stem("far")).exit_code == 1


def test_points_on_smiling_faces_follow_the_lips(examples):
    """The delineator has seen no open mouth, so teeth must lie between the lips by geometry."""
    paths = [examples[0], examples[2]]
    for path, points in zip(paths, facevalue.delineate(paths)["points"], strict=True):
        pixels = np.asarray(Image.open(path)).astype(float)

        def redness(first, second, points=points, pixels=pixels):
            x, y = ((points[first] + points[second]) / 2)[2:5].round().astype(int).T
            return np.median(pixels[y, x, 0] / pixels[y, x, 1])

        teeth = redness(template.UPPER_LIP_BOTTOM, template.LOWER_LIP_TOP)
        assert redness(template.UPPER_LIP_TOP, template.UPPER_LIP_BOTTOM) > teeth + 0.1
        assert redness(template.LOWER_LIP_TOP, template.LOWER_LIP_BOTTOM) > teeth + 0.1


def test_the_shipped_attributes_are_what_measure_gives_today(data):
    stimuli, shipped = reference_attributes()
    some = [*np.argmax(shipped[:, 62:], axis=0), 100, 200]  # with glasses, a beard and stubble
    table = facevalue.measure([data / "omi" / "images" / f"{stimuli[row]}.jpg" for row in some])
    assert np.median(abs(table[COLUMNS].to_numpy() - shipped[some]) / shipped.std(axis=0)) < 0.05
    np.testing.assert_array_equal(table[COLUMNS[62:]], shipped[some, 62:])
