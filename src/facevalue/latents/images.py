"""From photos to latents, and from latents to images."""

import itertools
import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from facevalue.editing.manifest import write_manifest
from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath, refuse_overwrite
from facevalue.photos.align import align_face
from facevalue.photos.collect import Photos, collect
from facevalue.photos.find import choose_face
from facevalue.photos.frames import Frame, Pyramid
from facevalue.photos.outputs import check_folder
from facevalue.photos.provenance import Provenance
from facevalue.photos.read import read_photo
from facevalue.photos.stimuli import Stimuli
from facevalue.photos.write import as_image, save_image
from facevalue.progress import progress_bar
from facevalue.spaces.stylegan import load_space
from facevalue.spaces.stylegan.npy import FOLDER_LATENTS, check_npy_path, read_latents, save_array

_COLUMNS = {"file": str, "source": str, "gain": float, "model": str}


def invert(
    photos: Photos,
    output: StrPath | None = None,
    *,
    checkpoint: StrPath,
    face: int | None = None,
    aligned: bool = False,
    invert_steps: int | None = None,
    invert_with: str | None = None,
) -> np.ndarray:
    """Each photo's latent in W+, [photos, layers, width]. A run that is stopped resumes.

    `aligned` takes square images as they are, and looks for no face in them.
    """
    if output is not None:
        check_npy_path(output)
    sources = collect(photos)
    space = load_space(checkpoint, steps=invert_steps, features=invert_with)
    size = space.generator.resolution

    def square(source: Any) -> np.ndarray:
        photo = read_photo(source)
        height, width = photo.pixels.shape[:2]
        if not aligned:
            return align_face(photo.pixels, choose_face(photo, face), size)
        if height != width:
            raise FacevalueError(f"{photo.name} is not square, so it is not aligned")
        return Pyramid(photo.pixels).cut(Frame(width / 2, width / 2, width), size)

    for source in sources:  # rows cannot be left out, so a bad photo is found before the long work
        square(source)
    latents = np.array(
        [space.invert(square(each)) for each in progress_bar(sources, label="Photos")]
    )
    if output is not None:
        save_array(output, latents)
    return latents


def render_latents(
    latents: StrPath | ArrayLike,
    output: StrPath | None = None,
    *,
    checkpoint: StrPath,
    direction: StrPath | ArrayLike | None = None,
    gains: Sequence[float] | None = None,
    noise: str | None = None,
) -> Stimuli:
    """Draw each latent, in W or W+, or else `latent + gain * direction` for each of the gains.

    The folder `output` gets PNGs, `manifest.csv` and `latents.npy`.
    """
    if (direction is None) != (gains is None):
        raise UsageError("--direction and --gains go together")
    if gains is not None and not (len(gains) and all(map(math.isfinite, gains))):
        raise UsageError("--gains takes numbers, such as -3,0,3")
    folder = None if output is None else check_folder(output)
    files = [each for each in (latents, direction) if isinstance(each, str | os.PathLike)]
    refuse_overwrite(folder and folder / FOLDER_LATENTS, files)
    space = load_space(checkpoint, noise=noise)
    values = _fitting(read_latents(latents), space.generator, "latents")
    step = np.float32(0) if direction is None else _one_direction(direction, space.generator)
    if values.ndim < np.ndim(step) + 1:
        values = values[:, None]

    rows, images = [], []
    name = Path(latents).name if isinstance(latents, str | os.PathLike) else "array"
    pairs = list(itertools.product(range(len(values)), dict.fromkeys(gains or [0])))
    for number, gain in progress_bar(pairs, label="Drawing"):
        latent = values[number] + gain * step
        row = {"source": f"{name} row {number}", "gain": float(gain), "model": space.name}
        provenance = Provenance("generated", "latents render", row)
        pixels = space.draw(latent, number)
        file = f"{number:04d}.png" if gains is None else f"{number:04d}_{gain:+}.png"
        if folder:
            save_image(pixels, folder / file, provenance)
        else:
            images.append(as_image(pixels, provenance))
        rows.append(row | {"file": folder and file, "latent": latent.tolist()})
    if folder:
        write_manifest(rows, _COLUMNS, folder)
    return Stimuli(rows, _COLUMNS, tuple(images))


def _one_direction(direction: StrPath | ArrayLike, generator: Any) -> np.ndarray:
    """[width], or [layers, width] from a file that gives each layer its own."""
    rows = read_latents(direction)
    if len(rows) == generator.num_ws and rows.ndim == 2:
        rows = rows[None]
    if len(rows) > 1:
        raise FacevalueError(f"the direction holds {len(rows)} vectors; give one")
    return _fitting(rows, generator, "direction")[0]


def _fitting(values: np.ndarray, generator: Any, what: str) -> np.ndarray:
    width, layers = generator.width, generator.num_ws
    if values.shape[1:] not in ((width,), (1, width), (layers, width)):
        raise FacevalueError(
            f"the shape of the {what} is {list(values.shape)}, "
            f"but this network takes [n, {width}] or [n, {layers}, {width}]"
        )
    return values
