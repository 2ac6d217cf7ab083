"""A head in a photo, taken apart once into what every render of it needs."""

import functools
from dataclasses import dataclass

import numpy as np

from facevalue.photos.align import ffhq_frame
from facevalue.photos.face import Face
from facevalue.photos.frames import Frame, Pyramid
from facevalue.photos.networks import person_mask
from facevalue.photos.opencv import cv2
from facevalue.spaces.morph import atlas
from facevalue.spaces.morph.atlas import blur, lightness, masked_mean, ramp, to_log, zones
from facevalue.spaces.morph.mesh import EYES, OVAL, REACH, mean_shape, surround
from facevalue.spaces.morph.segment import skin_and_hair
from facevalue.spaces.morph.warp import interpolate, warp

GRID = 384  # pixels across the FFHQ frame on which smooth fields are worked out
BANDS = (0.0014, 0.004, 0.011)  # σ in frames, below which lie pores, wrinkles and folds

_SOFTNESS = (0.2, 0.24, 0.28, 0.39, 0.5), (0.0045, 0.003, 0.002, 0.001, 0)  # from blurring photos
_EDGE = cv2.BORDER_REPLICATE


@dataclass(frozen=True)
class Box:
    """Whole pixels of a picture."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, points: np.ndarray, margin: float, shape: tuple[int, ...]) -> "Box":
        limit = np.array(shape[1::-1])
        low = np.floor(points[:, :2].min(axis=0) - margin).clip(0, limit - 1)
        high = np.ceil(points[:, :2].max(axis=0) + margin).clip(low + 1, limit)
        return cls(*map(int, (*low, *high)))

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    def inside(self, points: np.ndarray) -> np.ndarray:
        """Points [n, 2] of the picture, counted from the box's corner."""
        return points[:, :2] - (self.left, self.top)


class Head:
    """The part of a photo that an edit may touch. Each piece is worked out when first needed.

    There are three pictures of it: `pixels`, at the photo's resolution; the grid, which is the
    same view at a fixed size; and the atlas.
    """

    def __init__(self, photo: np.ndarray, face: Face) -> None:
        self.face, self.frame = face, ffhq_frame(face)
        oval = face.landmarks[OVAL, :2]
        self.box = Box.around(oval.mean(0) + REACH * (oval - oval.mean(0)), 0, photo.shape)
        self.pixels = photo[self.box.slices]
        size = np.array(self.box.size)
        self.grid_size = tuple(
            (size * GRID / self.frame.side).round().astype(int).clip(16).tolist()
        )
        self.to_grid = self.grid_size / size

    def on_grid(self, points: np.ndarray) -> np.ndarray:
        return self.box.inside(points) * self.to_grid

    def unwrap(self, image: np.ndarray) -> np.ndarray:
        """An image on the grid, as an image on the atlas."""
        return cv2.remap(image, self._grid_of_atlas, None, cv2.INTER_LINEAR, None, _EDGE)

    def wrap(self, image: np.ndarray) -> np.ndarray:
        """An image on the atlas, as an image on the grid that is zero beyond the atlas."""
        return cv2.remap(image, self._atlas_of_grid, None, cv2.INTER_LINEAR)

    @functools.cached_property
    def coordinates(self) -> np.ndarray:
        """Each pixel's own column and row, [height, width, 2]."""
        return cv2.merge(
            np.meshgrid(*(np.arange(side, dtype=np.float32) for side in self.box.size))
        )

    @functools.cached_property
    def colours(self) -> np.ndarray:
        """Log colours on the grid."""
        small = self.pixels
        while small.shape[1] > 2 * self.grid_size[0]:
            small = cv2.resize(small, (small.shape[1] // 2, small.shape[0] // 2 or 1))
        return to_log(cv2.resize(small, self.grid_size))

    @functools.cached_property
    def texture(self) -> np.ndarray:
        """Log colours on the atlas."""
        return self.unwrap(self.colours)

    @functools.cached_property
    def places(self) -> np.ndarray:
        """Each grid pixel's place on the atlas, as fractions of it, [height, width, 2]."""
        points = surround(self.on_grid(self.face.landmarks))
        return interpolate(surround(mean_shape()), points, self.grid_size[::-1])

    @functools.cached_property
    def skin_and_hair(self) -> tuple[np.ndarray, np.ndarray]:
        """Masks on the grid, which fade out before its edge, unless that is the photo's."""
        x, y = self.box.inside(np.array([[self.frame.x, self.frame.y]]))[0]
        view = Frame(x, y, 1.5 * self.frame.side, self.frame.angle)
        person = person_mask(Pyramid(self.pixels).cut(view, 256))
        person = cv2.warpAffine(person, view.matrix(256) * self.to_grid[:, None], self.grid_size)
        skin, hair = skin_and_hair(self.colours, self.places, person)
        fade = ramp(self._ovals, 0.97 * REACH, 0.84 * REACH)
        return skin * fade, hair * fade

    @functools.cached_property
    def widening(self) -> np.ndarray:
        """The flow on the grid, in the photo's pixels, that widens the neck by a frame a side."""
        across, down = self.places[..., 0] - 0.5, self.places[..., 1]
        share = ramp(self._ovals, 0.97, 1.15) * ramp(self._ovals, 0.95 * REACH, 1.5)
        # Beside the far cheek of a turned head there is no neck, only background.
        far = ramp(-np.sign(across) * self.face.yaw, 4, 16)
        share *= np.tanh(across / 0.15) * ramp(down - 0.14 * far, 0.7, 0.87)
        span = np.subtract(*self.face.landmarks[[EYES[1][0], EYES[0][0]], :2])
        outwards = (self.frame.side * span / np.hypot(*span)).astype(np.float32)
        return blur(share, 0.012 * GRID)[..., None] * outwards

    @functools.cached_property
    def skin_tone(self) -> np.ndarray:
        """The mean log colour of the cheeks and nose, [3]."""
        return masked_mean(self.texture, zones().cheeks)

    @functools.cached_property
    def hair_tone(self) -> np.ndarray:
        return masked_mean(self.colours, self.skin_and_hair[1] ** 2 + 1e-6)

    @functools.cached_property
    def is_monochrome(self) -> bool:
        """Whether the face is in greys, or in one tint such as sepia: its lips are no redder."""
        colours = self.texture[zones().core > 0.5][::5].astype(float)
        curve = np.vander(colours.mean(axis=1) - colours.mean(), 4)
        redness = colours[:, 0] - colours[:, 1]
        return float(np.std(redness - curve @ np.linalg.lstsq(curve, redness)[0])) < 0.015

    @functools.cached_property
    def glasses(self) -> float:
        """How surely the face wears glasses, from 0 to 1."""
        return float(ramp(atlas.glasses_score(self.texture), 0.16, 0.26))

    @functools.cached_property
    def face_box(self) -> Box:
        """The face and throat within `pixels`."""
        points = self.box.inside(self.face.landmarks)
        return Box.around(points, 0.08 * self.frame.side, self.pixels.shape)

    @functools.cached_property
    def bands(self) -> list[np.ndarray]:
        """The log lightness of `face_box`, split by `BANDS` from fine to coarse."""
        finer, bands = to_log(lightness(self.pixels[self.face_box.slices])), []
        for sigma, before in zip(BANDS, (0, *BANDS), strict=False):
            coarser = blur(finer, (sigma**2 - before**2) ** 0.5 * self.frame.side)
            bands.append(finer - coarser)
            finer = coarser
        return bands

    @functools.cached_property
    def softness(self) -> float:
        """The σ, in frames, by which the photo is out of focus, from the eyes' finest detail."""
        eyes = self.face_box.inside(self.box.inside(self.face.landmarks[EYES[0] + EYES[1]]))
        around = Box.around(eyes, 0.01 * self.frame.side, self.bands[0].shape).slices
        finest, next_finest = (band[around].std() + 1e-6 for band in self.bands[:2])
        return float(np.interp(finest / next_finest, *_SOFTNESS))

    def over_face(self, image: np.ndarray) -> np.ndarray:
        """An image on the grid, enlarged to `face_box`."""
        (across, down), box = self.to_grid, self.face_box
        matrix = [
            [across, 0, (box.left + 0.5) * across - 0.5],
            [0, down, (box.top + 0.5) * down - 0.5],
        ]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, np.array(matrix), box.size, flags=flags, borderMode=_EDGE)

    def unwrap_face(self, image: np.ndarray, size: int) -> np.ndarray:
        """An image of `face_box`, on an atlas of this size."""
        points = self.face_box.inside(self.box.inside(self.face.landmarks))
        return warp(image, points, mean_shape() * size, (size, size))

    @functools.cached_property
    def _ovals(self) -> np.ndarray:
        """How far each grid pixel lies from the face's centre: about 1 on its outline."""
        return np.hypot((self.places[..., 0] - 0.5) / 0.272, (self.places[..., 1] - 0.59) / 0.33)

    @functools.cached_property
    def _atlas_of_grid(self) -> np.ndarray:
        return self.places * atlas.SIZE - 0.5

    @functools.cached_property
    def _grid_of_atlas(self) -> np.ndarray:
        points = surround(self.on_grid(self.face.landmarks)) - 0.5
        return interpolate(points, surround(mean_shape() * atlas.SIZE), (atlas.SIZE,) * 2)
