import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facevalue.editing.search import TOLERANCE, search

HELD = np.array([False, True, True])


def no_limit(gains):
    return np.linalg.norm(gains) / 100


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.floats(-1.5, 1.5), st.floats(0.4, 2))
def test_a_leaky_curved_face_is_brought_to_its_goal_with_the_holds_corrected(seed, shift, strength):
    leaks = np.random.default_rng(seed).uniform(-0.25, 0.25, (3, 3))
    slopes = strength * (np.eye(3) + leaks)
    looks = []

    def measure(gains):
        looks.append(gains)
        return 4 * np.tanh(slopes @ gains / 4)

    gains = search(measure, no_limit, np.array([shift, 0, 0]), HELD)
    assert len(looks) <= 8
    assert any(np.array_equal(gains, look) for look in looks)
    moved, *held = measure(gains)
    assert moved == pytest.approx(shift, abs=TOLERANCE)
    assert held == pytest.approx([0, 0], abs=0.18)


def test_directions_that_keep_their_promise_need_one_look():
    looks = []
    search(lambda gains: looks.append(gains) or gains, no_limit, np.array([1.0, 0, 0]), HELD)
    assert sum(look.any() for look in looks) == 1


def test_it_stops_at_the_limit_and_still_holds():
    slopes = np.array([[1, 0, 0], [0.5, 1, 0], [0, 0, 1]])
    gains = search(lambda g: slopes @ g, np.linalg.norm, np.array([5.0, 0, 0]), HELD)
    assert np.linalg.norm(gains) == pytest.approx(1, abs=0.01)
    assert (slopes @ gains)[0] > 0.85
    assert abs((slopes @ gains)[1]) < TOLERANCE


def test_a_trait_that_does_not_answer_leaves_the_face_alone():
    gains = search(lambda g: g * (0, 1, 1), np.linalg.norm, np.array([1.0, 0, 0]), HELD)
    assert not gains.any()
