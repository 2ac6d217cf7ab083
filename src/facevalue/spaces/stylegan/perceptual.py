"""A pretrained network, in whose features the likeness of two images is measured."""

import functools
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from facevalue.errors import FacevalueError, import_extra

DEFAULT = "microsoft/resnet-50"
_REVISIONS = {DEFAULT: "34c2154c194f829b11125337b98c8f5f9965ff19"}
_FILES = ["config.json", "preprocessor_config.json", "model*.safetensors*"]
_SIZE = 224
_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


class FeatureNetwork:
    """Any image model that `transformers` has code for, from the hub or from a folder."""

    def __init__(self, name: str, device: torch.device) -> None:
        model, settings = _load(name)
        self._model = getattr(model, "vision_model", model).to(device).eval().requires_grad_(False)
        self._mean, self._std = (
            torch.tensor(settings.get(key) or usual, device=device).reshape(-1, 1, 1)
            for key, usual in _IMAGENET.items()
        )
        config = self._model.config
        # A transformer needs the size that it was trained at. A convolutional network takes any.
        self._size = None
        if hasattr(config, "patch_size"):
            self._size = settings.get("crop_size") or config.image_size
            self._size = self._size["height"] if isinstance(self._size, dict) else self._size
        try:
            self(torch.zeros(1, 3, 64, 64, device=device))
        except (TypeError, ValueError, RuntimeError, AttributeError) as error:
            raise FacevalueError(
                f"{name} gives no features of an image ({error}); name an image model, "
                "such as facebook/dinov2-small"
            ) from error

    def __call__(self, images: Tensor) -> list[Tensor]:
        """Each layer's features [n, channels, places], of unit length at each place as in LPIPS."""
        images = resized(images, self._size or min(max(images.shape[2], 32), _SIZE))
        levels = ((images + 1) / 2 - self._mean) / self._std
        states = self._model(pixel_values=levels, output_hidden_states=True).hidden_states
        maps = (state.flatten(2) if state.ndim == 4 else state.mT for state in states)
        return [each * torch.rsqrt(each.square().sum(1, keepdim=True) + 1e-6) for each in maps]


def distance(features: list[Tensor], others: list[Tensor]) -> Tensor:
    """The squared Euclidean distance, as a mean over layers and places."""
    pairs = zip(features, others, strict=True)
    return torch.stack([(a - b).square().sum(dim=1).mean() for a, b in pairs]).mean()


def resized(images: Tensor, size: int) -> Tensor:
    """Square images at another size, by operations that every device can differentiate."""
    if (factor := images.shape[2] // size) > 1:
        images = F.avg_pool2d(images, factor)
    return images if images.shape[2] == size else F.interpolate(images, size, mode="bilinear")


def to_images(pixels: np.ndarray, device: torch.device) -> Tensor:
    """Pixels [size, size, 3] as the generator would have drawn them, [1, 3, size, size]."""
    return torch.tensor(pixels, device=device).permute(2, 0, 1)[None] / 127.5 - 1


def _load(name: str) -> tuple[Any, dict[str, Any]]:
    """The model and its image settings. Only safetensors are fetched, and no code from the hub."""
    import_extra("transformers", "stylegan")
    from huggingface_hub import snapshot_download

    fetch = functools.partial(
        snapshot_download, name, revision=_REVISIONS.get(name), allow_patterns=_FILES
    )
    try:
        if Path(name).is_dir():
            return _read(name)
        with suppress(OSError, ValueError):
            return _read(fetch(local_files_only=True))
        return _read(fetch())
    except Exception as error:  # the hub's client and `transformers` share no kind of error
        reason = str(error).strip().partition("\n")[0]
        raise FacevalueError(
            f"cannot load the feature network {name} ({reason}); check the connection, or name "
            "an image model on the Hugging Face hub, or a folder that holds one"
        ) from error


def _read(folder: str) -> tuple[Any, dict[str, Any]]:
    from transformers import AutoModel, logging

    settings = json.loads(Path(folder, "preprocessor_config.json").read_bytes())
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # it would list the classifier's weights as unused
    logging.disable_progress_bar()
    try:
        model = AutoModel.from_pretrained(folder, use_safetensors=True, trust_remote_code=False)
    finally:
        logging.set_verbosity(verbosity)
    return model.float(), settings
