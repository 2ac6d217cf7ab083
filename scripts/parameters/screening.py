"""The artefact detector: a ridge that tells sound faces from the same faces spoilt on purpose."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from facevalue import omi
from facevalue.archive import save_archive
from facevalue.generation.screening import FILE, KIND
from facevalue.photos.find import find_faces, refind_face
from facevalue.photos.opencv import cv2
from facevalue.photos.read import read_photo
from facevalue.spaces.morph.atlas import ramp
from facevalue.spaces.morph.donors import load_donors
from facevalue.spaces.morph.mesh import MOUTH, OVAL, region_mask
from facevalue.spaces.morph.sampling import sample_face
from facevalue.spaces.morph.warp import warp
from facevalue.spaces.protocol import Draw, Picture
from facevalue.stats.ridge import fit_ridge
from facevalue.traits.backbone import IDENTITY
from facevalue.traits.features import face_features
from facevalue.traits.model import load_model

FALSE_ALARMS = 0.03  # the share of sound faces that the detector may drop
_PAIRS = 400
_SEED = 4_000_000_000  # far from any that a user or a benchmark would choose
# Model-labelled from a contact sheet.
_SPECTACLED = (3, 9, 79, 102, 117, 156, 186, 233, 246, 254, 265, 273, 364, 412, 423, 534, 577, 609)

Random = np.random.Generator


def build() -> None:
    fit(np.array([[features(each) for each in pair[1:]] for pair in pairs(_SEED, range(_PAIRS))]))


def fit(both: np.ndarray) -> None:
    """From the features [pair, 2, d] of sound and of spoilt faces."""
    rows, spoilt = both.reshape(2 * len(both), -1), np.tile([0.0, 1.0], len(both))
    spread = rows.std(axis=0) + 1e-6
    ridge = fit_ridge(rows / spread, spoilt[:, None], groups=np.arange(len(rows)) // 2)
    threshold = np.quantile(ridge.left_out[::2], 1 - FALSE_ALARMS)
    arrays = {"weights": ridge.weights[:, 0] / spread, "intercept": ridge.intercept[0] - threshold}
    save_archive(
        FILE,
        KIND,
        {name: np.float32(array) for name, array in arrays.items()},
        {"backbone": IDENTITY},
    )
    print(f"It finds {np.mean(ridge.left_out[1::2] > threshold):.0%} of left-out faults")


def features(picture: Picture) -> np.ndarray:
    return face_features(picture.pixels, refind_face(picture.pixels, picture.face) or picture.face)


def pairs(seed: int, numbers: Iterable[int]) -> Iterator[tuple[str, Picture, Picture]]:
    """A kind of fault, a sound face, and the face with that fault. Every other face is a graft."""
    for number in numbers:
        random = np.random.default_rng([seed, number])
        if number % 2:
            sound = sample_face(Draw(seed, load_model(), number // 2)).code
        else:
            sound = _omi_face(random)
        name, spoil = list(FAULTS.items())[number // 2 % len(FAULTS)]
        yield name, sound, Picture(spoil(sound, random), sound.face)


def _omi_face(random: Random, stimuli: Sequence[int] = omi.STIMULI) -> Picture:
    while True:
        pixels = read_photo(omi.images([random.choice(stimuli)])[0]).pixels
        if faces := find_faces(pixels):
            return Picture(pixels, faces[0])


def _blotch(picture: Picture, random: Random) -> np.ndarray:
    """A drop of false colour on the head, as StyleGAN leaves."""
    spot = picture.face.landmarks[random.integers(468), :2]
    spot = spot + random.uniform(0, 0.4) * (spot - picture.face.landmarks[1, :2])
    noise = cv2.resize(random.random((24, 24, 4), np.float32), (1024, 1024))
    patch = ramp(_bump(spot, random.uniform(25, 60)) * (0.5 + noise[..., 3]), 0.4, 0.6)
    colour = 255 * (0.6 * random.random(3) + 0.4 * noise[..., :3])
    return _mix(picture.pixels, colour, patch * random.uniform(0.6, 1))


def _ghost(picture: Picture, random: Random) -> np.ndarray:
    """Another face's glasses or fringe, showing through."""
    donors = load_donors()
    if random.random() < 0.5:
        other = donors.picture(random.choice(np.flatnonzero(donors.fringe)))
    else:
        other = _omi_face(random, _SPECTACLED)
    ghost = warp(other.pixels, other.face.landmarks, picture.face.landmarks)
    inside = region_mask(picture.face.landmarks, [OVAL], ghost.shape, grow=-25, feather=12)
    return _mix(picture.pixels, ghost, inside * random.uniform(0.35, 0.6))


def _bend(picture: Picture, random: Random) -> np.ndarray:
    """An eye, the nose, the mouth or the outline pushed out of place."""
    spot = picture.face.landmarks[random.choice([159, 386, 1, 61, 291, 14, *OVAL[8:30:7]]), :2]
    angle, radius = random.uniform(0, 2 * np.pi), random.uniform(40, 65)
    push = random.uniform(1.1, 1.5) * radius * np.array([np.cos(angle), np.sin(angle)])
    lookup = (
        np.indices((1024, 1024))[::-1].transpose(1, 2, 0) + _bump(spot, radius)[..., None] * push
    )
    return cv2.remap(picture.pixels, lookup.astype(np.float32), None, cv2.INTER_CUBIC)


def _double(picture: Picture, random: Random) -> np.ndarray:
    """Two mouths or two eyes, a little apart; or teeth of the wrong colour."""
    pixels, landmarks = picture.pixels, picture.face.landmarks
    if np.linalg.norm(landmarks[13] - landmarks[14]) > 25 and random.random() < 0.5:
        teeth = region_mask(landmarks, [MOUTH], pixels.shape, feather=2)
        return _mix(
            pixels, pixels * (random.uniform(0.45, 0.7), 0.9, random.uniform(0.5, 1)), teeth
        )
    moved = np.roll(pixels, random.choice([-1, 1], 2) * random.integers((12, 5), 30), axis=(0, 1))
    spot = landmarks[random.choice([13, 159, 386]), :2]
    return _mix(pixels, moved, 0.5 * ramp(_bump(spot, 90), 0.2, 0.6))


def _misfit(picture: Picture, random: Random) -> np.ndarray:
    """A patch of another face, in its own light and colour."""
    other = _omi_face(random)
    part = warp(other.pixels, other.face.landmarks, picture.face.landmarks)
    spot = picture.face.landmarks[random.choice([159, 386, 4, 13, 50, 280]), :2]
    return _mix(picture.pixels, part, ramp(_bump(spot, random.uniform(55, 90)), 0.45, 0.65))


def _bump(centre: np.ndarray, radius: float) -> np.ndarray:
    across, down = np.exp(-0.5 * ((np.arange(1024) - centre[:, None]) / radius) ** 2)
    return np.outer(down, across).astype(np.float32)


def _mix(pixels: np.ndarray, other: np.ndarray, weight: np.ndarray) -> np.ndarray:
    weight = weight.astype(np.float32)
    return cv2.blendLinear(pixels, other.clip(0, 255).astype(np.uint8), 1 - weight, weight)


FAULTS: dict[str, Callable[[Picture, Random], np.ndarray]] = {
    "blotch": _blotch,
    "ghost": _ghost,
    "bend": _bend,
    "double": _double,
    "misfit": _misfit,
}
