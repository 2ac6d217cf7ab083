"""The OMI faces that `generate` may use, with their landmarks and what makes two of them match."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from parameters import screening
from scipy.spatial.distance import cdist

from facevalue import omi
from facevalue.archive import save_archive
from facevalue.photos.face import Face
from facevalue.photos.find import find_faces
from facevalue.photos.opencv import cv2
from facevalue.photos.read import read_photo
from facevalue.spaces.morph import mesh
from facevalue.spaces.morph.donors import FILE, KIND, SIDE
from facevalue.spaces.morph.graft import PARTS, part_weights
from facevalue.spaces.morph.warp import interpolate, warp

# Model-labelled from contact sheets.
UNFIT = {
    # Glasses too faint for `_frames_score`, or scraps of them.
    *(24, 96, 116, 153, 205, 208, 272, 304, 309, 346, 365),
    *(378, 386, 446, 474, 520, 648, 712, 739, 895, 930, 972),
    # Eyes shut or under hair, a tongue, ornaments, implausible headdress, or freakish light.
    *(6, 7, 22, 34, 41, 56, 91, 104, 150, 164, 200, 216, 222, 285, 294),
    *(305, 308, 331, 351, 358, 362, 369, 371, 374, 382, 390, 393, 396, 409, 432),
    *(443, 484, 486, 490, 493, 505, 547, 567, 599, 612, 619, 639, 710, 718, 752),
    *(756, 775, 816, 819, 835, 854, 856, 866, 868, 883, 891, 956, 994),
}
FRINGES = {  # hair or a hat on the brows
    *(5, 8, 11, 12, 15, 27, 37, 39, 44, 89, 93, 105, 113, 121, 124, 136, 142, 143),
    *(154, 155, 157, 174, 176, 191, 194, 198, 202, 204, 209, 211, 212, 220, 221, 225, 227, 229),
    *(231, 237, 241, 242, 243, 247, 249, 256, 259, 264, 266, 267, 275, 278, 280, 298, 303, 307),
    *(317, 320, 332, 334, 355, 359, 367, 388, 394, 395, 400, 404, 406, 419, 422, 425, 426, 430),
    *(435, 439, 440, 445, 449, 450, 451, 454, 469, 472, 473, 475, 479, 481, 488, 489, 497, 511),
    *(525, 528, 530, 532, 533, 536, 538, 539, 541, 542, 543, 546, 552, 576, 588, 592, 600, 601),
    *(614, 615, 620, 626, 628, 630, 631, 635, 637, 644, 651, 653, 654, 666, 674, 675, 683, 684),
    *(690, 696, 698, 701, 709, 719, 724, 728, 738, 754, 760, 761, 762, 769, 788, 790, 794, 796),
    *(804, 807, 822, 841, 844, 860, 864, 870, 874, 885, 888, 900, 907, 908, 910, 911, 918, 920),
    *(922, 939, 948, 951, 952, 985, 988, 992, 996, 999, 1001, 1004),
}
HARD_LIGHT = {  # shadows that no other face's light would explain
    *(15, 55, 75, 77, 87, 148, 159, 182, 183, 187, 194, 210, 256, 266),
    *(270, 275, 300, 301, 320, 328, 330, 379, 404, 431, 452, 471, 545, 569),
    *(606, 616, 627, 678, 720, 721, 809, 822, 893, 894, 928, 943, 953, 967),
}
ODD_MOUTHS = {  # caught in speech, or with broken teeth
    *(23, 45, 62, 63, 70, 121, 155, 185, 204, 220, 232, 255, 312, 315),
    *(334, 338, 465, 503, 513, 521, 546, 579, 593, 654, 663, 695, 697, 722),
    *(725, 754, 765, 788, 800, 841, 858, 901, 908, 911, 952, 962),
}
ODD_HOSTS = {  # a blotch, or something shapeless on or beside the head
    *(87, 100, 101, 183, 198, 275, 400, 549, 555, 563, 614, 637, 654, 673, 798, 949, 953, 977),
}
_WITHHELD = {"eyes": HARD_LIGHT | FRINGES, "nose": HARD_LIGHT, "mouth": HARD_LIGHT | ODD_MOUTHS}

MAX_YAW = 20  # degrees; beyond it the far cheek is too foreshortened to graft onto
_GLASSES = -2.19  # the `_frames_score` above which nearly every face wears them
_SHAPE_COMPONENTS = 128
_LOOK_COMPONENTS = 28
_SIZE = 256

# One unit of mismatch: in degrees, in points of the rating scales, in fractions of the frame, and
# in log brightness.
_POSE = (5.0, 8.0)
_RATINGS = {"age": 7, "gender": 11, "skin-color": 12, "weight": 22, "happy": 20, "hair-color": 45}
_RATINGS |= {"asian": 24, "black": 20}
_MOUTH_OPENING, _MOUTH_WIDTH = 0.02, 0.025
_COLOUR, _SHADING, _DETAIL = 0.2, 0.065, 0.2


def build() -> None:
    faces, textures = {}, {}
    for stimulus, path in zip(omi.STIMULI, omi.images(), strict=True):
        pixels = read_photo(path).pixels
        if found := find_faces(pixels):
            faces[stimulus] = face = max(found, key=lambda face: face.size)
            textures[stimulus] = texture(pixels, face)
    save(faces, textures)
    screening.build()


def texture(pixels: np.ndarray, face: Face) -> np.ndarray:
    """The face in the mean shape."""
    small = cv2.resize(pixels, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)
    return warp(small, face.landmarks * _SIZE / SIDE, mesh.mean_shape() * _SIZE)


def save(faces: dict[int, Face], textures: dict[int, np.ndarray]) -> None:
    stimuli = [
        stimulus
        for stimulus, face in faces.items()
        if stimulus not in UNFIT
        and abs(face.yaw) < MAX_YAW
        and _frames_score(textures[stimulus]) < _GLASSES
    ]
    shapes = np.array([faces[stimulus].landmarks for stimulus in stimuli])
    scores, components = _principal(shapes.reshape(len(shapes), -1), _SHAPE_COMPONENTS)
    looks = _looks(
        [faces[stimulus] for stimulus in stimuli],
        [textures[stimulus] for stimulus in stimuli],
        omi.means().loc[stimuli],
    )
    arrays = {
        "stimuli": np.array(stimuli, np.int16),
        "fringe": np.isin(stimuli, list(FRINGES)),
        "hosts": ~np.isin(stimuli, list(ODD_HOSTS)),
        "gives": np.array([~np.isin(stimuli, list(_WITHHELD[part])) for part in PARTS]),
        "mean_shape": shapes.mean(axis=0).astype(np.float32),
        "shape_scores": scores.astype(np.float16),
        "shape_components": components.astype(np.float16),
        "looks": looks.astype(np.float16),
        "rarity": np.array([_rarity(look) for look in looks], np.float16),
    }
    save_archive(FILE, KIND, arrays)


def _frames_score(texture: np.ndarray) -> float:
    """How strong the level edges are on the bridge of the nose and under the eyes."""
    brightness = cv2.GaussianBlur(np.log(texture.mean(axis=2, dtype=np.float32) + 12), (0, 0), 0.8)
    edges = abs(cv2.Sobel(brightness, -1, 0, 2))
    bridge = edges[108:130, 123:133].mean(axis=1).max()
    rims = [edges[134:156, left : left + 22].mean(axis=1).max() for left in (84, 150)]
    return float(np.log(bridge * np.mean(rims)))


def _looks(
    faces: Sequence[Face], textures: Sequence[np.ndarray], means: pd.DataFrame
) -> np.ndarray:
    """[part, 2, n, d], in units of mismatch."""
    landmarks = np.array([face.landmarks for face in faces]) / SIDE
    opening = np.linalg.norm(landmarks[:, 13] - landmarks[:, 14], axis=1) / _MOUTH_OPENING
    width = np.linalg.norm(landmarks[:, 61] - landmarks[:, 291], axis=1) / _MOUTH_WIDTH
    person = np.column_stack([means[list(_RATINGS)] / pd.Series(_RATINGS), opening / 2, width / 2])
    pose = np.array([(face.yaw, face.pitch) for face in faces]) / _POSE
    maps = np.array([_maps(texture) for texture in textures])  # [n, 32, 32, 5]
    maps = np.concatenate([maps, maps[:, :, ::-1]])
    whole = np.column_stack([np.tile(person, (2, 1)), np.concatenate([pose, pose * (-1, 1)])])

    looks = []
    for name, region in zip(PARTS, _regions(), strict=True):
        weight = (region / region.sum())[..., None]
        colour = (maps[..., :3] * weight).sum(axis=(1, 2))
        shading = (maps[..., :3] - colour[:, None, None]) * np.sqrt(weight / 3) / _SHADING
        detail = maps[..., 3:] * np.sqrt(weight / 2) / _DETAIL
        columns = [whole, colour / _COLOUR, shading.reshape(len(maps), -1)]
        columns.append(detail.reshape(len(maps), -1))
        if name == "mouth":
            columns.append(np.tile(np.column_stack([opening, width]), (2, 1)))
        looks.append(_principal(np.column_stack(columns), _LOOK_COMPONENTS)[0])
    return np.reshape(looks, (len(PARTS), 2, len(faces), -1))


def _rarity(look: np.ndarray) -> np.ndarray:
    """Each donor's mean mismatch with the ten hosts that it suits best, [n]."""
    mismatch = np.minimum(cdist(look[0], look[0]), cdist(look[1], look[0]))
    return np.sort(mismatch, axis=1)[:, 1:11].mean(axis=1)


def _maps(texture: np.ndarray) -> np.ndarray:
    """Coarse maps of log colour, and of the log strength of fine and of coarser detail."""
    colour = np.log(texture.astype(np.float32) + 16)
    blurs = [colour.mean(axis=2)]
    blurs += [cv2.GaussianBlur(blurs[0], (0, 0), sigma) for sigma in (1, 2.5)]
    detail = np.dstack([abs(blurs[0] - blurs[1]), abs(blurs[1] - blurs[2])])
    colour, detail = (
        cv2.resize(each, (32, 32), interpolation=cv2.INTER_AREA) for each in (colour, detail)
    )
    return np.dstack([colour, np.log(detail + 0.004)])


def _regions() -> np.ndarray:
    """The skin of each part and its surroundings, below any fringe: [part, 32, 32]."""
    points = mesh.surround(mesh.mean_shape() * _SIZE)
    values = np.zeros((len(points), len(PARTS)))
    values[: mesh.SURFACE] = part_weights(fringe=True)[: mesh.SURFACE]
    parts = interpolate(values, points, (_SIZE, _SIZE))
    features = [*mesh.EYES, *mesh.BROWS, mesh.LIPS]
    skin = 1 - 0.9 * mesh.region_mask(mesh.mean_shape() * _SIZE, features, parts.shape, grow=2)
    parts = cv2.GaussianBlur(parts, (0, 0), 5) * skin[..., None]
    return cv2.resize(parts, (32, 32), interpolation=cv2.INTER_AREA).clip(0).transpose(2, 0, 1)


def _principal(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The scores [n, count] and components [count, d] of a principal component analysis."""
    centred = rows - rows.mean(axis=0)
    vectors = np.linalg.eigh(centred @ centred.T)[1][:, : -count - 1 : -1]
    components = vectors.T @ centred
    components /= np.linalg.norm(components, axis=1, keepdims=True)
    return centred @ components.T, components
