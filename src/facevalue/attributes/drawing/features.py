"""Eyes, brows, nose, mouth and glasses."""

# ruff: noqa: RUF005  (a tuple added to an array is an offset)

import numpy as np

from facevalue.attributes import template as t
from facevalue.attributes.canvas import Mark, between, curve, disc, line, mix, oval, stroke
from facevalue.attributes.drawing.look import Look, ramp

_EYE_SIZE = (1.1, 1.26)  # eyes drawn to scale look small beside flat skin
_WHITE, _THROAT, _FRAME = "#fbf7f2", "#4a1c21", "#2b2d36"


def eye(look: Look, side: int) -> list[Mark]:
    centre, outwards = look.points[t.EYES[side]].mean(axis=0), 2 * side - 1
    p = centre + (look.points - centre) * _EYE_SIZE
    corner = t.UPPER_LIDS[side][-1]  # the template's takes in the tear duct, which is not white
    p[corner] += (0.016 * outwards, -0.012)
    upper, lower = curve(p[t.UPPER_LIDS[side]]), curve(p[t.LOWER_LIDS[side]])
    lower[:, 1] = np.maximum(lower[:, 1], upper[:, 1])
    opening, crease = between(upper, lower), curve(p[t.CREASES[side]])
    crease = 0.65 * crease + 0.35 * upper
    pupil, radius = p[side], 0.53 * np.ptp(p[t.IRISES[side], 0])
    pouch = p[t.LOWER_LIDS[side][:4]] + (0, 0.036)
    flick = curve([p[t.UPPER_LIDS[side][0]] + (0.02 * outwards, 0), *p[t.UPPER_LIDS[side][1:]]])
    return [
        line(crease, (0.03, 0.08, 0.07), look.shade, opacity=0.5, blur=0.022),
        stroke(pouch, (0, 0.016, 0), look.shade, opacity=0.25 + 0.3 * look.smile, blur=0.006),
        line(crease, (0, 0.007, 0.007, 0), look.ink, opacity=0.5),
        Mark(opening, _WHITE),
        disc(pupil, radius, look.iris * 0.45, within=opening),
        disc(pupil, 0.87 * radius, look.iris, within=opening),
        disc(pupil + (0, 0.4 * radius), 0.42 * radius, look.iris * 1.5, blur=0.008, within=opening),
        disc(pupil, 0.42 * radius, "#151012", within=opening),
        line(upper, 0.036, "#2a1618", opacity=0.28, blur=0.005, within=opening),
        disc(pupil + (0.33 * radius, -0.22 * radius), 0.19 * radius, "#ffffff", within=opening),
        line(lower, (0.008, 0.007, 0.004, 0.004), look.ink, opacity=0.75),
        line(flick - (0, 0.003), (0.003, 0.02, 0.018, 0.013, 0.004), look.lash),
    ]


def brow(look: Look, side: int) -> list[Mark]:
    tail, *top, head, inner, outer = look.points[t.BROWS[side]]
    # The template outlines the outermost hairs; a solid brow must be slimmer to look the same.
    over = np.array([tail, *top]) + np.outer((0, 0.014, 0.016, 0.012, 0.002), (0, 1))
    head = head + (0, 0.3 * (inner[1] - head[1]))
    outline = curve([*over, head, inner, outer, tail])
    return [
        Mark(outline, look.brow, opacity=0.35, blur=0.006),
        Mark(outline, look.brow, opacity=0.92),
    ]


def nose(look: Look) -> list[Mark]:
    p = look.points
    ridge = (p[t.NOSE_SIDES[0]] + p[t.NOSE_SIDES[1]]) / 2
    shaded = p[[50, 51, 52, 53, 61]] - [(0.03, 0.02), (0.025, 0), (0.025, 0), (0.04, 0), (0, 0)]
    lit = p[[57, 58, 66]] + [(0.025, 0), (0.03, 0), (0, 0)]
    tip = p[55] + [(-0.045, -0.011), (0, 0), (0.045, -0.011)]
    marks = [
        stroke(shaded, (0.01, 0.04, 0.05, 0.04), look.shade, opacity=0.55, blur=0.016),
        stroke(lit, (0.01, 0.03, 0.03), look.shade, opacity=0.25, blur=0.016),
        stroke(p[t.NOSE_BASE], (0.01, 0.05, 0.01), look.shade, opacity=0.7, blur=0.011),
        stroke(ridge[1:], (0.01, 0.03, 0.04), "#ffffff", opacity=0.14, blur=0.012),
        Mark(oval(ridge[-1] + (0.008, 0.01), 0.03, 0.02), "#ffffff", opacity=0.2, blur=0.01),
        stroke(tip, (0, 0.009, 0), look.ink, opacity=0.65),
    ]
    for *wing, outer in p[list(t.NOSE_WINGS)]:
        inner = outer + 0.6 * (p[55] - outer)
        nostril = [outer, (outer + inner) / 2 - (0, 0.013), inner]
        marks.append(stroke(wing, (0, 0.011, 0.011, 0.003), look.ink, opacity=0.8))
        marks.append(stroke(nostril, (0.004, 0.017, 0.002), look.ink * 0.85, opacity=0.85))
    return marks


def mouth(look: Look) -> list[Mark]:
    p = look.points
    lips = (t.UPPER_LIP_TOP, t.UPPER_LIP_BOTTOM, t.LOWER_LIP_TOP, t.LOWER_LIP_BOTTOM)
    top, upper, lower, bottom = (curve(p[each]) for each in lips)
    lower, bottom = _rounded(lower), _rounded(bottom)
    # A linear model can put the lower lip above the upper; then the lips are simply closed.
    middle = len(upper) // 2
    gap = lower[middle, 1] - upper[middle, 1]
    if closed := gap < 0.012:
        upper = lower = (upper + lower) / 2
    opening, dark = between(upper, lower), look.lip * (0.5, 0.36, 0.38)
    groove = [*p[list(t.PHILTRUM)].mean(axis=0), p[90]]
    gloss = (0.55 * lower + 0.45 * bottom)[17:-13]
    return [
        line(bottom[12:-12] + (0, 0.028), (0, 0.04, 0), look.shade, opacity=0.55, blur=0.013),
        stroke(groove, 0.035, look.shade, opacity=0.25, blur=0.008),
        Mark(between(top, bottom), look.lip),
        Mark(between(top, upper), look.lip * (0.9, 0.84, 0.85)),
        line(gloss, (0, 0.02, 0), "#ffffff", opacity=0.26, blur=0.005),
        *([] if closed else [Mark(opening, _THROAT), *_teeth(upper, lower, opening)]),
        line(lower, (0.006, 0.004, 0.006), dark, opacity=0.6),
        line(upper, (0.012, 0.008, 0.011 if closed else 0.005, 0.008, 0.012), dark),
        *(disc(corner, 0.016, look.ink, opacity=0.5, blur=0.008) for corner in p[[87, 93]]),
    ]


def _rounded(edge: np.ndarray) -> np.ndarray:
    """A lip's edge as one even arc between the corners, which the points give as a slight V."""
    x, y = edge.T
    across = np.clip(2 * (x - x[0]) / (x[-1] - x[0]) - 1, -1, 1)
    chord, arc = y[0] + (y[-1] - y[0]) * (across + 1) / 2, 1 - abs(across) ** 2.3
    return np.column_stack([x, chord + arc * 0.95 * (y - chord)[len(y) // 2]])


def _teeth(upper: np.ndarray, lower: np.ndarray, opening: np.ndarray) -> list[Mark]:
    middle = len(upper) // 2
    gap = lower[middle, 1] - upper[middle, 1]
    edge = upper + (lower - upper) * min(0.9, 0.085 / gap)
    tongue = oval(lower[middle], 0.12, 0.35 * gap)
    marks = [
        Mark(tongue, "#a8474e", opacity=ramp(gap, 0.09, 0.13), within=opening),
        Mark(between(upper[3:-3] - (0, 0.01), edge[3:-3]), _WHITE, within=opening),
    ]
    for step in (-17, -13, -7, 0, 7, 13, 17):
        split = np.linspace(upper[middle + step], edge[middle + step], 3)
        marks.append(line(split, (0.001, 0.005), "#b9a79c", opacity=0.45, within=opening))
    shadows = (
        disc(end, 0.05, _THROAT, opacity=0.75, blur=0.02, within=opening) for end in upper[[0, -1]]
    )
    return [*marks, *shadows]


def glasses(look: Look) -> list[Mark]:
    p = look.points
    left, right = p[list(t.EYES)].mean(axis=1) + [(-0.012, 0.022), (0.012, 0.022)]
    width = 0.385 * (right - left)[0]
    bridge = [left + (width, -0.04), (left + right) / 2 - (0, 0.065), right - (width, 0.04)]
    shape = oval((0, 0), width, 0.145, squareness=2.9)
    shape[:, 0] *= 1 - 0.45 * shape[:, 1]  # wider at the top
    marks = [stroke(bridge, 0.024, _FRAME)]
    for side, centre in enumerate((left, right)):
        lens = centre + shape
        rim = centre + np.vstack([shape * (1.06, 1.1) - (0, 0.004), shape * (0.97, 0.95)])
        hinge = centre + ((2 * side - 1) * 1.03 * width, -0.06)
        glint = centre + [(0, 0.2), (0.18, -0.2)]
        marks += [
            Mark(rim + (0, 0.018), look.shade, opacity=0.5, blur=0.008),
            Mark(lens, mix("#ffffff", "#bfe0f0", 0.6), opacity=0.1),
            line(glint, 0.05, "#ffffff", opacity=0.13, within=lens),
            line(np.linspace(hinge, p[t.EAR_ROOTS[side][0]] - (0, 0.03), 2), 0.026, _FRAME),
            Mark(rim, _FRAME),
        ]
    return marks
