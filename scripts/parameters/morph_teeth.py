"""The inside of a smiling mouth: many mouths, brought tooth onto tooth and averaged."""

import numpy as np
from parameters.morph_register import sharp_mean

from facevalue.spaces.morph.atlas import blur, lightness, masked_mean, ramp, to_log
from facevalue.spaces.morph.head import Head
from facevalue.spaces.morph.mouth import Lips
from facevalue.spaces.morph.teeth import TEETH_SIZE, TEETH_TOP, light_on
from facevalue.spaces.morph.warp import resample

_THROAT = np.array([-1.3, -1.9, -1.8], np.float32)  # its log colour, beside the front teeth's
_AVERAGED = 24  # the mouths most like the others; more would blur the gaps between the teeth


def fit_teeth(heads: list[Head]) -> dict[str, np.ndarray]:
    """`heads` face the camera and smile with their teeth showing."""
    mouths, masks = (np.array(each) for each in zip(*map(_cut_mouth, heads), strict=True))
    front = np.zeros(TEETH_SIZE[::-1], np.float32)
    front[TEETH_TOP + 12 : TEETH_TOP + 28, 90:-90] = 1
    enamel = np.array([masked_mean(m, front * k) for m, k in zip(mouths, masks, strict=True)])
    light = np.array([light_on(head) for head in heads])
    penalty = np.diag([0.02] * 6 + [0])
    lighting = np.linalg.solve(light.T @ light + penalty, light.T @ enamel)

    # Counted from the dark of the throat, which is then what lies beyond the teeth.
    mouths -= enamel[:, None, None] + _THROAT
    counts = (len(mouths) // 2, len(mouths) // 3, _AVERAGED, _AVERAGED)
    mean = sharp_mean(mouths, masks, _edges, counts, reach=21) + _THROAT
    return {"teeth": (mean + 0.4 * (mean - blur(mean, 2))).astype(np.float16), "lighting": lighting}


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


def _edges(mouth: np.ndarray) -> np.ndarray:
    grey = np.exp(lightness(mouth + _THROAT))
    return blur(grey, 1) - blur(grey, 5)
