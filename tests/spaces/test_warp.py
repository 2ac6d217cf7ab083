import numpy as np
import pytest
from scipy.interpolate import LinearNDInterpolator
from scipy.spatial.transform import Rotation

from facevalue.spaces.morph.mesh import (
    EYES,
    LIPS,
    MOUTH,
    OVAL,
    mean_shape,
    mirror,
    region_mask,
    surround,
    triangles,
)
from facevalue.spaces.morph.pose import find_pose
from facevalue.spaces.morph.warp import interpolate, warp


def test_no_triangle_crosses_an_outline():
    sides = {
        frozenset(pair) for row in triangles() for pair in zip(row, np.roll(row, 1), strict=True)
    }
    for outline in (OVAL, LIPS, MOUTH, *EYES):
        assert all(
            frozenset(pair) in sides for pair in zip(outline, np.roll(outline, 1), strict=True)
        )


def test_the_mean_shape_is_its_own_mirror_image():
    assert mean_shape()[mirror()] * (-1, 1, 1) + (1, 0, 0) == pytest.approx(mean_shape())


def test_interpolation_agrees_with_scipy():
    points = surround(mean_shape()) * 300
    values = np.sin(points / 150)
    pixels = np.indices((300, 300))[::-1].transpose(1, 2, 0) + 0.5
    expected = LinearNDInterpolator(points, values)(pixels)
    assert abs(interpolate(values, points, (300, 300)) - expected).mean() < 1e-3


def test_moving_every_landmark_moves_the_whole_picture():
    pixels = np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8)
    landmarks = mean_shape() * 200
    moved = warp(pixels, landmarks, landmarks + np.array([7, 3, 0]))
    assert np.median(abs(moved[3:, 7:].astype(int) - pixels[:-3, :-7])) == 0


def test_a_region_has_its_polygons_area():
    x, y = (mean_shape()[OVAL, :2] * 400).T
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    assert region_mask(mean_shape() * 400, [OVAL], (400, 400)).sum() == pytest.approx(area, 0.02)


def test_a_shape_is_the_same_at_any_place_size_and_turn():
    turn = 640 * Rotation.from_euler("xyz", [10, -25, 95], degrees=True).as_matrix()
    pose = find_pose(mean_shape() @ turn + (300, -20, 0))
    assert pose.matrix == pytest.approx(turn)
    assert pose.departure == pytest.approx(0, abs=1e-9)
