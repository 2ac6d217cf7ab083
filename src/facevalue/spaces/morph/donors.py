"""The OMI faces that new faces are made of, and which of them go together."""

import functools
from dataclasses import dataclass

import numpy as np

from facevalue import omi
from facevalue.archive import load_archive
from facevalue.files import PARAMETERS
from facevalue.photos.face import Face
from facevalue.photos.read import read_photo
from facevalue.spaces.morph.mesh import mirror
from facevalue.spaces.protocol import Picture

FILE, KIND = PARAMETERS / "donors.npz", "table of donors"
SIDE = 1024  # pixels


@dataclass(frozen=True, eq=False)
class Donors:
    """All that is needed to choose donors, so that only the chosen images are downloaded."""

    stimuli: np.ndarray  # [n]: OMI's numbers
    landmarks: np.ndarray  # [n, 478, 3]
    fringe: np.ndarray  # [n] bool: hair lies on the brows
    hosts: np.ndarray  # [n] bool: its hair and background are fit for a new face
    gives: np.ndarray  # [part, n] bool: the part is fit to go into another face
    # [part, 2, n, d], as is and mirrored. Parts whose looks lie close can be swapped unnoticed:
    # they agree in pose, light, expression, skin and facial hair.
    looks: np.ndarray
    rarity: np.ndarray  # [part, n]: how far a look lies from its nearest others

    def picture(self, row: int, mirrored: bool = False) -> Picture:
        pixels = read_photo(omi.images([self.stimuli[row]])[0]).pixels
        picture = Picture(pixels, Face(self.landmarks[row]))
        return mirror_image(picture) if mirrored else picture

    def mismatch(self, host: int, part: int) -> np.ndarray:
        """How badly each donor's part, as is and mirrored, would suit the host: [2, n]."""
        return np.linalg.norm(self.looks[part] - self.looks[part, 0, host], axis=-1)


@functools.cache
def load_donors() -> Donors:
    arrays = load_archive(FILE, KIND).arrays
    shapes = arrays["shape_scores"].astype(float) @ arrays["shape_components"].astype(float)
    landmarks = arrays["mean_shape"] + shapes.reshape(len(shapes), -1, 3)
    looks, rarity = (arrays[name].astype(np.float32) for name in ("looks", "rarity"))
    fringe, hosts, gives = (arrays[name] for name in ("fringe", "hosts", "gives"))
    return Donors(arrays["stimuli"], landmarks, fringe, hosts, gives, looks, rarity)


def mirror_image(picture: Picture) -> Picture:
    landmarks = picture.face.landmarks[mirror()] * (-1, 1, 1) + (picture.pixels.shape[1], 0, 0)
    return Picture(np.ascontiguousarray(picture.pixels[:, ::-1]), Face(landmarks))
