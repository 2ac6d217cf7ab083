"""Attributes 63 to 65: glasses, a beard or moustache, and stubble, told from the pixels."""

import functools

import numpy as np

from facevalue.archive import load_archive, save_archive
from facevalue.attributes import template as t
from facevalue.attributes.pixels import against_skin, edges, grid, sample
from facevalue.files import PARAMETERS
from facevalue.photos.opencv import cv2

SHIPPED = PARAMETERS / "attributes-detector.npz"
_KIND = "detector"
_PENALTY = 100.0

_EYE_GRID = grid(7, 9) * (0.15, 0.09) + (-0.45, 0.07)  # the left half, in pupil distances
# Lines across the left half of the lower face, from the mouth outwards.
_RAYS = np.array([
    *((90, 55), (89, 64), (88, 158), (87, 159), (87, 160), (160, 111), (160, 125), (160, 126)),
    *((104, 127), (105, 128), (106, 129), (177, 129), (166, 164), (166, 111)),
])  # fmt: skip
_ALONG = np.array([0.3, 0.55, 0.8])[:, None]


def detect(view: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The three values, each 0 or 1, from a level view of the head and the points in its pixels."""
    return decide(signs(view, points), _shipped())


def signs(view: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Darkness, colour, edges and grain around the eyes and the mouth."""
    light, red, yellow = against_skin(view, points)
    soft = cv2.GaussianBlur(light, (0, 0), 1.2)
    grain = np.minimum(abs(light - soft), 0.1)
    ridges = (np.minimum(abs(cv2.Sobel(soft, -1, d, 2 - d)), 0.3) for d in (0, 2))
    lines = cv2.blur(cv2.merge([*edges(light), *ridges]), (7, 7))
    tones = cv2.blur(cv2.merge([light.clip(-1.5, 0.5), red, yellow, grain]), (7, 7))
    (left, right), found = points[[0, 1]], []
    for outwards, rays in ((1, _RAYS), (-1, t.MIRROR[_RAYS])):
        eye = (left + right) / 2 + _EYE_GRID * (outwards, 1) * (right - left)[0]
        jaw = (points[rays[:, :1]] * (1 - _ALONG) + points[rays[:, 1:]] * _ALONG).reshape(-1, 2)
        found.append([_read(lines, tones, places) for places in (eye, jaw)])
    sides = np.array([np.concatenate(each) for each in found])
    # The lesser and the greater of the two sides, so that one in shadow misleads less.
    return np.sort(sides, axis=0).T.ravel()


def decide(found: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """From signs [..., n] to attributes [..., 3]. A face with a beard has no stubble."""
    glasses, beard, hair = np.moveaxis(found @ weights[:-1] + weights[-1] > 0, -1, 0)
    return np.stack([glasses, beard, hair & ~beard], axis=-1).astype(float)


def fit_detector(found: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Logistic weights [n + 1, 3] from faces' signs [faces, n] and their attributes [faces, 3]."""
    mean, sd = found.mean(axis=0), found.std(axis=0) + 1e-6
    around_eyes = np.arange(len(mean)) < 2 * 8 * len(_EYE_GRID)
    weights = np.zeros((len(mean) + 1, 3))
    questions = (labels[:, 0], labels[:, 1], labels[:, 1:].max(axis=1))
    for column, answers in enumerate(questions):
        used = np.flatnonzero(around_eyes == (column == 0))
        *slopes, intercept = _logistic((found - mean)[:, used] / sd[used], answers)
        weights[used, column] = slopes / sd[used]
        weights[-1, column] = intercept - mean @ weights[:-1, column]
    return weights


def save_detector(weights: np.ndarray) -> None:
    save_archive(SHIPPED, _KIND, {"weights": weights.astype(np.float32)})
    _shipped.cache_clear()


@functools.cache
def _shipped() -> np.ndarray:
    return load_archive(SHIPPED, _KIND).arrays["weights"]


def _read(lines: np.ndarray, tones: np.ndarray, places: np.ndarray) -> np.ndarray:
    edge, tone = sample(lines, places), sample(tones, places)
    rough = np.log(np.column_stack([edge, tone[:, 3]]) + 0.01)
    return np.column_stack([rough, tone[:, :3].clip(-1.5, 1.5)]).ravel()


def _logistic(inputs: np.ndarray, answers: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize
    from scipy.special import expit

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = weights[:-1]
        odds = inputs @ slopes.astype(inputs.dtype) + weights[-1]
        errors = expit(odds) - answers
        cost = (np.logaddexp(0, odds) - answers * odds).sum() + _PENALTY / 2 * slopes @ slopes
        return cost, np.append(
            errors.astype(inputs.dtype) @ inputs + _PENALTY * slopes, errors.sum()
        )

    return minimize(loss, np.zeros(inputs.shape[1] + 1), jac=True, method="L-BFGS-B").x
