"""From 65 attributes back to a face (Fig. 1C): 393 geometric properties, and the hair.

The properties are each point's place within its feature, the 17 features' centroids, and the
head's rotation. The paper's attributes say nothing of hair, which a drawing cannot do without, so
its colour and length are four more outputs.
"""

import functools
from dataclasses import dataclass

import numpy as np

from facevalue.archive import load_archive, save_archive
from facevalue.attributes import template as t
from facevalue.attributes.geometry import Shape
from facevalue.attributes.model import TILT, Ranges
from facevalue.attributes.names import KEYS
from facevalue.attributes.pixels import grid, sample
from facevalue.attributes.template import span
from facevalue.files import PARAMETERS
from facevalue.photos import networks
from facevalue.photos.frames import Pyramid, as_pyramid
from facevalue.stats.ridge import fit_ridge

SHIPPED = PARAMETERS / "attributes-cascade.npz"
_KIND = "cartoon cascade"

FEATURES = (
    *([*t.PUPILS[side], *t.IRISES[side]] for side in (0, 1)),
    *([*t.EYES[side], *t.CREASES[side], *t.UNDER_EYES[side]] for side in (0, 1)),
    *t.BROWS,
    *([*t.EAR_ROOTS[side], *t.EARS[side]] for side in (0, 1)),
    *([*t.SMILE_LINES[side], *t.CHEEKBONES[side]] for side in (0, 1)),
    *(span(50, 70), span(87, 108), span(125, 133), span(134, 144), t.OUTER_HEAD),
    *(span(170, 173), span(174, 178)),
)
_FEATURE_OF = np.array([next(n for n, f in enumerate(FEATURES) if p in f) for p in range(179)])
_ENDS = np.cumsum([2 * t.PAPER_POINTS, 2 * len(FEATURES), 1])  # the last is the paper's 393
_SIDES = [KEYS.index("left_head_to_left_eye"), KEYS.index("right_head_to_right_eye")]
_TURN, _MOST_TURN = KEYS.index("orientation_front_profile"), 0.28  # about 20°
_HAIR_SIDE, _HAIR_SIZE = 3.0, 256  # the view that hair is read from: head sizes, and pixels
_CONTRASTS = np.array([[1 / 3, 1, 0], [1 / 3, -1, -1], [1 / 3, 0, 1]])  # light, red and blue


@dataclass(frozen=True, eq=False)
class Decoded:
    points: np.ndarray  # [179, 2]: level, in head sizes
    tilt: float  # degrees clockwise
    hair: np.ndarray  # red, green, blue and length, each from 0 to 1


@dataclass(frozen=True, eq=False)
class Cascade:
    ranges: Ranges
    weights: np.ndarray  # [65, 393 + 4]
    intercept: np.ndarray

    def decode(self, attributes: np.ndarray) -> Decoded:
        # The far side of a face near profile is beyond a linear map, so the turn is limited.
        turn = abs(np.diff(attributes[_SIDES])[0])
        kept = _MOST_TURN / max(turn, _MOST_TURN)
        limited = attributes.copy()
        limited[_SIDES] += (1 - kept) * (attributes[_SIDES].mean() - attributes[_SIDES])
        limited[_TURN] *= kept
        outputs = self.ranges.scale(limited) @ self.weights + self.intercept
        within, centroids, tilt, hair = np.split(outputs, _ENDS)
        points = within.reshape(-1, 2) + centroids.reshape(-1, 2)[_FEATURE_OF]
        return Decoded(points, float(tilt[0]), hair)

    def save(self) -> None:
        arrays = {"weights": self.weights, "intercept": self.intercept, **vars(self.ranges)}
        save_archive(SHIPPED, _KIND, {name: a.astype(np.float32) for name, a in arrays.items()})


@functools.cache
def load_cascade() -> Cascade:
    arrays = load_archive(SHIPPED, _KIND).arrays
    return Cascade(Ranges(arrays["low"], arrays["high"]), arrays["weights"], arrays["intercept"])


def fit_cascade(attributes: np.ndarray, points: np.ndarray, hair: np.ndarray) -> Cascade:
    """Learn from attributes [n, 65], level points [n, 179, 2], hair [n, 4] and mirror images."""
    attributes = np.vstack([attributes, mirrored_attributes(attributes)])
    points, hair = np.vstack([points, t.mirrored(points)]), np.vstack([hair, hair])
    centroids = np.stack([points[:, feature].mean(axis=1) for feature in FEATURES], axis=1)
    parts = (points - centroids[:, _FEATURE_OF], centroids, attributes[:, TILT], hair)
    ranges = Ranges.of(attributes)
    scaled = ranges.scale(attributes)
    # Aligned photos tilt when they turn, which is no fact about faces: tilt only rotates.
    scaled[:, TILT] = 0
    fit = fit_ridge(scaled, np.hstack([p.reshape(len(points), -1) for p in parts]), penalties=0.02)
    weights, intercept, rotation = fit.weights, fit.intercept, _ENDS[-1] - 1
    weights[:, rotation], intercept[rotation] = 0, 0
    weights[TILT, rotation] = ranges.high[TILT]
    return Cascade(ranges, weights, intercept)


def mirrored_attributes(attributes: np.ndarray) -> np.ndarray:
    mirrored = attributes.copy()
    mirrored[..., TILT] *= -1
    mirrored[..., _SIDES] = attributes[..., _SIDES[::-1]]
    return mirrored


def hair_of(pixels: np.ndarray | Pyramid, shape: Shape) -> np.ndarray:
    """The hair's colour, and its length: how much of what lies beside the jaw has that colour."""
    view = as_pyramid(pixels).cut(shape.frame(_HAIR_SIDE), _HAIR_SIZE)
    maps = np.dstack([view / 255, networks.person_mask(view)]).astype(np.float32)

    def seen(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        patches = ((places[:, None] + 0.02 * grid(4, 4)) / _HAIR_SIDE + 0.5) * _HAIR_SIZE
        values = sample(maps, patches).reshape(-1, 4)
        return values[:, :3], values[:, 3]

    points = shape.points
    hairline, outside = points[span(135, 143)], points[span(147, 155)]
    colours, person = seen(np.vstack([hairline + far * (outside - hairline) for far in (0.3, 0.7)]))
    colours = colours[person >= min(0.5, np.median(person))]
    # Hair that recedes leaves skin in the sample, so what is most like the forehead is left out.
    forehead, _ = seen(points[[74, 79, 139]].mean(axis=0, keepdims=True))
    unlike = np.linalg.norm(colours - forehead.mean(axis=0), axis=1)
    colour = np.median(colours[unlike >= np.quantile(unlike, 0.3)], axis=0)
    jaw = points[[111, 125, 126, 114, 133, 132]]
    outwards = np.repeat([(-1, 0.3), (1, 0.3)], 3, axis=0)
    beside, person = seen(np.vstack([jaw + far * outwards for far in (0.1, 0.18, 0.26)]))
    light, red, blue = (np.log((beside + 0.06) / (colour + 0.06)) @ _CONTRASTS).T
    alike = np.exp(-((light.clip(0) / 0.7) ** 2 + (red / 0.2) ** 2 + (blue / 0.2) ** 2) / 2)
    return np.append(colour, (alike * person).mean())
