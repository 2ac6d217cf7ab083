"""StyleGAN2's generator (Karras et al., 2020) in plain PyTorch, for any device."""

import functools
import math
import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from facevalue import threads
from facevalue.errors import UsageError
from facevalue.spaces.stylegan.checkpoint import Weights
from facevalue.spaces.stylegan.formats import layers

NOISE_MODES = ("const", "none", "random")
_GAIN = math.sqrt(2)  # of the activation
_STRIP_BYTES = 2**22  # of one activation: several fit in a CPU's cache together
_HALO = 2  # the rows on each side of a strip, before upsampling, that reach into its result


def best_device() -> torch.device:
    """FACEVALUE_DEVICE, else an NVIDIA or Apple GPU if there is one."""
    if name := os.environ.get("FACEVALUE_DEVICE"):
        try:
            return torch.empty(0, device=name).device
        except (RuntimeError, AssertionError) as error:
            raise UsageError(f"PyTorch cannot use FACEVALUE_DEVICE={name} ({error})") from error
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


@dataclass(frozen=True, eq=False)
class _Layer:
    """One modulated convolution, with its constant gains folded in."""

    weight: Tensor  # [out, in, k, k]; for upsampling [in, out, 3, 3]
    bias: Tensor  # [out, 1, 1]
    affine: Tensor  # [in, width]
    affine_bias: Tensor  # [in]
    energy: Tensor  # [out, in]: the squared weights, summed over the kernel
    strength: Tensor | None  # of the noise; toRGB has none
    noise: Tensor | None  # [1, 1, size, size]

    def scales(self, w: Tensor) -> tuple[Tensor, Tensor]:
        """The style [n, in, 1, 1], and the demodulation [n, out, 1, 1] times the gain."""
        style = F.linear(w, self.affine, self.affine_bias)
        demodulation = _GAIN * torch.rsqrt(style.square() @ self.energy.T + 1e-8)
        return style[..., None, None], demodulation[..., None, None]


class Generator:
    """z → w → image. Images are [n, 3, size, size], nominally from -1 to 1."""

    def __init__(self, weights: Weights, device: torch.device | str | None = None) -> None:
        self.device = best_device() if device is None else torch.device(device)
        self.identity, self.resolution = weights.identity, weights.resolution
        self.num_ws = 2 * self.resolution.bit_length() - 4
        self._rendering = threading.Lock()
        torch.set_num_threads(min(torch.get_num_threads(), threads.count()))
        if self.device.type == "cuda":  # TF32 would give other images than a CPU does
            torch.backends.cudnn.allow_tf32 = False

        tensors = {
            name: torch.from_numpy(array).to(self.device) for name, array in weights.tensors.items()
        }
        self.w_avg = tensors["mapping.w_avg"]
        self._mapping = [
            (
                weight * 0.01 / math.sqrt(weight.shape[1]),
                tensors[name.replace("weight", "bias")] * 0.01,
            )
            for name, weight in tensors.items()
            if name.startswith("mapping.fc") and name.endswith("weight")
        ]
        self.z_width, self.width = self._mapping[0][0].shape[1], len(self.w_avg)
        self._const = tensors["synthesis.b4.const"][None]
        self._blocks: dict[int, list[_Layer]] = {}
        for size, name in layers(self.resolution):
            layer = _prepare(tensors, f"synthesis.b{size}.{name}")
            self._blocks.setdefault(size, []).append(layer)
        self._clamp = weights.clamp
        taps = torch.tensor([1.0, 3.0, 3.0, 1.0], device=self.device) / 4
        self._blur = torch.outer(taps, taps)

    def draw(self, seeds: Iterable[int]) -> Tensor:
        """The z [n, z_width] of each seed, as NVIDIA's samplers draw it."""
        z = np.array([np.random.RandomState(seed).randn(self.z_width) for seed in seeds])
        return torch.from_numpy(z.astype(np.float32)).to(self.device)

    def mapping(self, z: Tensor, psi: float = 1, cutoff: int | None = None) -> Tensor:
        """ws [n, num_ws, width], whose first `cutoff` rows are pulled to `psi` of their way out."""
        w = z * torch.rsqrt(z.square().mean(dim=1, keepdim=True) + 1e-8)
        for weight, bias in self._mapping:
            w = _GAIN * F.leaky_relu(F.linear(w, weight, bias), 0.2)
        pulled = torch.lerp(self.w_avg, w, psi)[:, None].expand(-1, self.num_ws, -1)
        if cutoff is None:
            return pulled
        rest = w[:, None].expand(-1, self.num_ws, -1)[:, cutoff:]
        return torch.cat([pulled[:, :cutoff], rest], dim=1)

    @functools.cached_property
    def spread(self) -> Tensor:
        """The square root [width, width] of the covariance of w."""
        z = np.random.default_rng(0).standard_normal((4096, self.z_width), np.float32)
        w = self.mapping(torch.from_numpy(z).to(self.device))[:, 0].cpu().double()
        variances, axes = torch.linalg.eigh(w.T.cov())
        return ((axes * variances.clamp(min=0).sqrt()) @ axes.T).float().to(self.device)

    def render(self, ws: Tensor, noise: str = "const", seed: int = 0) -> Tensor:
        """`synthesis` for several threads, which take turns: each call uses every core."""
        with self._rendering:
            return self.synthesis(ws, noise, seed)

    def synthesis(self, ws: Tensor, noise: str = "const", seed: int = 0) -> Tensor:
        """The images of latents in W [n, width] or W+ [n, num_ws, width]. It is differentiable.

        `noise` is one of NOISE_MODES, and `seed` settles the random one.
        """
        if ws.ndim == 2:
            ws = ws[:, None].expand(-1, self.num_ws, -1)
        random = torch.Generator().manual_seed(seed)
        x, image, row = self._const, None, 0
        for block in self._blocks.values():
            scales = [layer.scales(ws[:, row + i]) for i, layer in enumerate(block)]
            noises = [self._noise(layer, noise, len(ws), random) for layer in block[:-1]]
            row += len(block) - 1  # toRGB shares its row with the next block's first layer
            x, rgb = self._in_strips(block, x, scales, noises, keep=row + 1 < self.num_ws)
            image = rgb if image is None else rgb + self._double(image)
        assert image is not None
        return image

    def _in_strips(
        self, block: list[_Layer], x: Tensor, scales: list, noises: list, *, keep: bool
    ) -> tuple[Tensor, Tensor]:
        """A block on a few rows at a time, so that a CPU works in its cache.

        Whole, an activation at 1024 px takes 128 MB, and the time goes on moving it about.
        Unless `keep` is set, the features are not put together: nothing follows the last block.
        """
        height = x.shape[2]
        images, channels = scales[0][1].shape[:2]
        row_bytes = 4 * images * channels * 4 * height  # a row becomes two, each twice as long
        rows = max(_STRIP_BYTES // row_bytes, 16 * _HALO)
        if self.device.type != "cpu" or 2 * rows >= height:
            return self._block(block, x, scales, noises)
        features, colours = [], []
        for top in range(0, height, rows):
            start, stop = max(top - _HALO, 0), min(top + rows + _HALO, height)
            strip_noises = [n if n is None else n[:, :, 2 * start : 2 * stop] for n in noises]
            y, rgb = self._block(block, x[:, :, start:stop], scales, strip_noises)
            inner = slice(2 * (top - start), 2 * (top - start + rows))
            colours.append(rgb[:, :, inner])
            if keep:
                features.append(y[:, :, inner])
        return torch.cat(features, dim=2) if keep else x, torch.cat(colours, dim=2)

    def _block(
        self, block: list[_Layer], x: Tensor, scales: list, noises: list
    ) -> tuple[Tensor, Tensor]:
        """The block's features and what it adds to the image."""
        *convolutions, to_rgb = block
        for layer, (style, demodulation), noise in zip(convolutions, scales, noises, strict=False):
            x = _laid_out(x * style)
            if layer is convolutions[-1]:
                x = F.conv2d(x, layer.weight, padding=1)
            else:
                x = F.conv_transpose2d(x, layer.weight, stride=2)
                x = F.conv2d(x, self._blurs(x), padding=1, groups=x.shape[1])
            x = torch.addcmul(layer.bias, x, demodulation)
            x = self._limit(F.leaky_relu_(x if noise is None else x.add_(noise), 0.2))
        colours = to_rgb.weight[:, :, 0, 0] * scales[-1][0][:, None, :, 0, 0]  # [n, 3, in]
        rgb = (colours @ x.flatten(2)).unflatten(2, x.shape[2:])
        return x, self._limit(rgb + to_rgb.bias)

    def _noise(self, layer: _Layer, mode: str, n: int, random: torch.Generator) -> Tensor | None:
        if mode == "none" or layer.noise is None or layer.strength is None:
            return None
        if mode == "const":
            return layer.strength * layer.noise
        fresh = torch.randn(n, *layer.noise.shape[1:], generator=random)
        return layer.strength * fresh.to(self.device)

    def _double(self, image: Tensor) -> Tensor:
        """Upsampling by the [1, 3, 3, 1] filter is bilinear, with zeros beyond the edge."""
        padded = F.pad(image, (1, 1, 1, 1))
        return F.interpolate(padded, scale_factor=2, mode="bilinear")[:, :, 2:-2, 2:-2]

    def _blurs(self, x: Tensor) -> Tensor:
        return self._blur.repeat(x.shape[1], 1, 1, 1)

    def _limit(self, x: Tensor) -> Tensor:
        return x if self._clamp is None else x.clamp(-self._clamp, self._clamp)


def to_pixels(images: Tensor) -> np.ndarray:
    """[n, size, size, 3] uint8, rounded as NVIDIA's samplers do."""
    levels = (images.detach() * 127.5 + 128).nan_to_num().clamp(0, 255).to(torch.uint8)
    return levels.permute(0, 2, 3, 1).contiguous().cpu().numpy()


def _laid_out(x: Tensor) -> Tensor:
    """A CPU convolves fastest with the channels of a pixel side by side."""
    return x.contiguous(memory_format=torch.channels_last if x.is_cpu else torch.contiguous_format)


def _prepare(tensors: dict[str, Tensor], name: str) -> _Layer:
    weight, affine = tensors[f"{name}.weight"], tensors[f"{name}.affine.weight"]
    weight = weight / math.sqrt(weight[0].numel())
    energy = weight.square().sum(dim=(2, 3))
    if name.endswith("conv0"):
        weight = weight.transpose(0, 1)
    is_rgb = name.endswith("torgb")
    return _Layer(
        weight=_laid_out(weight),
        bias=tensors[f"{name}.bias"][:, None, None] * (1 if is_rgb else _GAIN),
        affine=affine / math.sqrt(affine.shape[1]),
        affine_bias=tensors[f"{name}.affine.bias"],
        energy=energy,
        strength=None if is_rgb else tensors[f"{name}.noise_strength"] * _GAIN,
        noise=None if is_rgb else tensors[f"{name}.noise_const"][None, None],
    )
