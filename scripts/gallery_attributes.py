"""Draw the docs' pictures of points, explanations and cartoons, from the example faces."""

from pathlib import Path

import numpy as np
from PIL import Image

import facevalue
from facevalue.attributes.delineate import draw_points
from facevalue.photos.provenance import Provenance
from facevalue.photos.read import read_photo
from facevalue.photos.write import save_image
from facevalue.traits.names import FACTORS

ROOT = Path(__file__).parents[1]
EXAMPLES = sorted((ROOT / "examples").glob("*.jpg"))


def save(name: str, command: str, pixels: np.ndarray | Image.Image, width: int) -> None:
    image = Image.fromarray(np.asarray(pixels))
    image.thumbnail((width, width), Image.Resampling.LANCZOS)
    save_image(image, ROOT / "docs" / "images" / name, Provenance("drawn", command), quality=86)


if __name__ == "__main__":
    points = facevalue.delineate(EXAMPLES[:2])["points"]
    overlays = map(draw_points, (read_photo(path).pixels for path in EXAMPLES), points)
    save("points.jpg", "delineate", np.hstack(list(overlays)), 1200)
    save("explain.jpg", "explain", facevalue.explain(EXAMPLES[2]).image, 1400)
    rows = [
        facevalue.cartoon(shift={factor: [-2.5, -1, 0, 1, 2.5]}, size=280) for factor in FACTORS
    ]
    save("cartoons.jpg", "cartoon", np.vstack([row.image for row in rows]), 1400)
    pairs = [
        np.vstack([Image.open(path).resize((280, 280)), facevalue.cartoon(path, size=280).image])
        for path in EXAMPLES
    ]
    save("likenesses.jpg", "cartoon", np.hstack(pairs), 1120)
