"""Finding the latent that draws an image, in the paper's two passes.

The first is a regression from images to latents, learned from the generator's own samples. The
second is gradient descent on the distance in a pretrained network's features.
"""

import functools
import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from facevalue.spaces.stylegan.generator import Generator
from facevalue.spaces.stylegan.perceptual import FeatureNetwork, distance, resized, to_images
from facevalue.spaces.stylegan.samples import described_samples
from facevalue.stats.ridge import Ridge, fit_ridge

STEPS = 200
VERSION = 1  # of the method, so that a change to it leaves no stale latent in the cache

_SAMPLES = 1000
_RATE = 0.15  # in SD of the network's own latents
_SHARED = 0.5  # the part of the steps taken in W, before each layer may go its own way
_PIXEL_WEIGHT = 10.0
_SPREAD_WEIGHT = 0.01


class Inverter:
    def __init__(self, generator: Generator, features: str) -> None:
        self._generator, self._name = generator, features
        self._network = FeatureNetwork(features, generator.device)

    def first_pass(self, pixels: np.ndarray) -> np.ndarray:
        """A quick, rough w [width] for an aligned image of the generator's size."""
        summary = self._summarise(to_images(pixels, self._generator.device))
        average = self._generator.w_avg.cpu().numpy()
        offset = self._regression.predict(summary)[0] - average
        # On a photo unlike any sample, a regression can land far outside W.
        furthest = 3 * float(self._generator.spread.norm())
        return average + offset * furthest / max(float(np.linalg.norm(offset)), furthest)

    def descend(self, pixels: np.ndarray, start: np.ndarray, steps: int) -> Iterator[np.ndarray]:
        """The latent in W+ [num_ws, width] after each step."""
        generator, device = self._generator, self._generator.device
        size = min(generator.resolution, 256)
        target = resized(to_images(pixels, device), size)
        wanted = self._network(target)
        origin = torch.tensor(start, dtype=torch.float32, device=device)
        # Both are in units of the spread of W, which keeps the search among real latents.
        shared = torch.zeros(generator.width, device=device, requires_grad=True)
        own = torch.zeros(generator.num_ws, generator.width, device=device, requires_grad=True)
        optimiser = torch.optim.Adam([{"params": [shared]}, {"params": [own]}], betas=(0.9, 0.99))

        def latent() -> Tensor:
            return origin + (shared + own) @ generator.spread

        for step in range(steps):
            time = step / steps
            rate = _RATE * min(1, (step + 1) / 5) * (1 + math.cos(math.pi * time)) / 2
            optimiser.param_groups[0]["lr"] = rate
            optimiser.param_groups[1]["lr"] = rate * (time >= _SHARED)
            with torch.enable_grad():
                image = _clipped(resized(generator.synthesis(latent()[None]), size), target)
                loss = distance(self._network(image), wanted)
                loss += _PIXEL_WEIGHT * F.mse_loss(image, target)
                loss += _SPREAD_WEIGHT * own.square().mean()
                optimiser.zero_grad()
                loss.backward()
            optimiser.step()
            yield latent().detach().cpu().numpy()

    @functools.cached_property
    def _regression(self) -> Ridge:
        name, label = f"seen by {self._name} {VERSION}", "Learning the first pass, once"
        latents, summaries = described_samples(
            self._generator, self._summarise, _SAMPLES, psi=1, name=name, label=label
        )
        return fit_ridge(summaries, latents)

    @torch.no_grad()
    def _summarise(self, images: Tensor) -> np.ndarray:
        """A thumbnail, and each layer's mean features."""
        images = images.clamp(-1, 1)
        parts = [resized(images, 16).flatten(1) / 16, *(f.mean(2) for f in self._network(images))]
        return torch.cat(parts, dim=1).cpu().numpy()


def psnr(pixels: np.ndarray, others: np.ndarray) -> float:
    """The peak signal-to-noise ratio of two 8-bit images, in dB."""
    return 10 * math.log10(255**2 / max(np.square(pixels - others.astype(float)).mean(), 1e-4))


def _clipped(image: Tensor, target: Tensor) -> Tensor:
    """Where the target is pure black or white, anything beyond that matches it."""
    return torch.where((target.abs() >= 1) & (image * target > 1), target, image)
