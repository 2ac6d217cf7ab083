"""The features of the 1,004 rated faces, so that any model can score them with no data set."""

import functools

import numpy as np

from facevalue.archive import load_archive, save_archive
from facevalue.files import PARAMETERS

_PATH, _KIND = PARAMETERS / "reference.npz", "set of reference features"
_SAME_FACE = 0.8  # the correlation of a copy's features with the original's


@functools.cache
def reference_features() -> np.ndarray:
    """[1004, features]; row i is OMI's stimulus i + 1."""
    arrays = load_archive(_PATH, _KIND).arrays
    features = arrays["mean"] + arrays["step"] * arrays["levels"]
    features.flags.writeable = False
    return features


def save_reference(features: np.ndarray) -> None:
    """Keep the features in steps of an eighth of their SD, which packs to five bits each."""
    mean, step = features.mean(axis=0), features.std(axis=0) / 8
    levels = np.rint((features - mean) / step).clip(-127, 127).astype(np.int8)
    save_archive(_PATH, _KIND, {"mean": mean, "step": step, "levels": levels})
    reference_features.cache_clear()


def likeness(features: np.ndarray) -> np.ndarray:
    """The cosine of features [..., features] with the nearest rated face's, about their mean."""
    mean, sd, unit = _unit_faces()
    centred = ((features - mean) / sd).astype(np.float32)
    return (centred @ unit.T).max(axis=-1) / np.linalg.norm(centred, axis=-1)


def strangeness(features: np.ndarray) -> np.ndarray:
    """How far features lie from the mean of the rated faces; 1 is usual among those."""
    mean, sd, _ = _unit_faces()
    return np.sqrt((((features - mean) / sd) ** 2).mean(axis=-1))


def is_reference(features: np.ndarray) -> np.ndarray:
    """Whether each face is one that the shipped heads were fitted on, even resized or re-saved."""
    return likeness(features) > _SAME_FACE


@functools.cache
def _unit_faces() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    features = reference_features()
    mean, sd = features.mean(axis=0), features.std(axis=0)
    centred = (features - mean) / sd
    return mean, sd, centred / np.linalg.norm(centred, axis=1, keepdims=True)
