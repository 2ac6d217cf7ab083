import shutil

import pytest

import facevalue
from facevalue.attributes.placing import load_delineator


@pytest.fixture(scope="session")
def average_points():
    """The average delineation, with its pupils 200 px apart."""
    return load_delineator().ties.solid[:, :2] * 200 + (500, 450)


@pytest.fixture(scope="session")
def example_points(examples):
    return facevalue.delineate(examples[0])["points"][0]


@pytest.fixture
def photo(examples, tmp_path):
    """A copy of an example, in a folder where a .tem can be put beside it."""
    (tmp_path / "photos").mkdir()
    return shutil.copy(examples[0], tmp_path / "photos" / "a.jpg")
