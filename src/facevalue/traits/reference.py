"""The features of the 1,004 rated faces, so that any model can score them with no data set."""

import functools

import numpy as np

from facevalue.archive import load_archive, save_archive
from facevalue.files import PARAMETERS

_PATH, _KIND = PARAMETERS / "reference.npz", "set of reference features"
_SAME_FACE = 0.86  # the cosine of a copy's features with the original's
_STEP = 0.25  # the features have an SD near 1, so they pack to four bits each


@functools.cache
def reference_features() -> np.ndarray:
    """[1004, features]; row i is OMI's stimulus i + 1."""
    features = load_archive(_PATH, _KIND).arrays["steps"] * np.float32(_STEP)
    features.flags.writeable = False
    return features


def save_reference(features: np.ndarray) -> None:
    save_archive(_PATH, _KIND, {"steps": np.rint(features / _STEP).clip(-127, 127).astype(np.int8)})
    reference_features.cache_clear()


def is_reference(features: np.ndarray) -> np.ndarray:
    """Whether each face is one that the shipped heads were fitted on, even resized or re-saved."""
    rated = reference_features()
    nearest = (features @ rated.T / np.linalg.norm(rated, axis=1)).max(axis=-1)
    return nearest > _SAME_FACE * np.linalg.norm(features, axis=-1)
