import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from study_support import configure, continua, recruit, small_study, swatches

import facevalue
from facevalue.study.assignment import (
    FIRST,
    PRACTICE,
    REPEAT,
    choose_faces,
    make_plan,
    participants_needed,
)
from facevalue.study.folder import load_study


def plan_for(folder, seed=0):
    study = load_study(folder)
    return study, make_plan(study, 0, np.full(len(study.rated), 30), np.random.default_rng(seed))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(-2, 6), st.integers(0, 7)), min_size=1), st.integers(1, 8))
def test_any_shortfall_is_met_by_the_fewest_participants(rows, faces):
    shortfall, identity = np.array(rows).T
    identity = np.unique(identity, return_inverse=True)[1]
    faces, random = min(faces, identity.max() + 1), np.random.default_rng(0)
    lacking = [shortfall[identity == one].clip(0).sum() for one in set(identity)]
    least = max(max(lacking), int(np.ceil(sum(lacking) / faces)))
    assert participants_needed(shortfall, identity, faces) == least
    for _ in range(least):
        chosen = choose_faces(shortfall, identity, 0 * identity, faces, random)
        assert len(set(identity[chosen])) == faces
        shortfall[chosen] -= 1
    assert (shortfall <= 0).all()


def test_petersons_plan(tmp_path):
    _, plan = plan_for(small_study(tmp_path, 130))
    face, _, kind = plan.trials.T
    assert kind.tolist() == [FIRST] * 100 + [REPEAT] * 20
    assert (len(set(face[:100])), len(set(face[100:])), len(set(plan.examples))) == (100, 20, 25)
    assert set(face[100:]) < set(face[:100])


def test_no_face_comes_twice_in_a_row(tmp_path):
    folder = small_study(tmp_path, 3)
    assert all(np.diff(plan_for(folder, seed)[1].trials[:, 0]).all() for seed in range(20))


def test_blocks_come_in_random_order_each_after_its_practice(tmp_path):
    practice = swatches(tmp_path / "warm", ["a.png", "b.png"])
    folder = small_study(tmp_path, 4, "happy,outgoing", preset="vernon", practice=practice)
    orders = set()
    for seed in range(10):
        study, plan = plan_for(folder, seed)
        face, trait, kind = plan.trials.T
        assert kind.tolist() == ([PRACTICE] * 2 + [FIRST] * 4) * 2
        assert set(face[kind == PRACTICE]) == set(study.practice)
        orders.add(tuple(trait))
    assert orders == {(0,) * 6 + (1,) * 6, (1,) * 6 + (0,) * 6}


@pytest.mark.parametrize("faces", [6, 9])
def test_counterbalancing_covers_examples_and_practice_too(tmp_path, faces):
    edits = continua(tmp_path / "edits", 9)
    folder = facevalue.new_study(tmp_path / "study", edits, "dominant", counterbalance=True)
    study, plan = plan_for(configure(folder, practice=4, faces=faces, repeats=3))
    seen = list({*plan.examples, *plan.trials[:, 0]})
    assert len(set(study.identity[seen])) == len(seen) == 9
    assert np.bincount(study.level[plan.faces]).tolist() == [faces // 3] * 3


def test_a_briefly_shown_face_is_never_an_example(tmp_path):
    _, plan = plan_for(configure(small_study(tmp_path, 104, exposure=100), examples=25))
    assert len(plan.examples) == 4
    assert not set(plan.examples) & set(plan.faces)


def test_drop_outs_and_excluded_raters_are_made_up_for(tmp_path):
    folder = configure(small_study(tmp_path, 50, "smart,cute", raters=10), faces=20, repeats=10)
    least = facevalue.study_status(folder).needed
    came = recruit(folder, seed=1, careless=0.2)
    status = facevalue.study_status(folder)
    assert status.full
    assert status.traits["fewest"].min() == 10
    assert came["dropped"] > 5 < status.participants["excluded"]
    assert status.participants["kept"] == least == 50
