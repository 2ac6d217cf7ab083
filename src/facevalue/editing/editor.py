"""A photo kept ready for many edits, as a slider needs it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facevalue.attributes.tem import corrected_face
from facevalue.batch.attempt import one_blas_thread
from facevalue.editing.calibration import Outcome, Subject
from facevalue.editing.manifest import model_name, recipe
from facevalue.editing.request import Amounts, Hold, Level, parse_request
from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath
from facevalue.photos.align import align_face, ffhq_frame
from facevalue.photos.collect import PhotoLike
from facevalue.photos.face import PROFILE, Face
from facevalue.photos.find import choose_face
from facevalue.photos.mask import oval_mask
from facevalue.photos.provenance import Provenance
from facevalue.photos.read import Photo, read_photo
from facevalue.photos.write import as_image
from facevalue.spaces import load_space
from facevalue.traits.model import TraitModel, load_model

SMALLEST_FACE = 48  # pixels from forehead to chin

_ALIGNED_SIZE = 1024
_FRAMES = 24  # of an animation, one way, unless it has more levels


@dataclass(frozen=True, eq=False)
class Edit:
    image: Image.Image
    provenance: Provenance
    outcome: Outcome  # .asked, .reached, .limited, .notes, .scores, .level.held


class Editor:
    """One face of one photo, read, found and encoded once. The options are `edit`'s."""

    def __init__(
        self,
        photo: PhotoLike,
        *,
        face: int | None = None,
        align: bool = False,
        mask: bool = False,
        model: StrPath | TraitModel | None = None,
        checkpoint: StrPath | None = None,
        invert_steps: int | None = None,
        invert_with: str | None = None,
    ) -> None:
        self.model = load_model(model).with_shipped()
        read = read_photo(photo)
        found = _editable_face(read, face)
        if align:
            landmarks = ffhq_frame(found).from_photo(found.landmarks, _ALIGNED_SIZE)
            read, found = Photo(read.name, align_face(read.pixels, found)), Face(landmarks)
        space = load_space(checkpoint, steps=invert_steps, features=invert_with)
        self.model_name = model_name(model, space.name)
        with one_blas_thread():
            self._subject = Subject(space, space.encode(read, found), self.model)
        self._mask = mask
        options = {"face": face, "align": align, "mask": mask}
        self._recipe = {"source": Path(read.name).name, "model": self.model_name} | {
            name: value for name, value in options.items() if value
        }

    @property
    def scores(self) -> dict[str, float]:
        """The perceived traits of the unchanged face."""
        return self._subject.scores

    def edit(
        self,
        shift: Amounts = None,
        *,
        target: Amounts = None,
        gain: Amounts = None,
        hold: Hold = None,
    ) -> Edit:
        """The calibrated edit for one amount of each trait."""
        return self.reach(self._level(shift=shift, target=target, gain=gain, hold=hold))

    def preview(
        self, shift: Amounts = None, *, hold: Hold = None, size: int | None = None
    ) -> Image.Image:
        """A guess at the edit, in one render and with no search, at most `size` pixels long."""
        level = self._level(shift=shift, hold=hold)
        pixels = self._render(self._subject.guess(level) if level.moves else None, size)
        return as_image(pixels, self._provenance({"preview": level.name}))

    def animate(
        self, shift: Amounts, *, hold: Hold = None, size: int = 1024
    ) -> tuple[list[np.ndarray], Provenance]:
        """Frames that glide through a continuum's calibrated levels, and their provenance."""
        levels = parse_request(self.model, shift=shift, hold=hold).continuum()
        return self.glide(map(self.reach, levels), size)

    def reach(self, level: Level) -> Edit:
        with one_blas_thread():  # the search would turn a change of rounding into another face
            outcome = self._subject.reach(level)
        provenance = self._provenance(recipe(outcome))
        return Edit(as_image(self._masked(outcome.picture.pixels), provenance), provenance, outcome)

    def glide(self, edits: Iterable[Edit], size: int) -> tuple[list[np.ndarray], Provenance]:
        """Frames, at most `size` pixels long, through the edits; or from the photo to just one."""
        stops, recipes = [], []
        for made in edits:
            stops.append(made.outcome.step)
            recipes.append(recipe(made.outcome))
        if len(stops) == 1:
            stops.insert(0, 0 * stops[0])
        spans = len(stops) - 1
        times = np.linspace(0, spans, spans * math.ceil(_FRAMES / spans) + 1)
        weights = (1 - abs(times[:, None] - np.arange(len(stops)))).clip(0)
        frames = [self._render(step, size) for step in weights @ np.array(stops)]
        return frames, self._provenance({"levels": recipes})

    def _provenance(self, details: dict[str, Any]) -> Provenance:
        return Provenance("edited", "edit", self._recipe | details)

    def _level(self, **asked: Any) -> Level:
        level, *more = parse_request(self.model, **asked).levels
        if more:
            raise UsageError("an Editor takes one amount for each trait; for lists, call edit()")
        return level

    def _render(self, step: np.ndarray | None, size: int | None) -> np.ndarray:
        scale = min(1, size / max(self._subject.picture.pixels.shape)) if size else 1
        return self._masked(self._subject.space.decode(self._subject.code, step, scale).pixels)

    def _masked(self, pixels: np.ndarray) -> np.ndarray:
        """Every level gets the unchanged face's oval, so that its outline gives nothing away."""
        if not self._mask:
            return pixels
        whole = self._subject.picture
        return oval_mask(pixels, Face(whole.face.landmarks * len(pixels) / len(whole.pixels)))


def _editable_face(photo: Photo, number: int | None) -> Face:
    face = choose_face(photo, number)
    if abs(face.yaw) >= PROFILE:
        raise FacevalueError(
            f"the face in {photo.name} is in profile; an edit needs both cheeks in view"
        )
    if face.size < SMALLEST_FACE:
        raise FacevalueError(
            f"the face in {photo.name} is {face.size:.0f} px tall; an edit needs {SMALLEST_FACE}"
        )
    return corrected_face(photo, face)
