import itertools

import pytest

from facevalue import FacevalueError
from facevalue.generation.selection import select


def face(setting="", missed=0.0, gender=0.0):
    return {"setting": setting, "missed": missed, "held": [gender]}


DROPPED = {"fault": "artefacts"}


def test_the_first_that_pass_are_taken_and_no_more_are_drawn(caplog):
    caplog.set_level("INFO")
    stream = iter([face("a"), DROPPED, face("b"), face("c")])
    assert select(stream, 2, spares=4, patience=5) == [face("a"), face("b")]
    assert next(stream) == face("c")
    assert "artefacts (1)" in caplog.text


def test_a_limited_face_gives_way_to_one_that_reaches_its_level():
    stream = [face("a", 0.3), face("b"), face("c")]
    assert select(stream, 2, spares=4, patience=5) == [face("b"), face("c")]


def test_when_all_are_limited_the_nearest_are_kept_in_their_order():
    stream = [face("a", 0.2), face("b", 0.9), face("c", 0.15), face("d")]
    assert select(stream, 2, spares=1, patience=5) == [face("a", 0.2), face("c", 0.15)]


def test_replacements_keep_the_held_traits_balanced():
    """All the women reach the level, and one man in three."""
    stream = [
        face(str(number), 0.3 * (number % 6 in (1, 3)), gender=1 if number % 2 else -1)
        for number in range(40)
    ]
    chosen = select(stream, 20, spares=20, patience=5)
    assert sum(each["held"] == [1] for each in chosen) == 10
    assert sum(each["missed"] > 0 for each in chosen) == 4  # seven, less three later men


def test_a_background_of_its_own_comes_before_the_level(caplog):
    stream = [face("a"), face("a"), face("b", 0.5)]
    assert select(stream, 2, spares=1, patience=5) == [face("a"), face("b", 0.5)]
    assert "too large" not in caplog.text


def test_a_set_too_large_for_its_backgrounds_says_so(caplog):
    chosen = select(itertools.cycle(map(face, "abc")), 5, spares=4, patience=5)
    assert [each["setting"] for each in chosen] == list("abcab")
    assert "too large" in caplog.text
    assert "at most 3" in caplog.text


def test_a_generators_faces_share_no_setting(caplog):
    assert len(select(itertools.repeat(face()), 5, spares=4, patience=5)) == 5
    assert not caplog.text


def test_the_search_gives_up_and_keeps_what_it_has(caplog):
    stream = itertools.chain([face("a")], itertools.repeat(DROPPED))
    assert select(stream, 3, spares=4, patience=5) == [face("a")]
    assert "Only 1 of the 3" in caplog.text
    with pytest.raises(FacevalueError, match=r"artefacts \(5\).*--no-screen"):
        select(itertools.repeat(DROPPED), 3, spares=4, patience=5)
