"""Averaging pictures of teeth or of wrinkles, whose lines a plain mean would blur away."""

from collections.abc import Callable, Sequence

import numpy as np

from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import blur
from facevalue.spaces.morph.warp import resample


def sharp_mean(
    images: np.ndarray,
    masks: np.ndarray,
    lines: Callable[[np.ndarray], np.ndarray],
    counts: Sequence[int],
    reach: int,
) -> np.ndarray:
    """The mean [height, width, c], after bringing each image's lines onto the mean's.

    Each round keeps that many of the images most like the mean. `lines` gives the grey picture to
    match, within ±0.25, and `reach` is the size in pixels of the parts that move as one.
    """
    chosen = np.arange(len(images))
    mean = _average(images, masks)
    for count in counts:
        target = lines(mean)
        lookups = [_match(target, lines(images[i]) * masks[i], reach) for i in chosen]
        moved, seen = (
            np.array([resample(each[i], at) for i, at in zip(chosen, lookups, strict=True)])
            for each in (images, masks)
        )
        moved, seen = moved.reshape(len(chosen), *mean.shape), seen.clip(0, 1)
        likeness = [
            np.corrcoef((lines(image) * mask).ravel(), target.ravel())[0, 1]
            for image, mask in zip(moved, seen, strict=True)
        ]
        best = np.argsort(likeness)[::-1][:count]
        chosen, mean = chosen[best], _average(moved[best], seen[best])
    return mean


def _average(images: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The mean of what is seen, which fades to 0 where few images show anything."""
    weight = np.maximum(masks.sum(axis=0), 0.2 * len(masks))
    return (images * masks[..., None]).sum(axis=0) / weight[..., None]


def _match(target: np.ndarray, lines: np.ndarray, reach: int) -> np.ndarray:
    greys = [(128 + 500 * each).clip(0, 255).astype(np.uint8) for each in (target, lines)]
    flow = cv2.calcOpticalFlowFarneback(*greys, None, 0.5, 2, reach, 3, 7, 1.5, 0)
    return blur(flow, reach / 5) + np.indices(target.shape, np.float32)[::-1].transpose(1, 2, 0)
