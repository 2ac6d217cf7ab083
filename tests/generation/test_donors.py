"""Choosing donors needs no images. Grafting is tried on the example faces."""

import math

import numpy as np
import pytest

from facevalue.photos.find import find_faces, refind_face
from facevalue.photos.read import read_photo
from facevalue.spaces.morph.donors import load_donors, mirror_image
from facevalue.spaces.morph.graft import graft
from facevalue.spaces.morph.mesh import LIPS, MOUTH, region_mask
from facevalue.spaces.morph.sampling import choose_donors
from facevalue.spaces.protocol import Draw, Picture
from facevalue.traits.model import load_model
from facevalue.traits.reference import reference_features

ADULTS = {"age": (20, math.inf)}


def draws(count, seed=0, **options):
    """The rows of each face's host and donors, [count, 4]."""
    made = (Draw(seed, load_model(), number, **options) for number in range(count))
    return np.array([choose_donors(draw)[0] for draw in made])


def in_sd(rows, trait):
    head = load_model().select([trait])
    scores = head.predict(reference_features()[load_donors().stimuli[rows] - 1])
    return ((scores - head.mean) / head.sd)[..., 0]


@pytest.fixture(scope="module")
def pictures(examples):
    photos = (read_photo(path).pixels for path in examples)
    return [Picture(pixels, find_faces(pixels)[0]) for pixels in photos]


def test_hosts_do_not_repeat_and_no_eyes_are_everywhere():
    rows = draws(200, ranges=ADULTS)
    assert len(set(rows[:, 0])) == 200
    assert all(len(set(face)) == 4 for face in rows)
    assert not load_donors().fringe[rows[:, 1]].any()
    assert np.bincount(rows[:, 1]).max() <= 10


def test_seeds_share_no_person():
    people = [tuple(face) for seed in range(4) for face in draws(15, seed, ranges=ADULTS)]
    assert len(set(people)) == len(people)


def test_sets_at_two_levels_differ_in_that_trait_and_not_in_the_held_ones():
    head = load_model().select(["dominant"])
    low, high = (
        draws(30, ranges=ADULTS, near={"dominant": score}, held=("age", "gender"))[:, 0]
        for score in (head.mean[0] - head.sd[0], head.mean[0] + head.sd[0])
    )

    def gap(trait):
        return in_sd(high, trait).mean() - in_sd(low, trait).mean()

    assert len(set(low)) == len(set(high)) == 30
    assert gap("dominant") > 1
    assert max(abs(gap("age")), abs(gap("gender"))) < 0.3


def test_a_face_grafted_with_itself_is_unchanged(pictures):
    same = graft(pictures[0], [pictures[0]] * 3)
    assert abs(same.pixels.astype(int) - pictures[0].pixels).mean() < 0.1


def test_a_donors_light_does_not_reach_the_new_face(pictures):
    host = pictures[0]
    dim = Picture((host.pixels * (0.7, 0.75, 0.85)).astype(np.uint8), host.face)
    error = abs(graft(host, [dim] * 3).pixels.astype(int) - host.pixels)
    assert error[540:660, 340:680].mean() < 1.5


def test_a_graft_has_the_donors_mouth_in_the_hosts_hair(pictures):
    def opening(face):
        return np.linalg.norm(face.landmarks[13] - face.landmarks[14])

    closed, *_, smiling = sorted(pictures, key=lambda each: opening(each.face))
    new = graft(closed, [closed, closed, smiling])
    assert opening(refind_face(new.pixels, new.face)) == pytest.approx(opening(smiling.face), 0.3)
    assert abs(new.pixels[:60].astype(int) - closed.pixels[:60]).mean() < 6

    def tint_of_teeth(picture):
        teeth = region_mask(picture.face.landmarks, [MOUTH], (1024, 1024), grow=-6) > 0
        colour = picture.pixels[teeth].mean(axis=0)
        return colour / colour.sum()

    assert np.allclose(tint_of_teeth(new), tint_of_teeth(smiling), atol=0.025)


def test_a_mirrored_donors_landmarks_lie_on_its_features(pictures):
    mirrored = mirror_image(pictures[0])
    found = find_faces(mirrored.pixels)[0].landmarks
    assert abs(found - mirrored.face.landmarks)[LIPS, :2].mean() < 4


def test_the_shipped_landmarks_are_those_of_the_images(data):
    for row in (0, 300, -1):
        donor = load_donors().picture(row)
        assert abs(find_faces(donor.pixels)[0].landmarks - donor.face.landmarks)[:, :2].mean() < 2
