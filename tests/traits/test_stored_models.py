"""What users saved must keep working: a model file of each released format, with its ratings."""

from pathlib import Path

import numpy as np
import pytest

import facevalue
from facevalue.photos.find import choose_face
from facevalue.photos.read import read_photo
from facevalue.traits.features import face_features
from facevalue.traits.reference import is_reference, reference_features

STORED = Path(__file__).with_name("stored")


def features_of(paths):
    photos = map(read_photo, paths)
    return np.array([face_features(photo.pixels, choose_face(photo)) for photo in photos])


def test_a_model_of_format_1_rates_as_it_did(examples):
    table = facevalue.rate(examples, model=STORED / "format-1.model")
    assert list(table["trust"]) == pytest.approx([72.6, 45.2, 65.9, 64.4], abs=1.5)
    assert list(table["years"]) == pytest.approx([21.2, 32.2, 26.8, 56.7], abs=1.5)


def test_the_shipped_features_are_those_that_users_get(data):
    features = features_of(data / f"omi/images/{stimulus}.jpg" for stimulus in (1, 2, 3))
    assert np.abs(features - reference_features()[:3]).mean() < 0.2
    assert is_reference(features).all()


def test_other_faces_are_not_taken_for_rated_ones(data):
    assert not is_reference(features_of(sorted(data.glob("london/smiling/*.jpg"))[:10])).any()
