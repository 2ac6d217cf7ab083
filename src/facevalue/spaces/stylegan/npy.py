"""Latents and directions as `.npy` files, as InterFaceGAN's users keep them."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from facevalue.errors import FacevalueError, UsageError
from facevalue.files import StrPath, atomic

FOLDER_LATENTS = "latents.npy"  # in a folder of stimuli; row i belongs to row i of the manifest


def check_npy_path(path: StrPath) -> None:
    if Path(path).suffix.lower() != ".npy":
        raise UsageError(f"{path}: the name of a file of latents must end in .npy")


def save_array(path: StrPath, values: ArrayLike) -> None:
    check_npy_path(path)
    with atomic(path) as draft, draft.open("wb") as file:
        np.save(file, np.asarray(values, np.float32), allow_pickle=False)


def read_latents(latents: StrPath | ArrayLike) -> np.ndarray:
    """Rows [n, width] in W, or [n, layers, width] in W+. One vector counts as one row."""
    name = os.fspath(latents) if isinstance(latents, str | os.PathLike) else "the array"
    try:
        values = (
            np.lib.format.open_memmap(name, mode="r")
            if isinstance(latents, str | os.PathLike)
            else np.asarray(latents)
        )
    except FileNotFoundError:
        raise UsageError(f"{name} does not exist") from None
    except Exception as error:  # the header is parsed as Python, which can fail in many ways
        raise FacevalueError(
            f"{name} is no whole .npy file of numbers ({error}); save it with numpy.save"
        ) from error
    if values.dtype.kind not in "fiu" or values.ndim not in (1, 2, 3) or not values.size:
        raise FacevalueError(
            f"{name} holds {values.dtype} values of shape {list(values.shape)}; "
            "latents are numbers of shape [n, width] or [n, layers, width]"
        )
    with np.errstate(over="ignore"):
        rows = np.atleast_2d(np.array(values, np.float32))
    if not (whole := np.isfinite(rows).reshape(len(rows), -1).all(axis=1)).all():
        raise FacevalueError(f"row {whole.argmin() + 1} of {name} has missing values; remove it")
    return rows


def in_w(latents: np.ndarray) -> np.ndarray:
    """[n, width]. A W+ latent stands for the mean of its layers."""
    return latents.mean(axis=1) if latents.ndim == 3 else latents
