"""Vector drawings of one kind of mark, a filled outline, which become SVG text or pixels alike."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from facevalue.photos.opencv import cv2

Colour = str | np.ndarray  # "#rrggbb", or RGB from 0 to 1

_STEPS = 8  # straight pieces between two points of a curve
_T = np.arange(_STEPS)[:, None] / _STEPS
_CATMULL_ROM = (
    _T ** np.arange(4) @ [[0, 2, 0, 0], [-1, 0, 1, 0], [2, -5, 4, -1], [-1, 3, -3, 1]] / 2
)
_FINE = 4  # samples across a pixel
_SUBPIXEL = 4  # bits


@dataclass(frozen=True, eq=False)
class Mark:
    outline: np.ndarray  # [n, 2], closed
    colour: Colour
    opacity: float = 1.0
    blur: float = 0.0  # a Gaussian's SD
    within: np.ndarray | None = None  # an outline to which the mark is cut


def curve(points: ArrayLike, *, closed: bool = False) -> np.ndarray:
    """A smooth line through points [n, 2], as many more points."""
    p = np.asarray(points, float)
    ends = (p[-1:], p[:2]) if closed else (2 * p[:1] - p[1:2], 2 * p[-1:] - p[-2:-1])
    padded = np.vstack([ends[0], p, ends[1]])
    fours = padded[np.arange(len(padded) - 3)[:, None] + np.arange(4)]
    pieces = (_CATMULL_ROM @ fours).reshape(-1, 2)
    return pieces if closed else np.vstack([pieces, p[-1:]])


def between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The outline of what lies between two lines that run the same way."""
    return np.vstack([first, second[::-1]])


def oval(
    centre: ArrayLike, width: float, height: float, squareness: float = 2, points: int = 40
) -> np.ndarray:
    """An ellipse with these half-axes, or with more `squareness` a rounded box."""
    angles = np.linspace(0, 2 * math.pi, points + 1)
    round_ = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.sign(round_) * abs(round_) ** (2 / squareness) * (width, height) + np.asarray(centre)


def disc(centre: ArrayLike, radius: float, colour: Colour, **style: Any) -> Mark:
    return Mark(oval(centre, radius, radius), colour, **style)


def line(path: np.ndarray, width: ArrayLike, colour: Colour, **style: Any) -> Mark:
    """A line along a path. Several widths are spread along it, so that it can taper."""
    widths = np.atleast_1d(width)
    if len(widths) > 1:
        profile = curve(np.column_stack([np.linspace(0, 1, len(widths)), widths]))
        widths = np.interp(np.linspace(0, 1, len(path)), *profile.T).clip(0)
    along = np.gradient(path, axis=0)
    normal = along[:, ::-1] * (1, -1) / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-12)
    side = normal * widths[:, None] / 2
    return Mark(between(path + side, path - side), colour, **style)


def stroke(points: ArrayLike, width: ArrayLike, colour: Colour, **style: Any) -> Mark:
    """A brush stroke that curves through a few points."""
    return line(curve(points), width, colour, **style)


def transformed(marks: Sequence[Mark], linear: np.ndarray, shift: ArrayLike) -> list[Mark]:
    """The marks turned and scaled by `linear` [2, 2], and then shifted."""
    scale = float(np.linalg.norm(linear[0]))
    return [
        replace(
            mark,
            outline=mark.outline @ linear + shift,
            within=None if mark.within is None else mark.within @ linear + shift,
            blur=mark.blur * scale,
        )
        for mark in marks
    ]


def to_svg(rows: Sequence[Sequence[Sequence[Mark]]], side: int, size: int) -> str:
    """Rows of drawings, each `side` units square and to be shown `size` pixels wide."""
    definitions: dict[str, str] = {}

    def link(key: str, tag: str, settings: str, content: str) -> str:
        # Named after their content, so that several drawings can stand in one page.
        definitions[key] = f'<{tag} id="{key}"{settings}>{content}</{tag}>'
        return f'"url(#{key})"'

    def element(mark: Mark) -> str:
        red, green, blue = (255 * rgb(mark.colour)).round().astype(int)
        text = f'<path d="{_path(mark.outline)}" fill="#{red:02x}{green:02x}{blue:02x}"'
        if mark.opacity < 1:
            text += f' opacity="{mark.opacity:.2f}"'
        if mark.blur:
            region = f' filterUnits="userSpaceOnUse" x="0" y="0" width="{side}" height="{side}"'
            blur = f'<feGaussianBlur stdDeviation="{mark.blur:.1f}"/>'
            text += " filter=" + link(f"blur{mark.blur:.1f}", "filter", region, blur)
        if mark.within is not None:
            path = _path(mark.within)
            key = f"clip{zlib.crc32(path.encode()):x}"
            text += " clip-path=" + link(key, "clipPath", "", f'<path d="{path}"/>')
        return text + "/>\n"

    body = "".join(
        f'<svg x="{x * side}" y="{y * side}" width="{side}" height="{side}">\n'
        f"{''.join(map(element, marks))}</svg>\n"
        for y, row in enumerate(rows)
        for x, marks in enumerate(row)
    )
    across, down = len(rows[0]), len(rows)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {across * side} {down * side}" '
        f'width="{across * size}" height="{down * size}" fill-rule="evenodd" '
        f'color-interpolation-filters="sRGB">\n<defs>{"".join(definitions.values())}</defs>\n'
        f"{body}</svg>\n"
    )


def paint(marks: Sequence[Mark], under: np.ndarray) -> np.ndarray:
    """The marks painted over a picture [height, width, 3], in whose pixels they are given."""
    picture = under.astype(np.float32)
    limit = np.array(picture.shape[1::-1])
    for mark in marks:
        margin = 3 * mark.blur + 1
        low = np.maximum(mark.outline.min(axis=0) - margin, -margin).astype(int)
        high = np.minimum(mark.outline.max(axis=0) + margin, limit + margin).astype(int) + 1
        start, end = low.clip(0, limit), high.clip(0, limit)
        if (end <= start).any() or mark.opacity <= 0:
            continue
        cover = _cover(mark.outline, low, high, mark.blur)
        cover = cover[start[1] - low[1] : end[1] - low[1], start[0] - low[0] : end[0] - low[0]]
        if mark.within is not None:
            cover = cover * _cover(mark.within, start, end)
        cover = cover * np.float32(mark.opacity)
        part = picture[start[1] : end[1], start[0] : end[0]]
        flat = np.zeros_like(part) + (255 * rgb(mark.colour)).astype(np.float32)
        part[:] = cv2.blendLinear(flat, part, cover, 1 - cover)
    return picture.round().clip(0, 255).astype(np.uint8)


def rgb(colour: Colour) -> np.ndarray:
    if isinstance(colour, str):
        return np.array(list(bytes.fromhex(colour[1:]))) / 255
    return colour.clip(0, 1)


def mix(first: Colour, second: Colour, share: float) -> np.ndarray:
    """The first colour with this share of the second."""
    return rgb(first) * (1 - share) + rgb(second) * share


def _cover(outline: np.ndarray, low: np.ndarray, high: np.ndarray, blur: float = 0) -> np.ndarray:
    """How much of each pixel of a box the outline covers."""
    width, height = high - low
    fine = 1 if blur > 3 else _FINE if max(width, height) < 1200 else 2
    mask = np.zeros((height * fine, width * fine), np.uint8)
    corners = np.round(((outline - low) * fine - 0.5) * 2**_SUBPIXEL).astype(np.int32)
    cv2.fillPoly(mask, [corners], 255, shift=_SUBPIXEL)
    while len(mask) > height:  # OpenCV halves much faster than it divides by four
        mask = cv2.resize(mask, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    cover: np.ndarray = mask * np.float32(1 / 255)
    if blur > 3:  # three box blurs are a Gaussian to the eye, at a cost that is not its width's
        box = 2 * round(blur - 0.5) + 1
        for _ in range(3):
            cover = cv2.blur(cover, (box, box))
        return cover
    return cv2.GaussianBlur(cover, (0, 0), blur) if blur else cover


def _path(outline: np.ndarray) -> str:
    return "M" + ("%.1f %.1f " * len(outline) % tuple(outline.ravel().tolist())) + "Z"
