"""The one path from a face in a photo to its features: for fitting and for rating alike."""

import numpy as np

from facevalue.photos.align import align_face
from facevalue.photos.face import Face
from facevalue.photos.frames import Pyramid
from facevalue.traits.backbone import load_backbone
from facevalue.traits.tokens import SIZE


def face_features(pixels: np.ndarray | Pyramid, face: Face) -> np.ndarray:
    return load_backbone()(align_face(pixels, face, SIZE))
