"""What `explain` and `pick` share: one look at a face, and the reasons that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facevalue.attributes.faces import attributes_of, delineation_of
from facevalue.attributes.geometry import level
from facevalue.attributes.pixels import cut_to_show
from facevalue.explaining.cues import CUES, Cue
from facevalue.photos.align import align_face
from facevalue.photos.face import Face
from facevalue.photos.frames import Pyramid
from facevalue.photos.read import Photo
from facevalue.rating.notes import face_notes
from facevalue.traits.backbone import load_backbone
from facevalue.traits.tokens import SIZE

NO_REASONS = "No measured feature stands out."
_VISIBLE, _SLIGHTEST = 0.2, 0.05  # SD of a cue and of its push; less is not worth a mention
_PORTRAIT_SIDE = 2.3  # head sizes


@dataclass(frozen=True, eq=False)
class Seen:
    features: np.ndarray
    attributes: np.ndarray
    notes: str
    portrait: np.ndarray  # the head, upright and square
    points: np.ndarray  # [179, 2] in the portrait's pixels


@dataclass(frozen=True)
class Reason:
    cue: Cue
    level: float  # of the cue, in SD
    push: float  # on the trait, in SD

    @property
    def words(self) -> str:
        return self.cue.more if self.level > 0 else self.cue.less

    @property
    def absent(self) -> bool:
        """Whether the reason is something that the face lacks, such as glasses."""
        return self.words.startswith("no ")


@dataclass(frozen=True)
class Impression:
    trait: str
    rating: float  # as `rate` gives it
    score: float  # in SD from the mean of the rated faces
    error: float  # the score's, in SD
    reasons: tuple[Reason, ...]  # the strongest first

    @property
    def rest(self) -> float:
        """The part of the score that the reasons leave unexplained."""
        return self.score - sum(reason.push for reason in self.reasons)

    @property
    def verdict(self) -> str:
        if abs(self.score) < 0.4:
            return "about average"
        degree = "well " if abs(self.score) > 1.2 else ""
        return f"{degree}{'above' if self.score > 0 else 'below'} average"

    @property
    def text(self) -> str:
        why = in_words(self.reasons, "Raised by", "Lowered by") or NO_REASONS
        if abs(self.rest) > max(0.5, abs(self.score - self.rest)):
            why += (
                f" What is not measured, such as hair, counts for more: {signed(self.rest, 1)} SD."
            )
        return f"Perceived {self.trait} is {self.verdict} ({signed(self.score, 1)} SD). {why}"


def see(photo: Photo, face: Face, size: int) -> Seen:
    pyramid, points = Pyramid(photo.pixels), delineation_of(photo, face).points
    aligned = align_face(pyramid, face, SIZE)
    features, shape = load_backbone()(aligned), level(points)
    frame = shape.frame(_PORTRAIT_SIDE, rise=0.1)
    return Seen(
        features,
        attributes_of(pyramid, points),
        "; ".join(face_notes(photo.pixels.shape, face, aligned, features)),
        cut_to_show(pyramid, frame, size),
        frame.from_photo(points, size),
    )


def strongest(levels: np.ndarray, weights: np.ndarray, most: int) -> tuple[Reason, ...]:
    """The cues that push hardest, given each one's level and weight."""
    found = map(Reason, CUES, levels.tolist(), (levels * weights).tolist())
    worth = [r for r in found if abs(r.level) >= _VISIBLE and abs(r.push) >= _SLIGHTEST]
    return tuple(sorted(worth, key=lambda reason: -abs(reason.push))[:most])


def in_words(reasons: Sequence[Reason], up: str, down: str) -> str:
    """Such as `Raised by more of a smile and narrower eyes. Lowered by glasses.`"""
    sides = ((up, [r for r in reasons if r.push > 0]), (down, [r for r in reasons if r.push < 0]))
    return " ".join(f"{verb} {_listed([r.words for r in side])}." for verb, side in sides if side)


def signed(number: float, decimals: int = 2) -> str:
    return f"{number:+z.{decimals}f}".replace("-", "−")


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
