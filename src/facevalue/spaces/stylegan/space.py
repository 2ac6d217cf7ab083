"""W as a `FaceSpace`, so that editing and generation work in it unchanged."""

import functools
import hashlib
import math
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from facevalue.batch import raise_if_stopped
from facevalue.batch.fingerprint import stamp
from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath
from facevalue.photos.align import align_face, ffhq_frame
from facevalue.photos.face import Face
from facevalue.photos.opencv import cv2
from facevalue.photos.read import Photo
from facevalue.progress import progress_bar
from facevalue.spaces.protocol import Draw, Picture, Sample
from facevalue.spaces.stylegan import inversion, perceptual
from facevalue.spaces.stylegan.blend import blend
from facevalue.spaces.stylegan.checkpoint import cached, locate, read_weights
from facevalue.spaces.stylegan.directions import Directions
from facevalue.spaces.stylegan.frame import aligned_face
from facevalue.spaces.stylegan.generator import NOISE_MODES, Generator, to_pixels
from facevalue.spaces.stylegan.heads import holding_steps
from facevalue.spaces.stylegan.npy import read_latents, save_array
from facevalue.traits.model import TraitModel

_opening = threading.Lock()
_inverting = threading.Lock()  # one inversion uses every core, and gigabytes


@dataclass(frozen=True)
class Options:
    psi: float = 0.75  # truncation: 1 draws from all of W, 0 gives the average face
    noise: str = "const"  # the stored noise; or "none", or "random" (settled by the seed)
    steps: int = inversion.STEPS  # of gradient descent in an inversion
    features: str = perceptual.DEFAULT  # the hub model, or folder, that judges an inversion

    def __post_init__(self) -> None:
        if not math.isfinite(self.psi) or abs(self.psi) > 2:
            raise UsageError(f"--psi must lie between -2 and 2, not {self.psi}")
        if self.noise not in NOISE_MODES:
            raise UsageError(f"--noise is one of {', '.join(NOISE_MODES)}, not {self.noise!r}")
        if self.steps < 0:
            raise UsageError(f"an inversion cannot take {self.steps} steps")


@dataclass(frozen=True, eq=False)
class Code:
    latent: np.ndarray  # [width] or [num_ws, width]
    seed: int = 0  # of random noise
    original: Picture | None = None  # the photo that was inverted, into which edits are blended


class StyleSpace:
    def __init__(self, checkpoint: str, generator: Generator, options: Options) -> None:
        self._checkpoint, self.generator, self.options = checkpoint, generator, options
        self.trait_directions = Directions(generator)
        self._draw = functools.lru_cache(maxsize=8)(self._draw_anew)

    def __reduce__(self) -> tuple[Any, ...]:
        return open_space, (self._checkpoint, self.options)

    @property
    def name(self) -> str:
        options = self.options
        return f"stylegan2 {self.generator.identity}, psi {options.psi:g}, noise {options.noise}"

    def encode(self, photo: Photo, face: Face) -> Code:
        aligned = align_face(photo.pixels, face, self.generator.resolution)
        return Code(self.invert(aligned), original=Picture(photo.pixels, face))

    def sample(self, draw: Draw) -> Sample[Code]:
        seed = draw.seed + draw.number
        return Sample(Code(self.latent(seed), seed), f"seed {seed}")

    def directions(
        self,
        code: Code,
        model: TraitModel,
        traits: Sequence[str],
        features: np.ndarray,
        held: Sequence[str] = (),
    ) -> np.ndarray:
        weights = self.trait_directions.weights(model, traits)
        return holding_steps(weights, model.select(traits).sd)

    def strain(self, code: Code, step: np.ndarray) -> float:
        """A step may go half as far as a typical face lies from the average: about 3 SD in FFHQ."""
        return 2 * float(np.linalg.norm(step)) / float(self.generator.spread.norm())

    def decode(self, code: Code, step: np.ndarray | None = None, scale: float = 1) -> Picture:
        moved = step is not None and bool(step.any())
        latent = (code.latent + step if moved else code.latent).astype(np.float32)
        if code.original is None:
            pixels = _scaled(self.draw(latent, code.seed), scale)
            return Picture(pixels, aligned_face(pixels.shape), latent)
        pixels = _scaled(code.original.pixels, scale)
        face = Face(code.original.face.landmarks * len(pixels) / len(code.original.pixels))
        if moved:
            pixels = blend(pixels, ffhq_frame(face), self.draw(code.latent), self.draw(latent))
        return Picture(pixels, face, latent)

    def latent(self, seed: int) -> np.ndarray:
        """The truncated w [width] of one of NVIDIA's seeds."""
        if not 0 <= seed < 2**32:
            raise UsageError(f"a StyleGAN2 seed lies between 0 and {2**32 - 1}; {seed} does not")
        ws = self.generator.mapping(self.generator.draw([seed]), self.options.psi)
        return ws[0, 0].cpu().numpy()

    def draw(self, latent: np.ndarray, seed: int = 0) -> np.ndarray:
        """The pixels of one latent in W or W+. Do not write to them."""
        return self._draw(latent.astype(np.float32).tobytes(), seed)

    def invert(self, aligned: np.ndarray) -> np.ndarray:
        """The latent [num_ws, width] of an aligned image of the network's size. It is cached."""
        generator, steps = self.generator, self.options.steps
        method = f"{self.options.features} {steps} {inversion.VERSION}".encode()
        key = hashlib.sha256(method + aligned.tobytes()).hexdigest()[:32]
        path = cached(generator.identity, "latents", f"{key}.npy")
        with _inverting:
            with suppress(FacevalueError):  # absent or damaged
                return read_latents(path)
            start = self.inverter.first_pass(aligned)
            first = last = np.tile(start, (generator.num_ws, 1)).astype(np.float32)
            descent = self.inverter.descend(aligned, start, steps)
            for latent in progress_bar(descent, label="Inverting", total=steps):
                raise_if_stopped()
                last = latent
            # A descent of very few steps can end further away than it began.
            latent = max(last, first, key=lambda w: inversion.psnr(aligned, self.draw(w)))
            save_array(path, latent)
            return latent

    @functools.cached_property
    def inverter(self) -> inversion.Inverter:
        return inversion.Inverter(self.generator, self.options.features)

    def _draw_anew(self, latent: bytes, seed: int) -> np.ndarray:
        rows = torch.frombuffer(bytearray(latent), dtype=torch.float32)
        ws = rows.reshape(1, -1, self.generator.width).expand(-1, self.generator.num_ws, -1)
        images = self.generator.render(ws.to(self.generator.device), self.options.noise, seed)
        return to_pixels(images)[0]


def open_space(checkpoint: StrPath, options: Options) -> StyleSpace:
    """The same space each time, until the file changes."""
    name = "ffhq" if os.fspath(checkpoint) == "ffhq" else str(Path(checkpoint).absolute())
    with _opening:
        return _space(name, str(stamp(name)), options)


@functools.lru_cache(maxsize=4)
def _space(checkpoint: str, version: str, options: Options) -> StyleSpace:
    return StyleSpace(checkpoint, _generator(checkpoint, version), options)


@functools.lru_cache(maxsize=1)
def _generator(checkpoint: str, version: str) -> Generator:
    return Generator(read_weights(locate(checkpoint)))


def _scaled(pixels: np.ndarray, scale: float) -> np.ndarray:
    if scale >= 1:
        return pixels
    size = [max(1, round(side * scale)) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
