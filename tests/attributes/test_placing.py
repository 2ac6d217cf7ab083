import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from facevalue.attributes import template
from facevalue.attributes.placing import fit_delineator, load_delineator
from facevalue.attributes.tem import read_tem
from facevalue.photos.find import choose_face
from facevalue.photos.opencv import cv2
from facevalue.photos.read import Photo, read_photo


@pytest.mark.parametrize("angles", [(20, 0, 0), (0, -35, 0), (-10, 25, 70)])
def test_tied_points_turn_with_the_head(angles):
    ties = load_delineator().ties
    turn = 150 * Rotation.from_euler("xyz", angles, degrees=True).as_matrix()
    expected = (ties.solid @ turn + 400)[:, :2]
    np.testing.assert_allclose(ties.points(ties.mesh @ turn + 400), expected, atol=1e-3)


def test_accuracy_on_london_faces_left_out_of_the_fit(data):
    """The full ten-fold figure is benchmarks/attributes_accuracy.py's; this fits on 51 faces."""
    examples = []
    for path in sorted((data / "london" / "neutral").glob("*.jpg")):
        pixels = cv2.resize(read_photo(path).pixels, (675, 675), interpolation=cv2.INTER_AREA)
        points = read_tem(path.with_suffix(".tem")) / 2
        examples.append((pixels, choose_face(Photo("", pixels)), points))
    fitted = fit_delineator([each for number, each in enumerate(examples) if number % 4])
    errors = np.mean(
        [
            np.linalg.norm(fitted.place(pixels, face) - points, axis=1)
            / np.linalg.norm(points[0] - points[1])
            for pixels, face, points in examples[::4]
        ],
        axis=0,
    )
    assert errors[:179].mean() < 0.042
    assert errors[template.INNER].mean() < 0.021
