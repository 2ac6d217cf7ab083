"""Peterson et al.'s model: encode a face, add a trait's direction, decode (their equation 5).

Editing and generation know of a face space only what is written here.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

import numpy as np

from facevalue.photos.face import Face
from facevalue.photos.read import Photo

if TYPE_CHECKING:
    from facevalue.traits.model import TraitModel

Code = TypeVar("Code")  # one face as a space holds it; only that space looks inside


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: np.ndarray  # [height, width, 3] uint8
    face: Face  # near enough for `refind_face`
    latent: np.ndarray | None = None  # the vector that draws it, in a space that has one


@dataclass(frozen=True, eq=False)
class Draw:
    """Which new face to make. The same draw always gives the same face."""

    seed: int
    model: "TraitModel"
    number: int = 0  # the face's place in the seed's endless stream, from 0
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # scores to lie within
    near: Mapping[str, float] = field(default_factory=dict)  # scores that it will be moved to
    held: tuple[str, ...] = ()  # traits in which the set should not depend on `near`


@dataclass(frozen=True, eq=False)
class Sample(Generic[Code]):
    code: Code
    source: str  # for the manifest: the donors, or the generator's seed
    setting: str = ""  # faces with the same setting, unless it is empty, share hair and background


class FaceSpace(Protocol[Code]):
    """Faces that can be moved by a step: a vector [d] in which zero means no change."""

    @property
    def name(self) -> str:
        """What an image's recipe calls this space."""

    def encode(self, photo: Photo, face: Face) -> Code:
        """One face of a photo."""

    def sample(self, draw: Draw) -> Sample[Code]:
        """The face of nobody."""

    def directions(
        self,
        code: Code,
        model: "TraitModel",
        traits: Sequence[str],
        features: np.ndarray,
        held: Sequence[str] = (),
    ) -> np.ndarray:
        """Steps [len(traits), d]. Each should add one SD to its trait and nothing to the others.

        `held` names those that will only be corrected. `features` are the backbone's, of the
        unchanged face.
        """

    def strain(self, code: Code, step: np.ndarray) -> float:
        """How far a step goes, where 1 is as far as the face stays believable.

        It is 0 for no step and grows with the step's length.
        """

    def decode(self, code: Code, step: np.ndarray | None = None, scale: float = 1) -> Picture:
        """The face after the step, at any strain. A `scale` under 1 asks for a smaller picture.

        It may be called from several threads at once.
        """
