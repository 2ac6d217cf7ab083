"""The whole portrait, back to front."""

# ruff: noqa: RUF005  (a tuple added to an array is an offset)

import math

import numpy as np

from facevalue.attributes import template as t
from facevalue.attributes.canvas import (
    Mark,
    between,
    curve,
    line,
    mix,
    oval,
    paint,
    stroke,
    transformed,
)
from facevalue.attributes.drawing import features, hair
from facevalue.attributes.drawing.look import Look

_SIDE = 2.9  # of the picture, in head sizes
_CENTRE = np.array([0, 0.06])
_PAPER, _HALO, _SHIRT = "#f4efe7", "#dce7e8", "#3f6178"


def portrait(look: Look, size: int) -> list[Mark]:
    """The marks of a square picture `size` wide."""
    face = curve(look.points[t.HEAD], closed=True)
    head = [
        *(mark for side in (0, 1) for mark in _ear(look, side) if not look.hair_length),
        *_skin(look, face),
        *_lines_of_age(look),
        *hair.on_face(look, face),
        *features.nose(look),
        *features.mouth(look),
        *(mark for side in (0, 1) for mark in features.eye(look, side) + features.brow(look, side)),
        *hair.in_front(look, face),
        *(features.glasses(look) if look.glasses else ()),
    ]
    pivot = look.points[[126, 132]].mean(axis=0)
    turn = _rotation(look.tilt)
    marks = [
        Mark(oval(_CENTRE, _SIDE, _SIDE), _PAPER),
        Mark(oval(_CENTRE, 0.47 * _SIDE, 0.47 * _SIDE, points=240), _HALO),
        *transformed(hair.behind(look), turn, pivot - pivot @ turn),
        *_body(look, pivot, (face - pivot) @ turn + pivot),
        *transformed(head, turn, pivot - pivot @ turn),
    ]
    scale = size / _SIDE
    shown = [mark for mark in marks if mark.opacity > 0.005]
    return transformed(shown, scale * np.eye(2), size / 2 - scale * _CENTRE)


def painted(look: Look, size: int) -> np.ndarray:
    """The portrait's pixels [size, size, 3]."""
    return paint(portrait(look, size), np.zeros((size, size, 3), np.uint8))


def _rotation(degrees: float) -> np.ndarray:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def _body(look: Look, pivot: np.ndarray, face: np.ndarray) -> list[Mark]:
    """Neck and shoulders, which stay upright."""
    half = 0.41 * np.ptp(look.points[[145, 157], 0])
    x, y = look.points[[145, 157], 0].mean(), look.points[129, 1]

    def both_sides(*right: tuple[float, float]) -> list[np.ndarray]:
        return [curve(np.array(right) * (way, 1) + (x, y)) for way in (-1, 1)]

    neck = between(
        *both_sides(
            (half + 0.03, -0.6),
            (half, -0.15),
            (half + 0.01, 0.05),
            (half + 0.1, 0.185),
            (half + 0.2, 0.3),
            (half, 0.6),
        )
    )
    left, right = both_sides(
        (half + 0.07, 0.15),
        (half + 0.4, 0.31),
        (half + 0.74, 0.47),
        (half + 0.92, 0.78),
        (half + 0.96, 1.2),
    )
    collar = curve(
        [left[0], (x - 0.76 * half, y + 0.34), (x, y + 0.43), (x + 0.76 * half, y + 0.34), right[0]]
    )
    shirt = np.vstack([left[::-1], collar, right])
    return [
        Mark(neck, mix(look.skin, look.shade, 0.2)),
        Mark(face + (-0.02, 0.13), look.shade, opacity=0.9, blur=0.02, within=neck),
        Mark(shirt, _SHIRT),
        line(collar, 0.11, mix(_SHIRT, "#000000", 0.2), within=shirt),
    ]


def _ear(look: Look, side: int) -> list[Mark]:
    top, middle, lobe = look.points[t.EAR_ROOTS[side]]
    inwards = np.array([0.05 - 0.1 * side, 0])
    rim = look.points[t.EARS[side]]
    outline = curve([top + inwards + (0, 0.04), *rim, lobe + inwards])
    fold = curve(middle + (np.array([top + (0, 0.03), *rim[:4]]) - middle) * (0.68, 0.78))
    return [
        Mark(outline, mix(look.skin, look.shade, 0.3)),
        Mark(oval(middle + (0, 0.02), 0.06, 0.09), look.shade * 0.9, blur=0.012, within=outline),
        line(fold, (0, 0.014, 0.012, 0), look.ink, opacity=0.45, within=outline),
    ]


def _lines_of_age(look: Look) -> list[Mark]:
    p = look.points
    brows = p[[72, 74, 79, 81]]
    lines = [brows + up * (p[139] - brows.mean(axis=0)) for up in (0.22, 0.38, 0.54)]
    for side, outwards in enumerate(((-1, 1), (1, 1))):
        corner, lips = p[t.UPPER_LIDS[side][0]], p[t.UPPER_LIP_TOP[-side]]
        for fan in (-0.02, 0.015, 0.05):
            lines.append(corner + np.linspace((0.04, fan / 2), (0.12, 1.4 * fan), 3) * outwards)
        lines.append(p[t.LOWER_LIDS[side]] + np.outer((0.05, 0.08, 0.085, 0.07, 0.03), (0, 1)))
        lines.append(lips + np.array([(0.015, 0.01), (0.04, 0.09), (0.04, 0.19)]) * outwards)
        lines.append(p[[t.NOSE_WINGS[side][0], *t.SMILE_LINES[side]]])
    return [
        mark
        for each in lines
        for mark in (
            stroke(each, (0, 0.026, 0), look.shade, opacity=0.55 * look.lines, blur=0.008),
            stroke(each, (0, 0.007, 0), look.ink, opacity=0.5 * look.lines),
        )
    ]


def _skin(look: Look, face: np.ndarray) -> list[Mark]:
    p = look.points
    centre = face.mean(axis=0)
    # Light comes from the upper right, so the shadow is what a smaller face moved there leaves.
    lit = centre + (face - centre) * (0.9, 0.99) + (0.035, -0.03)
    marks = [
        Mark(face, mix(look.skin, look.shade, 0.62)),
        Mark(lit, look.skin, blur=0.045, within=face),
        Mark(
            oval((p[139] + p[50] + p[56]) / 3 + (0.06, -0.08), 0.24, 0.1),
            "#ffffff",
            opacity=0.12,
            blur=0.06,
        ),
        Mark(oval(p[174] + (0.02, 0.03), 0.08, 0.035), "#ffffff", opacity=0.12, blur=0.025),
        line(curve(p[t.JAW]), (0, 0.012, 0.014, 0.012, 0), look.ink, opacity=0.35, within=face),
    ]
    for side in (0, 1):
        apple = p[t.CHEEKBONES[side][1:]].mean(axis=0)
        fold = curve(
            [
                (p[t.NOSE_WINGS[side][1]] + p[t.SMILE_LINES[side][0]]) / 2,
                *p[t.SMILE_LINES[side][1:]],
            ]
        )
        marks += [
            Mark(
                oval(apple, 0.13, 0.085),
                look.lip,
                opacity=0.26 + 0.14 * look.smile,
                blur=0.05,
                within=face,
            ),
            line(
                fold,
                (0.01, 0.035, 0.01),
                look.shade,
                opacity=0.1 + 0.5 * look.smile,
                blur=0.012,
                within=face,
            ),
            line(fold, (0, 0.009, 0), look.ink, opacity=0.45 * look.smile, within=face),
        ]
    return marks
