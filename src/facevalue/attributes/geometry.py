"""Attributes 1 to 47, which follow from the 179 points alone. docs/attributes.md defines them."""

import math
from dataclasses import dataclass

import numpy as np

from facevalue.attributes import template as t
from facevalue.attributes.names import GEOMETRIC, KEYS
from facevalue.attributes.template import span
from facevalue.photos.frames import Frame

Indices = list[int]


@dataclass(frozen=True, eq=False)
class Shape:
    """A delineation without its place, size and tilt."""

    points: np.ndarray  # [179, 2]: level, in head sizes from their centroid, y downwards
    centre: np.ndarray  # in the photo's pixels
    size: float  # pixels: the mean distance between two points of the head's outline
    tilt: float  # degrees clockwise

    def frame(self, side: float, rise: float = 0) -> Frame:
        """A level square around the head, `side` head sizes wide and `rise` above its centroid."""
        angle = math.radians(self.tilt)
        x, y = self.centre + rise * self.size * np.array([math.sin(angle), -math.cos(angle)])
        return Frame(float(x), float(y), side * self.size, angle)


def level(points: np.ndarray) -> Shape:
    """Turn the points until the centroids of the left and the right ones are level."""
    places = points[: t.PAPER_POINTS] @ np.array([1, 1j])
    head, centre = places[t.HEAD], places.mean()
    size = np.abs(head[:, None] - head).sum() / (len(head) * (len(head) - 1))
    tilt = np.angle(places[t.RIGHT].mean() - places[t.LEFT].mean())
    places = (places - centre) * np.exp(-1j * tilt) / size
    flat = np.column_stack([places.real, places.imag])
    return Shape(flat, np.array([centre.real, centre.imag]), float(size), math.degrees(tilt))


def geometric_attributes(shape: Shape) -> np.ndarray:
    """The 47 values. Lengths are in head sizes, and an area is given as its square root."""
    # Every measure is written for the left side, and taken on the face and on its mirror image.
    left, right = (_Ruler(each).measures() for each in (shape.points, t.mirrored(shape.points)))
    values = {name: (left[name] + right[name]) / 2 for name in left}
    values["head_tilt"] = shape.tilt
    values["left_head_to_left_eye"] = left["left_head_to_left_eye"]
    values["right_head_to_right_eye"] = right["left_head_to_left_eye"]
    return np.array([values[name] for name in KEYS[GEOMETRIC]])


class _Ruler:
    def __init__(self, points: np.ndarray) -> None:
        self.points = points

    def measures(self) -> dict[str, float]:
        across, down, size = self.across, self.down, self.size
        eye, iris, brow, bridge = t.EYES[0], t.IRISES[0], t.BROWS[0], span(50, 60)
        height = down(span(138, 140), t.CHIN)
        jaw_top = self.points[[109, 112]].mean(axis=0)
        lowest = [self.points[outline, 1].max() for outline in (t.JAW, t.MOUTH)]
        whole_iris = math.sqrt(math.pi) * abs(across([4], [8])) / 2
        return {
            "head_area": size(t.HEAD),
            "head_height": height,
            "head_width": across(*t.EAR_ROOTS),
            "orientation_front_profile": abs(across(t.HEAD, bridge)),
            "orientation_up_down": down(t.HEAD, bridge),
            "eyebrow_area": size(brow),
            "eyebrow_height": down([73, 74], [83, 84]),
            "eyebrow_width": across([71], [75, 76]),
            "eyebrow_gradient": self.slope([73, 74, 75, 76, 83, 84]),
            "eye_area": size(eye),
            "iris_area": size(iris),
            "eye_height": down(span(19, 21), span(28, 30)),
            "eye_width": across([18], [22]),
            "percent_iris": 100 * (size(iris) / whole_iris) ** 2 if whole_iris else 0.0,
            "nose_area": size(t.NOSE),
            "nose_height": down([50, 56], [55]),
            "nose_width": across([62, 63], [67, 68]),
            "nose_curve": self.curve([64, 55, 69]),
            "nose_flare": down([65], [63, 64]),
            "jaw_height": down([111, 114], t.CHIN),
            "jaw_gradient": self.slope(span(127, 129)),
            "jaw_deviation": float(np.linalg.norm(self.points[t.JAW] - jaw_top, axis=1).std()),
            "chin_curve": self.curve(span(127, 131)),
            "mouth_area": size(t.MOUTH),
            "mouth_height": down(span(89, 91), span(105, 107)),
            "top_lip_height": down(span(88, 92), span(94, 98)),
            "bottom_lip_height": down(span(99, 103), span(104, 108)),
            "mouth_width": across([87], [93]),
            "mouth_gap": down(span(94, 98), span(99, 103)),
            "top_lip_curve": self.curve(t.UPPER_LIP_BOTTOM),
            "bottom_lip_curve": self.curve(t.LOWER_LIP_TOP),
            "noseline_separation": across(*t.PHILTRUM),
            "cheekbone_position": down(t.CHEEKBONES[0], t.CHIN) / height,
            "cheek_gradient": math.degrees(math.atan2(down([110], [126]), across([110], [126]))),
            "eye_gradient": -self.slope(t.UNDER_EYES[0]),
            "eyes_position": down(eye, t.CHIN) / height,
            "eyebrows_position": down(brow, t.CHIN) / height,
            "mouth_position": down(t.MOUTH, t.CHIN) / height,
            "nose_position": down(t.NOSE_BASE, t.CHIN) / height,
            "eye_separation": across(*t.EYES),
            "eyes_to_mouth_distance": down(eye, t.UPPER_LIP_TOP),
            "eyes_to_eyebrows_distance": down([83, 84, 76], span(19, 21)),
            "left_head_to_left_eye": across([109], [18]),
            "mouth_to_chin_distance": float(lowest[0] - lowest[1]),
            "mouth_to_nose_distance": down(t.NOSE_BASE, span(88, 92)),
        }

    def across(self, start: Indices, end: Indices) -> float:
        """From one centroid rightwards to another."""
        return float(self.points[end, 0].mean() - self.points[start, 0].mean())

    def down(self, start: Indices, end: Indices) -> float:
        return float(self.points[end, 1].mean() - self.points[start, 1].mean())

    def size(self, outline: Indices) -> float:
        """The square root of a polygon's area."""
        x, y = self.points[outline].T
        return math.sqrt(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2)

    def slope(self, line: Indices) -> float:
        """Of the line of best fit; positive when it falls towards the right."""
        return self._leading_coefficient(line, 1)

    def curve(self, line: Indices) -> float:
        """The squared term of the parabola of best fit; positive when its ends turn up."""
        return -self._leading_coefficient(line, 2)

    def _leading_coefficient(self, line: Indices, degree: int) -> float:
        x, y = self.points[line].T
        return float(np.linalg.lstsq(np.vander(x - x.mean(), degree + 1), y)[0][0])
