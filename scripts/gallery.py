"""Draw the pictures of the docs, and the example faces: `python scripts/gallery.py [NAME ...]`.

Every face is one that facevalue generates. With no name, all but the examples are drawn.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

import facevalue
from facevalue.photos.provenance import Provenance
from facevalue.photos.write import save_image

ROOT = Path(__file__).parents[1]
EXAMPLES = [ROOT / "examples" / f"face-{number}.jpg" for number in range(1, 5)]

EXAMPLE_SEEDS = (1382, 165, 1034, 2319)
SHIFTS = (-1, -0.5, 0, 0.5, 1)
# Each trait with an example face that has room to move along it.
CONTINUA = {
    "impressions": {"trustworthy": 1, "dominant": 0, "attractive": 2, "outgoing": 3},
    "appearance": {"age": 0, "gender": 1, "weight": 2},
}
STRIP = (
    {"trustworthy": -1, "dominant": 1, "outgoing": 0.5, "age": 0.5, "weight": 1},
    {"trustworthy": 1, "dominant": 0.5, "outgoing": 1, "age": 0.5, "weight": 1},
)

Tile = tuple[Image.Image, str]

_FONT = font_manager.findfont("DejaVu Sans")
_GAP, _CAPTION = 4, 26


def examples() -> None:
    for path, seed in zip(EXAMPLES, EXAMPLE_SEEDS, strict=True):
        (image,) = facevalue.generate(1, seed=seed, screen=False).images
        save_image(image, path, facevalue.inspect(image).provenance, quality=88)


def strip() -> None:
    """For the README: two faces, each moved along five traits."""
    rows = [
        [(Image.open(path), "original"), *(_edits(path, t, [by])[0] for t, by in moves.items())]
        for path, moves in zip(EXAMPLES, STRIP, strict=False)
    ]
    _save("strip", rows, 250)


def continua() -> None:
    for name, traits in CONTINUA.items():
        rows = [_edits(EXAMPLES[face], trait, SHIFTS) for trait, face in traits.items()]
        _save(name, rows, 280)


def generated() -> None:
    """The first faces of the default seed, none left out."""
    tiles = [(image, "") for image in facevalue.generate(24).images]
    _save("generated", [tiles[first : first + 6] for first in range(0, 24, 6)], 240)


def levels() -> None:
    rows = []
    for shift in (-1, 1):
        made = facevalue.generate(6, shift={"trustworthy": shift}, seed=1)
        rows.append(_captioned(made, "trustworthy"))
    _save("levels", rows, 240)


def composites() -> None:
    steps = facevalue.morph(*EXAMPLES[:2], steps=5)
    masked = facevalue.align(EXAMPLES, mask=True).images
    rows = [
        [(image, f"morph, {25 * step}%") for step, image in enumerate(steps)],
        [*((image, "align --mask") for image in masked), (facevalue.average(EXAMPLES), "average")],
    ]
    _save("composites", rows, 280)


def _edits(path: Path, trait: str, shifts: Sequence[float]) -> list[Tile]:
    return _captioned(facevalue.edit(path, shift={trait: shifts}), trait)


def _captioned(made: facevalue.Stimuli, trait: str) -> list[Tile]:
    """Each picture with the shift that it reached, which may be less than the one asked for."""
    results = zip(made.manifest[f"{trait}_reached"], made.manifest["limited"], strict=True)
    captions = [
        f"{trait} {f'{shift:+.1f}'.replace('-', '−')} SD{' (limit)' * bool(limited)}"
        if shift or limited
        else "original"
        for shift, limited in results
    ]
    return list(zip(made.images, captions, strict=True))


def _save(name: str, rows: Sequence[Sequence[Tile]], side: int) -> None:
    width, height = side + _GAP, side + (_CAPTION if rows[0][0][1] else _GAP)
    sheet = Image.new("RGB", (width * len(rows[0]) - _GAP, height * len(rows)), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.truetype(_FONT, 15)
    for row, tiles in enumerate(rows):
        for column, (image, caption) in enumerate(tiles):
            x, y = column * width, row * height
            sheet.paste(image.resize((side, side), Image.Resampling.LANCZOS), (x, y))
            pen.text((x + side / 2, y + side + 3), caption, "#222", font, anchor="ma")
    made = Provenance("generated", "scripts/gallery.py", {"picture": name})
    save_image(np.asarray(sheet), ROOT / "docs" / "images" / f"{name}.jpg", made, quality=87)


if __name__ == "__main__":
    pictures = {each.__name__: each for each in (strip, continua, generated, levels, composites)}
    for name in sys.argv[1:] or pictures:
        (pictures | {"examples": examples})[name]()
