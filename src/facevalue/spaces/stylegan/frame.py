"""Where a face lies in a generator's image, when none can be found there."""

from facevalue.photos.face import Face
from facevalue.spaces.morph.mesh import mean_shape


def aligned_face(shape: tuple[int, ...]) -> Face:
    """The average face's landmarks in an FFHQ-aligned image of this shape."""
    height, width = shape[:2]
    return Face(mean_shape() * (width, height, width))
