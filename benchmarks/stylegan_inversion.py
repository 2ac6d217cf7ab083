"""Inversion of the tiny network's unseen images: `python benchmarks/stylegan_inversion.py`.

An optional argument names another feature network. FACEVALUE_DATA must hold `stylegan2/`.
"""

import os
import sys
from pathlib import Path

import numpy as np

from facevalue.spaces.stylegan import load_space
from facevalue.spaces.stylegan.inversion import STEPS, psnr

SEEDS = (7001, 7002, 7003)
TARGET = 30  # dB


def main(features):
    tiny = Path(os.environ["FACEVALUE_DATA"]) / "stylegan2" / "tiny-tf.pkl"
    space = load_space(tiny, psi=1, features=features)
    layers = range(space.generator.num_ws)
    latents = {f"seed {seed}": space.latent(seed) for seed in SEEDS}
    latents["another w in each layer"] = np.array([space.latent(8000 + i) for i in layers])
    for name, latent in latents.items():
        pixels = space.draw(latent)
        starts = {
            "first pass": space.inverter.first_pass(pixels),
            "average face": space.generator.w_avg.cpu().numpy(),
        }
        for origin, start in starts.items():
            path = [start, *space.inverter.descend(pixels, start, STEPS)]
            curve = np.array([psnr(pixels, space.draw(each)) for each in path])
            needed = np.argmax(curve >= TARGET) if curve.max() >= TARGET else f"over {STEPS}"
            print(
                f"{name}, from the {origin}: {curve[0]:.1f} dB to {curve[-1]:.1f} dB; "
                f"{needed} steps to {TARGET} dB"
            )


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else None)
