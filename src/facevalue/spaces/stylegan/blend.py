"""Carrying an edit from the generator's drawing of a face over to the photo itself.

A reconstruction is only a likeness. So the photo is moved as the drawing moved, and given the
drawing's change of colour; it keeps its own identity, detail and size. Only where the edit shows
something new, such as teeth, do the generator's pixels take over.
"""

import numpy as np

from facevalue.photos.frames import Frame
from facevalue.photos.opencv import cv2

_FLOW_SIZE = 256  # pixels: too few to see the generator's noise, which stays put as a face moves
_NEW = (16, 40)  # grey levels that motion leaves unexplained: from the same thing to a new one


def blend(photo: np.ndarray, frame: Frame, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The photo, changed inside the frame as `before` changed into `after`."""
    size = max(len(before), _FLOW_SIZE)
    before, after = (_resize(image, size) for image in (before, after))
    flow = _flow(after, before)
    grid = np.stack(np.meshgrid(*[np.arange(size, dtype=np.float32)] * 2), axis=-1)
    moved = cv2.remap(before, grid + flow, None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
    change = cv2.GaussianBlur(after.astype(np.float32) - moved, (0, 0), size / 1024)

    # An oval around the head, which fades out before the frame's edge.
    radius = np.linalg.norm((grid + 0.5) / size * 2 - 1, ord=3, axis=-1, keepdims=True)
    inside = _ramp(radius, 0.98, 0.8)
    new = inside * _novelty(change)
    added = (inside - new) * change + new * after
    return _apply(photo, frame, inside * flow, 1 - new, added)


def _flow(after: np.ndarray, before: np.ndarray) -> np.ndarray:
    """For each pixel of `after`, the way to where it was, [size, size, 2]."""
    grey = [cv2.cvtColor(_resize(each, _FLOW_SIZE), cv2.COLOR_RGB2GRAY) for each in (after, before)]
    matcher = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    matcher.setFinestScale(0)
    still = np.zeros((_FLOW_SIZE, _FLOW_SIZE, 2), np.float32)
    flow = cv2.GaussianBlur(matcher.calc(grey[0], grey[1], still), (0, 0), 1.5)
    return _resize(flow, len(after)) * (len(after) / _FLOW_SIZE)


def _novelty(change: np.ndarray) -> np.ndarray:
    """From 0 to 1, [size, size, 1]. A broad change of colour is nothing new."""
    small = _resize(change, _FLOW_SIZE)
    local = np.abs(small - cv2.GaussianBlur(small, (0, 0), 10)).max(axis=-1)
    new = _ramp(cv2.GaussianBlur(local, (0, 0), 1.5), *_NEW)
    new = cv2.GaussianBlur(cv2.dilate(new, np.ones((5, 5))), (0, 0), 2)
    return _resize(new, len(change))[..., None]


def _apply(
    photo: np.ndarray, frame: Frame, flow: np.ndarray, kept: np.ndarray, added: np.ndarray
) -> np.ndarray:
    """`kept * photo(x + flow) + added`, the three being given in the frame's pixels."""
    corners = frame.to_photo(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]))
    left, top = np.floor(corners.min(axis=0)).clip(0).astype(int)
    right, bottom = np.minimum(np.ceil(corners.max(axis=0)), photo.shape[1::-1]).astype(int)
    matrix = frame.matrix(len(flow))
    flow = (flow @ matrix[:, :2].T).astype(np.float32)
    matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5 - (left, top)  # between pixel centres

    def laid(field: np.ndarray) -> np.ndarray:
        """A field as it lies on the photo's box; outside the frame it is zero."""
        if (shrink := len(field) / frame.side) > 1.5:
            field = cv2.GaussianBlur(field, (0, 0), 0.4 * shrink)
        return np.atleast_3d(cv2.warpAffine(field, matrix, (right - left, bottom - top)))

    box = photo[top:bottom, left:right]
    places = laid(flow)
    places[..., 0] += np.arange(right - left)
    places[..., 1] += np.arange(bottom - top)[:, None]
    moved = cv2.remap(box, places, None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
    result = photo.copy()
    mixed = laid(added) + moved * (1 - laid(1 - kept))
    result[top:bottom, left:right] = mixed.round().clip(0, 255)
    return result


def _ramp(values: np.ndarray, zero: float, one: float) -> np.ndarray:
    t = ((values - zero) / (one - zero)).clip(0, 1)
    return t * t * (3 - 2 * t)


def _resize(image: np.ndarray, size: int) -> np.ndarray:
    method = cv2.INTER_AREA if size < len(image) else cv2.INTER_LINEAR
    return cv2.resize(image, (size, size), interpolation=method)
