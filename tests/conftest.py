import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from facevalue.cli import main

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(scope="session")
def data():
    """The folder that holds omi/, london/, reference/ and stylegan2/. CI must have it."""
    if folder := os.environ.get("FACEVALUE_DATA"):
        return Path(folder)
    if os.environ.get("CI"):
        pytest.fail("CI must set FACEVALUE_DATA")
    pytest.skip("needs the data sets: set FACEVALUE_DATA")


@pytest.fixture(scope="session")
def examples():
    """The paths of the example faces: 1024 px, aligned, one face each."""
    return sorted(EXAMPLES.glob("*.jpg"))


@pytest.fixture
def cli():
    """Run the command line in this process; a traceback fails the test."""
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
