import cmath
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facevalue.attributes import template
from facevalue.attributes.cascade import FEATURES, mirrored_attributes
from facevalue.attributes.colours import colour_attributes
from facevalue.attributes.geometry import geometric_attributes, level
from facevalue.attributes.model import TILT
from facevalue.attributes.names import ATTRIBUTES, COLOURS, KEYS
from facevalue.photos.opencv import cv2


def measured(points):
    return pd.Series(geometric_attributes(level(points)), KEYS[:47])


def lopsided(points, seed):
    return points + np.random.default_rng(seed).normal(0, 2, points.shape)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    scale=st.floats(0.05, 50),
    degrees=st.floats(-170, 170),
    shift=st.complex_numbers(max_magnitude=1e4),
)
def test_only_tilt_changes_with_place_size_and_rotation(
    average_points, seed, scale, degrees, shift
):
    points = lopsided(average_points, seed)
    moved = points @ [1, 1j] * cmath.rect(scale, math.radians(degrees)) + shift
    expected = measured(points)
    expected.iloc[TILT] += degrees
    np.testing.assert_allclose(measured(np.c_[moved.real, moved.imag]), expected, atol=1e-6)


def test_a_mirror_image_swaps_the_sides_and_the_tilt(average_points):
    points = lopsided(average_points, 0)
    expected = mirrored_attributes(measured(points).to_numpy())
    np.testing.assert_allclose(measured(template.mirrored(points)), expected, atol=1e-9)


def test_values_on_a_mouth_of_known_shape(average_points):
    points = (average_points + template.mirrored(average_points, 1000)) / 2
    x = np.linspace(-90, 90, 7)
    points[template.LOWER_LIP_TOP] = np.c_[500 + x, 680 - 0.002 * x**2]
    points[template.IRISES[0]] = points[0] + 20 * np.array(
        [(-math.sin(a), -math.cos(a)) for a in np.arange(8) * math.pi / 4]
    )
    points[template.IRISES[1]] = (1000, 0) + (-1, 1) * points[template.IRISES[0]]
    values, size = measured(points), level(points).size
    assert values["mouth_width"] * size == pytest.approx(180)
    assert values["bottom_lip_curve"] / size == pytest.approx(0.002)
    octagon = 2 * math.sqrt(2) * 20**2
    assert values["iris_area"] * size == pytest.approx(math.sqrt(octagon))
    assert values["percent_iris"] == pytest.approx(100 * octagon / (math.pi * 20**2))
    assert values["orientation_front_profile"] == pytest.approx(0, abs=1e-9)


def test_colours_of_a_painted_face(average_points):
    view = np.full((1000, 1000, 3), (200, 150, 100), np.uint8)
    regions = {(50, 40, 30): template.BROWS, (200, 50, 75): [template.MOUTH]}
    for colour, outlines in (regions | {(50, 100, 200): template.IRISES}).items():
        for outline in outlines:
            corners = [average_points[outline].round().astype(np.int32)]
            cv2.polylines(cv2.fillPoly(view, corners, colour), corners, True, colour, 3)
    found = pd.Series(colour_attributes(view, average_points), KEYS[COLOURS])
    hues = [found[f"{part}_hue"] for part in ("skin", "eyebrow", "lip", "iris")]
    assert hues == pytest.approx([30, 30, -10, -140], abs=1)
    assert [found.skin_saturation, found.skin_value] == pytest.approx([0.5, 200 / 255], abs=0.02)
    assert found.skin_value_variation < 0.2

    view[:, 500:] //= 2  # two equally common values are one bit
    halved = pd.Series(colour_attributes(view, average_points), KEYS[COLOURS])
    assert halved.skin_value_variation - found.skin_value_variation == pytest.approx(1, abs=0.03)


def test_the_cascade_has_the_papers_393_outputs():
    assert sorted(point for feature in FEATURES for point in feature) == list(range(179))
    assert 2 * 179 + 2 * len(FEATURES) + 1 == 393


def test_mirror_partners_are_webmorphs(data):
    reference = pd.read_csv(data / "reference" / "psychomorph_points.csv")
    assert template.MIRROR.tolist() == reference["mirror"].tolist()


def test_the_manual_defines_every_attribute():
    manual = (Path(__file__).parents[2] / "docs" / "attributes.md").read_text(encoding="utf-8")
    assert len(ATTRIBUTES) == 65
    assert [name for name in ATTRIBUTES if f"`{name}`" not in manual] == []
