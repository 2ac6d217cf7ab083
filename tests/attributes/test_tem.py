import numpy as np
import pytest

from facevalue import read_tem
from facevalue.attributes import template
from facevalue.attributes.placing import load_delineator
from facevalue.attributes.tem import TemError, completed, corrected_face, tem_text, write_tem
from facevalue.photos.find import choose_face
from facevalue.photos.read import read_photo

FORMS = {
    "as written": lambda text: text,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "spaces and empty rows": lambda text: "\n" + text.replace("\t", "  ").replace("\n", " \n\n"),
    "WebMorph's extra rows": lambda text: text + "0\n0\nFRL\n",
    "no lines": lambda text: "\n".join(text.split("\n")[:190]),
}


@pytest.mark.parametrize("form", FORMS)
def test_files_as_people_save_them(average_points, tmp_path, form):
    (path := tmp_path / "a.tem").write_bytes(FORMS[form](tem_text(average_points)).encode())
    np.testing.assert_allclose(read_tem(path), average_points, atol=0.006)


def test_179_points_are_read_and_completed(average_points, tmp_path):
    write_tem(average_points[:179], tmp_path / "a.tem")
    np.testing.assert_allclose(completed(read_tem(tmp_path / "a.tem")), average_points, atol=0.1)


def with_row(points, row):
    rows = tem_text(points).split("\n")
    return "\n".join([*rows[:5], *row, *rows[6:]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda points: "", "not a delineation"),
        (lambda points: "x,y\n1,2\n", "not a delineation"),
        (lambda points: tem_text(points[:106]), "another template, with 106 points"),
        (lambda points: tem_text(points)[:1400].rpartition("\n")[0], "189 points but has only"),
        (lambda points: with_row(points, []), "189 points but has only 188"),
        (lambda points: with_row(points, ["3.5 abc"]), "row 6: expected a point"),
        (lambda points: with_row(points, ["nan 4"]), "row 6: expected a point"),
        (lambda points: with_row(points, ["3 4 5"]), "row 6: expected a point"),
        (lambda points: tem_text(np.roll(points, 7, axis=0)), "do not form a face"),
        (lambda points: tem_text(points * (1, -1)), "do not form a face"),
        (lambda points: tem_text(0 * points + 5), "do not form a face"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(average_points, tmp_path, text, message):
    (path := tmp_path / "bad.tem").write_text(text(average_points))
    with pytest.raises(TemError, match=f"bad.tem.*{message}"):
        read_tem(path)


def test_we_write_the_labs_lines_and_read_all_its_files(data):
    paths = sorted((data / "london" / "neutral").glob("*.tem"))
    assert [len(read_tem(path)) for path in paths] == [189] * 68
    ours = tem_text(read_tem(paths[0])).splitlines()
    assert ours[190:] == paths[0].read_text().splitlines()[190:]


def test_the_mesh_follows_a_correction_and_nothing_else(photo, example_points):
    opened = read_photo(photo)
    face = choose_face(opened)
    assert corrected_face(opened, face) is face

    write_tem(example_points, photo.with_suffix(".tem"))
    np.testing.assert_allclose(corrected_face(opened, face).landmarks, face.landmarks, atol=0.1)

    lowered = example_points.copy()
    lowered[99:109, 1] += 12  # the lower lip
    write_tem(lowered, photo.with_suffix(".tem"))
    tied = load_delineator().ties.points
    moved = (tied(corrected_face(opened, face).landmarks) - tied(face.landmarks))[:, 1]
    assert moved[99:109].mean() == pytest.approx(12, abs=2)
    assert abs(moved[[*range(88, 93), *range(94, 99), *template.EYES[0]]]).max() < 2


def test_points_that_are_nobodys_are_refused(photo, example_points):
    write_tem(example_points / 2, photo.with_suffix(".tem"))
    opened = read_photo(photo)
    with pytest.raises(TemError, match="far off the face"):
        corrected_face(opened, choose_face(opened))
