"""What the morphable model is fitted to: each OMI face's shape, colours and fine detail."""

from dataclasses import dataclass

import numpy as np

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import blur, masked_mean, zones
from facevalue.spaces.morph.basis import DETAIL_SIZE
from facevalue.spaces.morph.head import Head
from facevalue.spaces.morph.pose import find_pose


@dataclass(frozen=True, eq=False)
class Measures:
    """Of one face. Maps hold the left half of the atlas, averaged with the right."""

    shape: np.ndarray  # [478, 3]
    colour: np.ndarray  # [height, width, 3]: log colours, less the skin's tone
    seen: np.ndarray  # [height, width]: how far the skin is free of hair and glasses
    detail: np.ndarray  # [height, width, band]: log amplitudes
    tone: np.ndarray  # [3]
    hair: np.ndarray  # [3]
    turn: np.ndarray  # yaw and pitch, in degrees


def measure(head: Head) -> Measures:
    zone = zones()
    seen = np.maximum(zone.core, head.unwrap(head.skin_and_hair[0]))
    seen *= 1 - zone.glasses * (head.glasses > 0.2)
    tone = masked_mean(head.texture, zone.cheeks)
    amplitudes = np.dstack([np.log(abs(band) + 0.003) for band in head.bands])
    detail = head.unwrap_face(blur(amplitudes, 0.006 * head.frame.side), 2 * DETAIL_SIZE)
    return Measures(
        shape=find_pose(head.face.landmarks).departure,
        colour=fold(head.texture - tone).astype(np.float16),
        seen=fold(seen).astype(np.float16),
        detail=fold(cv2.resize(detail, (DETAIL_SIZE, DETAIL_SIZE))),
        tone=tone,
        hair=head.hair_tone,
        turn=np.array([head.face.yaw, head.face.pitch]),
    )


def fold(image: np.ndarray) -> np.ndarray:
    half = image.shape[1] // 2
    return (image[:, :half] + image[:, : half - 1 : -1]) / 2
