import numpy as np
import pytest
from PIL import Image

pytest.importorskip("torch")

from stylegan_support import face_tensors, random_tensors, save_rosinality


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stylegan")


@pytest.fixture(autouse=True)
def _small_and_private(folder, monkeypatch):
    """The tests share a cache of their own, and draw fewer samples than the product does."""
    monkeypatch.setattr("facevalue.spaces.stylegan.checkpoint.cache_folder", lambda: folder)
    monkeypatch.setattr("facevalue.spaces.stylegan.directions._FITTED", (48, 48))
    monkeypatch.setattr("facevalue.spaces.stylegan.inversion._SAMPLES", 80)
    monkeypatch.setenv("FACEVALUE_THREADS", "1")


@pytest.fixture(scope="session")
def faceless(folder):
    """A checkpoint that draws 32 px of coloured noise."""
    return save_rosinality(random_tensors(), folder / "faceless.pt")


@pytest.fixture(scope="session")
def portraitist(folder, examples):
    """A checkpoint that draws one face, 128 px wide, in changing colours."""
    face = np.asarray(Image.open(examples[0]).resize((128, 128)))
    return save_rosinality(face_tensors(face), folder / "portraitist.pt")


@pytest.fixture(params=["tiny-tf.pkl", "tiny-ada.pkl", "tiny-rosinality.pt"])
def tiny(request, data):
    """One network in each of the published formats."""
    return data / "stylegan2" / request.param
