"""Finding a checkpoint, reading it without running any of it, and checking what it holds."""

import hashlib
import logging
import mmap
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from facevalue.download import Remote, fetch, sha256_of
from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath, cache_folder
from facevalue.spaces.stylegan import arrays, formats
from facevalue.spaces.stylegan.formats import Tensors, other_architecture
from facevalue.spaces.stylegan.pickles import Refused, read_pickle

log = logging.getLogger(__name__)

FFHQ = Remote(
    "https://nvlabs-fi-cdn.nvidia.com/stylegan2/networks/stylegan2-ffhq-config-f.pkl",
    381_673_535,
    "adf127ea7bb8a7788c8bdeda3c9937f7310b669b09ecf799ca53a631ff46948d",
)
LICENCE = (
    "NVIDIA's FFHQ generator is under the NVIDIA Source Code License: for non-commercial research "
    "and evaluation only. The photos that it learned from (FFHQ) are under CC BY-NC-SA 4.0."
)
MAX_BYTES = 2**31  # NVIDIA's files have a fifth of this
MAX_RESOLUTION = 2048


@dataclass(frozen=True, eq=False)
class Weights:
    tensors: Tensors  # float32, raw as stored, under the names of NVIDIA's ADA code
    resolution: int
    clamp: float | None
    identity: str  # the same for one network in any of the formats


def cached(*names: str) -> Path:
    """A path in the cache. What was computed with a network lies under its identity."""
    return cache_folder().absolute().joinpath("stylegan", *names)


def locate(checkpoint: StrPath) -> Path:
    """The file of a checkpoint. `ffhq` is NVIDIA's, which is downloaded once."""
    if os.fspath(checkpoint) != "ffhq":
        if not Path(checkpoint).is_file():
            raise UsageError(f"there is no file {checkpoint}; name a StyleGAN2 checkpoint, or ffhq")
        return Path(checkpoint).absolute()
    log.info(LICENCE)
    advice = "Or get the file in another way and give its path to --checkpoint."
    path = cached(FFHQ.url.rpartition("/")[2])
    if path.exists() and sha256_of(path) != FFHQ.sha256:
        raise FacevalueError(f"{path} has the wrong checksum; delete it to download it again")
    return fetch(FFHQ, path, label="Downloading StyleGAN2", advice=advice)


def read_weights(path: StrPath) -> Weights:
    """The averaged generator of a TF, ADA or rosinality checkpoint."""
    try:
        with Path(path).open("rb") as file, np.errstate(all="ignore"):
            return _checked(*formats.convert(_contents(file)))
    except Refused as reason:
        raise FacevalueError(f"{path} {reason}") from None
    except (FileNotFoundError, PermissionError):
        raise
    except Exception as error:  # a damaged file can put anything anywhere
        raise FacevalueError(
            f"{path} is truncated or damaged, or is no StyleGAN2 checkpoint "
            f"({type(error).__name__}: {str(error)[:120]}); copy or download it again"
        ) from error


def _contents(file: Any) -> Any:
    if os.fstat(file.fileno()).st_size > MAX_BYTES:
        raise Refused("is over 2 GB, which no StyleGAN2 checkpoint is")
    start = file.read(2)
    if start == b"PK":
        return arrays.read_torch_zip(file)
    if not start:
        raise Refused("is empty; copy or download it again")
    # Unlike a file, a map never sets memory aside for a length that the pickle only claims.
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as stream:
        first = read_pickle(stream)
        return arrays.read_torch_stream(stream) if first == arrays.TORCH_MAGIC else first


def _checked(tensors: Tensors, clamp: float | None) -> Weights:
    sizes = [2**power for power in range(2, MAX_RESOLUTION.bit_length())]
    resolution = max((s for s in sizes if f"synthesis.b{s}.conv1.weight" in tensors), default=4)
    shapes = _shapes(tensors, resolution)
    for name in tensors.keys() - shapes.keys():
        raise other_architecture(f"it also has {name[:100]!r}")
    if sum(tensor.size for tensor in tensors.values()) > MAX_BYTES // 8:
        raise Refused("holds a generator of over 1 GB, eight times the size of NVIDIA's")
    digest = hashlib.sha256(repr(clamp).encode())
    checked = {}
    for name, shape in shapes.items():
        if (found := _shape(tensors, name)) != shape or 0 in shape:
            raise other_architecture(f"{name} has the shape {list(found)}, not {list(shape)}")
        checked[name] = np.array(tensors[name], np.float32, order="C")
        if not np.isfinite(checked[name]).all():
            raise Refused(f"is damaged: {name} holds values that are not numbers")
        digest.update(checked[name].data)
    return Weights(checked, resolution, clamp, digest.hexdigest()[:16])


def _shapes(tensors: Tensors, resolution: int) -> dict[str, tuple[int, ...]]:
    """The shape that each tensor must have, given the widths of the layers."""
    channels = _shape(tensors, "synthesis.b4.const")[0]
    shapes: dict[str, tuple[int, ...]] = {"synthesis.b4.const": (channels, 4, 4)}
    width = _shape(tensors, "mapping.fc0.weight")[-1]
    for layer in (f"mapping.fc{i}" for i in range(32) if f"mapping.fc{i}.weight" in tensors):
        out = _shape(tensors, f"{layer}.weight")[0]
        shapes |= {f"{layer}.weight": (out, width), f"{layer}.bias": (out,)}
        width = out
    shapes["mapping.w_avg"] = (width,)
    for size, name in formats.layers(resolution):
        layer = f"synthesis.b{size}.{name}"
        shapes |= {f"{layer}.affine.weight": (channels, width), f"{layer}.affine.bias": (channels,)}
        if name == "torgb":
            shapes |= {f"{layer}.weight": (3, channels, 1, 1), f"{layer}.bias": (3,)}
            continue
        out = _shape(tensors, f"{layer}.weight")[0]
        shapes |= {f"{layer}.weight": (out, channels, 3, 3), f"{layer}.bias": (out,)}
        shapes |= {f"{layer}.noise_strength": (), f"{layer}.noise_const": (size, size)}
        channels = out
    return shapes


def _shape(tensors: Tensors, name: str) -> tuple[int, ...]:
    if name not in tensors:
        raise other_architecture(f"it has no {name}")
    return tensors[name].shape
