"""A new face from the eyes of one face, the nose of another and the mouth of a third, on a fourth.

Averaging faces blurs skin, doubles teeth and makes everyone look alike. Here each pixel keeps one
donor's detail, and only the slow changes of light and skin colour come from the host.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facevalue.photos.align import ffhq_frame
from facevalue.photos.face import Face
from facevalue.photos.opencv import cv2
from facevalue.spaces.morph import mesh
from facevalue.spaces.morph.atlas import ramp
from facevalue.spaces.morph.pose import find_pose
from facevalue.spaces.morph.warp import interpolate, resample
from facevalue.spaces.protocol import Picture

PARTS = ("eyes", "nose", "mouth")

_COARSE = 4  # masks and light are worked out on a copy this many times smaller
_LIGHT = 0.028  # of the picture's side: the σ over which the host's light replaces a donor's
_OUTLINE_SHARE = 0.6  # how far the host's outline gives way to the donors'
_STRAY = 0.22  # a difference in log brightness that skin does not show, but stray hair does
# How much of the skin's overall change reaches teeth and eyeballs.
_WHITES_TINT, _WHITES_BRIGHTNESS = 0.8, 0.5
_MOST_TINT = 0.06  # a larger difference in tint is one of skin, not of light
_LIPS = 0.7  # how far the lips take on the colour of the host's
_BLACK = 6  # added before the logarithm, which would blow up the noise in shadows
_LOG = np.log(np.arange(256, dtype=np.float32) + _BLACK)


@dataclass(frozen=True, eq=False)
class _Zones:
    """Soft masks on the coarse copy of the face."""

    parts: np.ndarray  # [part, height, width]
    skin: np.ndarray  # without what is a donor's own: eyes, brows, lips, and most of a moustache
    rim: np.ndarray  # the skin near the outline, where hair may lie
    lips: np.ndarray
    whites: np.ndarray  # the openings of eyes and mouth


def graft(host: Picture, donors: Sequence[Picture], *, fringe: bool = False) -> Picture:
    """The host with a part from each donor, in the order of `PARTS`. All are aligned alike.

    A host with a `fringe` keeps the brows that lie under it.
    """
    shape = _mixed_shape(host.face, [donor.face for donor in donors], fringe)
    points = mesh.surround(shape, host.face.landmarks)
    pixels = _reshaped(host, points, host.pixels.shape)

    corner = (shape[:, :2].min(axis=0) // _COARSE).clip(0).astype(int) * _COARSE
    end = (shape[:, :2].max(axis=0) // _COARSE).astype(int) * _COARSE
    window = pixels[corner[1] : end[1], corner[0] : end[0]]
    base = cv2.LUT(window, _LOG)
    coarse_base = _shrink(base)
    zones = _zones(shape, points, corner, coarse_base.shape, fringe)

    result = base.copy()
    for donor, mask in zip(donors, zones.parts, strict=True):
        part = cv2.LUT(_reshaped(donor, points - corner, window.shape), _LOG)
        difference = coarse_base - _shrink(part)
        light, stray = _relight(difference, zones.skin, len(pixels))
        light = _spare_features(light, difference, zones)
        change = part + _enlarge(light) - base
        result += change * _enlarge(mask * (1 - zones.rim * stray))[..., None]
    window[:] = (cv2.exp(result) - (_BLACK - 0.5)).clip(0, 255)
    return Picture(pixels, Face(shape))


@functools.cache
def part_weights(fringe: bool = False) -> np.ndarray:
    """How much each landmark belongs to each part, [478, 3]. The rest of it is the host's."""
    y = mesh.mean_shape()[:, 1]
    top = ramp(y, 0.415, 0.445) if fringe else ramp(y, 0.335, 0.375)
    # Hair often lies on the cheeks, so only the eyes and brows reach out near the outline.
    outer_eyes = ramp(abs(y - 0.44), 0.1, 0.05)
    inside = ramp(_depth() + 0.027 * outer_eyes, 0.04, 0.085)
    return _shares() * (top * inside)[:, None]


@functools.cache
def _shares() -> np.ndarray:
    """The whole face divided among the parts, [478, 3]. The numbers are places on the mean face."""
    x, y = mesh.mean_shape()[:, :2].T
    aside = abs(x - 0.5)
    nose = (1 - ramp(aside - 0.42 * (y - 0.48), 0.03, 0.075)) * ramp(y, 0.455, 0.51)
    nose *= ramp(y, 0.68, 0.655)
    mouth = ramp(y, 0.55, 0.63)
    return np.column_stack([(1 - nose) * (1 - mouth), nose, (1 - nose) * mouth])


@functools.cache
def _depth() -> np.ndarray:
    """How far inside the outline each landmark of the mean face lies, [478]."""
    points = mesh.mean_shape()[:, :2].astype(np.float32)
    return np.array([cv2.pointPolygonTest(points[mesh.OVAL], each, True) for each in points])


def _mixed_shape(host: Face, donors: Sequence[Face], fringe: bool) -> np.ndarray:
    """Each part in its donor's own shape, turned as the host's head is, and aligned as the host."""
    inside = _OUTLINE_SHARE + (1 - _OUTLINE_SHARE) * ramp(_depth(), 0, 0.08)
    below_hair = ramp(mesh.mean_shape()[:, 1], *((0.3, 0.46) if fringe else (0.22, 0.38)))
    weights = _shares() * (inside * below_hair)[:, None]
    pose = find_pose(host.landmarks)
    changes = [find_pose(donor.landmarks).shape - pose.shape for donor in donors]
    shape = host.landmarks + np.einsum("lp,plc->lc", weights, changes) @ pose.matrix
    return ffhq_frame(host).to_photo(ffhq_frame(Face(shape)).from_photo(shape))


def _reshaped(picture: Picture, points: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A smooth warp. On a turned head's far side the triangles fold, and would leave notches."""
    height, width = shape[:2]
    moves = mesh.surround(picture.face.landmarks) - points
    flow = interpolate(moves, points / _COARSE, (height // _COARSE, width // _COARSE))
    lookup = _enlarge(cv2.GaussianBlur(flow, (0, 0), 2))
    lookup += np.indices((height, width), np.float32)[::-1].transpose(1, 2, 0)
    return resample(picture.pixels, lookup, cv2.BORDER_REFLECT)


def _zones(
    shape: np.ndarray, points: np.ndarray, corner: np.ndarray, size: tuple[int, ...], fringe: bool
) -> _Zones:
    values = np.zeros((len(points), len(PARTS) + 1))
    values[: mesh.SURFACE] = np.column_stack([part_weights(fringe), _depth()])[: mesh.SURFACE]
    spread = cv2.GaussianBlur(interpolate(values, (points - corner) / _COARSE, size), (0, 0), 1.2)
    masks, depth = spread[..., :-1].transpose(2, 0, 1), spread[..., -1]
    landmarks = (shape[:, :2] - corner) / _COARSE
    outlines = [*mesh.EYES, *mesh.BROWS, mesh.LIPS]
    features = mesh.region_mask(landmarks, outlines, size, grow=1.5, feather=1)
    moustache = mesh.region_mask(landmarks, [mesh.LIPS], size, grow=11, feather=2)
    skin = (masks.sum(axis=0) * 4).clip(0, 1) * (1 - features) * (1 - 0.6 * moustache)
    whites = mesh.region_mask(landmarks, [*mesh.EYES, mesh.MOUTH], size, grow=0.5, feather=0.7)
    lips = mesh.region_mask(landmarks, [mesh.LIPS], size, feather=0.8) * (1 - whites)
    return _Zones(masks, skin, ramp(depth, 0.1, 0.06), lips, whites)


def _relight(difference: np.ndarray, skin: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    """The smooth part of the difference between two skins, and where one of them is not skin."""
    stray = np.zeros_like(skin)
    for _ in range(2):
        weight = (skin * (1 - stray) + 1e-4)[..., None]
        both = np.concatenate([difference * weight, weight], axis=2)
        both = cv2.GaussianBlur(both, (0, 0), _LIGHT * side / _COARSE)
        light = both[..., :3] / both[..., 3:]
        rest = cv2.GaussianBlur(abs(difference - light).mean(axis=2), (0, 0), 2)
        stray = ramp(rest, 0.6 * _STRAY, 1.4 * _STRAY)
    # On the rim, falling back on the host does no harm, so a few strands are reason enough.
    strands = cv2.dilate(ramp(rest, 0.3 * _STRAY, 0.6 * _STRAY), np.ones((5, 5), np.uint8))
    return light, cv2.GaussianBlur(strands, (0, 0), 2)


def _spare_features(light: np.ndarray, difference: np.ndarray, zones: _Zones) -> np.ndarray:
    """With the change of the skin around them, lips could glow, and teeth and eyes turn green."""
    lips = np.average(difference, axis=(0, 1), weights=zones.lips)
    skin = np.average(light, axis=(0, 1), weights=zones.skin)
    tint = (_WHITES_TINT * (skin - skin.mean())).clip(-_MOST_TINT, _MOST_TINT)
    whites = tint + _WHITES_BRIGHTNESS * skin.mean()
    # Red lips taken far towards brown would get green highlights.
    lips = lips.mean() + (lips - lips.mean()).clip(-2 * _MOST_TINT, 2 * _MOST_TINT)
    light = light + _LIPS * zones.lips[..., None] * (lips - light)
    return light + zones.whites[..., None] * (whites - light)


def _shrink(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, None, fx=1 / _COARSE, fy=1 / _COARSE, interpolation=cv2.INTER_AREA)


def _enlarge(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, None, fx=_COARSE, fy=_COARSE, interpolation=cv2.INTER_LINEAR)
