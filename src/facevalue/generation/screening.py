"""Spotting artefacts, which Peterson et al. did by eye.

The detector is one more linear head on the backbone. It was fitted to tell their screened faces
from copies with blotches, ghost glasses and hair, bent or doubled features, and patches of other
faces.
"""

import functools

import numpy as np

from facevalue.archive import load_archive
from facevalue.files import PARAMETERS

FILE, KIND = PARAMETERS / "screening.npz", "artefact detector"


def has_artefact(features: np.ndarray) -> bool:
    return bool(artefact_score(features) > 0)


def artefact_score(features: np.ndarray) -> np.ndarray:
    """From the backbone's features [..., d] to a score that is positive for a faulty picture."""
    return (features * _detector()["weights"]).sum(axis=-1) + _detector()["intercept"]


@functools.cache
def _detector() -> dict[str, np.ndarray]:
    return load_archive(FILE, KIND).arrays
