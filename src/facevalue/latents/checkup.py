"""`check`: run the whole StyleGAN2 path on a checkpoint, and show what came of it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from facevalue.files import StrPath, refuse_overwrite
from facevalue.photos.align import align_face
from facevalue.photos.collect import PhotoLike
from facevalue.photos.find import choose_face, find_faces
from facevalue.photos.provenance import Provenance
from facevalue.photos.read import Photo, read_photo
from facevalue.photos.write import as_image, check_suffix, save_image
from facevalue.progress import progress_bar
from facevalue.spaces.stylegan import load_space
from facevalue.spaces.stylegan.heads import holding_steps, shipped_heads
from facevalue.traits.features import face_features
from facevalue.traits.model import load_model

if TYPE_CHECKING:
    from facevalue.photos.face import Face
    from facevalue.spaces.stylegan.space import StyleSpace

TRAITS = ("trustworthy", "dominant", "attractive", "age")

_SAMPLES = 12
_MOVED = 2  # samples that each trait is tried on
_ENOUGH_FACES = 0.75
_ENOUGH_SHIFT = 0.5  # SD between the two ends, which are a nominal 2 apart
_ENOUGH_DB = 25
_TILE, _CAPTION, _ACROSS = 256, 24, 6

Tile = tuple[np.ndarray, str]


@dataclass(frozen=True)
class Finding:
    name: str
    value: float | None  # None if it could not be measured
    passed: bool | None  # None where no value is wrong
    text: str


@dataclass(frozen=True, eq=False)
class Checkup:
    network: str
    findings: tuple[Finding, ...]
    sheet: Image.Image

    @property
    def passed(self) -> bool:
        return all(finding.passed is not False for finding in self.findings)


def check(
    checkpoint: StrPath = "ffhq",
    output: StrPath | None = None,
    *,
    photo: PhotoLike | None = None,
    face: int | None = None,
    invert_steps: int | None = None,
    invert_with: str | None = None,
) -> Checkup:
    """Whether a network draws faces, its directions move ratings and its images can be inverted.

    `output` gets the contact sheet. A `photo` is inverted and edited too.
    """
    read = None if photo is None else read_photo(photo)
    found = read and choose_face(read, face)
    if output is not None:
        check_suffix(output)
        refuse_overwrite(output, [checkpoint, read.path if read else None])
    space = load_space(checkpoint, steps=invert_steps, features=invert_with)

    findings, tiles, seeds = _samples(space)
    steps = None
    if len(seeds) >= _SAMPLES / 2:
        findings.append(_shipped(space))
        steps = _steps(space)
        for trait, step in progress_bar(steps.items(), label="Moving traits"):
            finding, row = _movement(space, trait, step, seeds[:_MOVED])
            findings.append(finding)
            tiles += row
    else:
        findings.append(Finding("directions", None, False, "not tried, for want of faces"))

    finding, row = _inversion(space, "own image", space.draw(space.latent(0)), _ENOUGH_DB)
    findings.append(finding)
    tiles += row
    if read and found:
        finding, row = _photo(space, read, found, steps)
        findings.append(finding)
        tiles += row

    provenance = Provenance("edited" if read else "generated", "check", {"model": space.name})
    sheet = as_image(_sheet(tiles), provenance)
    if output is not None:
        save_image(sheet, output, provenance)
    return Checkup(space.name, tuple(findings), sheet)


def _samples(space: "StyleSpace") -> tuple[list[Finding], list[Tile], list[int]]:
    """The finding, the pictures, and the seeds that show one face."""
    tiles, seeds = [], []
    for seed in progress_bar(range(_SAMPLES), label="Drawing"):
        pixels = space.draw(space.latent(seed))
        count = len(find_faces(pixels))
        tiles.append((pixels, f"seed {seed}" + ("" if count == 1 else f": {count} faces")))
        seeds += [seed] * (count == 1)
    share = len(seeds) / _SAMPLES
    text = f"{len(seeds)} of {_SAMPLES} samples show one face"
    return [Finding("faces", share, share >= _ENOUGH_FACES, text)], tiles, seeds


def _shipped(space: "StyleSpace") -> Finding:
    from facevalue.spaces.stylegan.directions import HOLDS

    heads, name = shipped_heads(), "shipped directions"
    if heads.width != space.generator.width:
        return Finding(name, None, None, "are for another network; this one gets its own")
    r = space.trait_directions.agreement(heads, load_model())
    verdict = "hold" if r >= HOLDS else "do not hold, so this network gets its own"
    return Finding(name, r, True if r >= HOLDS else None, f"{verdict} (r = {r:.2f})")


def _steps(space: "StyleSpace") -> dict[str, np.ndarray]:
    """One nominal SD of each trait, with nothing held: the paper's edit."""
    model = load_model().select(TRAITS)
    weights = space.trait_directions.weights(model, TRAITS)
    return {t: holding_steps(weights[:, [i]], model.sd[[i]])[0] for i, t in enumerate(TRAITS)}


def _movement(
    space: "StyleSpace", trait: str, step: np.ndarray, seeds: list[int]
) -> tuple[Finding, list[Tile]]:
    model = load_model().select([trait])
    tiles, scores = [], np.full((len(seeds), 3), np.nan)
    for row, seed in enumerate(seeds):
        for gain in (-1, 0, 1):
            pixels = space.draw(space.latent(seed) + gain * step)
            rating = "no face"
            if faces := find_faces(pixels):
                scores[row, gain + 1] = model.predict(face_features(pixels, faces[0]))[0]
                rating = f"{scores[row, gain + 1]:.0f}"
            tiles.append((pixels, f"perceived {trait} {gain:+d} SD: {rating}"))
    shift = float((scores[:, 2] - scores[:, 0]).mean() / model.sd[0])
    text = f"moves its perceived rating by {shift:+.2f} SD, of a nominal 2"
    if np.isnan(shift):
        return Finding(f"{trait} direction", None, False, "destroys the face"), tiles
    return Finding(f"{trait} direction", shift, shift >= _ENOUGH_SHIFT, text), tiles


def _inversion(
    space: "StyleSpace", what: str, pixels: np.ndarray, enough: float | None
) -> tuple[Finding, list[Tile]]:
    from facevalue.spaces.stylegan.inversion import psnr

    drawn = [space.draw(w) for w in (space.inverter.first_pass(pixels), space.invert(pixels))]
    first, last = (psnr(pixels, each) for each in drawn)
    captions = (what, f"first pass: {first:.1f} dB", f"inverted: {last:.1f} dB")
    text = f"{last:.1f} dB, from {first:.1f} after the first pass"
    finding = Finding(f"inversion of {what}", last, last >= enough if enough else None, text)
    return finding, list(zip([pixels, *drawn], captions, strict=True))


def _photo(
    space: "StyleSpace", photo: Photo, face: "Face", steps: dict[str, np.ndarray] | None
) -> tuple[Finding, list[Tile]]:
    aligned = align_face(photo.pixels, face, space.generator.resolution)
    finding, tiles = _inversion(space, "the photo", aligned, None)
    code = space.encode(photo, face)
    for trait, step in (steps or {}).items():
        edited = space.decode(code, step).pixels
        tiles.append((align_face(edited, face, _TILE), f"photo, +1 SD perceived {trait}"))
    return finding, tiles


def _sheet(tiles: list[Tile]) -> Image.Image:
    tall = _TILE + _CAPTION
    sheet = Image.new("RGB", (_ACROSS * _TILE, -(-len(tiles) // _ACROSS) * tall), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for number, (pixels, caption) in enumerate(tiles):
        x, y = number % _ACROSS * _TILE, number // _ACROSS * tall
        sheet.paste(
            Image.fromarray(pixels).resize((_TILE, _TILE), Image.Resampling.LANCZOS), (x, y)
        )
        pen.text((x + 4, y + _TILE + 3), caption, "black", font)
    return sheet
