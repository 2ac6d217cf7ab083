"""One encoded face, moved until the predictor sees the change that was asked for."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

import numpy as np

from facevalue.editing.request import Level, Move
from facevalue.editing.search import DRIFT, TOLERANCE, search, within_limit
from facevalue.photos.align import ffhq_frame
from facevalue.photos.find import find_faces, refind_face
from facevalue.photos.frames import Pyramid
from facevalue.spaces.protocol import Code, FaceSpace, Picture
from facevalue.traits.features import face_features
from facevalue.traits.model import TraitModel

_SCANNED = 1400  # pixels: in a larger picture, a search for all faces at each look is too slow
_SEARCH_SIZE = 1400  # pixels: a larger head is searched on a smaller copy
_CROWDING = 1.8  # the share by which strain grows over the last SD of a rating scale


@dataclass(frozen=True, eq=False)
class Outcome:
    """A level as it came out. `asked` and `reached` are in SD, as a shift is."""

    level: Level
    picture: Picture
    step: np.ndarray
    scores: dict[str, float]  # every trait of the model
    asked: dict[str, float]  # NaN for a gain
    reached: dict[str, float]
    drift: dict[str, float]  # how far each held trait moved, in SD

    @property
    def limited(self) -> tuple[str, ...]:
        """The traits that the face could not take to the level asked for."""
        errors = {trait: abs(self.reached[trait] - asked) for trait, asked in self.asked.items()}
        return tuple(trait for trait, error in errors.items() if error > TOLERANCE)

    @property
    def notes(self) -> list[str]:
        """What did not come out as asked, in words."""
        return [
            f"perceived {trait} stopped at {self.reached[trait]:+.2f} SD of the "
            f"{self.asked[trait]:+.2f} asked for, which is this face's limit"
            for trait in self.limited
        ] + [
            f"perceived {trait} could not be held, and moved by {drift:+.2f} SD"
            for trait, drift in self.drift.items()
            if abs(drift) > DRIFT
        ]


class Subject(Generic[Code]):
    """A face to move. Shifts count from the face itself, or `from_mean` of the rated faces."""

    def __init__(
        self, space: FaceSpace[Code], code: Code, model: TraitModel, *, from_mean: bool = False
    ) -> None:
        self.space, self.code, self.model = space, code, model
        self.picture = space.decode(code)
        self.features = _features(self.picture)
        self._own = model.predict(self.features)
        self._origin = model.mean if from_mean else self._own
        self._directions: dict[tuple[tuple[str, ...], ...], np.ndarray] = {}
        self._search_scale = min(1, _SEARCH_SIZE / ffhq_frame(self.picture.face).side)

    @property
    def scores(self) -> dict[str, float]:
        """The traits of the unchanged face."""
        return dict(zip(self.model.traits, self._own.tolist(), strict=True))

    def reach(self, level: Level) -> Outcome:
        """Search for the level, correcting the held traits, and stop at the believable limit."""
        if not level.moves:
            return self._outcome(level, self.picture, np.zeros(0), self._own)
        fixed, free, directions, goal = self._plan(level)
        columns = [self.model.traits.index(trait) for trait in free]
        held, strain = np.isin(free, level.held), self._strain(free, goal)

        @functools.lru_cache(maxsize=2)  # the best look is nearly always one of the last
        def look(gains: tuple[float, ...], scale: float) -> tuple[Picture, np.ndarray]:
            step = fixed + np.array(gains) @ directions
            if not step.any():
                return self.picture, self._own
            picture = self.space.decode(self.code, step, scale)
            scores = self.model.predict(_features(picture))
            return picture, scores if scale == 1 else scores - self._bias_of_small_copy

        def measure(gains: np.ndarray) -> np.ndarray:
            scores = look(tuple(gains), self._search_scale)[1]
            return ((scores - self._own) / self.model.sd)[columns]

        gains = np.zeros(len(free))
        if not held.all():
            gains = search(measure, lambda gains: strain(gains @ directions), goal, held)
        picture, scores = look(tuple(gains), 1)
        return self._outcome(level, picture, fixed + gains @ directions, scores)

    def guess(self, level: Level) -> np.ndarray:
        """The step that should give the level, or the limit on the way there, with no search."""
        fixed, free, directions, goal = self._plan(level)
        step = goal @ directions
        return fixed + within_limit(0 * step, step, self._strain(free, goal))

    def _strain(self, traits: list[str], goal: np.ndarray) -> Callable[[np.ndarray], float]:
        """A step's strain. It grows sooner toward the end of a scale, where more makes a doll."""
        columns = [self.model.traits.index(trait) for trait in traits]
        low, high = self.model.limits[:, columns]
        room = abs(np.where(goal > 0, high, low) - self._own[columns]) / self.model.sd[columns]
        crowding = 1 + _CROWDING * (1 - room[goal != 0].min(initial=1))
        return lambda step: crowding * self.space.strain(self.code, step)

    def _plan(self, level: Level) -> tuple[np.ndarray, list[str], np.ndarray, np.ndarray]:
        """The step that the gains fix; then the other traits, their directions and their goals."""
        traits = (*level.moved, *level.held)
        if (found := self._directions.get((traits, level.held))) is None:
            found = self.space.directions(self.code, self.model, traits, self.features, level.held)
            self._directions[traits, level.held] = found
        rows, fixed = dict(zip(traits, found, strict=True)), np.zeros(found.shape[1])
        goals = {}
        for move in level.moves:
            if move.kind == "gain":
                fixed += move.amount * rows[move.trait]
            else:
                goals[move.trait] = self._asked(move) - self._shift(move.trait, self._own)
        goals |= dict.fromkeys(level.held, 0.0)
        directions = np.reshape([rows[trait] for trait in goals], (len(goals), len(fixed)))
        return fixed, list(goals), directions, np.array(list(goals.values()))

    def _outcome(
        self, level: Level, picture: Picture, step: np.ndarray, scores: np.ndarray
    ) -> Outcome:
        return Outcome(
            level,
            picture,
            step,
            scores=dict(zip(self.model.traits, scores.tolist(), strict=True)),
            asked={move.trait: self._asked(move) for move in level.moves},
            reached={trait: self._shift(trait, scores) for trait in level.moved},
            drift={
                trait: self._shift(trait, scores) - self._shift(trait, self._own)
                for trait in level.held
            },
        )

    def _asked(self, move: Move) -> float:
        if move.kind == "target":
            return self._shift(move.trait, np.full(len(self._own), move.amount))
        return move.amount if move.kind == "shift" else math.nan

    def _shift(self, trait: str, scores: np.ndarray) -> float:
        column = self.model.traits.index(trait)
        return float((scores[column] - self._origin[column]) / self.model.sd[column])

    @functools.cached_property
    def _bias_of_small_copy(self) -> np.ndarray:
        small = self.space.decode(self.code, None, self._search_scale)
        return self.model.predict(_features(small)) - self._own


def _features(picture: Picture) -> np.ndarray:
    """As `rate` would see the picture, so that it confirms the manifest."""
    pyramid, near = Pyramid(picture.pixels), picture.face
    faces = find_faces(pyramid) if max(picture.pixels.shape) <= _SCANNED else []
    same = (face for face in faces if math.dist(face.mouth, near.mouth) < near.size / 4)
    return face_features(pyramid, next(same, None) or refind_face(pyramid, near) or near)
