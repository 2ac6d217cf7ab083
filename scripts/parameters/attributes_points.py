"""Learn where the template's points lie from the London faces (DeBruine & Jones, 2017)."""

import os
from pathlib import Path

import numpy as np

from facevalue.attributes import placing, template
from facevalue.photos.face import Face
from facevalue.photos.find import choose_face
from facevalue.photos.opencv import cv2
from facevalue.photos.read import Photo, read_photo

Example = tuple[np.ndarray, Face, np.ndarray]


def build() -> None:
    examples = [example for photo in london() for example in versions(photo)]
    placing.fit_delineator(examples).save(placing.SHIPPED)
    placing.load_delineator.cache_clear()


def london(pose: str = "neutral") -> list[Path]:
    return sorted((Path(os.environ["FACEVALUE_DATA"]) / "london" / pose).glob("*.jpg"))


def versions(path: Path) -> list[Example]:
    """The photo at half its size, its mirror image, and one of the two spoilt."""
    points = np.loadtxt(path.with_suffix(".tem"), skiprows=1, max_rows=template.POINTS) / 2
    pixels = cv2.resize(read_photo(path).pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    views = [(pixels, points), (cv2.flip(pixels, 1), template.mirrored(points, pixels.shape[1]))]
    clean = [(view, choose_face(Photo(path.name, view)), marks) for view, marks in views]
    random = np.random.default_rng(int(path.name[:3]))
    view, face, marks = clean[random.integers(2)]
    return [*clean, (spoilt(view, random), face, marks)]


def spoilt(pixels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """As a poorer photo would be: paler or grey, blurred, lit from one side, of other contrast."""
    values = pixels.astype(np.float32) / 255
    grey = values.mean(axis=2, keepdims=True)
    values = grey + random.choice([0, 0.6, 1, 1.3]) * (values - grey)
    side = 1 + random.uniform(-0.8, 0.8) * np.linspace(-1, 1, pixels.shape[1])[:, None]
    values = (values * side).clip(0, 1) ** random.uniform(0.7, 1.4)
    blurred = cv2.GaussianBlur(values, (0, 0), random.uniform(0.0005, 0.003) * len(pixels))
    return (255 * blurred).round().astype(np.uint8)
