"""The Psychomorph template: which of its 189 points outline what.

Points 0 to 178 are the 179 of Vernon et al. Left and right are as seen in the image. Where a
feature comes in two, the pair is (left, right) and each list is the mirror image of the other.
"""

import numpy as np

POINTS = 189
PAPER_POINTS = 179


def span(first: int, last: int) -> list[int]:
    """The points from `first` to `last`, both included, in either direction."""
    step = 1 if last >= first else -1
    return list(range(first, last + step, step))


PUPILS = ([0], [1])
IRISES = (span(2, 9), [10, *span(17, 11)])  # from the top, outwards first
UPPER_LIDS = (span(18, 22), span(27, 23))  # from the outer corner
LOWER_LIDS = ([18, 28, 29, 30, 22], [27, 33, 32, 31, 23])
EYES = ([*span(18, 22), 30, 29, 28], [*span(27, 23), 31, 32, 33])
CREASES = (span(34, 38), span(43, 39))
UNDER_EYES = (span(44, 46), span(49, 47))
BROWS = ([*span(71, 76), 84, 83], [*span(82, 77), 85, 86])  # from the outer end, over the top
NOSE_SIDES = (span(50, 54), span(56, 60))
NOSE_WINGS = (span(61, 65), span(66, 70))
NOSTRILS = ([65, 179, 180], [70, 182, 181])
EAR_ROOTS = (span(109, 111), span(112, 114))
EARS = (span(115, 119), span(120, 124))
SMILE_LINES = (span(158, 160), span(161, 163))
CHEEKBONES = (span(164, 166), span(167, 169))
PHILTRUM = ([170, 171], [172, 173])
NECK = ([126, 145, 183], [132, 157, 184])

# From the image's left to its right.
NOSE_BASE = [63, 64, 55, 69, 68]
UPPER_LIP_TOP = span(87, 93)
UPPER_LIP_BOTTOM = [87, *span(94, 98), 93]
LOWER_LIP_TOP = [87, *span(99, 103), 93]
LOWER_LIP_BOTTOM = [87, *span(104, 108), 93]
JAW = [111, *span(125, 133), 114]
CHIN = span(128, 130)
CHIN_CREASE = span(176, 178)
HAIRLINE = [109, *span(134, 144), 112]
OUTER_HEAD = span(145, 157)

# Closed outlines.
HEAD = [110, *JAW, 113, *HAIRLINE[::-1]]
NOSE = [*span(50, 52), *span(61, 64), 55, *span(69, 66), *span(58, 56)]
MOUTH = [*UPPER_LIP_TOP, *span(108, 104)]
UPPER_LIP = [*UPPER_LIP_TOP, *span(98, 94)]
LOWER_LIP = [*LOWER_LIP_TOP, *span(108, 104)]

INNER = [*span(0, 33), *span(50, 108)]  # eyes, brows, nose and lips

# The lines of a .tem file, in the order that the labs' own files have them.
LINES = (
    *([0, 0], [1, 1], [*span(2, 9), 2], [*span(10, 17), 10], span(18, 22), span(23, 27)),
    *([18, 28, 29, 30, 22], [23, 31, 32, 33, 27], span(34, 38), span(39, 43)),
    *(span(44, 46), span(47, 49), span(50, 55), [*span(56, 60), 55]),
    *([*span(61, 65), 179, 180, 55], [*span(66, 70), 182, 181, 55]),
    *(span(71, 76), span(77, 82), [71, 83, 84, 76], [77, 85, 86, 82]),
    *(UPPER_LIP_TOP, UPPER_LIP_BOTTOM, LOWER_LIP_TOP, LOWER_LIP_BOTTOM),
    *([109, 185, 110, 186, 111], [112, 187, 113, 188, 114]),
    *([109, *EARS[0], 111], [112, *EARS[1], 114], HAIRLINE, OUTER_HEAD),
    *(*SMILE_LINES, *CHEEKBONES, *PHILTRUM, [174, 175], CHIN_CREASE),
    *([126, 145], [132, 157], [145, 183, 184, 157]),
    *([111, 125, 126], span(126, 132), [132, 133, 114]),
)


_PAIRS = (
    *(PUPILS, IRISES, EYES, CREASES, UNDER_EYES, BROWS, NOSE_SIDES, NOSE_WINGS, NOSTRILS),
    *(EAR_ROOTS, EARS, SMILE_LINES, CHEEKBONES, PHILTRUM, NECK, ([185, 186], [187, 188])),
)
_ACROSS = (
    *(UPPER_LIP_TOP, UPPER_LIP_BOTTOM, LOWER_LIP_TOP, LOWER_LIP_BOTTOM),
    *(JAW, CHIN_CREASE, HAIRLINE, OUTER_HEAD),
)
_PARTNERS = {
    **{left: right for pair in _PAIRS for left, right in zip(*pair, strict=True)},
    **{line[i]: line[-1 - i] for line in _ACROSS for i in range(len(line) // 2)},
}
LEFT = [point for point in _PARTNERS if point < PAPER_POINTS]
RIGHT = [_PARTNERS[point] for point in LEFT]

MIRROR = np.arange(POINTS)  # each point's partner on the other side, or itself on the midline
MIRROR[[*_PARTNERS, *_PARTNERS.values()]] = [*_PARTNERS.values(), *_PARTNERS]


def mirrored(points: np.ndarray, width: float = 0) -> np.ndarray:
    """The points [..., 179 or 189, 2] of the mirror image of a photo this wide."""
    return points[..., MIRROR[: points.shape[-2]], :] * (-1, 1) + (width, 0)
