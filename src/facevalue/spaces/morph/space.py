"""The morph space: a face is its own photo, and a step repaints and reshapes it."""

import functools
from collections.abc import Sequence

import numpy as np

from facevalue.photos.face import Face
from facevalue.photos.opencv import cv2
from facevalue.photos.read import Photo
from facevalue.spaces.morph.basis import BLOCKS, LENGTH, SMILE, load_basis
from facevalue.spaces.morph.directions import find_directions
from facevalue.spaces.morph.expression import ORDINARY, find_expression
from facevalue.spaces.morph.head import Head
from facevalue.spaces.morph.limits import levelled, strain
from facevalue.spaces.morph.mouth import redraw_mouth
from facevalue.spaces.morph.paint import Painter, in_own_tints
from facevalue.spaces.morph.pose import find_pose
from facevalue.spaces.morph.proportions import keep_proportions
from facevalue.spaces.morph.reshape import move_landmarks, source_of_pixels
from facevalue.spaces.morph.warp import resample
from facevalue.spaces.protocol import Draw, Picture, Sample
from facevalue.traits.model import TraitModel


class Portrait:
    """One face of a photo, which is this space's code."""

    def __init__(self, pixels: np.ndarray, face: Face) -> None:
        self.pixels, self.face = pixels, face
        self.pose = find_pose(face.landmarks)
        self.expression = find_expression(self.pose)
        # What the face's shape would be with an ordinary expression.
        basis, smiling = load_basis(), ORDINARY.weights_to(self.expression)
        resting = self.pose.departure - basis.shape_change(smiling, np.zeros(LENGTH))
        self.shape_code = basis.shape_code(resting)
        self._reduced: dict[float, Portrait] = {}

    @functools.cached_property
    def painter(self) -> Painter:
        return Painter(Head(self.pixels, self.face))

    def at(self, scale: float) -> "Portrait":
        """A smaller copy. The last few are kept."""
        if scale >= 1:
            return self
        if (copy := self._reduced.get(scale)) is None:
            size = [max(round(side * scale), 1) for side in self.pixels.shape[1::-1]]
            pixels = cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA)
            stretch = np.divide(size, self.pixels.shape[1::-1])
            copy = Portrait(pixels, Face(self.face.landmarks * (*stretch, scale)))
            self._reduced = dict([*self._reduced.items(), (scale, copy)][-3:])
        return copy


class MorphSpace:
    name = "morph"

    def encode(self, photo: Photo, face: Face) -> Portrait:
        return Portrait(photo.pixels, face)

    def sample(self, draw: Draw) -> Sample[Portrait]:
        from facevalue.spaces.morph.sampling import sample_face

        blend = sample_face(draw)
        return Sample(Portrait(blend.code.pixels, blend.code.face), blend.source, blend.setting)

    def directions(
        self,
        code: Portrait,
        model: TraitModel,
        traits: Sequence[str],
        features: np.ndarray,
        held: Sequence[str] = (),
    ) -> np.ndarray:
        return find_directions(model, traits, features, held)

    def strain(self, code: Portrait, step: np.ndarray) -> float:
        return strain(step, code.shape_code)

    def decode(self, code: Portrait, step: np.ndarray | None = None, scale: float = 1) -> Picture:
        portrait = code.at(scale)
        if step is None or not step.any():
            return Picture(portrait.pixels, portrait.face)
        head, step = portrait.painter.head, levelled(step)
        before, after = code.expression, code.expression.moved(step[SMILE])
        expression = before.weights_to(after)

        painted = portrait.painter.paint(before, after, step)
        change = load_basis().shape_change(expression, step)
        change = keep_proportions(portrait.pose.shape, change, before, after)
        moved = move_landmarks(head, portrait.pose, change)
        lookup = source_of_pixels(head, moved, step[BLOCKS["neck"]][0])
        warped = resample(painted, lookup, cv2.BORDER_REFLECT)
        redraw_mouth(head, painted, warped, lookup, moved, (before, after))
        if head.is_monochrome:
            warped = in_own_tints(warped, head.pixels)

        pixels = portrait.pixels.copy()
        pixels[head.box.slices] = warped
        return Picture(pixels, Face(moved))
