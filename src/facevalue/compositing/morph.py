"""`morph`: the way from one face to another."""

import numbers
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from facevalue.compositing.standard import check_size, open_face, standard_picture
from facevalue.errors import UsageError
from facevalue.files import StrPath, refuse_overwrite
from facevalue.photos.collect import PhotoLike, Source, one_source
from facevalue.photos.mask import oval_mask
from facevalue.photos.opencv import cv2
from facevalue.photos.outputs import check_folder, name_outputs, without_earlier_results
from facevalue.photos.provenance import Provenance
from facevalue.photos.write import (
    ANIMATION_SUFFIXES,
    IMAGE_SUFFIXES,
    as_image,
    save_animation,
    save_image,
)
from facevalue.progress import progress_bar
from facevalue.spaces.morph.warp import warp
from facevalue.spaces.protocol import Picture
from facevalue.tables import write_rows

MAX_PIXELS = 2**29  # of all the steps together: 512 steps of 1024 px

_STEPS, _ANIMATION_STEPS = 11, 25


def morph(
    first: PhotoLike,
    second: PhotoLike,
    output: StrPath | None = None,
    *,
    steps: int | None = None,
    size: int = 1024,
    mask: bool = False,
    face: int | None = None,
) -> list[Image.Image]:
    """Even steps in shape and colour from one aligned face to the other, both ends included.

    `output` is a folder (11 steps by default), which gets PNGs and `manifest.csv`; a `.gif` or
    `.mp4` (25 steps); or an image, which gets the one step that lies halfway.
    """
    size, sources = check_size(size), [one_source(first), one_source(second)]
    suffix = "" if output is None or Path(output).is_dir() else Path(output).suffix.lower()
    shares = _shares(steps, size, suffix)
    if suffix in (*IMAGE_SUFFIXES, *ANIMATION_SUFFIXES):
        refuse_overwrite(output, (source.path for source in sources))
    elif output is not None:
        without_earlier_results(sources, check_folder(output), "morph")

    start, end = (standard_picture(*open_face(source, face), size) for source in sources)
    names = [Path(source.name).name for source in sources]

    def made(**details: Any) -> Provenance:
        recipe = {"source": names[0], "towards": names[1], "size": size, "mask": mask}
        return Provenance("composite", "morph", recipe | details)

    images = []
    for share in progress_bar(shares, label="Morphing"):
        pixels = _between(start, end, share)
        images.append(as_image(oval_mask(pixels) if mask else pixels, made(share=share)))

    if output is None:
        return images
    if suffix in ANIMATION_SUFFIXES:
        save_animation(images, output, made(steps=len(shares)), fps=16, bounce=True)
    elif suffix in IMAGE_SUFFIXES:
        save_image(images[0], output, made(share=shares[0]))
    else:
        files = _file_names(sources, Path(output), len(shares))
        for file, image, share in zip(files, images, shares, strict=True):
            save_image(image, Path(output, file), made(share=share))
        ends = {"source": sources[0].name, "towards": sources[1].name}
        rows = (ends | {"file": f, "share": s} for f, s in zip(files, shares, strict=True))
        columns = {"file": str, "source": str, "towards": str, "share": float}
        write_rows(rows, columns, Path(output, "manifest.csv"))
    return images


def _shares(steps: int | None, size: int, suffix: str) -> list[float]:
    """How much of the second face each step has."""
    still, animated = suffix in IMAGE_SUFFIXES, suffix in ANIMATION_SUFFIXES
    if steps is None:
        steps = 1 if still else _ANIMATION_STEPS if animated else _STEPS
    fewest, most = 1 + animated, MAX_PIXELS // max(size, 256) ** 2
    if not isinstance(steps, numbers.Integral) or not fewest <= steps <= most:
        raise UsageError(f"at this size, --steps must be from {fewest} to {most}, not {steps!r}")
    if still and steps > 1:
        raise UsageError(f"a {suffix} holds one step; write more to a folder, a .gif or an .mp4")
    return np.linspace(0, 1, steps).round(6).tolist() if steps > 1 else [0.5]


def _between(start: Picture, end: Picture, share: float) -> np.ndarray:
    if share in (0, 1):
        return (end if share else start).pixels
    shape = (1 - share) * start.face.landmarks + share * end.face.landmarks
    one, other = (warp(each.pixels, each.face.landmarks, shape) for each in (start, end))
    return cv2.addWeighted(one, 1 - share, other, share, 0)


def _file_names(sources: list[Source], folder: Path, count: int) -> list[str]:
    """`morph-00.png`, `morph-01.png`, ..., unless one of those is an input."""
    endings = [f"-{step:0{max(len(str(count - 1)), 2)}d}.png" for step in range(count)]
    stem = name_outputs([Source("morph", b""), *sources], folder, endings)[0][1]
    return [stem + ending for ending in endings]
