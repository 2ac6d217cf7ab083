import pytest

from facevalue import FacevalueError
from facevalue.judgments.match import match_photos


@pytest.mark.parametrize(
    "name",
    ["001.jpg", "001", "1", "X001", "img/001.jpg", "C:\\study\\001.JPG", "001.png", "faces/1"],
)
def test_spellings_of_one_id(name):
    assert match_photos([name], ["faces/010.jpg", "faces/001.jpg", "faces/100.jpg"]) == {name: 1}


def test_the_closest_spelling_wins():
    photos = ["a/1.jpg", "a/001.jpg", "a/001.png", "b/1.jpg"]
    found = match_photos(["b/1", "001.png", "a/1.jpg", "7"], photos)
    assert found == {"b/1": 3, "001.png": 2, "a/1.jpg": 0}


def test_accents_and_names_that_r_changed():
    assert match_photos(["Zoé", "CFD.AF.200"], ["CFD-AF-200.jpg", "Zoe\u0301.jpg"]) == {
        "Zoé": 1,
        "CFD.AF.200": 0,
    }


def test_an_id_may_start_a_name_only_when_none_matches_whole():
    assert match_photos(["001", "2"], ["002_03.jpg", "001_03.jpg"]) == {"001": 1, "2": 0}
    assert match_photos(["1", "2"], ["1.jpg", "2_edited.jpg"]) == {"1": 0}
    assert match_photos(["8_trust"], ["8.jpg"]) == {}


def test_another_folders_id_does_not_take_a_photo():
    assert match_photos(["calm/1.jpg", "smiling/1.jpg"], ["x/calm/1.jpg"]) == {"calm/1.jpg": 0}


@pytest.mark.parametrize(
    ("ids", "photos"),
    [
        (["1"], ["a/1.jpg", "b/1.jpg"]),
        (["1"], ["01.jpg", "001.jpg"]),
        (["001"], ["001_03.jpg", "001_08.jpg"]),
        (["calm/1.jpg", "smiling/1.jpg"], ["1.jpg"]),
    ],
)
def test_a_tie_is_an_error(ids, photos):
    with pytest.raises(FacevalueError, match="folder"):
        match_photos(ids, photos)
