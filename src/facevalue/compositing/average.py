"""`average`: the composite of many faces."""

import functools
import itertools
from pathlib import Path

import numpy as np
from PIL import Image

from facevalue.batch import run_batch
from facevalue.compositing.standard import (
    check_size,
    open_face,
    standard_picture,
    standard_shape,
    successes,
)
from facevalue.errors import FacevalueError
from facevalue.files import StrPath, refuse_overwrite
from facevalue.photos.collect import Photos, Source, collect
from facevalue.photos.face import Face
from facevalue.photos.mask import oval_mask
from facevalue.photos.opencv import cv2
from facevalue.photos.provenance import Provenance
from facevalue.photos.read import read_photo
from facevalue.photos.write import as_image, check_suffix, save_image
from facevalue.spaces.morph.atlas import blur
from facevalue.spaces.morph.mesh import OVAL, region_mask
from facevalue.spaces.morph.warp import warp

_NAMES_IN_RECIPE = 30
_BANDS = (0.001, 0.0025, 0.006)  # of the side: the σ at which each band of detail ends
_NEIGHBOURHOOD = 0.008  # of the side: the σ over which the strength of detail is taken
_MOST_GAIN = 3.0


def average(
    photos: Photos,
    output: StrPath | None = None,
    *,
    size: int = 1024,
    mask: bool = False,
    texture: bool = True,
    face: int | None = None,
) -> Image.Image:
    """Warp every face to their mean shape, and take the mean of the colours.

    Averaging smooths skin. `texture` brings its detail back towards the mean strength that it has
    in the photos (after Tiddeman, Burt & Perrett, 2001).
    """
    size, sources = check_size(size), list(collect(photos))
    if output is not None:
        check_suffix(output)
        refuse_overwrite(output, (source.path for source in sources))

    # Each photo is read twice, so that no more than a few are ever in memory.
    find = functools.partial(_find, face)
    with run_batch(find, sources, failed=_failure, label="Finding faces") as results:
        found: list[tuple[Source, Face]] = successes(results, "averaged")
    shape = sum(standard_shape(each, size) for _, each in found) / np.array(len(found))

    colour = np.zeros((size, size, 3))
    strength = np.zeros((len(_BANDS), size, size))
    fit = functools.partial(_fit, shape, size, texture)
    with run_batch(fit, found, failed=_stop, label="Averaging") as fitted:
        for pixels, detail in fitted:
            cv2.accumulate(pixels, colour)
            strength += detail
    mean = (colour / len(found)).astype(np.float32)
    if texture:
        mean += _lost_detail(mean, strength / len(found), shape)[..., None]
    pixels = mean.round().clip(0, 255).astype(np.uint8)
    pixels = oval_mask(pixels) if mask else pixels

    names = [Path(source.name).name for source, _ in found[:_NAMES_IN_RECIPE]]
    recipe = {"faces": len(found), "sources": names, "size": size, "mask": mask, "texture": texture}
    provenance = Provenance("composite", "average", recipe)
    if output is not None:
        save_image(pixels, output, provenance)
    return as_image(pixels, provenance)


def _find(number: int | None, source: Source) -> tuple[Source, Face] | str:
    try:
        return source, open_face(source, number)[1]
    except FacevalueError as error:
        return str(error)


def _fit(
    shape: np.ndarray, size: int, texture: bool, item: tuple[Source, Face]
) -> tuple[np.ndarray, np.ndarray | float]:
    """One face in the mean shape, and the strength of its detail if that is wanted."""
    picture = standard_picture(read_photo(item[0]), item[1], size)
    pixels = warp(picture.pixels, picture.face.landmarks, shape)
    return pixels, _strength(_bands(pixels)) if texture else 0.0


def _lost_detail(mean: np.ndarray, wanted: np.ndarray, shape: np.ndarray) -> np.ndarray:
    """The brightness to add to the face. Hair is left soft: its strands never line up."""
    bands = _bands(mean)
    gain = ((wanted + 0.05) / (_strength(bands) + 0.05)).clip(1, _MOST_GAIN)
    side = len(mean)
    inside = region_mask(shape, [OVAL], mean.shape, grow=-0.015 * side, feather=0.012 * side)
    return inside * ((gain - 1) * bands).sum(axis=0)


def _bands(pixels: np.ndarray) -> np.ndarray:
    """The detail in brightness, from fine to coarse: [band, size, size]."""
    grey = cv2.cvtColor(pixels.astype(np.float32), cv2.COLOR_RGB2GRAY)
    blurs = [grey, *(cv2.GaussianBlur(grey, (0, 0), sigma * len(grey)) for sigma in _BANDS)]
    return np.array([finer - coarser for finer, coarser in itertools.pairwise(blurs)])


def _strength(bands: np.ndarray) -> np.ndarray:
    return np.array([blur(abs(band), _NEIGHBOURHOOD * len(band)) for band in bands])


def _failure(source: Source, reason: str) -> str:
    return f"{source.name}: {reason}"


def _stop(item: tuple[Source, Face], reason: str) -> tuple[np.ndarray, float]:
    """By now the face is part of the mean shape, so it cannot be left out."""
    raise FacevalueError(_failure(item[0], reason))
