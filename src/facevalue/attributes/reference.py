"""The attributes of the adult OMI faces, so that any trait can be explained with no data set."""

import functools

import numpy as np

from facevalue.archive import load_archive, save_archive
from facevalue.files import PARAMETERS

_PATH, _KIND = PARAMETERS / "attributes-reference.npz", "set of reference attributes"


@functools.cache
def reference_attributes() -> tuple[np.ndarray, np.ndarray]:
    """The faces' stimulus numbers [n], and their attributes [n, 65]."""
    arrays = load_archive(_PATH, _KIND).arrays
    return arrays["stimuli"], arrays["attributes"].astype(float)


def save_reference(stimuli: np.ndarray, attributes: np.ndarray) -> None:
    save_archive(_PATH, _KIND, {"stimuli": stimuli, "attributes": attributes.astype(np.float32)})
    reference_attributes.cache_clear()
