from dataclasses import replace

import numpy as np
import pytest

from facevalue.editing.request import default_holds, parse_request
from facevalue.errors import UsageError
from facevalue.traits.model import load_model


@pytest.fixture(scope="module")
def model():
    return load_model()


def test_two_lists_make_a_grid_whose_levels_have_names_of_their_own(model):
    request = parse_request(
        model, shift={"Dominant": np.array([-1, -0.0, 0, 1])}, target={"age": (30, 40.5)}
    )
    assert [level.name for level in request.levels] == [
        f"dominant{shift}_age={age}" for shift in ("-1", "+0", "+1") for age in (30, 40.5)
    ]
    assert request.moved == ("dominant", "age")
    assert request.held == ("gender", "skin-color")
    with pytest.raises(UsageError, match="one continuum"):
        request.continuum()


@pytest.mark.parametrize(
    ("trait", "released"),
    [
        *(("trustworthy", None), ("dominant", None), ("attractive", None), ("cute", "age")),
        *(("youthful-attractiveness", "age"), ("long-haired", "gender"), ("dominance", "gender")),
        ("black", "skin-color"),
    ],
)
def test_a_default_hold_is_released_only_for_a_trait_that_largely_is_it(model, trait, released):
    assert set(default_holds([trait], model)) == {"age", "gender", "skin-color"} - {released}


def test_a_users_own_trait_releases_the_hold_that_it_measures(model):
    own = replace(model.select(["gender"]), traits=("manliness",)).with_shipped()
    assert default_holds(["manliness"], own) == ("age", "skin-color")


@pytest.mark.parametrize(
    ("hold", "held"), [("none", ()), ([], ()), ("happy, skin_color", ("happy", "skin-color"))]
)
def test_named_holds_replace_the_defaults(model, hold, held):
    assert parse_request(model, shift={"smart": 1}, hold=hold).held == held


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shift": {"age": 1}, "hold": "age"}, "both moved and held"),
        ({"shift": {"age": 1}, "gain": {"AGE": 1}}, "twice"),
        ({"shift": {"dominnat": 1}}, "did you mean dominant"),
        ({"shift": {"age": float("nan")}}, "must be a number"),
        ({"gain": {"age": 1e30}}, "must be a number within"),
        ({"shift": {"age": "old"}}, "must be a number"),
        ({"shift": {"age": []}}, "no amount"),
        ({"shift": "age=1"}, "takes traits and amounts"),
        ({"shift": dict.fromkeys(["age", "smart", "smug"], range(30))}, "27,000 levels"),
    ],
)
def test_a_wrong_request_says_what_is_wrong(model, options, message):
    with pytest.raises(UsageError, match=message):
        parse_request(model, **options)
