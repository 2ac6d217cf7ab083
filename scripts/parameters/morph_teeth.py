"""The inside of a smiling mouth: many mouths, brought tooth onto tooth and averaged."""

import numpy as np

from facevalue.archive import save_archive
from facevalue.files import PARAMETERS
from facevalue.photos.opencv import cv2
from facevalue.spaces.morph.atlas import blur, lightness, masked_mean, ramp, to_log
from facevalue.spaces.morph.head import Head
from facevalue.spaces.morph.mouth import TEETH_SIZE, TEETH_TOP, Lips, light_on
from facevalue.spaces.morph.warp import resample

_AVERAGED = 24  # the mouths most like the others; more would blur the gaps between the teeth


def build_teeth(heads: list[Head]) -> None:
    """`heads` face the camera and smile with their teeth showing."""
    mouths, masks = (np.array(each) for each in zip(*map(_cut_mouth, heads), strict=True))
    front = np.zeros(TEETH_SIZE[::-1], np.float32)
    front[TEETH_TOP + 12 : TEETH_TOP + 28, 90:-90] = 1
    enamel = np.array([masked_mean(m, front * k) for m, k in zip(mouths, masks, strict=True)])
    light = np.array([light_on(head) for head in heads])
    penalty = np.diag([0.02] * 6 + [0])
    lighting = np.linalg.solve(light.T @ light + penalty, light.T @ enamel)

    mouths -= enamel[:, None, None]
    chosen = np.arange(len(mouths))
    mean = _average(mouths, masks)
    for count in (len(mouths) // 2, len(mouths) // 3, _AVERAGED, _AVERAGED):
        pairs = [_register(mouths[i], masks[i], mean) for i in chosen]
        moved, seen = (np.array(each) for each in zip(*pairs, strict=True))
        likeness = [np.corrcoef(_edges(m).ravel(), _edges(mean).ravel())[0, 1] for m in moved]
        best = np.argsort(likeness)[::-1][:count]
        chosen, mean = chosen[best], _average(moved[best], seen[best])
    teeth = mean + 0.6 * (mean - blur(mean, 2))
    arrays = {"teeth": teeth.astype(np.float16), "lighting": lighting}
    save_archive(PARAMETERS / "morph-teeth.npz", "set of teeth", arrays)


def _cut_mouth(head: Head) -> tuple[np.ndarray, np.ndarray]:
    """Log colours in the layout of the fitted picture, and where they lie between the lips."""
    lips = Lips.of(head.face.landmarks, head.box)
    width, height = TEETH_SIZE
    across, arch, upper, lower = (
        np.interp(np.linspace(0, len(curve) - 1, width), np.arange(len(curve)), curve)
        for curve in (lips.across, lips.arch, lips.upper, lips.lower)
    )
    down = arch + (np.arange(height)[:, None] - TEETH_TOP) * lips.width / width
    mouth = resample(head.pixels, lips.lookup(np.broadcast_to(across, down.shape), down))
    return to_log(mouth), ramp(np.minimum(down - upper, lower - down), 0, 3).astype(np.float32)


def _average(mouths: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """The mean of what is seen, carried on a little under the lips."""
    total, weight = (mouths * masks[..., None]).sum(axis=0), masks.sum(axis=0)
    spread = [(1, 0.3), (0.05, 2), (1e-4, 12)]
    total, weight = (sum(w * blur(each, s) for w, s in spread) for each in (total, weight))
    return total / (weight[..., None] + 1e-12)


def _register(mouth: np.ndarray, mask: np.ndarray, mean: np.ndarray) -> list[np.ndarray]:
    def grey(image: np.ndarray) -> np.ndarray:
        return (128 + 500 * _edges(image)).clip(0, 255).astype(np.uint8)

    flow = cv2.calcOpticalFlowFarneback(grey(mean), grey(mouth), None, 0.5, 2, 21, 4, 7, 1.5, 0)
    lookup = blur(flow, 3) + np.dstack(np.meshgrid(*map(np.arange, TEETH_SIZE))).astype(np.float32)
    return [resample(mouth, lookup), resample(mask, lookup).clip(0, 1)]


def _edges(mouth: np.ndarray) -> np.ndarray:
    grey = np.exp(lightness(mouth))
    return blur(grey, 1) - blur(grey, 5)
