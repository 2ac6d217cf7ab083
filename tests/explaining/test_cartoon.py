import io
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import facevalue
from facevalue import UsageError
from facevalue.attributes.drawing.look import look_of
from facevalue.attributes.drawing.portrait import portrait
from facevalue.traits.names import FACTORS


@pytest.mark.parametrize("trait", [*FACTORS, "trustworthy"])
def test_the_predictor_sees_the_impression_that_was_drawn(trait):
    frames = facevalue.cartoon(shift={trait: [-2, 2]}, size=400).frames
    ratings = facevalue.rate(frames, traits=trait)[trait]
    assert ratings[1] - ratings[0] > 0.5 * facevalue.load_model().select([trait]).sd[0]


def test_skin_colour_is_held():
    low, high = facevalue.cartoon(shift={"dominance": [-3, 3]}).rows[0]
    np.testing.assert_array_equal(low.skin, high.skin)
    assert low.stubble == 0 < high.stubble


def test_only_a_shift_towards_age_adds_lines(examples):
    older, same, younger = facevalue.cartoon(examples[3], shift={"age": [2, 0, -2]}).rows[0]
    assert older.lines > 0.5
    assert same.lines == younger.lines == 0


def test_a_photos_cartoon_has_its_tilt_and_takes_a_shift(examples):
    photo = Image.open(examples[0]).rotate(-15, fillcolor="grey")
    same, warmer = facevalue.cartoon(photo, shift={"approachability": [0, 2]}).rows[0]
    assert same.tilt == pytest.approx(15, abs=3)
    assert np.ptp(warmer.points[87:94, 0]) > np.ptp(same.points[87:94, 0])


def test_a_browser_draws_the_svg_as_we_paint_it():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    from playwright.sync_api import sync_playwright

    drawn = facevalue.cartoon(shift={"youthful-attractiveness": -3, "dominance": [-2, 3]}, size=400)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_content(drawn.svg)
        seen = Image.open(io.BytesIO(page.locator("svg").first.screenshot())).convert("RGB")
    assert abs(np.asarray(seen, float) - np.asarray(drawn.image)).mean() < 1


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 10**6))
def test_any_attributes_can_be_drawn(seed):
    ranges = facevalue.load_attribute_model().ranges
    share = np.random.default_rng(seed).uniform(-0.2, 1.2, 65)
    marks = portrait(look_of(ranges.low + share * (ranges.high - ranges.low)), 100)
    assert all(abs(mark.outline).max() < 1000 for mark in marks)


@pytest.mark.parametrize("suffix", ["svg", "png", "gif", "mp4"])
def test_every_format_says_how_it_was_made(cli, tmp_path, suffix):
    path = tmp_path / f"face.{suffix}"
    assert cli("cartoon", "--shift", "Dominance=-1,2", "--size", 96, "-o", path).exit_code == 0
    assert facevalue.inspect(path).provenance.recipe == {"shift": {"dominance": [-1, 2]}}
    if suffix == "png":
        assert Image.open(path).size == (192, 96)
    if suffix == "gif":
        assert Image.open(path).n_frames > 40


def test_two_lists_make_a_grid():
    grid = facevalue.cartoon(shift={"dominance": [-1, 1], "approachability": [-1, 0, 1]}, size=64)
    single = facevalue.cartoon(shift={"dominance": 1, "approachability": 0}, size=64)
    np.testing.assert_array_equal(np.asarray(grid.image)[64:, 64:128], single.image)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shift": {"dominence": 1}}, "did you mean dominance"),
        ({"shift": {"dominance": 9}}, "from −5 to 5"),
        ({"shift": {"dominance": float("nan")}}, "from −5 to 5"),
        ({"shift": {"dominance": "high"}}, "from −5 to 5"),
        ({"shift": {"dominance": 1, "Dominance": 2}}, "twice"),
        ({"shift": dict.fromkeys(FACTORS, (0, 1))}, "two lists"),
        ({"size": 10**5}, "size"),
        ({"output": "face.gif"}, "needs a shift"),
        ({"output": "face.doc"}, "must end in"),
    ],
)
def test_wrong_calls(options, message):
    with pytest.raises(UsageError, match=message):
        facevalue.cartoon(**options)
