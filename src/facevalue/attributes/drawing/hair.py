"""Hair on the head and on the face."""

# ruff: noqa: RUF005  (a tuple added to an array is an offset)

import functools

import numpy as np

from facevalue.attributes import template as t
from facevalue.attributes.canvas import Mark, between, curve, line, mix
from facevalue.attributes.drawing.look import Look
from facevalue.attributes.template import span


def behind(look: Look) -> list[Mark]:
    """What falls behind the ears and the neck."""
    left, right = _falls(look)
    nape = (left[-1] + right[-1]) / 2 + (0, 0.08)
    outline = curve([*left[::-1], *_crown(look), *right, nape], closed=True)
    centre = outline.mean(axis=0)
    return [Mark(centre + (outline - centre) * 0.985, look.hair * 0.68)]


def in_front(look: Look, face: np.ndarray) -> list[Mark]:
    """The hair from the hairline outwards: a lock on either side of the parting."""
    (left_in, left_out), (right_in, right_out) = locks = [_lock(look, side) for side in (0, 1)]
    rim = curve([*left_out[:0:-1], *right_out[1:]])
    outline = np.vstack([curve(left_in), rim, curve(right_in)[::-1]])
    shine = mix(look.hair * 1.5, "#ffe9d0", 0.1)
    hairs = functools.partial(line, opacity=0.55, within=outline)
    marks = [
        Mark(outline + (0, 0.03), look.shade, opacity=0.75, blur=0.014, within=face),
        Mark(outline, look.hair),
    ]
    for edges in locks:
        inner, outer = (_evenly(curve(edge)) for edge in edges)
        marks.append(hairs((inner + outer)[2:22] / 2, (0.02, 0.16, 0), shine, blur=0.04))
        for share, start, end in ((0.2, 1, 26), (0.42, 4, 36), (0.62, 1, 20), (0.8, 6, 32)):
            strand = (inner * (1 - share) + outer * share)[start:end]
            marks.append(hairs(strand, (0, 0.014, 0.008, 0), look.hair * 0.62))
            marks.append(hairs(strand[2:-8] - (0, 0.028), (0, 0.011, 0), shine))
    return marks


def _lock(look: Look, side: int) -> tuple[np.ndarray, np.ndarray]:
    """The inner and outer edges of one side's hair, from the parting down."""
    p, long = look.points, look.hair_length
    crown, fall, inwards = _crown(look), _falls(look)[side], (1 - 2 * side, 1)
    if side:  # swept across the forehead
        sweep = [(0, 0.07 + 0.04 * long), (-0.02, 0.13 + 0.06 * long), (-0.01, 0.04), (-0.012, 0)]
        hairline, over = p[[139, 141, 143, 144]] + sweep, crown[2:]
    else:
        hairline = p[[136, 135, 134]] + [(0.02, 0.03), (0.005, 0.02), (0.015, 0)]
        over = crown[1::-1]

    top, _, lobe = p[t.EAR_ROOTS[side]]
    if long:  # over the ear, and on to the tip of its fall
        inner, outer = np.array([top, lobe, 0.4 * lobe + 0.6 * fall[-1], fall[-1]]), fall
        inner[:, 0] += inwards[0] * np.array([0.02, 0.005, -0.07, 0])
    else:  # round the ear, to a sideburn
        inner = top + np.array([(0.028, 0), (0.02, 0.08), (0, 0.125)]) * inwards
        tucked = top + np.array([(-0.05, -0.04), (-0.012, 0.03)]) * inwards
        outer = np.vstack([fall[0], tucked, inner[-1]])

    parting, root = 0.6 * p[137] + 0.4 * p[138] - (0, 0.01), 0.55 * crown[1] + 0.45 * crown[2]
    return np.vstack([parting, hairline, inner]), np.vstack([root, over, outer])


def on_face(look: Look, face: np.ndarray) -> list[Mark]:
    """Stubble is a shadow; a beard, with its moustache, fills the same place."""
    p = look.points
    jaw = curve(p[[110, *t.JAW, 113]])
    sides = [
        [
            p[root] + (0.04 * way, -0.1),
            p[lobe] + (0.08 * way, -0.01),
            (p[lobe] + p[smile]) / 2 + (0.02 * way, 0.06),
            p[corner] + (-0.075 * way, 0),
            (p[wing] + p[corner]) / 2 + (-0.03 * way, -0.025),
            p[groove] + (-0.02 * way, 0.005),
        ]
        for root, lobe, smile, corner, wing, groove, way in (
            (110, 111, 160, 87, 64, 170, 1),
            (113, 114, 163, 93, 69, 172, -1),
        )
    ]
    edge = curve([*sides[0], p[55] + (0, 0.035), *sides[1][::-1]])
    # Bare skin shows under the lip, on either side of a tuft.
    below = np.array(
        [(0, 0), (-0.02, 0.06), (0, 0.075), (0, 0.02), (0, 0.075), (0.02, 0.06), (0, 0)]
    )
    bare = between(p[[87, 96, 93]], curve(p[t.LOWER_LIP_BOTTOM] + below))
    colour = 0.85 * mix(look.hair, look.brow, 0.5)
    centre = jaw[[0, -1]].mean(axis=0)
    shaven = between(edge, centre + 1.2 * (jaw - centre))
    grown = between(edge, centre + (jaw - centre) * (1.012, 1 + 0.07 * look.beard))
    marks = [
        Mark(shaven, mix(colour, "#30343c", 0.3), 0.3 * look.stubble, blur=0.025, within=face),
        Mark(grown, colour, 0.85 * look.beard, blur=0.006),
        Mark(bare, look.skin, 0.8 * max(look.beard, look.stubble), blur=0.014),
    ]
    for number in range(8, len(jaw) - 8, 3):
        start = centre + (jaw[number] - centre) * (0.93 + 0.035 * (number % 2))
        whisker = np.linspace(start, start + (0.02 * np.sign(centre - start)[0], 0.06), 5)
        marks.append(line(whisker, (0, 0.008, 0), colour * 0.6, opacity=0.6 * look.beard))
    return marks


def _crown(look: Look) -> np.ndarray:
    """The top of the hair from left to right, [5, 2]."""
    p = look.points
    crown, hairline = p[span(149, 153)], p[[136, 137, 139, 141, 142]]
    away = crown - hairline
    return crown + 0.06 * away / np.linalg.norm(away, axis=1, keepdims=True)


def _falls(look: Look) -> list[np.ndarray]:
    """Each side's outer edge from the temple down, [4, 2]."""
    p, long, falls = look.points, look.hair_length, []
    for outwards, temple, ear in ((-1, 148, 109), (1, 154, 112)):
        end = p[ear, 1] + 0.2 + 1.25 * long
        heights = np.linspace(p[temple, 1], end, 4)
        widths = np.array([0.12, 0.09, 0.02, -0.09]) + long * np.array([0.08, 0.2, 0.26, 0.08])
        heights[2] = end - 0.2 * (end - heights[0])
        falls.append(np.column_stack([p[ear, 0] + outwards * widths, heights]))
    return falls


def _evenly(path: np.ndarray, count: int = 40) -> np.ndarray:
    along = np.append(0, np.linalg.norm(np.diff(path, axis=0), axis=1).cumsum())
    at = np.linspace(0, along[-1], count)
    return np.column_stack([np.interp(at, along, each) for each in path.T])
