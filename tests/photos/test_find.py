import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from facevalue import FacevalueError
from facevalue.photos.align import align_face, ffhq_frame
from facevalue.photos.find import choose_face, find_faces
from facevalue.photos.frames import Frame, Pyramid
from facevalue.photos.read import read_photo


def collage(examples, size, places, side):
    canvas = Image.new("RGB", size, (150, 160, 150))
    for number, place in enumerate(places):
        canvas.paste(Image.open(examples[number % 4]).resize((side, side)), place)
    return np.array(canvas)


def test_a_small_face_beside_a_large_one_in_a_big_photo(examples):
    pixels = collage(examples, (4000, 3000), [(2890, 1230)], 150)
    pixels[500:1524, 300:1324] = read_photo(examples[1]).pixels
    large, small = find_faces(pixels)
    assert large.size > 500
    assert small.eyes.mean(axis=0) == pytest.approx((2965, 1300), abs=6)


def test_a_crowd_comes_left_to_right(examples):
    places = [(40 + 62 * n, 60 + 330 * (n % 3)) for n in range(30)]
    faces = find_faces(collage(examples, (2100, 1000), places, 170))
    eyes = np.array([face.eyes.mean(axis=0) for face in faces])
    assert eyes == pytest.approx(np.add(places, (85, 80)), abs=8)


@pytest.mark.parametrize("degrees", [45, -45, 90, 180, 270])
def test_a_turned_photo_aligns_as_the_upright_one(examples, degrees):
    for path in examples:
        image = Image.open(path).reduce(2)
        turned = np.asarray(image.rotate(degrees, Image.Resampling.BICUBIC, expand=True))
        (face,), (upright,) = find_faces(turned), find_faces(np.asarray(image))
        gap = align_face(turned, face, 64) - align_face(np.asarray(image), upright, 64).astype(int)
        assert np.abs(gap)[8:-8, 8:-8].mean() < 6


def test_a_face_that_fills_the_photo(examples):
    for path in examples:
        assert len(find_faces(read_photo(path).pixels[260:900, 240:790])) == 1


def test_no_face_in_noise_or_in_a_speck():
    noise = np.random.default_rng(0).integers(0, 255, (60, 80, 3), np.uint8)
    for pixels in (noise, noise[:1, :1], np.asarray(Image.fromarray(noise).resize((900, 700)))):
        assert find_faces(pixels) == []


def test_several_faces_need_a_number(examples):
    photo = read_photo(collage(examples, (900, 300), [(0, 0), (300, 0), (600, 0)], 300))
    with pytest.raises(FacevalueError, match="3 faces; choose one with --face 1, 2 or 3"):
        choose_face(photo)
    assert 300 < choose_face(photo, 2).mouth[0] < 600


def test_faces_that_ffhq_aligned_keep_their_frame(data):
    frames = []
    for stimulus in [*range(1, 25), 120, 160, 177, 282, 460, 892, 944]:  # the last: hard poses
        frame = ffhq_frame(choose_face(read_photo(data / f"omi/images/{stimulus}.jpg")))
        frames.append((frame.x, frame.y, frame.side, 1000 * frame.angle))
    assert np.median(frames, axis=0) == pytest.approx((512, 512, 1024, 0), abs=15)
    assert np.abs(np.subtract(frames, (512, 512, 1024, 0))).max() < 100


@settings(max_examples=40, derandomize=True, deadline=None)
@given(side=st.floats(40, 500), angle=st.floats(-3.2, 3.2))
def test_a_cut_puts_each_pixel_where_its_frame_says(side, angle):
    ramp = np.dstack(np.meshgrid(*[np.arange(801, dtype=np.float32) + 0.5] * 2))
    frame = Frame(400, 390, side, angle)
    centres = np.dstack(np.meshgrid(*[np.arange(32) + 0.5] * 2)).reshape(-1, 2)
    expected = frame.to_photo(centres, 32)
    assert Pyramid(ramp).cut(frame, 32).reshape(-1, 2) == pytest.approx(expected, abs=0.2)
    assert frame.from_photo(expected, 32) == pytest.approx(centres)


def test_pyplot_loads_only_when_someone_uses_it():
    code = """
import sys, numpy
from facevalue.photos.find import find_faces
find_faces(numpy.zeros((9, 9, 3), "uint8"))
assert "matplotlib.pyplot" not in sys.modules
import matplotlib.pyplot, mediapipe
assert mediapipe.solutions.drawing_utils.plt.figure is matplotlib.pyplot.figure
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
